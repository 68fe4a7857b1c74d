/* Which of two rows the measures that order rows by a key prefer. */
#ifndef SERAC_EXEC_AGGREGATE_PICK_H
#define SERAC_EXEC_AGGREGATE_PICK_H

#include "exec/aggregate/measure.h"
#include "exec/aggregate/value_order.h"

/* For MIN, MAX, MIN_BY and MAX_BY, given the two keys. */
ALWAYS_INLINE bool later_key_wins(MeasureFunction function, Storage storage, const void *earlier,
                                  const void *later) {
  bool swaps = function == MEASURE_MIN || function == MEASURE_MAX_BY;
  bool is_less = value_is_less(storage, swaps ? later : earlier, swaps ? earlier : later);
  return is_less == (function <= MEASURE_MAX);
}

#endif
