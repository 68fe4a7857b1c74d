/* How much memory a batch's rows would take as flat values that share nothing. A string beneath a
 * null counts, since kernels work on it like any other. */
#ifndef SERAC_VECTOR_BATCH_BYTES_H
#define SERAC_VECTOR_BATCH_BYTES_H

#include "vector/vector.h"

/* What a batch of more than one row should stay within, so that any operator can afford a copy. */
enum {
  BATCH_MAX_BYTES = 8 << 20
};

/* The bytes of `count` live rows from `offset` on. The selection may be in any order. */
size_t batch_bytes(const Batch *batch, uint32_t offset, uint32_t count);

/* How many live rows from `offset` on fit in both limits, but at least one. Some must be left. */
uint32_t batch_rows_within(const Batch *batch, uint32_t offset, uint32_t most_rows,
                           size_t most_bytes);

/* How many rows, from 1 to `most_rows`, fit in BATCH_MAX_BYTES if their strings are short. */
uint32_t schema_rows_within(Schema schema, uint32_t most_rows);

#endif
