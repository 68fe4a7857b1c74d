/* Puts the output of a join that has spilled back into its probe side's order, by a stable sort. */
#ifndef SERAC_EXEC_JOIN_PROBE_ORDER_H
#define SERAC_EXEC_JOIN_PROBE_ORDER_H

#include "exec/operator.h"

/* The join's last column is JOIN_NUMBER_COLUMN, which the result lacks. If the join ends with a
 * failure, so does the result, after the rows with numbers up to `*failed_number`. */
Operator *probe_order_create(Operator *join, const int64_t *failed_number);

#endif
