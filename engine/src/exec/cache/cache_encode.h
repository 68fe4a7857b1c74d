/* Cuts rows into the pieces of a cached table, and returns one row for each piece:
 *
 *   int      its number of rows
 *
 * and then for each of the input's columns:
 *
 *   binary   a block of that column alone (shuffle/block.h)
 *   twice    the least and the greatest value, in Spark's order; null for binary and nested types
 *   int      the number of nulls
 *   long     the bytes of its strings or nested values */
#ifndef SERAC_EXEC_CACHE_CACHE_ENCODE_H
#define SERAC_EXEC_CACHE_CACHE_ENCODE_H

#include "exec/operator.h"

/* Makes pieces of up to `most_rows`, which is 1 to BLOCK_MAX_ROWS. */
Operator *cache_encode_create(Operator *input, uint32_t most_rows, bool compress);

#endif
