/* Moves a set of positions to disk and back. */
#ifndef SERAC_EXEC_WRITE_SPILLED_POSITIONS_H
#define SERAC_EXEC_WRITE_SPILLED_POSITIONS_H

#include "exec/spill/spill_run.h"
#include "scan/position_set.h"

/* An empty run for the words of one set. */
SpillRun spilled_positions_start(SpillFile *file);

/* Appends a set's words to its run, and frees them. */
void spilled_positions_write(SpillRun *run, PositionSet *set);

/* Adds all that was written to the set, which is left sorted, and forgets the run. */
void spilled_positions_restore(SpillRun *run, PositionSet *set);

#endif
