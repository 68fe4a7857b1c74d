#include "exec/row_wise.h"

#include "expr/call.h"
#include "vector/batch_bytes.h"

enum {
  FIRST_SLICE_ROWS = 4 /* where rows may swell */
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
  uint32_t slice_rows; /* of the latest slice */
  uint32_t most_rows;
  bool may_swell;
  Pace pace;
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
  Arena *arena = &project->base.scratch;
  Vector *columns = ARENA_NEW(arena, Vector, project->expressions.count);
  for (uint32_t i = 0; i < project->expressions.count; i++) {
    columns[i] = expr_evaluate_columnar(project->expressions.items[i], arena, batch);
  }
  *batch = (Batch){columns, project->expressions.count, batch->row_count, NULL};
}

static void apply_to_slice(void *state, uint32_t count) {
  RowWise *self = state;
  self->slice_rows = count;
  *self->working = batch_slice(&self->base.scratch, &self->whole, self->done_rows, count);
  self->apply(self);
}

static void apply_to_next_slice(void *state) {
  RowWise *self = state;
  uint32_t most_rows = self->done_rows < self->replay_end ? 1 : self->most_rows;
  uint32_t count = MIN(self->whole.row_count - self->done_rows, most_rows);
  if (self->may_swell) {
    pace_run(&self->pace, &self->base.scratch, count, apply_to_slice, self);
  } else {
    apply_to_slice(self, count);
  }
}

static bool row_wise_step(Operator *base, Batch *batch) {
  RowWise *self = (RowWise *)base;
  if (self->done_rows == self->whole.row_count) {
    const Batch *input = operator_next_columnar(self->input);
    if (input == NULL) {
      return false;
    }
    self->whole = *input;
    self->done_rows = 0;
    self->replay_end = 0;
  }
  bool replays = self->done_rows < self->replay_end;
  self->working = batch;
  if (!context_try(base->context, apply_to_next_slice, self)) {
    if (replays || context_error(base->context)->kind != SERAC_ERROR_VALUE) {
      context_raise_again(base->context);
    }
    self->replay_end = self->done_rows + self->slice_rows;
    *batch = (Batch){0};
    return true;
  }
  self->done_rows += self->slice_rows;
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

static Operator *row_wise_create(Operator *input, Schema schema, ExprList expressions,
                                 void (*apply)(void *)) {
  RowWise *self = operator_create(input->execution, sizeof *self, schema, row_wise_step);
  self->input = input;
  self->expressions = expressions;
  self->apply = apply;
  self->may_swell = expressions_may_swell(expressions);
  self->most_rows = schema_rows_within(schema, input->execution->batch_rows);
  self->pace.rows = FIRST_SLICE_ROWS;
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
