/* The aggregate functions whose state grows, over frames: each frame is the one group of an
 * accumulator. A frame that extends the one before goes on from it, and any other starts afresh. */
#ifndef SERAC_EXEC_WINDOW_REGROUPING_H
#define SERAC_EXEC_WINDOW_REGROUPING_H

#include "exec/aggregate/accumulator.h"
#include "exec/window/slice.h"

/* What lasts from slice to slice. */
typedef struct {
  Accumulator accumulator;
  Cursor *argument;
  uint32_t frame;
  Range latest; /* the rows in the accumulator */
  bool always_restarts;
  Arena arena;
  ColumnStore results; /* of the slice's distinct frames */
  uint32_t *picks;     /* which of those each row has */
} Regrouping;

/* The function is not copied. The frame is the one that it names. */
void regrouping_init(Regrouping *self, Context *context, HeldRows *held,
                     const WindowFunction *function, const Frame *frame);

/* Computes some aggregate functions for the rows of a slice, given the ranges of each of the
 * window's frames. A result can be as large as its frame, so it may stop early. Returns how many
 * rows it did. */
uint32_t regroupings_compute(Regrouping *all, uint32_t count, const Slice *slice,
                             const Ranges *frames);

/* The results for a slice that ends there, until the next are computed. */
Vector regrouping_results(const Regrouping *self, const Slice *slice);

/* Frees the memory. */
void regrouping_release(Regrouping *self);

#endif
