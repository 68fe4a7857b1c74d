/* Decodes chosen rows of one flat column chunk, front to back.
 *
 * A read never crosses a page, so its strings can point into the page and its form is the page's:
 * a dictionary vector or a flat one. Rows count from the start of the row group. */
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
  Hybrid levels;
  Hybrid runs; /* of indices or booleans */
  Plain plain; /* other values */
} ColumnReader;

/* Prepares a reader. */
void column_reader_init(ColumnReader *reader, Context *context, Codecs *codecs);

/* Moves to a field's chunk in the file's current row group. Reads nothing. */
void column_reader_open(ColumnReader *reader, ParquetFile *file, const ParquetField *field,
                        Conversion conversion);

/* The chunk's dictionary, as in the struct. It lasts until the next chunk. */
const Vector *column_reader_dictionary(ColumnReader *reader);

/* Where the page that holds a row ends. It decompresses no data page. */
int64_t column_reader_page_end(ColumnReader *reader, int64_t row);

/* At least one row, picked from those from `row` on, which lie in one page and after all earlier
 * reads. The result lasts while the arena does, and until a read in another page. */
Vector column_reader_read(ColumnReader *reader, Arena *arena, int64_t row, Pick pick);

/* Frees the buffers. The reader can be opened again. */
void column_reader_release(ColumnReader *reader);

#endif
