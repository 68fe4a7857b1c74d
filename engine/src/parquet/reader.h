/* Reads the rows of a file's split that meet some conditions.
 *
 * A row group is first judged by its statistics, Bloom filters and dictionaries. It is then read
 * in windows, none of which crosses a page of a filtered column. A window is judged by its pages'
 * statistics, and then filtered. Its survivors leave as dense batches, none of which crosses a
 * page of any column; the other columns are decoded only then, and only for those rows. Nested
 * values are copied as they are packed, so their pages bound neither windows nor batches. */
#ifndef SERAC_PARQUET_READER_H
#define SERAC_PARQUET_READER_H

#include "parquet/file.h"
#include "parquet/row_filter.h"
#include "parquet/shape.h"

/* Switches, none of which changes what is read of a sound file. */
typedef struct {
  bool prune_pages;
  bool prune_by_dictionary;
  bool prune_by_bloom_filter;
  bool late_decoding;      /* if false, every column is decoded before any row is filtered */
  bool ignores_statistics; /* of row groups */
} ParquetReadOptions;

typedef struct {
  int64_t pruned_rows; /* ruled out by metadata */
  int64_t pruned_row_groups;
  int64_t filtered_rows; /* decoded, and dropped by a runtime filter */
} ParquetSkips;

typedef struct ParquetReader ParquetReader;

/* Makes a reader whose batches have up to `batch_rows` rows. It has no rows until started. */
ParquetReader *parquet_reader_create(Context *context, const ReadRequest *request,
                                     ParquetReadOptions options, uint32_t batch_rows);

/* Moves to the row groups of a newly opened file whose midpoints lie in `split`. There is a binding
 * for each column of the schema, and they last as long as the file is read. */
void parquet_reader_start(ParquetReader *reader, ParquetFile *file, const ParquetBinding *bindings,
                          ByteRange split);

/* Moves to the start of the next row group that metadata admits, or returns false at the split's
 * end. It is for those who read row groups by other means, and comes before any rows are read. */
bool parquet_reader_next_row_group(ParquetReader *reader);

/* Sets the next rows, at least one, or returns false at the split's end. They last while the arena
 * does, and until the next call. */
bool parquet_reader_next(ParquetReader *reader, Arena *arena, FileRows *rows);

/* What was left out since the last call. */
ParquetSkips parquet_reader_take_skips(ParquetReader *reader);

/* Frees the buffers, after a split's end. The reader can be started again. */
void parquet_reader_release(ParquetReader *reader);

#endif
