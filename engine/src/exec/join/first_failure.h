/* Finds the first row on which an expression fails. Spark works a row at a time, so the rows before
 * it must go out, and a LIMIT may be content with those. */
#ifndef SERAC_EXEC_JOIN_FIRST_FAILURE_H
#define SERAC_EXEC_JOIN_FIRST_FAILURE_H

#include "base/context.h"

/* Works on the first `count` rows, at least one, and may be repeated. */
typedef void RowsAttempt(void *state, uint32_t count);

/* Returns how many of `count` rows come before one that fails on a value, and unless that is none,
 * has last run the attempt on exactly those. If it is not all of them, sets `failure`. */
uint32_t rows_before_failure(Context *context, RowsAttempt *attempt, void *state, uint32_t count,
                             SeracError *failure);

/* Raises a failure that was put off. */
_Noreturn void raise_failure(Context *context, const SeracError *failure);

#endif
