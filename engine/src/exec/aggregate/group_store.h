/* An aggregate's groups, wherever they are: in one table, in partitions, or on disk. Rows are
 * added, then groups are taken until none is left, and that may be repeated. Between any two calls,
 * all that is in memory may be spilled. */
#ifndef SERAC_EXEC_AGGREGATE_GROUP_STORE_H
#define SERAC_EXEC_AGGREGATE_GROUP_STORE_H

#include "exec/aggregate/partitions.h"
#include "exec/spill/spill_run.h"

/* Use `table` and `step_rows`, and leave the rest. */
typedef struct {
  Operator *owner;
  Schema rows;
  uint32_t step_rows; /* the most to add at once, so that very wide rows fit in a batch's memory */
  GroupTable table;
  Partitions *partitions; /* if set, rows go here and not to the table */
  SpilledGroups *spilled; /* likewise */
  bool is_loading;        /* a part of those into the table */
  GroupTable *returning;  /* the table whose groups are finished and going out, if any */
  uint32_t returned_groups;
  SpillFile file;
  SpillRun finished; /* groups that were spilled on their way out, as the owner's rows */
  SpillReader reader;
} GroupStore;

/* Starts empty. The store must not move. The schema is that of the rows to come. */
void group_store_init(GroupStore *store, Operator *owner, const AggregateSpec *spec, Schema rows);

/* Whether rows go to the table, which the caller then adds them to. */
static inline bool group_store_uses_table(const GroupStore *store) {
  return store->partitions == NULL && store->spilled == NULL;
}

/* Sends further rows to partitions. */
void group_store_partition(GroupStore *store);

/* Takes `count` rows that do not go to the table, laid out as for group_table_add. */
void group_store_set_aside(GroupStore *store, const Vector *columns, uint32_t count);

/* Ends the rows. */
void group_store_close(GroupStore *store);

/* Works for about a batch's time, in the owner's scratch, and sets the batch if that has yielded
 * groups. Returns false once all have gone. */
bool group_store_next(GroupStore *store, Batch *batch);

/* About how many bytes spilling would free. */
size_t group_store_spillable_bytes(const GroupStore *store);

/* Moves the groups to disk and frees their memory. The store must have keys. */
void group_store_spill(GroupStore *store);

#endif
