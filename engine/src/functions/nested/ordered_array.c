/* Functions that put the elements of arrays in order. */
#include "functions/nested/collections.h"
#include "vector/order_key.h"

static void sort_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  Elements elements = operand_elements(invocation, 0);
  uint32_t total = elements.offsets[invocation->count];
  defer_negative_zeros(invocation, &elements.values, total);
  const uint32_t *order = elements_sort(arena, elements, ASCENDING, invocation->count);
  elements.values = vector_take(arena, &elements.values, order, total);
  invocation_return_arrays(invocation, elements);
}

static void prepare_sort(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), call->expr.type);
  use_nested_kernel(call, sort_kernel);
}

/* The variant is the sign of the comparison that makes an element the better one. */
static void extreme_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  Runs runs = nested_runs(arena, &invocation->operands[0], invocation->count);
  Elements elements = array_elements(arena, &runs.values, runs.count);
  const StringView *keys = order_keys(arena, &elements.values, elements.offsets[runs.count]);
  uint32_t *bests = ARENA_NEW(arena, uint32_t, runs.count);
  for (uint32_t row = 0; row < runs.count; row++) {
    uint32_t best = NO_ELEMENT;
    for (uint32_t i = elements.offsets[row]; i < elements.offsets[row + 1]; i++) {
      if (!vector_is_null(&elements.values, i) &&
          (best == NO_ELEMENT ||
           (int64_t)order_key_compare(&keys[i], &keys[best]) * invocation->call->variant > 0)) {
        best = i;
      }
    }
    bests[row] = best;
  }
  Vector extremes = vector_pick(arena, &elements.values, bests, runs.count);
  invocation_return(invocation, vector_take(arena, &extremes, runs.indices, invocation->count));
}

static void prepare_extreme(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY).children[0], call->expr.type);
  use_nested_kernel(call, extreme_kernel);
}

const Function ordered_array_functions[] = {
    {"array_sort", 1, prepare_sort},
    {"array_min", 1, prepare_extreme, -1},
    {"array_max", 1, prepare_extreme, 1},
    {0},
};
