/* Walks expressions, for values or for the rows that meet a condition. */
#include "expr/dictionary_cache.h"
#include "expr/kernel.h"
#include "expr/merge.h"
#include "expr/shared_values.h"
#include "expr/slices.h"
#include "vector/nested.h"
#include "vector/selection.h"

Vector call_evaluate(Call *call, Arena *arena, const Batch *batch) {
  if (call->evaluate != NULL) {
    return call->evaluate(call, arena, batch);
  }
  return kernel_evaluate(call, arena, batch);
}

void call_fail(const Call *call, Arena *arena, const Batch *batch, uint32_t row, Vector operand) {
  Vector *kept = arena_allocate(arena, sizeof *kept);
  *kept = operand;
  batch_fail(arena, batch, row, 1, (Failure){call->expr.host_expression, 1, kept, row});
}

void call_defer(const Call *call, Arena *arena, const Batch *batch) {
  batch_fail(arena, batch, 0, batch->row_count, (Failure){call->expr.host_expression});
}

static Vector compute(Call *call, Arena *arena, const Batch *batch) {
  if (dictionary_cache_covers(call, arena, batch)) {
    return dictionary_cache_evaluate(call, arena, batch);
  }
  return call_evaluate(call, arena, batch);
}

static bool lacks_evaluation(const Expr *expr, const Batch *batch) {
  const Call *call = (const Call *)expr;
  return batch->evaluation == NULL && expr->kind == EXPR_CALL &&
         (call->can_fail || call->most_uses > 1);
}

static Vector evaluate_alone(Expr *expr, Arena *arena, const Batch *batch) {
  Evaluation evaluation;
  evaluation_start(&evaluation, arena, batch);
  Vector values = expr_evaluate_columnar(expr, arena, &evaluation.rows);
  evaluation_raise(&evaluation);
  return values;
}

Vector expr_evaluate_unless(Expr *expr, Arena *arena, const Batch *batch, const uint8_t *skipped) {
  Subset rows = subset_unless(arena, &(Subset){*batch, NULL}, skipped);
  Vector values = expr_evaluate_columnar(expr, arena, &rows.batch);
  if (rows.batch.row_count == 0 || rows.positions == NULL) {
    return values;
  }
  uint32_t *places = ARENA_NEW(arena, uint32_t, batch->row_count);
  for (uint32_t row = 0, next = 0; row < batch->row_count; row++) {
    places[row] = skipped[row] ? NO_ELEMENT : next++;
  }
  return vector_pick(arena, &values, places, batch->row_count);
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
  if (lacks_evaluation(expr, batch)) {
    return evaluate_alone(expr, arena, batch);
  }
  const uint8_t *failed = call->can_fail ? batch_failed_rows(arena, batch) : NULL;
  if (UNLIKELY(failed != NULL)) {
    return expr_evaluate_unless(expr, arena, batch, failed);
  }
  if (slices_are_needed(call, arena, batch)) {
    return slices_evaluate(call, arena, batch, expr_evaluate_columnar);
  }
  return call->is_shared ? shared_values_evaluate(call, batch, compute)
                         : compute(call, arena, batch);
}

Vector expr_evaluate(Expr *expr, Arena *arena, const Batch *batch) {
  Vector values = expr_evaluate_columnar(expr, arena, batch);
  return vector_pack(arena, &values, batch->row_count);
}

Vector *expr_evaluate_list(ExprList list, Arena *arena, const Batch *batch) {
  Evaluation own;
  evaluation_start(&own, arena, batch);
  Vector *values = ARENA_NEW(arena, Vector, list.count);
  for (uint32_t i = 0; i < list.count; i++) {
    values[i] = expr_evaluate(list.items[i], arena, batch->evaluation != NULL ? batch : &own.rows);
  }
  evaluation_raise(&own);
  return values;
}

Vector lambda_evaluate(Expr *body, Arena *arena, const Batch *inner, const Batch *outer,
                       const uint32_t *rows) {
  Evaluation evaluation;
  evaluation_start_within(&evaluation, arena, inner, outer);
  Vector values = expr_evaluate_columnar(body, arena, &evaluation.rows);
  for (uint32_t i = evaluation_good_rows(&evaluation); i < inner->row_count; i++) {
    const Failure *failure = batch_failure(&evaluation.rows, i);
    if (rows == NULL) {
      batch_adopt(arena, outer, 0, outer->row_count, failure);
      break;
    }
    if (failure != NULL) {
      batch_adopt(arena, outer, rows[i], 1, failure);
    }
  }
  return values;
}

/* Whether an expression's shortcuts may stand in for its values. */
static bool has_shortcuts(const Expr *expr, const Batch *batch) {
  const Call *call = (const Call *)expr;
  return expr->kind == EXPR_CALL && batch->row_count > 0 && !call->is_shared &&
         !(call->can_fail && batch_may_have_failed(batch));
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
  Call *call = (Call *)expr;
  if (lacks_evaluation(expr, batch)) {
    Evaluation evaluation;
    evaluation_start(&evaluation, arena, batch);
    const uint8_t *met = expr_test(expr, arena, &evaluation.rows);
    evaluation_raise(&evaluation);
    return met;
  }
  if (!has_shortcuts(expr, batch)) {
    Vector values = expr_evaluate(expr, arena, batch);
    return mask_of_value(arena, &values, true, batch->row_count);
  }
  if (slices_are_needed(call, arena, batch)) {
    return slices_evaluate(call, arena, batch, test_as_vector).values;
  }
  return test_call(call, arena, batch, dictionary_cache_covers(call, arena, batch));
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
  Call *call = (Call *)expr;
  if (lacks_evaluation(expr, batch) || !has_shortcuts(expr, batch) ||
      slices_are_needed(call, arena, batch)) {
    keep_rows(arena, batch, expr_test(expr, arena, batch));
    return;
  }
  bool cached = dictionary_cache_covers(call, arena, batch);
  if (!cached && call->filter != NULL) {
    call->filter(call, arena, batch);
  } else {
    keep_rows(arena, batch, test_call(call, arena, batch, cached));
  }
}
