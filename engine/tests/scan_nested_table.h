/* Seeded random files of a row number and one nested column, and a table that has since evolved. */
#ifndef SERAC_TESTS_SCAN_NESTED_TABLE_H
#define SERAC_TESTS_SCAN_NESTED_TABLE_H

#include "parquet/binding.h"
#include "parquet_writer.h"

/* A file's contents, and what a scan must make of them. */
typedef struct {
  Batch leaves; /* for parquet_write */
  TestLayout layout;
  ScanColumn columns[2];
  const char **values; /* of the nested column in each row, as nested_text gives them */
} NestedTable;

/* Makes one. Lists take every layout that the format allows. The table drops, adds, reorders and
 * promotes fields, and may unwrap its outer structs. */
NestedTable nested_table(Fixture *fixture, uint32_t row_count);

#endif
