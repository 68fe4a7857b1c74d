/* The sample from which a range shuffle's bounds are chosen. It keeps every n-th row, and whenever
 * it is full drops every other one and doubles n, so it needs no random numbers and no row count.
 */
#ifndef SERAC_EXEC_SAMPLE_H
#define SERAC_EXEC_SAMPLE_H

#include "exec/operator.h"

/* As the Sample message describes. `rows` is 1 to 2^24. */
Operator *sample_create(Operator *input, uint32_t rows);

#endif
