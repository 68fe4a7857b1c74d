/* Sums, extremes, bits and moments over frames, in constant time per row on average.
 *
 * A frame is cut at a pivot. The rows after it are one fold that grows, and those before it have a
 * fold for each possible start. When the start passes the pivot, the pivot jumps to the end.
 * Nothing is ever subtracted, so an infinity or an overflow leaves no trace once its row has left.
 * Frames that are narrow, only grow, or do not overlap are folded a row at a time, just as in
 * Spark. */
#ifndef SERAC_EXEC_WINDOW_SLIDING_H
#define SERAC_EXEC_WINDOW_SLIDING_H

#include "base/buffer.h"
#include "exec/window/fold.h"
#include "exec/window/slice.h"

/* What lasts from slice to slice. Its owner starts and releases the buffer. */
typedef struct {
  uint32_t pivot;
  Range latest;
  Fold tail;    /* from the pivot to the latest end */
  Buffer heads; /* element i folds the i + 1 rows before the pivot */
} Sliding;

/* Sets a vector for each of the measure's columns, with a value for each frame of the slice. */
void sliding_evaluate(Sliding *self, const Measure *measure, const Slice *slice, Ranges frames,
                      Vector *results);

#endif
