/* Grouping beyond the cache. Rows are set aside, ordered by a few bits of their keys' hashes, and
 * grouped later one partition at a time, in a table that the cache holds. A group's rows keep their
 * order. Call partitions_add any number of times, then partitions_next until it returns NULL. At
 * any point, partitions_spill may end that. */
#ifndef SERAC_EXEC_AGGREGATE_PARTITIONS_H
#define SERAC_EXEC_AGGREGATE_PARTITIONS_H

#include "exec/aggregate/spilled_groups.h"

typedef struct Partitions Partitions;

/* Goes on from the groups in `origin`, which takes no more rows and must outlive the result. The
 * schema is that of the rows to come. Once those that wait take `waiting_bytes`, they are grouped
 * into a lasting table per partition, so that memory follows the groups and not the rows. */
Partitions *partitions_create(Execution *execution, GroupTable *origin, Schema rows,
                              size_t waiting_bytes);

/* The bytes that it has allocated. */
size_t partitions_footprint(const Partitions *partitions);

/* Takes `count` rows, laid out as for group_table_add. Returns false if memory ran short while it
 * grouped those that wait. It then has the rows, and must be spilled next. */
bool partitions_add(Partitions *partitions, const Vector *columns, uint32_t count);

/* Returns the next table of finished groups, which lasts until the next call. After the last it
 * frees the partitions and returns NULL. */
GroupTable *partitions_next(Partitions *partitions);

/* Writes all that is not in a table already returned, and frees the partitions. */
void partitions_spill(Partitions *partitions, SpilledGroups *spilled);

#endif
