/* Statistics from a chunk's metadata and from its column index. Whatever is missing, faulty, or
 * ordered in a way that is not known to be the type's own is left out. */
#ifndef SERAC_PARQUET_STATISTICS_H
#define SERAC_PARQUET_STATISTICS_H

#include "parquet/column_reader.h"
#include "parquet/pruning.h"

/* The statistics of a reader's chunk, without a Bloom filter. Its strings lie in the arena. */
Statistics statistics_of_chunk(const ParquetFile *file, const ColumnReader *reader, Arena *arena);

/* Statistics of each page in a reader's offset index, in the arena. NULL if there are none. */
const Statistics *statistics_of_pages(const ParquetFile *file, ColumnReader *reader, Arena *arena);

#endif
