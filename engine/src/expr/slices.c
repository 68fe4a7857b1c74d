#include "expr/slices.h"

#include "base/buffer.h"
#include "vector/nested.h"

typedef struct {
  Expr *expr;
  Vector (*compute)(Expr *, Arena *, const Batch *);
  Arena *arena;
  const Batch *batch;
  uint32_t done_rows;
  Vector result; /* of the latest slice */
} Slicing;

static void compute_slice(void *state, uint32_t count) {
  Slicing *self = state;
  Batch slice = batch_slice(self->arena, self->batch, self->done_rows, count);
  self->result = self->compute(self->expr, self->arena, &slice);
}

Vector slices_evaluate(Call *call, Arena *arena, const Batch *batch,
                       Vector (*compute)(Expr *, Arena *, const Batch *)) {
  Slicing self = {.expr = &call->expr, .compute = compute, .arena = arena, .batch = batch};
  if (pace_try(&call->pace, arena, batch->row_count, compute_slice, &self)) {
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
