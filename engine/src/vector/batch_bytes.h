/* How much memory a batch's rows would take as flat values. */
#ifndef SERAC_VECTOR_BATCH_BYTES_H
#define SERAC_VECTOR_BATCH_BYTES_H

#include "vector/vector.h"

/* The bytes of `count` live rows from `offset` on. The selection may be in any order. */
size_t batch_bytes(const Batch *batch, uint32_t offset, uint32_t count);

/* How many live rows from `offset` on fit in both limits, but at least one. Some must be left. */
uint32_t batch_rows_within(const Batch *batch, uint32_t offset, uint32_t most_rows,
                           size_t most_bytes);

#endif
