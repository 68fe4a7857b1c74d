/* All the deletes of the data file that a scan is reading, as one mask. */
#ifndef SERAC_ICEBERG_SCAN_SPLIT_DELETES_H
#define SERAC_ICEBERG_SCAN_SPLIT_DELETES_H

#include "iceberg/scan/delete_set.h"

typedef struct SplitDeletes SplitDeletes;

/* `key_places` says which of the scan's columns each key is. Both outlive the result. */
SplitDeletes *split_deletes_create(const Execution *execution, KeyColumns keys,
                                   const uint32_t *key_places);

/* Moves to a data file, and reads its own delete files. The list lasts while the file is read. */
void split_deletes_start(SplitDeletes *deletes, const char *data_file, DeleteList list);

/* Notes that the reader has come to a stretch of rows, whose deleted positions count as applied. */
void split_deletes_enter(SplitDeletes *deletes, int64_t first_row, int64_t count);

/* A mask that is 1 for the rows that are not deleted, or NULL for all. The batch has a vector for
 * each of the scan's columns. */
const uint8_t *split_deletes_live(SplitDeletes *deletes, Arena *arena, const FileRows *rows);

/* The deleted rows of that stretch, sorted; or NULL if equality deletes apply too, or it is longer
 * than a window of positions. */
const PositionSet *split_deletes_positions(const SplitDeletes *deletes);

/* Adds the bytes read and the deletes applied since the last call. An equality delete counts only
 * if its row met the reader's conditions, since the keys of other rows are not decoded. */
void split_deletes_report(SplitDeletes *deletes, SeracMetrics *metrics);

/* Frees the buffers. It can be started again. */
void split_deletes_release(SplitDeletes *deletes);

#endif
