/* Functions that treat arrays as sets. Results keep the order of first occurrences. */
#include "expr/mask.h"
#include "functions/nested/collections.h"
#include "functions/nested/search.h"

static void union_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Elements all = invocation->operand_count == 1
                     ? operand_elements(invocation, 0)
                     : elements_of_all(arena, invocation->operands, 2, count);
  defer_negative_zeros(invocation, &all.values, all.offsets[count]);
  invocation_return_arrays(invocation,
                           elements_where(arena, all, count, first_occurrences(arena, all, count)));
}

static void defer_operand_zeros(Invocation *invocation, uint32_t operand) {
  Storage storage = type_storage(invocation->operands[operand].type.children[0]);
  if (storage == STORAGE_FLOAT || storage == STORAGE_DOUBLE) {
    Runs runs = nested_runs(invocation->arena, &invocation->operands[operand], invocation->count);
    Elements elements = array_elements(invocation->arena, &runs.values, runs.count);
    defer_negative_zeros(invocation, &elements.values, elements.offsets[runs.count]);
  }
}

/* Seeks the elements of one operand in the other. */
static Found search_other(Invocation *invocation, Elements sought, uint32_t other) {
  defer_operand_zeros(invocation, 0);
  defer_operand_zeros(invocation, 1);
  return search_arrays(invocation->arena, (SearchCache *)invocation->call->state,
                       &invocation->operands[other], invocation->count, sought);
}

/* The variant is whether the elements that the second array holds are the ones to keep. */
static void subset_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Elements first = operand_elements(invocation, 0);
  uint32_t total = first.offsets[count];
  const uint8_t *absent = mask_of_absent(arena, search_other(invocation, first, 1), total);
  Elements kept = elements_where(
      arena, first, count, invocation->call->variant ? mask_not(arena, absent, total) : absent);
  invocation_return_arrays(
      invocation, elements_where(arena, kept, count, first_occurrences(arena, kept, count)));
}

static void prepare_set(Call *call) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    require_alike(call, require_argument(call, i, TYPE_ARRAY), call->expr.type);
  }
  use_nested_kernel(call, union_kernel);
}

static void prepare_subset(Call *call) {
  prepare_set(call);
  call->state = search_cache_create(call->context, call->expr.arguments[1]->kind == EXPR_LITERAL);
  use_nested_kernel(call, subset_kernel);
}

/* The operand that more rows share, and so the one to search. */
static uint32_t more_shared_operand(const Invocation *invocation) {
  uint32_t runs[2];
  for (uint32_t i = 0; i < COUNT_OF(runs); i++) {
    runs[i] = nested_runs(invocation->arena, &invocation->operands[i], invocation->count).count;
  }
  return runs[1] <= runs[0];
}

/* Null if nothing is common, but neither is empty and one holds a null. */
static void overlap_kernel(Invocation *invocation) {
  uint32_t other = more_shared_operand(invocation);
  Elements sought = operand_elements(invocation, 1 - other);
  Found found = search_other(invocation, sought, other);
  const uint32_t *lengths =
      array_lengths(invocation->arena, &invocation->operands[other], invocation->count);
  uint8_t *overlaps = invocation_output(invocation, STORAGE_BOOL);
  for (uint32_t row = 0; row < invocation->count; row++) {
    bool is_unknown = false;
    overlaps[row] = false;
    for (uint32_t i = sought.offsets[row]; i < sought.offsets[row + 1]; i++) {
      bool is_null = vector_is_null(&sought.values, i);
      is_unknown |= is_null || (found.holds_null != NULL && found.holds_null[row]);
      overlaps[row] |= found.indices[i] != NO_ELEMENT && !is_null;
    }
    if (!overlaps[row] && is_unknown && lengths[row] > 0) {
      invocation_set_null(invocation, row);
    }
  }
}

static void prepare_overlap(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), argument_type(call, 1));
  call_require(call, call->expr.type.kind == TYPE_BOOLEAN);
  call->state = search_cache_create(call->context, false);
  use_nested_kernel(call, overlap_kernel);
}

const Function set_functions[] = {
    {"array_distinct", 1, prepare_set},           {"array_union", 2, prepare_set, 0},
    {"array_intersect", 2, prepare_subset, true}, {"array_except", 2, prepare_subset, false},
    {"arrays_overlap", 2, prepare_overlap},       {0},
};
