/* Sums, extremes, bits and moments over frames, in constant time per row on average.
 *
 * A frame is cut at a pivot. The rows after it are one fold that grows, and those before it have a
 * fold for each possible start. When the start passes the pivot, the pivot jumps to the end.
 * Nothing is ever subtracted, so an infinity or an overflow leaves no trace once its row has left.
 * Frames that are narrow, only grow, or do not overlap are folded a row at a time, just as in
 * Spark. Of a wide frame's many starts, only a block at a time has its folds. */
#ifndef SERAC_EXEC_WINDOW_SLIDING_H
#define SERAC_EXEC_WINDOW_SLIDING_H

#include "base/buffer.h"
#include "exec/window/fold.h"
#include "exec/window/slice.h"

/* The latest frame. */
typedef struct {
  uint32_t pivot;
  Range rows;
  Fold tail; /* from the pivot to its end */
} Pivoted;

/* The folds that end at the pivot. Their blocks are numbered away from it. */
typedef struct {
  uint32_t block;
  Buffer folds;       /* that block's: each has one more row than the one before */
  Buffer checkpoints; /* the last Fold of each block before the farthest */
} Heads;

/* What lasts from slice to slice. */
typedef struct {
  FoldInput input;
  Cursor *picked; /* the column whose values FOLD_BEST returns */
  Pivoted latest;
  Heads heads;
} Sliding;

/* Prepares for an aggregate function. */
Sliding sliding_start(Context *context, HeldRows *held, const AggregateCall *aggregate);

/* Sets a vector for each of the aggregate function's columns, with a value for each frame of the
 * slice. */
void sliding_evaluate(Sliding *self, const AggregateCall *aggregate, const Slice *slice,
                      Ranges frames, Vector *results);

/* Frees the memory. */
void sliding_release(Sliding *self);

#endif
