#include "exec/window/positions.h"

static void index_rows(Positions *self, const uint8_t *nulls, uint32_t count) {
  uint32_t *before = buffer_reserve(&self->before, sizeof(uint32_t) * (count + (size_t)1));
  uint32_t *rows = buffer_reserve(&self->rows, sizeof(uint32_t) * count);
  uint32_t found = 0;
  for (uint32_t row = 0; row < count; row++) {
    before[row] = found;
    rows[found] = row;
    found += nulls[row] ^ 1;
  }
  before[count] = found;
}

/* The frames as ranges of the rows that are not skipped. */
static Ranges renumber(const Positions *self, const Slice *slice, Ranges frames) {
  uint32_t *starts = ARENA_NEW(slice->arena, uint32_t, slice->count);
  uint32_t *ends = ARENA_NEW(slice->arena, uint32_t, slice->count);
  values_gather(sizeof(uint32_t), self->before.data, frames.starts, slice->count, starts);
  values_gather(sizeof(uint32_t), self->before.data, frames.ends, slice->count, ends);
  return (Ranges){starts, ends};
}

static const uint8_t *skipped_rows(const Measure *measure, const Slice *slice) {
  if (measure->function == MEASURE_COUNT) {
    return measure->argument == NULL ? NULL : slice_argument(slice, measure, 0)->nulls;
  }
  return measure->others.count == 0 ? NULL : slice_argument(slice, measure, 1)->nulls;
}

Vector positions_evaluate(Positions *self, const WindowFunction *function, const Slice *slice,
                          Ranges frames) {
  const Measure *measure = &function->measure;
  uint32_t count = slice->count;
  const uint8_t *skipped = skipped_rows(measure, slice);
  if (skipped != NULL) {
    if (slice->first == 0) {
      index_rows(self, skipped, slice->held.row_count);
    }
    frames = renumber(self, slice, frames);
  }
  if (measure->function == MEASURE_COUNT) {
    int64_t *counts = ARENA_NEW(slice->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
      counts[i] = frames.ends[i] - frames.starts[i];
    }
    return vector_flat(measure->type, counts, NULL);
  }
  uint32_t *rows = ARENA_NEW(slice->arena, uint32_t, count);
  uint32_t number = function->number;
  bool is_first = measure->function == MEASURE_FIRST;
  for (size_t i = 0; i < count; i++) {
    uint32_t row = is_first ? frames.starts[i] + number - 1 : frames.ends[i] - number;
    rows[i] = frames.ends[i] - frames.starts[i] < number ? NO_ROW : row;
  }
  for (size_t i = 0; skipped != NULL && i < count; i++) {
    rows[i] = rows[i] == NO_ROW ? NO_ROW : ((const uint32_t *)self->rows.data)[rows[i]];
  }
  return slice_take(slice, slice_argument(slice, measure, 0), rows);
}
