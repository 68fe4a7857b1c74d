/* The ids by which a MERGE notices that a row of its target has matched twice. */
#ifndef SERAC_EXEC_MERGE_ROW_IDS_H
#define SERAC_EXEC_MERGE_ROW_IDS_H

#include "base/buffer.h"
#include "exec/operator.h"
#include "exec/table/hash_index.h"

/* Adds a column of consecutive longs. The first chunk of the host's input `start` is the first. */
Operator *row_ids_create(Operator *input, uint32_t start);

/* The words of a bitmap that are not zero. After a shuffle a task sees a few of each other task's
 * ids, for which a whole bitmap would grow with the table. */
typedef struct {
  HashIndex index; /* from a word's place in the bitmap to its place in `words` */
  Buffer words;
} RowIdSet;

/* An empty set. */
RowIdSet row_id_set_start(const Execution *execution);

/* Adds ids, and returns whether each was new. */
bool row_id_set_add(RowIdSet *set, Arena *arena, const uint64_t *ids, uint32_t count);

/* Drops the ids and frees the memory. */
void row_id_set_release(RowIdSet *set);

#endif
