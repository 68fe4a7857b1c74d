/* Writes the two indexes of a finished chunk's pages. */
#ifndef SERAC_PARQUET_WRITE_PAGE_INDEX_H
#define SERAC_PARQUET_WRITE_PAGE_INDEX_H

#include "parquet/write/chunk_writer.h"

/* Appends the column index of a chunk that is `indexed`. */
void page_index_write_bounds(Buffer *out, const ChunkWriter *chunk);

/* Appends the offset index, given where the first data page lies. */
void page_index_write_offsets(Buffer *out, const ChunkWriter *chunk, uint64_t offset);

#endif
