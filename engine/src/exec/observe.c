#include "exec/observe.h"

#include "exec/aggregate/aggregate.h"

typedef struct {
  Operator base;
  Operator *input;
  Operator *aggregate;
  Operator *report;
} Observe;

static bool observe_step(Operator *base, Batch *batch) {
  Observe *self = (Observe *)base;
  const Batch *rows = operator_relay_columnar(base, self->input);
  if (rows != NULL) {
    aggregate_add(self->aggregate, rows);
    *batch = *rows;
    return true;
  }
  while (base->failure == NULL && operator_next(self->report) != NULL) {
  }
  return false;
}

Operator *observe_create(Operator *input, Operator *aggregate, Operator *report) {
  Observe *self = operator_create(input->execution, sizeof *self, input->schema, observe_step);
  self->input = input;
  self->aggregate = aggregate;
  self->report = report;
  return &self->base;
}
