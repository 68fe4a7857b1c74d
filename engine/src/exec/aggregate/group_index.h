/* Numbers distinct keys 0, 1, 2... and keeps a copy of each. The copies are the truth: the lookup
 * structure is the fastest that suits the keys so far, and is rebuilt when one does not fit it. */
#ifndef SERAC_EXEC_AGGREGATE_GROUP_INDEX_H
#define SERAC_EXEC_AGGREGATE_GROUP_INDEX_H

#include "exec/aggregate/sorted_runs.h"
#include "exec/operator.h"
#include "exec/table/key_packing.h"
#include "vector/store.h"

/* How a key finds its group. */
typedef enum {
  GROUPS_UNPLANNED, /* there are none yet */
  GROUPS_ASCENDING, /* one key that comes in ascending runs */
  GROUPS_DIRECT,    /* an array by packed key */
  GROUPS_PACKED,    /* a hash index of packed keys */
  GROUPS_GENERAL    /* a hash index, then a comparison with the copies */
} GroupLayout;

/* Group i's key is row i of `keys`. */
typedef struct {
  Context *context;
  Schema schema;
  TableOptions options;
  RowStore keys;
  GroupLayout layout;
  KeyPacking packing;
  SortedRuns sorted;       /* GROUPS_ASCENDING */
  uint32_t *direct;        /* GROUPS_DIRECT: ids plus one, and zero for none */
  bool mostly_new;         /* GROUPS_DIRECT: the last batch made many groups */
  uint64_t review_count;   /* GROUPS_PACKED: with this many groups, see if they have become dense */
  uint32_t expected_count; /* groups to make room for: those before the last clearing */
  HashIndex hashed;
  Execution *budget; /* if set, it is asked for room before a large lookup structure is made */
} GroupIndex;

/* Starts with no groups. The schema is not copied. */
void group_index_init(GroupIndex *index, const Execution *execution, Schema keys);

/* Sets the group of each of `count` rows, at least one, adding groups as needed. If the budget has
 * no room, returns false with the groups that it had, sealed. */
bool group_index_assign(GroupIndex *index, Arena *arena, const Vector *keys, uint32_t count,
                        uint32_t *ids);

/* The bytes that it has allocated. */
size_t group_index_footprint(const GroupIndex *index);

/* Frees the lookup structure and keeps the keys. Only clearing or releasing them may follow. */
void group_index_seal(GroupIndex *index);

/* Drops the groups and keeps the memory of their keys. */
void group_index_clear(GroupIndex *index);

#endif
