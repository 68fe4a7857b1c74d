/* Decodes the levels and values of chosen rows of one leaf of a nested column, front to back.
 *
 * A row may go on through many pages, so a read crosses them, and gathers what it finds. A page's
 * levels are decoded whole, but its values only for the chosen rows. A page without such a row is
 * not decompressed, unless the leaf is repeated and has no offset index: then only its levels say
 * which rows it holds. */
#ifndef SERAC_PARQUET_LEAF_READER_H
#define SERAC_PARQUET_LEAF_READER_H

#include "parquet/column_reader.h"
#include "parquet/levels.h"

/* A byte for each level of some entries. */
typedef struct {
  Buffer repetitions;
  Buffer definitions;
} LevelBuffers;

/* Reads one chunk after another, in the same buffers. */
typedef struct {
  ColumnReader column;

  LevelBuffers page;
  Buffer starts;     /* of uint32_t: each row's first entry, then the page's end; if repeated */
  int64_t first_row; /* of those that start in the page */
  int64_t end_row;
  uint32_t next_entry; /* where the decoder of values stands */

  LevelBuffers gathered;
  Buffer indices; /* of strings, for as long as all that are gathered come from the dictionary */
  Buffer values;
  size_t safe_bytes; /* the values before these do not point into the page */
} LeafReader;

/* Prepares a reader. */
void leaf_reader_init(LeafReader *reader, Context *context, Codecs *codecs);

/* Moves to a chunk, as column_reader_open does. */
void leaf_reader_open(LeafReader *reader, ParquetFile *file, const ParquetField *field,
                      Conversion conversion);

/* Where the rows from `row` on end that start in its page and, unless an offset index says so
 * without a look at the page, have at most `most_entries`. At least one row. Ends the latest read.
 */
int64_t leaf_reader_reach(LeafReader *reader, int64_t row, uint32_t most_entries);

/* The entries of rows picked from those from `row` on, which come after all earlier reads. They
 * last while the arena does, and until the next read. */
LeafEntries leaf_reader_read(LeafReader *reader, Arena *arena, int64_t row, Pick pick);

/* Frees the buffers. The reader can be opened again. */
void leaf_reader_release(LeafReader *reader);

#endif
