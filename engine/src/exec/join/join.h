/* The hash join. A table of its own spills whenever the task needs the memory. */
#ifndef SERAC_EXEC_JOIN_JOIN_H
#define SERAC_EXEC_JOIN_JOIN_H

#include "exec/join/join_spec.h"

/* The probe side's types, then the build side's. */
Schema join_pair_schema(const JoinSpec *spec);

/* An operator that returns the columns in `output`. */
Operator *join_create(JoinSpec spec);

#endif
