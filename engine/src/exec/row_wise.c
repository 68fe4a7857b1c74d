#include "exec/row_wise.h"

typedef struct {
  Operator base;
  Operator *input;
  ExprList expressions;
  void (*apply)(void *self); /* changes `working` in place */
  Batch *working;
  const Batch *replayed; /* the input batch that failed, or NULL */
  uint32_t replay_position;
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

static void replay_row(RowWise *self) {
  *self->working = batch_slice(&self->base.scratch, self->replayed, self->replay_position++, 1);
  if (self->replay_position == self->replayed->row_count) {
    self->replayed = NULL;
  }
  self->apply(self);
}

static bool row_wise_step(Operator *base, Batch *batch) {
  RowWise *self = (RowWise *)base;
  self->working = batch;
  if (self->replayed == NULL) {
    const Batch *input = operator_next(self->input);
    if (input == NULL) {
      return false;
    }
    *batch = *input;
    if (context_try(base->context, self->apply, self)) {
      return true;
    }
    if (context_error(base->context)->kind != SERAC_ERROR_VALUE) {
      context_raise_again(base->context);
    }
    self->replayed = input;
    self->replay_position = 0;
  }
  replay_row(self);
  return true;
}

static Operator *row_wise_create(Operator *input, Schema schema, ExprList expressions,
                                 void (*apply)(void *)) {
  RowWise *self = operator_create(input->execution, sizeof *self, schema, row_wise_step);
  self->input = input;
  self->expressions = expressions;
  self->apply = apply;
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
