#include "exec/window/regrouping.h"

#include "vector/batch_bytes.h"

enum {
  STEP_ROWS = 1024
};

void regrouping_init(Regrouping *self, Context *context, HeldRows *held,
                     const WindowFunction *function, const Frame *frame) {
  const AggregateCall *aggregate = &function->aggregate;
  *self = (Regrouping){.argument = argument_cursor(held, aggregate, 0, JUMPING_CURSOR_PAGES),
                       .frame = function->frame,
                       .arena.context = context};
  /* Each result compresses a sketch, and Spark goes on from one only if the start is unbounded. */
  self->always_restarts =
      aggregate->function == AGGREGATE_QUANTILES && frame->lower.kind != BOUND_UNBOUNDED;
  accumulator_init(&self->accumulator, context, aggregate, false);
  column_store_init(&self->results, context, aggregate->type);
}

/* Returns the result's size. */
static size_t add_result(Regrouping *self, Range frame) {
  static const uint32_t zero_ids[STEP_ROWS];
  Accumulator *accumulator = &self->accumulator;
  if (frame.start != self->latest.start || self->always_restarts) {
    accumulator_clear(accumulator);
    self->latest.end = frame.start;
  }
  for (uint32_t row = self->latest.end; row < frame.end;) {
    context_check_cancelled(self->arena.context);
    arena_reset(&self->arena);
    uint32_t position = cursor_seek(self->argument, row);
    const Page *page = &self->argument->page;
    Vector values = vector_slice(&page->values, position);
    uint32_t count = MIN(MIN(frame.end - row, page->count - position), STEP_ROWS);
    Grouping rows = {.arena = &self->arena, .ids = zero_ids, .count = count, .group_count = 1};
    accumulator->functions->add(accumulator, &rows, &values);
    row += count;
  }
  self->latest = frame;
  arena_reset(&self->arena);
  Vector result =
      accumulator->functions->result(accumulator, (GroupRange){.arena = &self->arena, .count = 1});
  column_store_append(&self->results, &result, NULL, 1);
  return batch_bytes(&(Batch){&result, 1, 1, NULL}, 0, 1);
}

static bool is_latest(const Regrouping *self, Range frame) {
  return frame.start == self->latest.start && frame.end == self->latest.end;
}

static void start_slice(Regrouping *self, const Slice *slice, Ranges frames) {
  if (slice->first == 0) {
    self->latest.start = NO_ROW;
  }
  /* While one frame lasts, so does its result. */
  if (!is_latest(self, slice_last(slice, frames))) {
    column_store_clear(&self->results);
  }
  self->picks = ARENA_NEW(slice->arena, uint32_t, slice->count);
}

uint32_t regroupings_compute(Regrouping *all, uint32_t count, const Slice *slice,
                             const Ranges *frames) {
  if (count == 0) {
    return slice->count;
  }
  for (Regrouping *self = all; self < all + count; self++) {
    start_slice(self, slice, frames[self->frame]);
  }
  uint32_t row = 0;
  for (size_t bytes = 0; row < slice->count && bytes < BATCH_MAX_BYTES; row++) {
    for (Regrouping *self = all; self < all + count; self++) {
      Range frame = {frames[self->frame].starts[row], frames[self->frame].ends[row]};
      if (self->results.row_count == 0 || !is_latest(self, frame)) {
        bytes += add_result(self, frame);
      }
      self->picks[row] = self->results.row_count - 1;
    }
  }
  return row;
}

Vector regrouping_results(const Regrouping *self, const Slice *slice) {
  Vector results = column_store_vector(&self->results);
  return vector_take(slice->arena, &results, self->picks, slice->count);
}

void regrouping_release(Regrouping *self) {
  accumulator_release(&self->accumulator);
  arena_release(&self->arena);
  column_store_release(&self->results);
}
