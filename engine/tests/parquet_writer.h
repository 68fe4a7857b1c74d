/* A small Parquet writer for tests, which can also write what careless writers do. */
#ifndef SERAC_TESTS_PARQUET_WRITER_H
#define SERAC_TESTS_PARQUET_WRITER_H

#include "parquet_encoder.h"
#include "scan_files.h"

/* The format's converted types that tests use. */
enum {
  CONVERTED_DECIMAL = 5,
  CONVERTED_MILLIS = 9,
  CONVERTED_UINT32 = 13,
};

/* How to store a column. Column n is named with the nth letter, and has field id n, from 1. */
typedef struct {
  PhysicalType physical;
  uint32_t encoding;         /* of the pages that do not use the dictionary */
  uint32_t dictionary_pages; /* how many of a chunk's first pages do */
  uint32_t width;            /* of PHYSICAL_FIXED */
  uint32_t converted;        /* zero for none; a decimal needs none */
  bool required;
  SeracBytes false_bounds[2]; /* if set, written in place of the true ones */
} TestColumn;

/* How to store a table. Zeros give one plain row group of one page, with all its metadata. */
typedef struct {
  const TestColumn *columns;
  uint32_t group_rows;
  uint32_t page_rows;
  uint32_t codec;
  bool second_version; /* of data pages */
  bool bloom_filters;
  bool page_checksums;
  bool nested_first; /* a struct of two leaves, with id 100, comes before the columns */
  bool empty_groups; /* one before each row group */
  bool no_ids;
  bool no_statistics;
  bool no_page_indexes;
  bool no_column_orders;
  bool deprecated_levels; /* BIT_PACKED, in pages of the first version */
  bool deprecated_bounds; /* in the old fields of a chunk's statistics */
} TestLayout;

/* The bytes of a file with the rows of a batch of flat vectors. */
Buffer parquet_write(Fixture *fixture, Batch rows, TestLayout layout);

/* Writes and saves a file, and returns its path. */
const char *parquet_save(Fixture *fixture, Batch rows, TestLayout layout);

#endif
