/* Leaves a probe row only the pairs that its bounds allow. */
#ifndef SERAC_EXEC_JOIN_RANGE_CANDIDATES_H
#define SERAC_EXEC_JOIN_RANGE_CANDIDATES_H

#include "exec/join/join_spec.h"
#include "exec/join/pairs.h"

/* Narrows new candidates, whose table has a range index. */
void candidates_narrow(Candidates *candidates, const JoinSpec *spec, const JoinTable *table,
                       Arena *arena, const Batch *probe);

#endif
