/* Decodes chosen rows of one column chunk, front to back.
 *
 * A read never crosses a page, so its strings can point into the page and its form is the page's:
 * a dictionary vector or a flat one. Rows count from the start of the row group. A
 * leaf that is part of a nested value is read through leaf_reader.h. */
#ifndef SERAC_PARQUET_COLUMN_READER_H
#define SERAC_PARQUET_COLUMN_READER_H

#include "parquet/conversion.h"
#include "parquet/hybrid.h"
#include "parquet/page_stream.h"
#include "parquet/plain.h"

/* Reads one chunk after another, in the same buffers. */
typedef struct {
  PageStream stream;
  const ParquetField *field;
  Conversion conversion;
  bool started; /* the chunk's first page has been looked at */

  Buffer dictionary_page;
  Arena dictionary_arena;
  Vector dictionary; /* without indices; `entry_count` is zero if there is none, or it is empty */

  Buffer page;      /* decompressed */
  Buffer spare;     /* the page's values, if they had to be made plain */
  int64_t next_row; /* of the decoders below */
  int64_t end_row;  /* of the page that they read */
  bool has_levels;  /* false if the page is known to have no nulls */
  bool indexed;     /* its values are dictionary indices */
  Hybrid levels;    /* of definition */
  Hybrid repetitions;
  Hybrid runs; /* of indices or booleans */
  Plain plain; /* other values */
} ColumnReader;

/* Prepares a reader. */
void column_reader_init(ColumnReader *reader, Context *context, Codecs *codecs);

/* Moves to a leaf's chunk in the file's current row group. Reads nothing. With CONVERT_IMPOSSIBLE,
 * only its levels can be read. */
void column_reader_open(ColumnReader *reader, ParquetFile *file, const ParquetField *field,
                        Conversion conversion);

/* The chunk's dictionary, as in the struct. It lasts until the next chunk. */
const Vector *column_reader_dictionary(ColumnReader *reader);

/* Where the page that holds a row ends. It decompresses no data page. */
int64_t column_reader_page_end(ColumnReader *reader, int64_t row);

/* At least one row, picked from those from `row` on, which lie in one page and after all earlier
 * reads. The result lasts while the arena does, and until a read in another page. */
Vector column_reader_read(ColumnReader *reader, Arena *arena, int64_t row, Pick pick);

/* For those who decode the levels themselves: moves to the start of the page that holds a row, as
 * page_stream.h counts them. */
void column_reader_load_page(ColumnReader *reader, int64_t row);

/* The same: passes over values of the page, not counting nulls. */
void column_reader_skip_values(ColumnReader *reader, uint32_t count);

/* The same: at least one value, picked from the page's next ones. */
Vector column_reader_read_values(ColumnReader *reader, Arena *arena, Pick pick);

/* Frees the buffers. The reader can be opened again. */
void column_reader_release(ColumnReader *reader);

#endif
