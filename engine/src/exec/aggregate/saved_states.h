/* A group's state as one binary value, from which another table goes on as if the group had never
 * left. Writing results and merging them later would add doubles in another order, move overflows,
 * and need a merge for every aggregate function.
 *
 * A value is the row count, if there is one, and then for each aggregate function:
 *
 *   uint8    a bit for each array that follows, and one for pieces
 *   ...      the group's element of each of those arrays
 *   uint64   the size of the pieces
 *   ...      the pieces, each padded; or, if large, their place in a file and a checksum */
#ifndef SERAC_EXEC_AGGREGATE_SAVED_STATES_H
#define SERAC_EXEC_AGGREGATE_SAVED_STATES_H

#include "exec/aggregate/group_table.h"
#include "exec/spill/spill_file.h"

/* What all the values of one aggregate share. The fields are private. */
typedef struct {
  struct StateShape *shapes; /* for each aggregate function */
  SpillFile large_pieces;    /* so that a large state is never copied whole */
} SavedStates;

/* Starts with nothing saved. */
void saved_states_init(SavedStates *saved, const Operator *owner, uint32_t aggregate_count);

/* The states of some groups, in their arena. */
Vector saved_states_save(SavedStates *saved, GroupTable *table, GroupRange groups);

/* Gives `count` states to groups that have had no rows. */
void saved_states_restore(SavedStates *saved, GroupTable *table, const uint32_t *groups,
                          const Vector *states, uint32_t count);

/* Removes the file and frees the memory. */
void saved_states_destroy(SavedStates *saved);

#endif
