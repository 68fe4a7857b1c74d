/* Gathers one leaf's part of a row group into pages, which it holds until the group is written.
 *
 * Values are coded by a dictionary at first. As in parquet-java, the dictionary is dropped if it
 * does not make the first page smaller, and closed when it outgrows its limit; the rest of the
 * chunk is then plain. A chunk that is all codes needs no Bloom filter, and gets none. */
#ifndef SERAC_PARQUET_WRITE_CHUNK_WRITER_H
#define SERAC_PARQUET_WRITE_CHUNK_WRITER_H

#include "parquet/write/bloom_builder.h"
#include "parquet/write/dictionary.h"
#include "parquet/write/page_writer.h"

/* A leaf's part of some whole rows. */
typedef struct {
  const uint8_t *repetitions; /* NULL unless the leaf is repeated */
  const uint8_t *definitions; /* may be NULL if all are the highest, and it is not repeated */
  uint32_t count;
  uint32_t row_count;
  LeafValues values; /* one for each entry of the highest definition level */
} LeafEntries;

/* The page that is being filled. */
typedef struct {
  Extent extent;
  size_t weight; /* against the page size: plain values, and a byte for each entry with levels */
  Buffer repetitions;
  Buffer definitions; /* empty while all are the highest */
  Buffer values;      /* plain, or 32-bit codes */
} OpenPage;

/* One column chunk. */
typedef struct {
  ParquetLayout *layout;
  Leaf *leaf;
  OpenPage open;
  bool coding; /* the open page holds codes */
  ChunkDictionary dictionary;
  uint32_t used_entries; /* the dictionary's size when the last page ended */
  BloomBuilder bloom;

  StoredPage *dictionary_page; /* NULL if there is none, or not yet */
  StoredPage *first_page;
  StoredPage *last_page;
  uint32_t page_count;       /* of data pages */
  uint32_t coded_page_count; /* which come first */
  uint64_t stored_bytes;     /* of all pages, as are the next two */
  uint64_t uncompressed_bytes;
  size_t page_memory_bytes;
  uint64_t weight; /* of all that was appended */

  uint64_t entry_count; /* in finished pages, as are the nulls and the bounds */
  uint64_t null_count;
  KeptBounds bounds;
  bool indexed; /* the column index can state the bounds of every page */
} ChunkWriter;

/* Starts an empty chunk, which holds no memory yet. */
ChunkWriter chunk_writer_start(ParquetLayout *layout, Leaf *leaf);

/* Adds rows. */
void chunk_writer_append(ChunkWriter *chunk, LeafEntries entries);

/* Ends the last page and the dictionary. Nothing more can be added. */
void chunk_writer_finish(ChunkWriter *chunk);

/* About what its pages will take in the file, judged by how the leaf has compressed so far. */
uint64_t chunk_writer_estimate(const ChunkWriter *chunk);

/* The memory that it holds. */
size_t chunk_writer_memory_bytes(const ChunkWriter *chunk);

/* Frees the memory. */
void chunk_writer_release(ChunkWriter *chunk);

#endif
