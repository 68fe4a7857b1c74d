/* Unfinished groups on disk: the states that they had in memory, and the rows that came for them
 * since. Both are parted by the hash of the keys, and a part is loaded into a table alone, states
 * first. So each group meets its rows in their order, as if nothing had spilled. Call:
 *
 *   add_table*, add_rows*, then next_part and load until the part is loaded.
 *
 * A part that proves too large is parted anew: add its table, and call add_rest_of_part. */
#ifndef SERAC_EXEC_AGGREGATE_SPILLED_GROUPS_H
#define SERAC_EXEC_AGGREGATE_SPILLED_GROUPS_H

#include "exec/aggregate/group_table.h"

typedef struct SpilledGroups SpilledGroups;

/* What came of loading. */
typedef enum {
  LOAD_GOES_ON,
  LOAD_FINISHED,
  LOAD_HAS_NO_ROOM /* the table refused the rows, which remain part of the rest */
} LoadOutcome;

/* Starts with no groups. They will be like those of `table`, and their rows have the schema. */
SpilledGroups *spilled_groups_create(const Operator *owner, const GroupTable *table, Schema rows);

/* Adds a table's groups, none of which has been added since the last part was begun. */
void spilled_groups_add_table(SpilledGroups *self, GroupTable *table);

/* Adds any number of rows, laid out as for group_table_add and with no selection. */
void spilled_groups_add_rows(SpilledGroups *self, Batch rows);

/* Adds what has not been loaded of the current part. */
void spilled_groups_add_rest_of_part(SpilledGroups *self);

/* Writes what has been added and still waits in memory. */
void spilled_groups_flush(SpilledGroups *self);

/* Begins the next part. After the last it frees everything and returns false. */
bool spilled_groups_next_part(SpilledGroups *self);

/* Whether parting the current part anew could free memory. */
bool spilled_groups_can_part(const SpilledGroups *self);

/* Loads up to `most_rows` more of the current part, into a table that was empty at its start. */
LoadOutcome spilled_groups_load(SpilledGroups *self, GroupTable *table, Arena *arena,
                                uint32_t most_rows);

#endif
