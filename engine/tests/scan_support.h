/* Scans for tests, made without a plan. */
#ifndef SERAC_TESTS_SCAN_SUPPORT_H
#define SERAC_TESTS_SCAN_SUPPORT_H

#include "exec/scan.h"
#include "parquet/reader.h"
#include "support.h"

enum {
  SCAN_MAX_COLUMNS = 80,
  SCAN_MAX_TASKS = 64,
};

/* A scan's description, for a test to adjust before scan_setup_start. */
typedef struct {
  Fixture *fixture;
  ScanColumn columns[SCAN_MAX_COLUMNS];
  Type types[SCAN_MAX_COLUMNS];
  uint32_t output[SCAN_MAX_COLUMNS];
  Expr *conditions[SCAN_MAX_COLUMNS];
  bool has_name_mapping;
  ReadRequest request; /* but for its projection */
  ParquetReadOptions options;
  Split tasks[SCAN_MAX_TASKS];
  uint32_t task_count;
  uint32_t next_task;
} ScanSetup;

/* A scan of a whole local file that returns columns with field ids 1, 2, 3..., every switch on. */
ScanSetup *scan_setup(Fixture *fixture, const char *path, Schema schema);

/* Turns every kind of pruning that has a switch, and late decoding, on or off. */
void scan_setup_switch(ScanSetup *setup, bool on);

/* Parses a boolean expression in prefix form: "(and (less $0 5) (in $1 a b null))". `$n` is a
 * column, and a literal has the type of the call's first column. */
Expr *scan_setup_expression(ScanSetup *setup, const char *text);

/* Adds a condition, written as above. */
void scan_setup_where(ScanSetup *setup, const char *text);

/* The request, with its projection. */
ReadRequest scan_setup_request(const ScanSetup *setup);

/* A new operator, at the first task, that reads as the table format needs. */
Operator *scan_setup_start_table(ScanSetup *setup, ReadRequest request, TableFormat *table);

/* A new operator, at the first task. */
Operator *scan_setup_start(ScanSetup *setup);

/* All rows of a new operator, as a table. */
const char *scan_setup_rows(ScanSetup *setup);

/* The message of the error that a new operator raises, or NULL if it reaches its end.
 * Checks that the message names the file. */
const char *scan_setup_error(ScanSetup *setup);

#endif
