#include "exec/window/regrouping.h"

enum {
  STEP_ROWS = 1024
};

void regrouping_init(Regrouping *self, Context *context, const Measure *measure) {
  *self = (Regrouping){.arena.context = context};
  accumulator_init(&self->accumulator, context, measure, false);
  column_store_init(&self->results, context, measure->type);
}

static void add_result(Regrouping *self, const Vector *argument, Range frame) {
  static const uint32_t zero_ids[STEP_ROWS];
  Accumulator *accumulator = &self->accumulator;
  if (frame.start != self->latest.start) {
    accumulator_clear(accumulator);
    self->latest.end = frame.start;
  }
  for (uint32_t row = self->latest.end; row < frame.end; row += STEP_ROWS) {
    context_check_cancelled(self->arena.context);
    arena_reset(&self->arena);
    Vector values = vector_slice(argument, row);
    Grouping rows = {.arena = &self->arena,
                     .ids = zero_ids,
                     .count = MIN(frame.end - row, STEP_ROWS),
                     .group_count = 1};
    accumulator->functions->add(accumulator, &rows, &values);
  }
  self->latest = frame;
  arena_reset(&self->arena);
  Vector result =
      accumulator->functions->result(accumulator, (GroupRange){.arena = &self->arena, .count = 1});
  column_store_append(&self->results, &result, NULL, 1);
}

Vector regrouping_evaluate(Regrouping *self, const Slice *slice, Ranges frames) {
  const Vector *argument = slice_argument(slice, self->accumulator.measure, 0);
  if (slice->first == 0) {
    self->latest.start = NO_ROW;
  }
  /* While one frame lasts, so does its result. */
  uint32_t last = slice->count - 1;
  if (frames.starts[last] != self->latest.start || frames.ends[last] != self->latest.end) {
    column_store_clear(&self->results);
  }
  uint32_t *rows = ARENA_NEW(slice->arena, uint32_t, slice->count);
  for (size_t i = 0; i < slice->count; i++) {
    Range frame = {frames.starts[i], frames.ends[i]};
    if (self->results.row_count == 0 || frame.start != self->latest.start ||
        frame.end != self->latest.end) {
      add_result(self, argument, frame);
    }
    rows[i] = self->results.row_count - 1;
  }
  Vector results = column_store_vector(&self->results);
  return vector_take(slice->arena, &results, rows, slice->count);
}

void regrouping_release(Regrouping *self) {
  accumulator_release(&self->accumulator);
  arena_release(&self->arena);
  column_store_release(&self->results);
}
