/* What ends a file: all column indexes, all offset indexes, and the footer. Readers fetch the
 * indexes as one range, so they wait here until the file is closed. */
#ifndef SERAC_PARQUET_WRITE_FOOTER_H
#define SERAC_PARQUET_WRITE_FOOTER_H

#include "parquet/write/chunk_writer.h"

/* The four bytes at each end of a file. */
static const char PARQUET_MAGIC[4] = {'P', 'A', 'R', '1'};

/* Where a chunk lies in its file. */
typedef struct {
  uint64_t offset;
  uint64_t bloom_offset;
  uint64_t bloom_bytes; /* with its header; zero if there is no filter */
} ChunkPlace;

/* The row groups that have been written. */
typedef struct {
  ParquetLayout *layout;
  Buffer column_indexes;
  Buffer offset_indexes;
  Buffer descriptions; /* each chunk's metadata, encoded */
  Buffer chunks;       /* each one's sizes in those three */
  Buffer groups;
  uint64_t row_count;
} Footer;

/* Starts one without row groups, which holds no memory yet. */
Footer footer_start(ParquetLayout *layout);

/* Adds a row group, from a finished chunk and its place for each leaf. */
void footer_add_group(Footer *footer, const ChunkWriter *chunks, const ChunkPlace *places,
                      uint64_t row_count);

/* About how many bytes it will take, perhaps with one more row group. */
uint64_t footer_estimate(const Footer *footer, bool one_more_group);

/* Appends the rest of a file that has `offset` bytes so far. */
void footer_write(const Footer *footer, uint64_t offset, Buffer *out);

/* Frees the memory. */
void footer_release(Footer *footer);

#endif
