/* The table function `range`. */
#ifndef SERAC_EXEC_RANGE_H
#define SERAC_EXEC_RANGE_H

#include "exec/operator.h"

/* Returns a column of longs, `step` apart. Each chunk of `input` is a first value and a count, of
 * 64 bits each. */
Operator *range_create(Execution *execution, uint32_t input, int64_t step);

#endif
