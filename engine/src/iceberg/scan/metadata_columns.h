/* The metadata columns that differ from row to row: _pos, _deleted and row lineage. */
#ifndef SERAC_ICEBERG_SCAN_METADATA_COLUMNS_H
#define SERAC_ICEBERG_SCAN_METADATA_COLUMNS_H

#include "scan/columns.h"
#include "scan/file_rows.h"

/* What a data file's rows inherit where they store no lineage of their own. */
typedef struct {
  bool has_row_ids; /* if not, both lineage columns are null whatever the file stores */
  bool has_sequence_number;
  int64_t first_row_id;
  int64_t sequence_number;
} Lineage;

/* Whether a column is one of these, so that what a file reader sees is not its value. */
bool metadata_is_computed(const ScanColumn *column);

/* Whether it is one that no file stores. */
bool metadata_is_virtual(const ScanColumn *column);

/* Whether the host reads such a column as the type that it has. */
bool metadata_has_its_type(const ScanColumn *column);

/* Such a column's values. `stored` is what the reader gave for it, and `live` a mask of the rows
 * that are not deleted, or NULL for all. */
Vector metadata_compute(Arena *arena, const ScanColumn *column, const Vector *stored,
                        const FileRows *rows, Lineage lineage, const uint8_t *live);

#endif
