/* Gathers rows into the batches that Python expects, which have sizes of their own and never span
 * two groups.
 *
 * The input's first columns may be *kept*: Python does not get them, and arrow_source.h puts them
 * back beside its results. They leave at once, so that the host can spill them.
 *
 * Each batch of the output has one row, of three columns:
 *
 *   binary          a block of the kept columns of the latest rows, or null
 *   boolean         whether the third column starts a group
 *   array<struct>   a complete batch of the other columns, or null */
#ifndef SERAC_EXEC_GATHER_H
#define SERAC_EXEC_GATHER_H

#include "exec/operator.h"
#include "expr/expr.h"

/* How to gather. A batch is complete when it reaches either limit, or when memory is short. */
typedef struct {
  uint32_t kept_count;
  ExprList group_keys; /* by which the input is sorted; without any, all rows are one group */
  uint32_t most_rows;  /* at least 1 */
  size_t most_bytes;   /* the row that passes it is the last */
} GatherSpec;

/* At most UINT16_MAX columns may follow the kept ones. */
Operator *gather_create(Operator *input, GatherSpec spec);

#endif
