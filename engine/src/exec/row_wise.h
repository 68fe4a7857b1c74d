/* Filter and project: operators that treat each row on its own.
 *
 * Their rows end before the first that fails (see operator_fail). A call that the filter directly
 * below has computed, and that is shared with it, is not computed again.
 *
 * A function can make a long value from a short one, so such expressions are paced: see pace.h. */
#ifndef SERAC_EXEC_ROW_WISE_H
#define SERAC_EXEC_ROW_WISE_H

#include "exec/operator.h"
#include "expr/expr.h"

/* Whether a row may take far more memory under any of them than its columns do. */
bool expressions_may_swell(ExprList expressions);

/* Keeps rows that meet every condition, tested in order. */
Operator *filter_create(Operator *input, ExprList conditions);

/* Returns the value of each expression. */
Operator *project_create(Operator *input, ExprList expressions);

#endif
