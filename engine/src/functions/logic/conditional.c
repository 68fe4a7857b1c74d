/* Functions that choose among their arguments row by row. */
#include "expr/call.h"
#include "expr/merge.h"

/* The arguments are pairs of a condition and a value, then the value for all other rows. */
static Vector choose_case(Call *call, Arena *arena, const Batch *batch) {
  Expr **arguments = call->expr.arguments;
  Merge merge = {arena, batch->row_count, {.type = call->expr.type}};
  Subset remaining = {*batch, NULL};
  for (uint32_t i = 0; remaining.batch.row_count > 0; i += 2) {
    Subset taken = remaining;
    Expr *value = arguments[i];
    if (i + 1 == call->expr.argument_count) {
      remaining.batch.row_count = 0;
    } else {
      const uint8_t *met = expr_test(arguments[i], arena, &remaining.batch);
      value = arguments[i + 1];
      taken = subset_where(arena, &remaining, met);
      remaining = subset_unless(arena, &remaining, met);
    }
    Vector values = expr_evaluate_columnar(value, arena, &taken.batch);
    if (taken.batch.row_count == batch->row_count) {
      values.type = call->expr.type;
      return values;
    }
    merge_add(&merge, &taken, &values);
  }
  return merge.result;
}

static void prepare_case(Call *call) {
  uint32_t count = call->expr.argument_count;
  call_require(call, count % 2 == 1);
  for (uint32_t i = 0; i < count; i++) {
    bool is_condition = i % 2 == 0 && i + 1 < count;
    Type expected = is_condition ? (Type){.kind = TYPE_BOOLEAN} : call->expr.type;
    call_require(call, types_match(argument_type(call, i), expected));
  }
  call->evaluate = choose_case;
}

static Vector coalesce(Call *call, Arena *arena, const Batch *batch) {
  Merge merge = {arena, batch->row_count, {.type = call->expr.type}};
  Subset remaining = {*batch, NULL};
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    Vector values = expr_evaluate_columnar(call->expr.arguments[i], arena, &remaining.batch);
    const uint8_t *nulls = mask_of_nulls(arena, &values, remaining.batch.row_count);
    bool done = !mask_any(nulls, remaining.batch.row_count);
    if (done && remaining.positions == NULL) {
      values.type = call->expr.type;
      return values;
    }
    merge_add(&merge, &remaining, &values);
    if (done) {
      break;
    }
    remaining = subset_where(arena, &remaining, nulls);
  }
  return merge.result;
}

static void require_result_type(const Call *call) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    call_require(call, types_match(argument_type(call, i), call->expr.type));
  }
}

static void prepare_coalesce(Call *call) {
  require_result_type(call);
  call->evaluate = coalesce;
}

/* Spark's decimal sums turn null when they overflow, and this reports it. */
static Vector require_value(Call *call, Arena *arena, const Batch *batch) {
  Vector values = expr_evaluate_columnar(call->expr.arguments[0], arena, batch);
  const uint8_t *nulls = mask_of_nulls(arena, &values, batch->row_count);
  uint32_t count = mask_any(nulls, batch->row_count) ? batch->row_count : 0;
  for (uint32_t row = 0; row < count; row++) {
    if (nulls[row]) {
      call_fail(call, arena, batch, row, values);
    }
  }
  return values;
}

static void prepare_require_value(Call *call) {
  call_require(call, call->expr.mode == EVAL_ANSI);
  require_result_type(call);
  call->evaluate = require_value;
}

const Function conditional_functions[] = {
    {"case", 0, prepare_case, .meaning = MEANS_CASE},
    {"coalesce", 0, prepare_coalesce, .meaning = MEANS_COALESCE},
    {"require_value", 1, prepare_require_value},
    {0},
};
