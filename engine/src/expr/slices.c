#include "expr/slices.h"

#include "base/buffer.h"
#include "expr/shared_values.h"
#include "vector/nested.h"

typedef struct {
  Expr *expr;
  Vector (*compute)(Expr *, Arena *, const Batch *);
  Arena *arena;
  const Batch *batch;
  uint32_t done_rows;
  Evaluation evaluation; /* of the latest slice */
  Vector result;         /* likewise */
} Slicing;

static void compute_slice(void *state, uint32_t count) {
  Slicing *self = state;
  Batch slice = batch_select(self->arena, self->batch, self->done_rows, count);
  evaluation_start_within(&self->evaluation, self->arena, &slice, self->batch);
  if (self->batch->evaluation != NULL) {
    shared_values_inherit(&self->evaluation, self->batch->evaluation);
  }
  self->result = self->compute(self->expr, self->arena, &self->evaluation.rows);
}

static void pass_on_failures(const Slicing *self, Arena *arena) {
  const Batch *slice = &self->evaluation.rows;
  for (uint32_t row = evaluation_good_rows(&self->evaluation); row < slice->row_count; row++) {
    const Failure *failure = batch_failure(slice, row);
    if (failure != NULL) {
      batch_adopt(arena, self->batch, self->done_rows + row, 1, failure);
    }
  }
}

Vector slices_evaluate(Call *call, Arena *arena, const Batch *batch,
                       Vector (*compute)(Expr *, Arena *, const Batch *)) {
  Slicing self = {.expr = &call->expr, .compute = compute, .arena = arena, .batch = batch};
  if (pace_try(&call->pace, arena, batch->row_count, compute_slice, &self)) {
    pass_on_failures(&self, arena);
    if (batch->evaluation != NULL) {
      shared_values_inherit(batch->evaluation, &self.evaluation);
    }
    return self.result;
  }
  Buffer results = {.context = arena->context};
  Buffer counts = {.context = arena->context};
  Arena scratch = {.context = arena->context};
  self.arena = &scratch;
  while (self.done_rows < batch->row_count) {
    context_check_cancelled(arena->context);
    arena_reset(&scratch);
    uint32_t count =
        pace_run(&call->pace, &scratch, batch->row_count - self.done_rows, compute_slice, &self);
    pass_on_failures(&self, arena);
    Vector packed = vector_pack(&scratch, &self.result, count);
    *(Vector *)buffer_extend(&results, sizeof(Vector)) = vector_copy(arena, &packed, count);
    buffer_append(&counts, &count, sizeof count);
    self.done_rows += count;
  }
  Vector all = vectors_concatenate(arena, call->expr.type, (const Vector *)results.data,
                                   (const uint32_t *)counts.data,
                                   (uint32_t)(counts.size / sizeof(uint32_t)));
  arena_release(&scratch);
  buffer_release(&results);
  buffer_release(&counts);
  return all;
}
