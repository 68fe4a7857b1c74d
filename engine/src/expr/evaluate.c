/* Walks expression trees, for values or for the rows that meet a condition. */
#include "expr/dictionary_cache.h"
#include "expr/kernel.h"
#include "expr/mask.h"
#include "expr/slices.h"
#include "vector/nested.h"
#include "vector/selection.h"

Vector call_evaluate(Call *call, Arena *arena, const Batch *batch) {
  if (call->evaluate != NULL) {
    return call->evaluate(call, arena, batch);
  }
  return kernel_evaluate(call, arena, batch);
}

Vector expr_evaluate_columnar(Expr *expr, Arena *arena, const Batch *batch) {
  if (expr->kind == EXPR_COLUMN) {
    return batch_column(arena, batch, expr->column);
  }
  if (expr->kind == EXPR_LITERAL) {
    return expr->literal;
  }
  if (batch->row_count == 0) {
    return vector_constant(arena, expr->type, (SeracBytes){0});
  }
  Call *call = (Call *)expr;
  if (slices_are_needed(call, arena, batch)) {
    return slices_evaluate(call, arena, batch, expr_evaluate_columnar);
  }
  if (dictionary_cache_covers(call, arena, batch)) {
    return dictionary_cache_evaluate(call, arena, batch);
  }
  return call_evaluate(call, arena, batch);
}

Vector expr_evaluate(Expr *expr, Arena *arena, const Batch *batch) {
  Vector values = expr_evaluate_columnar(expr, arena, batch);
  return vector_pack(arena, &values, batch->row_count);
}

Vector *expr_evaluate_list(ExprList list, Arena *arena, const Batch *batch) {
  Vector *values = ARENA_NEW(arena, Vector, list.count);
  for (uint32_t i = 0; i < list.count; i++) {
    values[i] = expr_evaluate(list.items[i], arena, batch);
  }
  return values;
}

static const uint8_t *test_call(Call *call, Arena *arena, const Batch *batch, bool cached) {
  if (!cached && call->test != NULL) {
    return call->test(call, arena, batch);
  }
  Vector values =
      cached ? dictionary_cache_evaluate(call, arena, batch) : call_evaluate(call, arena, batch);
  return mask_of_value(arena, &values, true, batch->row_count);
}

static Vector test_as_vector(Expr *expr, Arena *arena, const Batch *batch) {
  return vector_flat(expr->type, expr_test(expr, arena, batch), NULL);
}

const uint8_t *expr_test(Expr *expr, Arena *arena, const Batch *batch) {
  if (expr->kind == EXPR_CALL && batch->row_count > 0) {
    Call *call = (Call *)expr;
    if (slices_are_needed(call, arena, batch)) {
      return slices_evaluate(call, arena, batch, test_as_vector).values;
    }
    return test_call(call, arena, batch, dictionary_cache_covers(call, arena, batch));
  }
  Vector values = expr_evaluate(expr, arena, batch);
  return mask_of_value(arena, &values, true, batch->row_count);
}

static void keep_rows(Arena *arena, Batch *batch, const uint8_t *mask) {
  uint32_t *selected = ARENA_NEW(arena, uint32_t, batch->row_count);
  uint32_t count = selection_from_mask(mask, batch->selection, batch->row_count, selected);
  if (count < batch->row_count) {
    batch->selection = selected;
    batch->row_count = count;
  }
}

void expr_filter(Expr *expr, Arena *arena, Batch *batch) {
  if (batch->row_count == 0) {
    return;
  }
  if (expr->kind != EXPR_CALL || slices_are_needed((Call *)expr, arena, batch)) {
    keep_rows(arena, batch, expr_test(expr, arena, batch));
    return;
  }
  Call *call = (Call *)expr;
  bool cached = dictionary_cache_covers(call, arena, batch);
  if (!cached && call->filter != NULL) {
    call->filter(call, arena, batch);
  } else {
    keep_rows(arena, batch, test_call(call, arena, batch, cached));
  }
}
