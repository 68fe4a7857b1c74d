/* Maps rows to group ids, and spares the GroupIndex the rows that plainly repeat others: those
 * with dictionary codes that were seen before, and those equal to the row before them. */
#ifndef SERAC_EXEC_AGGREGATE_GROUPER_H
#define SERAC_EXEC_AGGREGATE_GROUPER_H

#include "exec/aggregate/group_index.h"

/* The small numbers that stand for one key's values. The last stands for null. */
typedef struct {
  uint64_t dictionary_id; /* zero for integers, whose code is the distance from the lowest */
  IntegerRange range;     /* of the integers, or of the dictionary's indices */
} KeyCodes;

/* A grouping. */
typedef struct {
  GroupIndex index;
  KeyCodes *codes; /* for each key */
  Buffer cache;    /* a group id or NO_ID for each combination of codes; empty when stale */
} Grouper;

/* Starts with no groups. The schema is not copied. */
void grouper_init(Grouper *grouper, const Execution *execution, Schema keys);

/* Returns the group of each of `count` rows, at least one, adding groups as needed. Returns NULL
 * where group_index_assign returns false. */
uint32_t *grouper_assign(Grouper *grouper, Arena *arena, const Vector *keys, uint32_t count);

/* Drops the groups and keeps the memory of their keys. */
void grouper_clear(Grouper *grouper);

/* Drops the groups and frees their memory. */
void grouper_release(Grouper *grouper);

/* Frees the memory. The grouper cannot be used again. */
void grouper_destroy(Grouper *grouper);

#endif
