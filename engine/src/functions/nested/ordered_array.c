/* Functions that sort arrays, or treat them as sets, which sorting makes easy. */
#include "expr/mask.h"
#include "functions/nested/collections.h"
#include "vector/order_key.h"

static void sort_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  Elements elements = operand_elements(invocation, 0);
  uint32_t total = elements.offsets[invocation->count];
  defer_negative_zeros(invocation->call, &elements.values, total);
  const StringView *keys = order_keys(arena, &elements.values, total);
  const uint32_t *order = elements_sort(arena, elements.offsets, keys, invocation->count);
  elements.values = vector_take(arena, &elements.values, order, total);
  invocation_return_arrays(invocation, elements);
}

static void prepare_sort(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), call->expr.type);
  call->kernel = sort_kernel;
}

/* The variant is the sign of the comparison that makes an element the better one. */
static void extreme_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  Elements elements = operand_elements(invocation, 0);
  const StringView *keys = order_keys(arena, &elements.values, elements.offsets[invocation->count]);
  uint32_t *indices = ARENA_NEW(arena, uint32_t, invocation->count);
  for (uint32_t row = 0; row < invocation->count; row++) {
    uint32_t best = NO_ELEMENT;
    for (uint32_t i = elements.offsets[row]; i < elements.offsets[row + 1]; i++) {
      if (!vector_is_null(&elements.values, i) &&
          (best == NO_ELEMENT ||
           (int64_t)string_compare(&keys[i], &keys[best]) * invocation->call->variant > 0)) {
        best = i;
      }
    }
    indices[row] = best == NO_ELEMENT ? best : best - elements.offsets[row];
  }
  invocation_return(invocation,
                    unpack_element(arena, &invocation->operands[0], invocation->count, indices));
}

static void prepare_extreme(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY).children[0], call->expr.type);
  call->kernel = extreme_kernel;
}

/* Which operands hold a value. A set function's variant has a bit for each of these that it keeps.
 */
enum {
  IN_FIRST = 1,
  IN_SECOND = 2,
  IN_BOTH = IN_FIRST | IN_SECOND
};

/* For the first of each row's equal elements, which operands hold it; zero for the others. */
static const uint8_t *find_holders(Invocation *invocation, Elements all) {
  Arena *arena = invocation->arena;
  uint32_t total = all.offsets[invocation->count];
  defer_negative_zeros(invocation->call, &all.values, total);
  const StringView *keys = order_keys(arena, &all.values, total);
  const uint32_t *order = elements_sort(arena, all.offsets, keys, invocation->count);
  uint8_t *holders = arena_allocate_zeroed(arena, total);
  const Vector *firsts = &invocation->operands[0];
  for (uint32_t row = 0; row < invocation->count; row++) {
    uint32_t first_end =
        all.offsets[row] +
        (vector_is_null(firsts, row) ? 0 : packed_length(vector_value(firsts, row)));
    for (uint32_t i = all.offsets[row], leader = i; i < all.offsets[row + 1]; i++) {
      leader = string_equal(&keys[order[leader]], &keys[order[i]]) ? leader : i;
      holders[order[leader]] |= order[i] < first_end ? IN_FIRST : IN_SECOND;
    }
  }
  return holders;
}

static Elements all_elements(Invocation *invocation) {
  return elements_of_all(invocation->arena, invocation->operands, invocation->operand_count,
                         invocation->count);
}

static void set_kernel(Invocation *invocation) {
  Elements all = all_elements(invocation);
  const uint8_t *holders = find_holders(invocation, all);
  Choice kept = choice_start(invocation->arena, invocation->count, all.offsets[invocation->count]);
  for (uint32_t row = 0; row < invocation->count; row++) {
    for (uint32_t i = all.offsets[row]; i < all.offsets[row + 1]; i++) {
      if (invocation->call->variant >> holders[i] & 1) {
        choice_add(&kept, i);
      }
    }
    choice_end_row(&kept, row);
  }
  invocation_return_arrays(invocation, choice_take(invocation->arena, &kept, &all.values));
}

static void prepare_set(Call *call) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    require_alike(call, require_argument(call, i, TYPE_ARRAY), call->expr.type);
  }
  call->kernel = set_kernel;
}

/* Null if nothing is common, but neither is empty and one holds a null. */
static void overlap_kernel(Invocation *invocation) {
  Elements all = all_elements(invocation);
  const uint8_t *holders = find_holders(invocation, all);
  uint8_t *overlaps = invocation_output(invocation, STORAGE_BOOL);
  for (uint32_t row = 0; row < invocation->count; row++) {
    uint8_t seen = 0;
    bool has_null = false;
    overlaps[row] = false;
    for (uint32_t i = all.offsets[row]; i < all.offsets[row + 1]; i++) {
      bool is_null = vector_is_null(&all.values, i);
      seen |= holders[i];
      has_null |= is_null;
      overlaps[row] |= holders[i] == IN_BOTH && !is_null;
    }
    if (!overlaps[row] && seen == IN_BOTH && has_null) {
      invocation_set_null(invocation, row);
    }
  }
}

static void prepare_overlap(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), argument_type(call, 1));
  call_require(call, call->expr.type.kind == TYPE_BOOLEAN);
  call->kernel = overlap_kernel;
}

const Function ordered_array_functions[] = {
    {"array_sort", 1, prepare_sort, 0},
    {"array_min", 1, prepare_extreme, -1},
    {"array_max", 1, prepare_extreme, 1},
    {"array_distinct", 1, prepare_set, 1 << IN_FIRST},
    {"array_union", 2, prepare_set, 1 << IN_FIRST | 1 << IN_SECOND | 1 << IN_BOTH},
    {"array_intersect", 2, prepare_set, 1 << IN_BOTH},
    {"array_except", 2, prepare_set, 1 << IN_FIRST},
    {"arrays_overlap", 2, prepare_overlap, 0},
    {0},
};
