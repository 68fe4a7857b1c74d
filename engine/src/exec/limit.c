#include "exec/limit.h"

typedef struct {
  Operator base;
  Operator *input;
  uint64_t rows_to_skip;
  uint64_t rows_to_return;
} Limit;

static bool limit_step(Operator *base, Batch *batch) {
  Limit *limit = (Limit *)base;
  const Batch *input =
      limit->rows_to_return == 0 ? NULL : operator_relay_columnar(base, limit->input);
  if (input == NULL) {
    return false;
  }
  uint32_t skipped = (uint32_t)MIN(limit->rows_to_skip, input->row_count);
  uint32_t kept = (uint32_t)MIN(limit->rows_to_return, input->row_count - skipped);
  limit->rows_to_skip -= skipped;
  limit->rows_to_return -= kept;
  *batch = batch_slice(&base->scratch, input, skipped, kept);
  return true;
}

Operator *limit_create(Operator *input, uint64_t offset, uint64_t count) {
  Limit *limit = operator_create(input->execution, sizeof *limit, input->schema, limit_step);
  limit->input = input;
  limit->rows_to_skip = offset;
  limit->rows_to_return = count;
  return &limit->base;
}
