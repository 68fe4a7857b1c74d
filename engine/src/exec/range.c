#include "exec/range.h"

#include "base/buffer.h"

/* Values are unsigned here, since the one after the last may wrap. */
typedef struct {
  Operator base;
  uint32_t input;
  Buffer chunk;
  uint64_t step;
  uint64_t next;
  uint64_t remaining;
} Range;

static const Type LONG_TYPE = {.kind = TYPE_LONG};

static bool range_step(Operator *base, Batch *batch) {
  Range *self = (Range *)base;
  if (self->remaining == 0) {
    if (!buffer_read_chunk(&self->chunk, self->input)) {
      return false;
    }
    if (self->chunk.size != 2 * sizeof(uint64_t)) {
      context_raise(base->context, SERAC_ERROR_PLAN, "a range needs a first value and a count");
    }
    self->next = load64(self->chunk.data);
    self->remaining = load64(self->chunk.data + sizeof(uint64_t));
  }
  uint32_t count = (uint32_t)MIN(self->remaining, base->execution->batch_rows);
  uint64_t *values = ARENA_NEW(&base->scratch, uint64_t, count);
  uint64_t next = self->next;
  for (uint64_t i = 0, step = self->step; i < count; i++, next += step) {
    values[i] = next;
  }
  self->next = next;
  self->remaining -= count;
  Vector *column = ARENA_NEW(&base->scratch, Vector, 1);
  *column = vector_flat(LONG_TYPE, values, NULL);
  *batch = (Batch){column, 1, count, NULL};
  return true;
}

Operator *range_create(Execution *execution, uint32_t input, int64_t step) {
  Range *self = operator_create(execution, sizeof *self, (Schema){&LONG_TYPE, 1}, range_step);
  self->input = input;
  self->step = (uint64_t)step;
  self->chunk.context = execution->context;
  return &self->base;
}
