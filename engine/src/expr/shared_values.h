/* Computes a call that has several uses once for each row of an evaluation.
 *
 * Each use may ask for other rows, as the branches of a CASE do. Only those that no earlier use has
 * asked for are computed, so sharing never shows a call a row that it would not have seen. */
#ifndef SERAC_EXPR_SHARED_VALUES_H
#define SERAC_EXPR_SHARED_VALUES_H

#include "expr/call.h"

/* The values of a shared call for rows of an evaluation, none of which has failed if the call can.
 * `compute` gives those that are not yet known. */
Vector shared_values_evaluate(Call *call, const Batch *batch,
                              Vector (*compute)(Call *, Arena *, const Batch *));

/* Lets an evaluation use what another over the same columns has computed, in place of its own. The
 * other's arena must outlast it. */
void shared_values_inherit(Evaluation *evaluation, const Evaluation *earlier);

#endif
