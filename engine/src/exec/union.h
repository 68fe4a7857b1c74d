/* UNION ALL. One plan serves every task of a stage, and most tasks have rows for one branch only,
 * so the host says which to drain. Draining the others would be wrong as well as idle: an
 * aggregate without keys returns a row for no input. */
#ifndef SERAC_EXEC_UNION_H
#define SERAC_EXEC_UNION_H

#include "exec/operator.h"

/* Drains the branches that the chunks of `input` name. There is at least one branch, all have the
 * same schema, and the list is not copied. */
Operator *union_create(Operator **branches, uint32_t branch_count, uint32_t input);

#endif
