/* Seeded random tables, stored in random ways, with a column for each kind of stored value. */
#ifndef SERAC_TESTS_SCAN_TABLE_H
#define SERAC_TESTS_SCAN_TABLE_H

#include "parquet_writer.h"

/* A table, and how to store it. */
typedef struct {
  Schema schema;
  Batch rows;
  TestLayout layout;
} RandomTable;

/* Makes one. Each column is sorted, repetitive or scattered, with no, some or mostly nulls. */
RandomTable random_table(Fixture *fixture, uint32_t row_count);

/* A condition on such a table, as scan_setup_where takes it. */
const char *random_condition(Fixture *fixture);

/* A random number below `bound`. */
uint32_t random_below(Fixture *fixture, uint32_t bound);

#endif
