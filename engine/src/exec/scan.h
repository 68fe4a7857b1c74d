/* Reads the splits of Iceberg data files, one after another. */
#ifndef SERAC_EXEC_SCAN_H
#define SERAC_EXEC_SCAN_H

#include "exec/deletes/row_finisher.h"

/* Where a scan's splits come from. */
typedef struct {
  /* Sets the next one, which lasts until the next call, or returns false at the end. */
  bool (*next)(void *state, IcebergTask *task);
  void *state;
} ScanTasks;

/* The request's schema has the types of the projection's columns. The arrays of both outlive the
 * operator. */
Operator *scan_create(Execution *execution, IcebergProjection projection,
                      const ParquetRequest *request, ScanTasks tasks);

/* Makes a new scan return a table's rows, not its files'. The finisher prepared its request. */
void scan_finish_with(Operator *self, RowFinisher *finisher);

/* The columns of a scan. */
IcebergProjection scan_projection(const Operator *self);

/* A row group, for another reader to take whole. */
typedef struct {
  ParquetFile *file; /* at that row group */
  const ParquetBinding *bindings;
  const PositionSet *deleted; /* NULL if equality deletes apply too */
} ScanRowGroup;

/* Passes over the current row group, and sets the next that metadata admits, or returns false at
 * the end. If the scan is then pulled, it starts with that row group. */
bool scan_next_row_group(Operator *self, ScanRowGroup *group);

#endif
