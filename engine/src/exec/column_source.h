/* Reads columns that the host has in memory. A chunk is a run of sections, each padded to 16 bytes:
 *
 *   uint32 the number of rows, then a byte for each column: 1 if it has nulls, plus 2 if constant
 *
 * and for each column, with a single row if it is constant:
 *
 *   a byte for each row, 1 for a null, if there are any
 *   the values in their storage, with wide decimals in 128 bits; or for strings, a uint32 size each
 *   for strings, their bytes. Nested values are packed
 *
 * Any bytes may follow. */
#ifndef SERAC_EXEC_COLUMN_SOURCE_H
#define SERAC_EXEC_COLUMN_SOURCE_H

#include "exec/operator.h"

/* Makes a source of an input's chunks. */
Operator *column_source_create(Execution *execution, Schema schema, uint32_t input);

#endif
