/* Aggregates rows as they pass. */
#ifndef SERAC_EXEC_OBSERVE_H
#define SERAC_EXEC_OBSERVE_H

#include "exec/operator.h"

/* Returns the input's rows, and adds them to `aggregate`, which has no keys and the same input.
 * After the last it drains `report`, which is that aggregate or reads it. */
Operator *observe_create(Operator *input, Operator *aggregate, Operator *report);

#endif
