/* What aggregates over any kind of window have in common: how rows go in, and how results come out.
 */
#ifndef SERAC_STREAM_WINDOW_ROWS_H
#define SERAC_STREAM_WINDOW_ROWS_H

#include "stream/accumulators.h"
#include "stream/window_timers.h"

/* Times and sizes within this cannot overflow. */
static const int64_t FARTHEST_TIME = INT64_MAX / 8;

/* The struct of each such operator starts with one. */
typedef struct {
  StreamOperator base;
  const Serac__StreamAggregates *aggregates;
  Accumulators accumulators;
  uint32_t time_field;
  const Serac__StreamWindow__Property *properties;
  size_t property_count;
  int64_t watermark;
  WindowTimers timers;
  Buffer due_key;
} Windowed;

/* Builds the accumulators and checks the input, once the fields before the watermark are set. */
void windowed_build(Windowed *self, const StreamPlan *plan, bool reads_rows);

/* Makes it an operator that keeps state and timers, and checks its output. */
void windowed_keep_state(Windowed *self);

/* Reads a row's time. Returns false if it is null or too far. */
bool windowed_time(const Windowed *self, BinaryRow row, int64_t *time);

/* Whether the watermark has closed the windows with that end. */
static inline bool windowed_is_closed(const Windowed *self, int64_t end) {
  return end - 1 <= self->watermark;
}

/* Adds a row to cells, or takes it back. */
void windowed_add_row(const Windowed *self, Cell *cells, BinaryRow row);

/* Adds a window's result, unless it is known to have no rows. Returns whether it did. */
bool windowed_add_result(Windowed *self, BinaryRow key, const Cell *cells, int64_t start,
                         int64_t end);

/* Closes one key's window. */
typedef void WindowCloser(Windowed *self, StateGroup *group, int64_t end);

/* Moves the watermark on, and closes the windows of the timers that are due. */
void windowed_advance(Windowed *self, int64_t watermark, WindowCloser *close);

/* Closes the windows of timers that the host had: see serac_stream_fire. */
void windowed_fire(Windowed *self, int64_t end, const BinaryRow *keys, uint32_t count,
                   WindowCloser *close);

#endif
