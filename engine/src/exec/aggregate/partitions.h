/* Grouping beyond the cache. Rows are set aside, ordered by a few bits of their keys' hashes, and
 * grouped later one partition at a time, in a table that the cache holds. A group's rows keep their
 * order. Call partitions_add any number of times, then partitions_next until it returns NULL. */
#ifndef SERAC_EXEC_AGGREGATE_PARTITIONS_H
#define SERAC_EXEC_AGGREGATE_PARTITIONS_H

#include "exec/aggregate/group_table.h"

typedef struct Partitions Partitions;

/* Goes on from the groups in `origin`, which takes no more rows and must outlive the result. The
 * schema is that of the rows to come. Once those that wait take `waiting_bytes`, they are grouped
 * into a lasting table per partition, so that memory follows the groups and not the rows. */
Partitions *partitions_create(const Execution *execution, GroupTable *origin, Schema rows,
                              size_t waiting_bytes);

/* Takes `count` rows, laid out as for group_table_add. */
void partitions_add(Partitions *partitions, const Vector *columns, uint32_t count);

/* Returns the next table of finished groups, which lasts until the next call. After the last it
 * frees the partitions and returns NULL. */
GroupTable *partitions_next(Partitions *partitions);

#endif
