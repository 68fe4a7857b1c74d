/* A column that a file stores, read in one way whether it is one leaf or a nested value. */
#ifndef SERAC_PARQUET_STORED_COLUMN_H
#define SERAC_PARQUET_STORED_COLUMN_H

#include "parquet/nested_reader.h"

/* Reads one row group after another, in the same buffers. */
typedef struct {
  bool flat; /* `leaf` reads it, and the leaf's metadata describes it */
  ColumnReader leaf;
  NestedReader nested;
} StoredColumn;

/* Prepares a column. */
void stored_column_init(StoredColumn *column, Context *context, Codecs *codecs);

/* Moves to the file's current row group, or with a constant's binding to nothing. Reads nothing. */
void stored_column_open(StoredColumn *column, ParquetFile *file, const ParquetBinding *binding);

/* How many chunks it reads. */
uint32_t stored_column_chunk_count(const StoredColumn *column);

/* The pages of one of them. */
PageStream *stored_column_stream(StoredColumn *column, uint32_t chunk);

/* The furthest that one read from a row may reach. It decompresses no data page that the
 * read could skip. */
int64_t stored_column_reach(StoredColumn *column, int64_t row);

/* Rows within that reach, as column_reader_read gives them. */
Vector stored_column_read(StoredColumn *column, Arena *arena, int64_t row, Pick pick);

/* Frees the buffers. The column can be opened again. */
void stored_column_release(StoredColumn *column);

#endif
