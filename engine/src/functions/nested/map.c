/* Functions between maps and arrays. */
#include "expr/mask.h"
#include "functions/nested/collections.h"
#include "vector/order_key.h"

static void part_kernel(Invocation *invocation) {
  invocation_return(invocation, unpack_map(invocation->arena, &invocation->operands[0],
                                           invocation->count, (uint32_t)invocation->call->variant));
}

static void prepare_part(Call *call) {
  Type map = require_argument(call, 0, TYPE_MAP);
  call_require(call, call->expr.type.kind == TYPE_ARRAY);
  require_alike(call, map.children[call->variant], call->expr.type.children[0]);
  call->kernel = part_kernel;
}

static void entries_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Vector fields[2];
  Elements entries;
  for (uint32_t part = 0; part < COUNT_OF(fields); part++) {
    Vector arrays = unpack_map(arena, &invocation->operands[0], count, part);
    entries = unpack_elements(arena, &arrays, count);
    fields[part] = entries.values;
  }
  entries.values = pack_structs(arena, invocation->result.type.children[0], fields, NULL,
                                entries.offsets[count]);
  invocation_return_arrays(invocation, entries);
}

static void prepare_entries(Call *call) {
  Type entry = require_argument(call, 0, TYPE_MAP);
  entry.kind = TYPE_STRUCT;
  require_alike(call, (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &entry},
                call->expr.type);
  call->kernel = entries_kernel;
}

/* Null and repeated keys are errors, or follow a setting, so Spark deals with them. */
static void defer_odd_keys(Invocation *invocation, Elements keys) {
  uint32_t total = keys.offsets[invocation->count];
  if (mask_any(keys.values.nulls, total)) {
    call_defer(invocation->call);
  }
  defer_negative_zeros(invocation->call, &keys.values, total);
  const StringView *ranks = order_keys(invocation->arena, &keys.values, total);
  const uint32_t *order = elements_sort(invocation->arena, keys.offsets, ranks, invocation->count);
  for (uint32_t row = 0; row < invocation->count; row++) {
    for (uint32_t i = keys.offsets[row] + 1; i < keys.offsets[row + 1]; i++) {
      if (string_equal(&ranks[order[i - 1]], &ranks[order[i]])) {
        call_defer(invocation->call);
      }
    }
  }
}

static Elements live_elements(Invocation *invocation, uint32_t operand) {
  Vector arrays =
      vector_flatten(invocation->arena, &invocation->operands[operand], invocation->count);
  arrays.nulls = invocation->result.nulls;
  return unpack_elements(invocation->arena, &arrays, invocation->count);
}

static void from_arrays_kernel(Invocation *invocation) {
  Elements keys = live_elements(invocation, 0);
  Elements values = live_elements(invocation, 1);
  if (memcmp(keys.offsets, values.offsets, sizeof(uint32_t) * (invocation->count + 1)) != 0) {
    call_defer(invocation->call);
  }
  if (invocation->call->variant) {
    defer_odd_keys(invocation, keys);
  }
  invocation->result = pack_maps(invocation->arena, invocation->result.type, keys, &values.values,
                                 invocation->result.nulls, invocation->count);
}

static void prepare_from_arrays(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_MAP);
  for (uint32_t part = 0; part < 2; part++) {
    require_alike(call, require_argument(call, part, TYPE_ARRAY).children[0],
                  call->expr.type.children[part]);
  }
  call->kernel = from_arrays_kernel;
}

const Function map_functions[] = {
    {"map_keys", 1, prepare_part, 0},
    {"map_values", 1, prepare_part, 1},
    {"map_entries", 1, prepare_entries, 0},
    {"map_from_arrays", 2, prepare_from_arrays, true},
    {"map_from_parts", 2, prepare_from_arrays, false}, /* of equal length, with any keys */
    {0},
};
