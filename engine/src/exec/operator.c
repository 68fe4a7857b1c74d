#include "exec/operator.h"

#include "base/clock.h"
#include "exec/memory.h"
#include "vector/batch_bytes.h"
#include "vector/nested.h"

void *operator_create(Execution *execution, size_t size, Schema schema, OperatorStep *step) {
  Context *context = execution->context;
  Operator *self = context_allocate_zeroed(context, size);
  *self = (Operator){.execution = execution,
                     .context = context,
                     .schema = schema,
                     .step = step,
                     .scratch.context = context,
                     .reader_pace.rows = UINT32_MAX,
                     .metrics = CONTEXT_NEW(context, SeracMetrics, 1)};
  return self;
}

/* Long values are sized from a few rows: a pass over all would cost more than some operators. */
static size_t estimate_long_value_bytes(const Batch *batch, const Vector *column) {
  uint32_t samples = MIN(batch->row_count, 8);
  size_t bytes = 0;
  for (uint32_t i = 0; i < samples; i++) {
    uint32_t row = i * (batch->row_count / samples);
    row = batch->selection == NULL ? row : batch->selection[row];
    bytes += vector_is_null(column, row) ? storage_width(column->storage)
                                         : batch_bytes(&(Batch){column, 1, 1, &row}, 0, 1);
  }
  return samples == 0 ? 0 : bytes * batch->row_count / samples;
}

static int64_t estimate_bytes(const Batch *batch) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < batch->column_count; i++) {
    const Vector *column = &batch->columns[i];
    bytes += column->storage == STORAGE_STRING || vector_is_columnar(column)
                 ? estimate_long_value_bytes(batch, column)
                 : storage_width(column->storage) * batch->row_count;
  }
  return (int64_t)bytes;
}

static bool step_until_rows(Operator *self) {
  do {
    context_check_cancelled(self->context);
    arena_reset(&self->scratch);
    memory_settle(self->execution);
    bool has_batch = self->step(self, &self->batch);
    /* Also after the step: a spill that failed inside a callback has left the callers unfit. */
    context_check_cancelled(self->context);
    if (!has_batch) {
      arena_release(&self->scratch);
      return false;
    }
  } while (self->batch.row_count == 0);
  return true;
}

static const Batch *next_batch(Operator *self, bool packs) {
  if (self->finished) {
    return NULL;
  }
  if (self->left_rows > 0) {
    self->batch = batch_slice(&self->scratch, &self->batch, self->batch.row_count, self->left_rows);
    self->left_rows = 0;
    return &self->batch;
  }
  int64_t *timed = &self->execution->timed_nanoseconds;
  int64_t untimed_before = clock_nanoseconds() - *timed;
  Operator *caller = self->execution->running;
  self->execution->running = self;
  self->is_lending = false;
  SeracMetrics *payer = self->execution->payer;
  self->payer = self->has_slot || payer == NULL ? self->metrics : payer;
  memory_change_payer(self->execution, self->payer);
  self->finished = !step_until_rows(self);
  if (packs && !self->finished) {
    self->batch = batch_pack(&self->scratch, &self->batch);
  }
  memory_change_payer(self->execution, payer == NULL ? self->payer : payer);
  self->is_lending = !self->finished;
  self->execution->running = caller;
  int64_t own = clock_nanoseconds() - *timed - untimed_before;
  *timed += own;
  self->metrics->nanoseconds += own;
  if (self->finished) {
    return NULL;
  }
  self->metrics->rows += self->batch.row_count;
  if (!self->counts_own_bytes) {
    self->metrics->bytes += estimate_bytes(&self->batch);
  }
  return &self->batch;
}

static const Batch *next_or_raise(Operator *self, bool packs) {
  const Batch *batch = next_batch(self, packs);
  if (batch == NULL && self->failure != NULL) {
    context_raise_error(self->context, self->failure);
  }
  return batch;
}

const Batch *operator_next(Operator *self) {
  return next_or_raise(self, true);
}

const Batch *operator_next_columnar(Operator *self) {
  return next_or_raise(self, false);
}

void operator_take_only(Operator *self, uint32_t count) {
  self->left_rows += self->batch.row_count - count;
  self->batch.row_count = count;
}

void operator_fail(Operator *self, SeracError error) {
  self->failure = memcpy(context_allocate(self->context, sizeof error), &error, sizeof error);
}

static const Batch *relay(Operator *self, Operator *input, bool packs) {
  const Batch *batch = next_batch(input, packs);
  if (batch == NULL && input->failure != NULL) {
    self->failure = input->failure;
  }
  return batch;
}

const Batch *operator_relay(Operator *self, Operator *input) {
  return relay(self, input, true);
}

const Batch *operator_relay_columnar(Operator *self, Operator *input) {
  return relay(self, input, false);
}
