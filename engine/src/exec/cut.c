#include "exec/cut.h"

#include "vector/batch_bytes.h"

typedef struct {
  Operator base;
  Operator *input;
  Batch whole;
  uint32_t returned_rows; /* of `whole` */
} Cut;

static bool cut_step(Operator *base, Batch *batch) {
  Cut *self = (Cut *)base;
  if (self->returned_rows == self->whole.row_count) {
    const Batch *input = operator_relay_columnar(base, self->input);
    if (input == NULL) {
      return false;
    }
    self->whole = *input;
    self->returned_rows = 0;
  }
  uint32_t count =
      batch_rows_within(&self->whole, self->returned_rows, UINT32_MAX, BATCH_MAX_BYTES);
  *batch = batch_slice(&base->scratch, &self->whole, self->returned_rows, count);
  self->returned_rows += count;
  return true;
}

Operator *cut_create(Operator *input) {
  Execution *execution = input->execution;
  bool fits = schema_rows_within(input->schema, execution->batch_rows) == execution->batch_rows;
  for (uint32_t i = 0; i < input->schema.count; i++) {
    fits &= type_storage(input->schema.types[i]) != STORAGE_STRING;
  }
  if (fits) {
    return input;
  }
  Cut *self = operator_create(execution, sizeof *self, input->schema, cut_step);
  self->base.counts_own_bytes = true; /* nobody reads them */
  self->input = input;
  return &self->base;
}
