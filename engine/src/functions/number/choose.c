/* Functions that choose one of their arguments by its value. */
#include <math.h>

#include "expr/kernel.h"
#include "expr/merge.h"
#include "functions/logic/compare.h"

/* `values`, with those of some rows replaced. */
static Vector replace_rows(Arena *arena, const Batch *batch, const Vector *values,
                           const Subset *rows, const Vector *replacements) {
  Merge merge = {arena, batch->row_count, {.type = values->type}};
  merge_add(&merge, &(Subset){*batch, NULL}, values);
  merge_add(&merge, rows, replacements);
  return merge.result;
}

/* Nulls are skipped, and the first of equal values stays, which shows in the sign of zero. */
static Vector choose_extreme(Call *call, Arena *arena, const Batch *batch) {
  uint32_t count = batch->row_count;
  bool greatest = call->variant;
  Vector best = expr_evaluate(call->expr.arguments[0], arena, batch);
  best.type = call->expr.type;
  for (uint32_t i = 1; i < call->expr.argument_count; i++) {
    Vector next = expr_evaluate(call->expr.arguments[i], arena, batch);
    const uint8_t *better = compare_vectors(arena, RELATION_LESS, false, greatest ? &best : &next,
                                            greatest ? &next : &best, count);
    better = mask_or(arena, better, mask_of_nulls(arena, &best, count), count);
    better = mask_except(arena, better, mask_of_nulls(arena, &next, count), count);
    Subset rows = subset_where(arena, &(Subset){*batch, NULL}, better);
    Vector taken = vector_take(arena, &next, rows.positions, rows.batch.row_count);
    best = replace_rows(arena, batch, &best, &rows, &taken);
  }
  return best;
}

/* The second argument is evaluated only where the first is NaN. */
static Vector replace_nan(Call *call, Arena *arena, const Batch *batch) {
  Vector values = expr_evaluate(call->expr.arguments[0], arena, batch);
  uint8_t *nans = ARENA_NEW(arena, uint8_t, batch->row_count);
  for (uint32_t i = 0; i < batch->row_count; i++) {
    const void *address = vector_value(&values, i);
    double value =
        values.storage == STORAGE_FLOAT ? OPERAND_FLOAT(address) : OPERAND_DOUBLE(address);
    nans[i] = isnan(value) && !vector_is_null(&values, i);
  }
  if (!mask_any(nans, batch->row_count)) {
    return values;
  }
  Subset rows = subset_where(arena, &(Subset){*batch, NULL}, nans);
  Vector replacements = expr_evaluate(call->expr.arguments[1], arena, &rows.batch);
  return replace_rows(arena, batch, &values, &rows, &replacements);
}

static void prepare_extreme(Call *call) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    call_require(call, types_match(argument_type(call, i), call->expr.type));
  }
  call_require(call, !type_is_packed(call->expr.type));
  call->evaluate = choose_extreme;
}

static void prepare_nanvl(Call *call) {
  TypeKind kind = call->expr.type.kind;
  call_require(call, (kind == TYPE_FLOAT || kind == TYPE_DOUBLE) &&
                         argument_type(call, 0).kind == kind &&
                         argument_type(call, 1).kind == kind);
  call->evaluate = replace_nan;
}

const Function choose_functions[] = {
    {"greatest", 0, prepare_extreme, true},
    {"least", 0, prepare_extreme, false},
    {"nanvl", 2, prepare_nanvl},
    {0},
};
