/* Turns the rows of a data file into those of the table: it applies deletes, computes metadata
 * columns, and tests the conditions that name them.
 *
 * The rows that are left are copied together. A selection would spare that, but each use of a
 * column in the operators above would then make the same copy again. */
#ifndef SERAC_ICEBERG_SCAN_ROW_FINISHER_H
#define SERAC_ICEBERG_SCAN_ROW_FINISHER_H

#include "iceberg/scan/metadata_columns.h"
#include "iceberg/scan/split_deletes.h"
#include "scan/file_reader.h"
#include "scan/table_format.h"

/* What a split's rows need beyond its file. */
typedef struct {
  DeleteList deletes;
  Lineage lineage;
} SplitFacts;

/* What to finish. All of it outlives the finisher. */
typedef struct {
  KeyColumns keys;
  const uint32_t *key_places; /* of each key in the projection */
  const SplitFacts *facts;    /* of the split that the scan was last given */
} RowFinisherSpec;

/* Makes a finisher that gives what a request asks for, and changes the request into what it needs
 * from the file reader. If the projection has _deleted, deleted rows are returned too. */
TableFormat *row_finisher_create(const Execution *execution, RowFinisherSpec spec,
                                 ReadRequest *request);

#endif
