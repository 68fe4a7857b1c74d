/* LIMIT and OFFSET. */
#ifndef SERAC_EXEC_LIMIT_H
#define SERAC_EXEC_LIMIT_H

#include "exec/operator.h"

/* Skips `offset` rows, returns up to `count`, and pulls no input after that. */
Operator *limit_create(Operator *input, uint64_t offset, uint64_t count);

#endif
