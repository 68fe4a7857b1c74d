/* Applies the clauses of a MERGE to the joined rows of its target and its source. */
#ifndef SERAC_EXEC_MERGE_MERGE_ROWS_H
#define SERAC_EXEC_MERGE_MERGE_ROWS_H

#include "exec/operator.h"
#include "expr/expr.h"

/* Which sides a joined row has. Numbered as MergeRows.Sides in plan.proto. */
typedef enum {
  MERGE_BOTH,
  MERGE_SOURCE_ONLY,
  MERGE_TARGET_ONLY,
  MERGE_SIDES_COUNT
} MergeSides;

/* Takes the rows with its sides that meet its condition, unless an earlier clause has. */
typedef struct {
  Expr *condition;
  MergeSides sides;
  uint32_t output_count;
  const ExprList *outputs; /* the rows to return for each one taken; none drops it */
  SeracMetrics **counters; /* the `rows` of each counts the rows taken */
  uint32_t counter_count;
} MergeClause;

/* What to compute. Its arrays are not copied. */
typedef struct {
  Schema schema; /* of every output */
  Expr *has_source;
  Expr *has_target;
  const MergeClause *clauses;
  uint32_t clause_count;
  Expr *row_id; /* a long that names the target's row; NULL if rows may match many times */
  uint32_t host_expression; /* fails when a row matches for the second time */
} MergeSpec;

/* For each input batch, returns the first outputs of its rows in their order, then the second
 * outputs, and so on. An expression sees only the rows that reach it. */
Operator *merge_rows_create(Operator *input, MergeSpec spec);

#endif
