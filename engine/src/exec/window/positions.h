/* COUNT, FIRST and LAST over frames, which depend only on where the nulls are. */
#ifndef SERAC_EXEC_WINDOW_POSITIONS_H
#define SERAC_EXEC_WINDOW_POSITIONS_H

#include "exec/window/slice.h"

/* Moves forwards through the held rows, and counts those that an aggregate function does not skip.
 */
typedef struct {
  Cursor *skipped; /* where it is null; NULL if no row is skipped */
  uint32_t row;
  uint32_t count; /* before that row */
} Tally;

/* What lasts from slice to slice. */
typedef struct {
  Tally starts; /* of the frames */
  Tally ends;
  Tally picks;
  Cursor *values; /* NULL for COUNT */
} Positions;

/* Prepares for an aggregate function. */
Positions positions_start(HeldRows *held, const AggregateCall *aggregate);

/* The function's value for each frame of the slice. */
Vector positions_evaluate(Positions *self, const WindowFunction *function, const Slice *slice,
                          Ranges frames);

#endif
