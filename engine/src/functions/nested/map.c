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

/* The variants: what becomes of repeated keys. Spark raises the errors, and that of a null key. */
enum {
  KEYS_ARE_KNOWN,
  REPEATS_FAIL,
  LAST_WINS
};

/* A repeated key keeps its first place, and takes its last value. */
static void keep_last_values(Invocation *invocation, const uint8_t *firsts, Elements *keys,
                             Vector *values) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  const uint32_t *offsets = keys->offsets;
  Vector arrays = arrays_of(arena, map_part_type(invocation->result.type, 0), *keys, NULL, count);
  const uint32_t *places = search_arrays(arena, NULL, &arrays, count, *keys).indices;
  uint32_t *lasts = arena_allocate_zeroed(arena, sizeof *lasts * offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++) {
      lasts[offsets[row] + places[i]] = i;
    }
  }
  Elements latest = {offsets, vector_take(arena, values, lasts, offsets[count])};
  *values = elements_where(arena, latest, count, firsts).values;
  *keys = elements_where(arena, *keys, count, firsts);
}

static void check_keys(Invocation *invocation, Elements *keys, Vector *values) {
  uint32_t total = keys->offsets[invocation->count];
  defer_negative_zeros(invocation, &keys->values, total);
  const uint8_t *firsts = first_occurrences(invocation->arena, *keys, invocation->count);
  bool has_repeats = memchr(firsts, 0, total) != NULL;
  if (mask_any(mask_of_nulls(invocation->arena, &keys->values, total), total) ||
      (has_repeats && invocation->call->variant == REPEATS_FAIL)) {
    invocation_defer(invocation);
  } else if (has_repeats) {
    keep_last_values(invocation, firsts, keys, values);
  }
}

static void return_maps(Invocation *invocation, Elements keys, Vector values) {
  if (invocation->call->variant != KEYS_ARE_KNOWN) {
    check_keys(invocation, &keys, &values);
  }
  invocation->result = maps_of(invocation->arena, invocation->result.type, keys, &values,
                               invocation->result.nulls, invocation->count);
}

static void from_entries_kernel(Invocation *invocation) {
  Elements entries = operand_elements(invocation, 0);
  uint32_t total = entries.offsets[invocation->count];
  Vector keys = struct_field(invocation->arena, &entries.values, total, 0);
  Vector values = struct_field(invocation->arena, &entries.values, total, 1);
  return_maps(invocation, (Elements){entries.offsets, keys}, values);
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
  return_maps(invocation, keys, values.values);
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
    {"map_from_arrays", 2, prepare_from_arrays, REPEATS_FAIL},
    {"map_from_arrays_last_wins", 2, prepare_from_arrays, LAST_WINS},
    {"map_from_entries", 1, prepare_from_entries, REPEATS_FAIL},
    {"map_from_entries_last_wins", 1, prepare_from_entries, LAST_WINS},
    {"map_of_entries", 1, prepare_from_entries, KEYS_ARE_KNOWN}, /* none null, with any keys */
    {0},
};
