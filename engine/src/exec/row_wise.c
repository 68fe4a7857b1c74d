#include "exec/row_wise.h"

#include "expr/shared_values.h"
#include "vector/batch_bytes.h"

enum {
  FIRST_SLICE_ROWS = 4 /* where rows may swell */
};

typedef struct RowWise {
  Operator base;
  Operator *input;
  const struct RowWise *filter; /* the input, if it is one */
  ExprList expressions;
  bool is_filter;
  Batch whole;           /* the latest of the input */
  uint32_t done_rows;    /* of `whole` */
  Evaluation evaluation; /* of the latest slice */
  Batch result;          /* likewise */
  uint32_t most_rows;
  bool may_swell;
  Pace pace;
} RowWise;

static Batch filtered(RowWise *self) {
  Batch rows = self->evaluation.rows;
  for (uint32_t i = 0; i < self->expressions.count && rows.row_count > 0; i++) {
    expr_filter(self->expressions.items[i], &self->base.scratch, &rows);
  }
  rows.evaluation = NULL;
  return rows;
}

static Batch projected(RowWise *self) {
  const Batch *rows = &self->evaluation.rows;
  Arena *arena = &self->base.scratch;
  Vector *columns = ARENA_NEW(arena, Vector, self->expressions.count);
  for (uint32_t i = 0; i < self->expressions.count; i++) {
    columns[i] = expr_evaluate_columnar(self->expressions.items[i], arena, rows);
  }
  return (Batch){columns, self->expressions.count, rows->row_count, NULL};
}

static void evaluate_slice(void *state, uint32_t count) {
  RowWise *self = state;
  Arena *arena = &self->base.scratch;
  bool inherits = self->filter != NULL && self->filter->evaluation.shared_count > 0;
  Batch slice =
      (inherits ? batch_select : batch_slice)(arena, &self->whole, self->done_rows, count);
  evaluation_start(&self->evaluation, arena, &slice);
  if (inherits) {
    shared_values_inherit(&self->evaluation, &self->filter->evaluation);
  }
  self->result = self->is_filter ? filtered(self) : projected(self);
}

/* Ends the result, and the operator's rows, before the first row that has failed. */
static void stop_at_failure(RowWise *self) {
  const Batch *rows = &self->evaluation.rows;
  uint32_t good = evaluation_good_rows(&self->evaluation);
  if (good == rows->row_count) {
    return;
  }
  operator_fail(&self->base, failure_error(&self->base.scratch, batch_failure(rows, good)));
  Batch *result = &self->result;
  uint32_t end = self->is_filter ? batch_position(rows, good) : good;
  while (result->row_count > 0 && batch_extent(result) > end) {
    result->row_count--;
  }
}

static bool row_wise_step(Operator *base, Batch *batch) {
  RowWise *self = (RowWise *)base;
  if (base->failure != NULL) {
    return false;
  }
  if (self->done_rows == self->whole.row_count) {
    const Batch *input = operator_relay_columnar(base, self->input);
    if (input == NULL) {
      return false;
    }
    self->whole = *input;
    self->done_rows = 0;
  }
  uint32_t count = MIN(self->whole.row_count - self->done_rows, self->most_rows);
  if (self->may_swell) {
    count = pace_run(&self->pace, &base->scratch, count, evaluate_slice, self);
  } else {
    evaluate_slice(self, count);
  }
  self->done_rows += count;
  stop_at_failure(self);
  *batch = self->result;
  return true;
}

bool expressions_may_swell(ExprList expressions) {
  for (uint32_t i = 0; i < expressions.count; i++) {
    if (expr_may_swell(expressions.items[i])) {
      return true;
    }
  }
  return false;
}

static RowWise *row_wise_create(Operator *input, Schema schema, ExprList expressions) {
  RowWise *self = operator_create(input->execution, sizeof *self, schema, row_wise_step);
  self->input = input;
  if (input->step == row_wise_step && ((const RowWise *)input)->is_filter) {
    self->filter = (const RowWise *)input;
  }
  self->expressions = expressions;
  self->may_swell = expressions_may_swell(expressions);
  self->most_rows = schema_rows_within(schema, input->execution->batch_rows);
  self->pace.rows = FIRST_SLICE_ROWS;
  return self;
}

Operator *filter_create(Operator *input, ExprList conditions) {
  RowWise *self = row_wise_create(input, input->schema, conditions);
  self->is_filter = true;
  return &self->base;
}

Operator *project_create(Operator *input, ExprList expressions) {
  Type *types = CONTEXT_NEW(input->context, Type, expressions.count);
  for (uint32_t i = 0; i < expressions.count; i++) {
    types[i] = expressions.items[i]->type;
  }
  return &row_wise_create(input, (Schema){types, expressions.count}, expressions)->base;
}
