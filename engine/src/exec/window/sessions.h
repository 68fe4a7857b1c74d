/* Numbers sessions, as the Sessions message in aggregate.proto describes. */
#ifndef SERAC_EXEC_WINDOW_SESSIONS_H
#define SERAC_EXEC_WINDOW_SESSIONS_H

#include "exec/operator.h"
#include "expr/expr.h"

/* `start` and `end` are columns of 64-bit times without nulls. */
Operator *sessions_create(Operator *input, ExprList keys, uint32_t start, uint32_t end);

#endif
