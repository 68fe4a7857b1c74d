/* Takes a column apart into the levels and values of its leaves. */
#ifndef SERAC_PARQUET_WRITE_STRIPING_H
#define SERAC_PARQUET_WRITE_STRIPING_H

#include "parquet/write/chunk_writer.h"

/* Appends the given rows of a vector, or with `rows` NULL its first `count`, to the chunks of the
 * column's leaves, which start at `chunks`. Returns the chunk after them. */
ChunkWriter *stripe_column(ParquetLayout *layout, ChunkWriter *chunks, const ParquetColumn *column,
                           const Vector *vector, const uint32_t *rows, uint32_t count);

#endif
