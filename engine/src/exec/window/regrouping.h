/* The measures whose state grows, over frames: each frame is the one group of an accumulator. A
 * frame that extends the one before goes on from it, and any other starts afresh. */
#ifndef SERAC_EXEC_WINDOW_REGROUPING_H
#define SERAC_EXEC_WINDOW_REGROUPING_H

#include "exec/aggregate/accumulator.h"
#include "exec/window/slice.h"
#include "vector/store.h"

/* What lasts from slice to slice. */
typedef struct {
  Accumulator accumulator;
  Range latest; /* the rows in the accumulator */
  Arena arena;
  ColumnStore results; /* of the slice's distinct frames */
} Regrouping;

/* The measure is not copied. */
void regrouping_init(Regrouping *self, Context *context, const Measure *measure);

/* The measure of each frame of the slice, until the next call. */
Vector regrouping_evaluate(Regrouping *self, const Slice *slice, Ranges frames);

/* Frees the memory. */
void regrouping_release(Regrouping *self);

#endif
