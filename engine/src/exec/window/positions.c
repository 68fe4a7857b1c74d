#include "exec/window/positions.h"

enum {
  STEP_ROWS = 1024
};

static Tally tally_start(HeldRows *held, const AggregateCall *aggregate) {
  bool counts = aggregate->function == AGGREGATE_COUNT;
  if (counts ? aggregate->argument == NULL : aggregate->others.count == 0) {
    return (Tally){0};
  }
  return (Tally){.skipped = argument_cursor(held, aggregate, !counts, STEADY_CURSOR_PAGES)};
}

Positions positions_start(HeldRows *held, const AggregateCall *aggregate) {
  Positions self = {.starts = tally_start(held, aggregate), .ends = tally_start(held, aggregate)};
  if (aggregate->function != AGGREGATE_COUNT) {
    self.picks = tally_start(held, aggregate);
    self.values = argument_cursor(held, aggregate, 0, STEADY_CURSOR_PAGES);
  }
  return self;
}

static bool may_skip(Cursor *skipped) {
  if (skipped == NULL || held_rows_are_spilled(skipped->held)) {
    return skipped != NULL;
  }
  cursor_seek(skipped, 0);
  return skipped->page.values.nulls != NULL;
}

/* Moves some way towards `end`, and returns how far. Sets the count at each row, both ends too. */
static uint32_t advance(Tally *tally, uint32_t end, uint32_t *restrict counts) {
  uint32_t span = MIN(end - tally->row, STEP_ROWS);
  counts[0] = tally->count;
  if (span > 0) {
    uint32_t position = cursor_seek(tally->skipped, tally->row);
    const uint8_t *nulls = tally->skipped->page.values.nulls;
    span = MIN(span, tally->skipped->page.count - position);
    for (size_t i = 0; i < span; i++) {
      counts[i + 1] = counts[i] + (nulls == NULL ? 1 : nulls[position + i] ^ 1);
    }
  }
  tally->row += span;
  tally->count = counts[span];
  return span;
}

/* The edges of the frames, counted in rows that are not skipped. */
static const uint32_t *renumber(Tally *tally, const Slice *slice, const uint32_t *edges) {
  size_t count = slice->count;
  uint32_t *numbers = ARENA_NEW(slice->arena, uint32_t, count);
  uint32_t counts[STEP_ROWS + 1];
  for (size_t i = 0; i < count;) {
    uint32_t first = tally->row;
    uint32_t span = advance(tally, edges[count - 1], counts);
    for (; i < count && edges[i] - first <= span; i++) {
      numbers[i] = counts[edges[i] - first];
    }
  }
  return numbers;
}

/* The way back, for one row. */
static uint32_t row_numbered(Tally *tally, uint32_t number) {
  while (tally->count <= number) {
    tally->count += !cursor_is_null(tally->skipped, tally->row++);
  }
  return tally->row - 1;
}

Vector positions_evaluate(Positions *self, const WindowFunction *function, const Slice *slice,
                          Ranges frames) {
  const AggregateCall *aggregate = &function->aggregate;
  uint32_t count = slice->count;
  if (slice->first == 0) {
    self->starts = (Tally){.skipped = self->starts.skipped};
    self->ends = (Tally){.skipped = self->ends.skipped};
    self->picks = (Tally){.skipped = self->picks.skipped};
  }
  bool skips = may_skip(self->starts.skipped);
  if (skips) {
    frames.starts = renumber(&self->starts, slice, frames.starts);
    frames.ends = renumber(&self->ends, slice, frames.ends);
  }
  if (aggregate->function == AGGREGATE_COUNT) {
    int64_t *counts = ARENA_NEW(slice->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
      counts[i] = frames.ends[i] - frames.starts[i];
    }
    return vector_flat(aggregate->type, counts, NULL);
  }
  uint32_t *rows = ARENA_NEW(slice->arena, uint32_t, count);
  uint32_t number = function->number;
  bool is_first = aggregate->function == AGGREGATE_FIRST;
  for (size_t i = 0; i < count; i++) {
    uint32_t row = is_first ? frames.starts[i] + number - 1 : frames.ends[i] - number;
    rows[i] = frames.ends[i] - frames.starts[i] < number ? NO_ROW : row;
  }
  for (size_t i = 0; skips && i < count; i++) {
    rows[i] = rows[i] == NO_ROW ? NO_ROW : row_numbered(&self->picks, rows[i]);
  }
  return slice_take(slice, self->values, rows);
}
