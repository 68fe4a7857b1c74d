/* A small Parquet writer for tests, which can also write what careless writers do. */
#ifndef SERAC_TESTS_PARQUET_WRITER_H
#define SERAC_TESTS_PARQUET_WRITER_H

#include "parquet_encoder.h"
#include "scan_files.h"

/* The format's converted types that tests use. */
enum {
  CONVERTED_MAP = 1,
  CONVERTED_LIST = 3,
  CONVERTED_DECIMAL = 5,
  CONVERTED_DATE = 6,
  CONVERTED_MILLIS = 9,
  CONVERTED_UINT32 = 13,
};

/* The format's repetitions. */
typedef enum {
  REQUIRED,
  OPTIONAL,
  REPEATED
} TestRepetition;

/* An element of a nested schema. Its leaves are the table's columns, in order. */
typedef struct {
  const char *name;
  TestRepetition repetition;
  uint32_t child_count; /* zero for a leaf */
  int32_t id;           /* zero for none */
  uint32_t converted;   /* of a group */
} TestElement;

/* The levels of a leaf, whose vector then has a row for each entry. */
typedef struct {
  const uint8_t *repetitions;
  const uint8_t *definitions;
  uint32_t count;
  uint8_t repetition; /* the highest */
  uint8_t definition;
} TestLevels;

/* How to store a column. Column n is named with the nth letter, and has field id n, from 1. */
typedef struct {
  PhysicalType physical;
  uint32_t encoding;         /* of the pages that do not use the dictionary */
  uint32_t dictionary_pages; /* how many of a chunk's first pages do */
  uint32_t width;            /* of PHYSICAL_FIXED */
  uint32_t converted;        /* zero for none; a decimal needs none */
  bool required;
  int16_t logical;            /* a member of the union that has no parameters, or zero */
  bool nanoseconds;           /* a timestamp */
  const TestLevels *levels;   /* in a nested schema */
  SeracBytes false_bounds[2]; /* if set, written in place of the true ones */
} TestColumn;

/* How to store a table. Zeros give one plain row group of one page, with all its metadata.
 * Without page indexes, pages end in the middle of rows. */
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
  bool deprecated_levels;      /* BIT_PACKED, in pages of the first version */
  const TestElement *elements; /* of a nested schema, depth first from its root; or NULL */
  uint32_t element_count;
  bool deprecated_bounds; /* in the old fields of a chunk's statistics */
} TestLayout;

/* The bytes of a file with the rows of a batch of flat vectors. */
Buffer parquet_write(Fixture *fixture, Batch rows, TestLayout layout);

/* Writes and saves a file, and returns its path. */
const char *parquet_save(Fixture *fixture, Batch rows, TestLayout layout);

#endif
