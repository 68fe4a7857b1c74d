/* Which of two rows the aggregate functions that order rows by a key prefer. */
#ifndef SERAC_EXEC_AGGREGATE_PICK_H
#define SERAC_EXEC_AGGREGATE_PICK_H

#include "exec/aggregate/aggregate_call.h"
#include "exec/aggregate/value_order.h"

/* For MIN, MAX, MIN_BY and MAX_BY, given the two keys. */
ALWAYS_INLINE bool later_key_wins(AggregateFunction function, Storage storage, const void *earlier,
                                  const void *later) {
  bool swaps = function == AGGREGATE_MIN || function == AGGREGATE_MAX_BY;
  bool is_less = value_is_less(storage, swaps ? later : earlier, swaps ? earlier : later);
  return is_less == (function <= AGGREGATE_MAX);
}

#endif
