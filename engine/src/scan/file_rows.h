/* Rows as a file format gives them to a table format. */
#ifndef SERAC_SCAN_FILE_ROWS_H
#define SERAC_SCAN_FILE_ROWS_H

#include "vector/vector.h"

/* Rows, and where in the file they lie. */
typedef struct {
  Batch batch;             /* with no selection */
  int64_t first_row;       /* counted from the file's start */
  const uint32_t *offsets; /* of each row from `first_row`, ascending; NULL for 0, 1, 2... */
} FileRows;

/* Where the last of some rows lies. */
static inline int64_t file_rows_last(const FileRows *rows) {
  uint32_t last = rows->batch.row_count - 1;
  return rows->first_row + (rows->offsets == NULL ? last : rows->offsets[last]);
}

#endif
