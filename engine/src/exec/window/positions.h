/* COUNT, FIRST and LAST over frames, which depend only on where the nulls are. */
#ifndef SERAC_EXEC_WINDOW_POSITIONS_H
#define SERAC_EXEC_WINDOW_POSITIONS_H

#include "base/buffer.h"
#include "exec/window/slice.h"

/* The held rows that a measure does not skip. Its owner starts and releases the buffers. */
typedef struct {
  Buffer before; /* uint32_t: how many come before each held row, and before the end */
  Buffer rows;   /* uint32_t: their numbers */
} Positions;

/* The function's value for each frame of the slice. */
Vector positions_evaluate(Positions *self, const WindowFunction *function, const Slice *slice,
                          Ranges frames);

#endif
