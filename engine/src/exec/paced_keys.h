/* Keys may be far larger than the rows that they are computed from. An operator that would evaluate
 * them for a whole batch therefore takes only as many rows as pace.h allows, and leaves the others
 * with its input. */
#ifndef SERAC_EXEC_PACED_KEYS_H
#define SERAC_EXEC_PACED_KEYS_H

#include "exec/operator.h"
#include "expr/expr.h"

/* Evaluates the keys of some rows, in the arena. It may be unwound and run again on fewer. */
typedef void KeysBody(void *state, const Batch *rows);

/* Runs `body` on the first rows of the input's latest batch, and shortens that batch to them. The
 * input's next batch has the rest. */
void paced_keys_run(Operator *input, ExprList keys, Arena *arena, KeysBody *body, void *state);

/* The same for just the values of the keys, which it returns. */
const Vector *paced_keys_evaluate(Operator *input, ExprList keys, Arena *arena);

#endif
