/* Takes whole row groups from a scan of Parquet files, in place of its rows. */
#ifndef SERAC_GPU_ROW_GROUPS_H
#define SERAC_GPU_ROW_GROUPS_H

#include "exec/scan.h"
#include "parquet/split_reader.h"

/* A row group. */
typedef struct {
  ParquetFile *file; /* at that row group */
  const ParquetBinding *bindings;
  const PositionSet *deleted; /* NULL if no set of positions can say which rows are */
} ScanRowGroup;

/* Passes over the current row group, and sets the next that metadata admits, or returns false at
 * the end. If the scan is then pulled, it starts with that row group. */
bool scan_next_row_group(Operator *scan, ScanRowGroup *group);

#endif
