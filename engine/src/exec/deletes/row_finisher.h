/* Turns the rows of a data file into those of the table: it applies deletes, computes metadata
 * columns, and tests the conditions that name them.
 *
 * The rows that are left are copied together. A selection would spare that, but each use of a
 * column in the operators above would then make the same copy again. */
#ifndef SERAC_EXEC_DELETES_ROW_FINISHER_H
#define SERAC_EXEC_DELETES_ROW_FINISHER_H

#include "exec/deletes/split_deletes.h"
#include "iceberg/metadata_columns.h"

/* What a split's rows need beyond its file. */
typedef struct {
  DeleteList deletes;
  Lineage lineage;
} SplitFacts;

typedef struct RowFinisher RowFinisher;

/* What to finish. All of it outlives the finisher. */
typedef struct {
  IcebergProjection projection; /* if it has _deleted, deleted rows are returned too */
  KeyColumns keys;
  const uint32_t *key_places; /* of each key in the projection */
  const SplitFacts *facts;    /* of the split that the scan was last given */
} RowFinisherSpec;

/* Makes a finisher that gives what a request asks for, and changes the request into what it needs
 * from the Parquet reader. */
RowFinisher *row_finisher_create(const Execution *execution, RowFinisherSpec spec,
                                 ParquetRequest *request);

/* The types of the finished rows. */
Schema row_finisher_schema(const RowFinisher *finisher);

/* Moves to the latest split, before its data file is opened. */
void row_finisher_start(RowFinisher *finisher, const char *data_file);

/* The finished rows, perhaps none, with no selection. */
Batch row_finisher_apply(RowFinisher *finisher, Arena *arena, const ParquetRows *rows,
                         SeracMetrics *metrics);

/* As split_deletes_positions. */
const PositionSet *row_finisher_positions(const RowFinisher *finisher);

/* The bytes of all the delete files read so far. */
int64_t row_finisher_bytes_read(const RowFinisher *finisher);

/* Frees the buffers. */
void row_finisher_release(RowFinisher *finisher);

#endif
