/* A Parquet file's footer. Row groups are parsed one at a time, as a reader comes to them. */
#ifndef SERAC_PARQUET_FILE_H
#define SERAC_PARQUET_FILE_H

#include "parquet/schema.h"
#include "source/source.h"

/* A chunk's statistics as stored. A bound that is absent has NULL data. */
typedef struct {
  SeracBytes bounds[2];        /* lowest and highest */
  SeracBytes signed_bounds[2]; /* deprecated: compared as signed, whatever the type */
  int64_t null_count;          /* negative if unknown */
} ParquetStatistics;

/* One column of one row group. Its ranges are as the footer gives them, unchecked. */
typedef struct {
  PhysicalType physical;
  uint32_t codec;
  int64_t value_count;
  uint64_t decompressed_size;
  ByteRange pages;
  uint64_t first_offset; /* `pages.offset`, except that a dictionary offset of zero counts */
  bool all_dictionary;   /* every data page is known to use the dictionary */
  ParquetStatistics statistics;
  uint64_t bloom_filter_offset; /* zero if none */
  ByteRange column_index;       /* empty if none */
  ByteRange offset_index;
} ParquetChunk;

/* A row group. */
typedef struct {
  int64_t first_row; /* counted from the file's start */
  int64_t row_count;
  uint64_t midpoint;    /* the byte that decides which split it belongs to */
  ParquetChunk *chunks; /* one per leaf of the schema */
} ParquetRowGroup;

/* Reads one file after another. */
typedef struct {
  Source source;
  Arena arena; /* lasts until the next file */
  ParquetSchema schema;
  SeracBytes writer;
  Thrift properties;       /* the footer's list of keys and values; failed if it has none */
  bool misorders_decimals; /* its writer compared decimals in byte arrays wrongly */
  bool miscounts_nulls;    /* its writer left out those of the groups above a leaf */
  Thrift row_groups;       /* those still to come */
  uint32_t row_groups_left;
  Thrift row_group_list;     /* all of them */
  ParquetRowGroup row_group; /* the current one */
} ParquetFile;

/* Makes a file that is not yet open. */
ParquetFile *parquet_file_create(Context *context);

/* Opens a file as source_open does, and reads its schema. A footer may have up to 256 MiB. */
void parquet_file_open(ParquetFile *file, const char *location, const char *local_path);

/* Whether the footer has a key. Its value's data is NULL if it has none. */
bool parquet_file_property(const ParquetFile *file, const char *key, SeracBytes *value);

/* Moves `row_group` to the next one, or returns false after the last. */
bool parquet_file_next_row_group(ParquetFile *file);

/* Goes back to before the first row group. */
void parquet_file_rewind(ParquetFile *file);

/* Closes the file and frees its memory. It can be opened again. */
void parquet_file_close(ParquetFile *file);

#endif
