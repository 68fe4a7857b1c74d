/* Reads chosen rows of a column whose binding is more than one leaf, as a columnar vector.
 *
 * Only the leaves that the binding names are read. A group with none of those beneath it still has
 * nulls and lengths of its own, so the levels of one other leaf are read as its witness. */
#ifndef SERAC_PARQUET_NESTED_READER_H
#define SERAC_PARQUET_NESTED_READER_H

#include "parquet/leaf_reader.h"
#include "parquet/shape.h"

/* Reads one row group after another, in the same buffers. */
typedef struct {
  Context *context;
  Codecs *codecs;
  const ParquetBinding *binding;
  LeafReader *leaves; /* in the binding's order, depth first */
  uint32_t leaf_count;
  uint32_t prepared_count; /* of the leaves, with those of earlier files */
  uint32_t most_rows;      /* zero until it is first asked for */
} NestedReader;

/* Prepares a reader. */
void nested_reader_init(NestedReader *reader, Context *context, Codecs *codecs);

/* Moves to the file's current row group. Reads nothing. */
void nested_reader_open(NestedReader *reader, ParquetFile *file, const ParquetBinding *binding);

/* Where a read from `row` on should end, to take about 8 MiB; at least one row on. It ends the
 * latest read, and reads the dictionaries. */
int64_t nested_reader_reach(NestedReader *reader, int64_t row);

/* At least one row, picked from those from `row` on, which come after all earlier reads. The result
 * is flat, and lasts while the arena does, and until the next read. */
Vector nested_reader_read(NestedReader *reader, Arena *arena, int64_t row, Pick pick);

/* Frees the buffers. The reader can be opened again. */
void nested_reader_release(NestedReader *reader);

#endif
