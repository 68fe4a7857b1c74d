/* Groups with their aggregate functions. Rows come as one vector for each key, then one for each
 * argument of each aggregate function, and go out as the keys and the aggregate functions. */
#ifndef SERAC_EXEC_AGGREGATE_GROUP_TABLE_H
#define SERAC_EXEC_AGGREGATE_GROUP_TABLE_H

#include "exec/aggregate/accumulator.h"
#include "exec/aggregate/aggregate.h"
#include "exec/aggregate/grouper.h"

/* A table. Without keys it always has one group. */
typedef struct {
  const AggregateSpec *spec;
  Grouper grouper;
  Accumulator *accumulators;
  uint32_t column_count; /* of the rows that go out */
  size_t row_bytes;      /* at least what a row takes in or out, or as a group, but for pieces */
  bool counts_rows;
  GroupArray row_counts; /* int64_t by group */
} GroupTable;

/* Starts an empty table. The spec and the schema are not copied. */
void group_table_init(GroupTable *table, const Execution *execution, const AggregateSpec *spec,
                      Schema keys);

/* The number of groups. */
static inline uint32_t group_table_count(const GroupTable *table) {
  return table->spec->keys.count == 0 ? 1 : table->grouper.index.keys.row_count;
}

/* About how many bytes the groups take. */
size_t group_table_bytes(const GroupTable *table);

/* The bytes that it has allocated for groups, past and present. */
size_t group_table_footprint(const GroupTable *table);

/* Adds `count` rows, at least one, and returns their groups. If its index has a budget without
 * room, it adds none, returns NULL, and takes no more until it is cleared. */
const uint32_t *group_table_add(GroupTable *table, Arena *arena, const Vector *columns,
                                uint32_t count);

/* The same for the live rows of `input`, whose lazy arguments are not among the columns. */
const uint32_t *group_table_add_lazily(GroupTable *table, Arena *arena, const Vector *columns,
                                       const Batch *input);

/* Takes over `count` groups, at least one, that it lacks. They may go on using the source's
 * memory, so that must not be cleared first. */
void group_table_adopt(GroupTable *table, Arena *arena, GroupTable *source, const uint32_t *groups,
                       uint32_t count);

/* How many groups from `first` on make a batch of about `most_bytes` at most, but at least one. */
uint32_t group_table_rows_within(GroupTable *table, uint32_t first, uint32_t most_rows,
                                 size_t most_bytes);

/* Some of the groups, until the table next changes. */
Batch group_table_rows(GroupTable *table, Arena *arena, uint32_t first, uint32_t count);

/* Makes each row a group of its own and returns them. The table must be cleared before and
 * after. */
Batch group_table_pass(GroupTable *table, Arena *arena, const Vector *columns, uint32_t count);

/* Drops the groups and keeps most of their memory. */
void group_table_clear(GroupTable *table);

/* Drops the groups and frees their memory. */
void group_table_release(GroupTable *table);

/* Frees the table's memory. It cannot be used again. */
void group_table_destroy(GroupTable *table);

#endif
