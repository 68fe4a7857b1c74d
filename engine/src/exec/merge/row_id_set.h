/* The ids of the target rows that a MERGE has matched, to notice one that matches twice.
 *
 * It keeps the words of a bitmap that are not zero. After a shuffle a task sees a few of each other
 * task's ids, for which a whole bitmap would grow with the table. When memory is short the words go
 * to disk, and a repeat of one of those is noticed only at the end. */
#ifndef SERAC_EXEC_MERGE_ROW_ID_SET_H
#define SERAC_EXEC_MERGE_ROW_ID_SET_H

#include "exec/operator.h"

typedef struct RowIdSet RowIdSet;

/* An empty set, which may spill whenever its owner may. */
RowIdSet *row_id_set_create(const Operator *owner);

/* Adds ids, and returns false if one is found to be there already. */
bool row_id_set_add(RowIdSet *set, Arena *arena, const uint64_t *ids, uint32_t count);

/* Returns false if an id came again after it was spilled. Frees the memory and the files. */
bool row_id_set_finish(RowIdSet *set);

#endif
