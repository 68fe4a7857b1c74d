/* Keeps batches small in bytes where a few values can stand for many: a dictionary, a constant, or
 * views of one long string. */
#ifndef SERAC_EXEC_CUT_H
#define SERAC_EXEC_CUT_H

#include "exec/operator.h"

/* Returns the input's batches in slices of at most BATCH_MAX_BYTES, or of one row. If no batch of
 * its schema could be larger, the result is the input itself. */
Operator *cut_create(Operator *input);

#endif
