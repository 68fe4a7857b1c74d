#include "exec/row_wise.h"

#include "vector/batch_bytes.h"

/* Where strings are made, slices start at this many rows, and grow by at most this factor. */
enum {
  FIRST_SLICE_ROWS = 4,
  MOST_GROWTH = 32
};

typedef struct {
  Operator base;
  Operator *input;
  ExprList expressions;
  void (*apply)(void *self); /* changes `working` in place */
  Batch *working;
  Batch whole;         /* the latest of the input */
  uint32_t done_rows;  /* of `whole` */
  uint32_t replay_end; /* the rows before this one were in a slice that failed */
  uint32_t slice_rows;
  uint32_t most_rows;
  bool makes_strings;
} RowWise;

static void apply_filter(void *self) {
  RowWise *filter = self;
  for (uint32_t i = 0; i < filter->expressions.count && filter->working->row_count > 0; i++) {
    expr_filter(filter->expressions.items[i], &filter->base.scratch, filter->working);
  }
}

static void apply_project(void *self) {
  RowWise *project = self;
  Batch *batch = project->working;
  const Vector *columns = expr_evaluate_list(project->expressions, &project->base.scratch, batch);
  *batch = (Batch){columns, project->expressions.count, batch->row_count, NULL};
}

/* Sizes the next slice by the memory that the latest took. */
static void pace(RowWise *self, size_t count) {
  size_t bytes = self->base.scratch.capacity - self->base.scratch.available;
  if (bytes > BATCH_MAX_BYTES) {
    self->slice_rows = (uint32_t)MAX(count * BATCH_MAX_BYTES / bytes, 1);
  } else if (count == self->slice_rows) {
    size_t growth = MIN(BATCH_MAX_BYTES / MAX(bytes, 1), MOST_GROWTH);
    self->slice_rows = (uint32_t)MIN(count * growth, self->most_rows);
  }
}

static bool row_wise_step(Operator *base, Batch *batch) {
  RowWise *self = (RowWise *)base;
  if (self->done_rows == self->whole.row_count) {
    const Batch *input = operator_next(self->input);
    if (input == NULL) {
      return false;
    }
    self->whole = *input;
    self->done_rows = 0;
    self->replay_end = 0;
  }
  bool replays = self->done_rows < self->replay_end;
  uint32_t count = replays ? 1 : MIN(self->whole.row_count - self->done_rows, self->slice_rows);
  *batch = batch_slice(&base->scratch, &self->whole, self->done_rows, count);
  self->working = batch;
  if (!context_try(base->context, self->apply, self)) {
    if (replays || context_error(base->context)->kind != SERAC_ERROR_VALUE) {
      context_raise_again(base->context);
    }
    self->replay_end = self->done_rows + count;
    *batch = (Batch){0};
    return true;
  }
  self->done_rows += count;
  if (self->makes_strings) {
    pace(self, count);
  }
  return true;
}

bool expressions_make_strings(ExprList expressions) {
  for (uint32_t i = 0; i < expressions.count; i++) {
    const Expr *expr = expressions.items[i];
    if (expr->kind == EXPR_CALL &&
        (type_storage(expr->type) == STORAGE_STRING ||
         expressions_make_strings((ExprList){expr->arguments, expr->argument_count}))) {
      return true;
    }
  }
  return false;
}

static Operator *row_wise_create(Operator *input, Schema schema, ExprList expressions,
                                 void (*apply)(void *)) {
  RowWise *self = operator_create(input->execution, sizeof *self, schema, row_wise_step);
  self->input = input;
  self->expressions = expressions;
  self->apply = apply;
  self->makes_strings = expressions_make_strings(expressions);
  self->most_rows = schema_rows_within(schema, input->execution->batch_rows);
  self->slice_rows = self->makes_strings ? MIN(FIRST_SLICE_ROWS, self->most_rows) : self->most_rows;
  return &self->base;
}

Operator *filter_create(Operator *input, ExprList conditions) {
  return row_wise_create(input, input->schema, conditions, apply_filter);
}

Operator *project_create(Operator *input, ExprList expressions) {
  Type *types = CONTEXT_NEW(input->context, Type, expressions.count);
  for (uint32_t i = 0; i < expressions.count; i++) {
    types[i] = expressions.items[i]->type;
  }
  return row_wise_create(input, (Schema){types, expressions.count}, expressions, apply_project);
}
