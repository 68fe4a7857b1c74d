/* Functions between maps and arrays. */
#include "expr/mask.h"
#include "functions/nested/collections.h"
#include "functions/nested/search.h"

static void part_kernel(Invocation *invocation) {
  invocation_return(invocation, map_part(invocation->arena, &invocation->operands[0],
                                         invocation->count, (uint32_t)invocation->call->variant));
}

static void prepare_part(Call *call) {
  Type map = require_argument(call, 0, TYPE_MAP);
  call_require(call, call->expr.type.kind == TYPE_ARRAY);
  require_alike(call, map.children[call->variant], call->expr.type.children[0]);
  use_nested_kernel(call, part_kernel);
}

static void entries_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Vector fields[2];
  Elements entries = map_entries(arena, &invocation->operands[0], count, &fields[1]);
  fields[0] = entries.values;
  entries.values =
      structs_of(arena, invocation->result.type.children[0], fields, NULL, entries.offsets[count]);
  invocation_return_arrays(invocation, entries);
}

static void require_entries(const Call *call, Type map, Type entries) {
  call_require(call, map.kind == TYPE_MAP);
  map.kind = TYPE_STRUCT;
  require_alike(call, (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &map}, entries);
}

static void prepare_entries(Call *call) {
  require_entries(call, argument_type(call, 0), call->expr.type);
  use_nested_kernel(call, entries_kernel);
}

/* Null and repeated keys are errors, or follow a setting, so Spark deals with them. */
static void defer_odd_keys(Invocation *invocation, Elements keys) {
  uint32_t total = keys.offsets[invocation->count];
  defer_negative_zeros(invocation, &keys.values, total);
  if (mask_any(mask_of_nulls(invocation->arena, &keys.values, total), total) ||
      memchr(first_occurrences(invocation->arena, keys, invocation->count), 0, total) != NULL) {
    invocation_defer(invocation);
  }
}

/* The variant is whether the keys are new, and must be checked. */
static void return_maps(Invocation *invocation, Elements keys, const Vector *values) {
  if (invocation->call->variant) {
    defer_odd_keys(invocation, keys);
  }
  invocation->result = maps_of(invocation->arena, invocation->result.type, keys, values,
                               invocation->result.nulls, invocation->count);
}

static void from_entries_kernel(Invocation *invocation) {
  Elements entries = operand_elements(invocation, 0);
  uint32_t total = entries.offsets[invocation->count];
  Vector keys = struct_field(invocation->arena, &entries.values, total, 0);
  Vector values = struct_field(invocation->arena, &entries.values, total, 1);
  return_maps(invocation, (Elements){entries.offsets, keys}, &values);
}

static void prepare_from_entries(Call *call) {
  require_entries(call, call->expr.type, argument_type(call, 0));
  use_nested_kernel(call, from_entries_kernel);
}

static Elements live_elements(Invocation *invocation, uint32_t operand) {
  Vector arrays =
      vector_flatten(invocation->arena, &invocation->operands[operand], invocation->count);
  arrays.nulls = invocation->result.nulls;
  return array_elements(invocation->arena, &arrays, invocation->count);
}

static void from_arrays_kernel(Invocation *invocation) {
  Elements keys = live_elements(invocation, 0);
  Elements values = live_elements(invocation, 1);
  if (memcmp(keys.offsets, values.offsets, sizeof(uint32_t) * (invocation->count + 1)) != 0) {
    invocation_defer(invocation);
    values = keys;
    values.values =
        vector_constant(invocation->arena, invocation->result.type.children[1], (SeracBytes){0});
  }
  return_maps(invocation, keys, &values.values);
}

static void prepare_from_arrays(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_MAP);
  for (uint32_t part = 0; part < 2; part++) {
    require_alike(call, require_argument(call, part, TYPE_ARRAY).children[0],
                  call->expr.type.children[part]);
  }
  use_nested_kernel(call, from_arrays_kernel);
}

const Function map_functions[] = {
    {"map_keys", 1, prepare_part},
    {"map_values", 1, prepare_part, 1},
    {"map_entries", 1, prepare_entries},
    {"map_from_arrays", 2, prepare_from_arrays, true},
    {"map_from_entries", 1, prepare_from_entries, true},
    {"map_of_entries", 1, prepare_from_entries, false}, /* none null, with any keys */
    {0},
};
