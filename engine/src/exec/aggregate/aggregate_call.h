/* What aggregates compute for each group, and windows for each frame. */
#ifndef SERAC_EXEC_AGGREGATE_AGGREGATE_CALL_H
#define SERAC_EXEC_AGGREGATE_AGGREGATE_CALL_H

#include "expr/call.h"

/* Numbered as Aggregate.Call.Function in aggregate.proto, which defines them. */
typedef enum {
  AGGREGATE_COUNT,
  AGGREGATE_SUM,
  AGGREGATE_MIN,
  AGGREGATE_MAX,
  AGGREGATE_MIN_BY,
  AGGREGATE_MAX_BY,
  AGGREGATE_FIRST,
  AGGREGATE_LAST,
  AGGREGATE_BIT_AND,
  AGGREGATE_BIT_OR,
  AGGREGATE_BIT_XOR,
  AGGREGATE_MOMENTS,
  AGGREGATE_CO_MOMENTS,
  AGGREGATE_LIST,
  AGGREGATE_SET,
  AGGREGATE_MODE,
  AGGREGATE_PERCENTILE,
  AGGREGATE_PERCENTILE_DISC,
  AGGREGATE_QUANTILES,
  AGGREGATE_CARDINALITY,
  AGGREGATE_PIVOT,
} AggregateFunction;

/* The fields are those of the message. */
typedef struct {
  AggregateFunction function;
  Type type;
  Expr *argument; /* NULL to count all rows */
  EvalMode mode;
  uint32_t host_expression;
  ExprList others;
  uint32_t extra_columns; /* after the first */
  bool merges;
  bool checks_at_end;
  bool finishes;
  bool ordered;
  bool descending;
  Type value_type;
  Expr *to_double; /* if that is a decimal: a cast of column 0 */
  const double *parameters;
  double relative_error;
  uint32_t parameter_count;
  uint32_t index_bits;
} AggregateCall;

/* Whether the argument is evaluated only on the rows that the aggregate function keeps. Spark does
 * so, which shows if it can fail. */
static inline bool aggregate_is_lazy(const AggregateCall *aggregate) {
  AggregateFunction function = aggregate->function;
  return (function == AGGREGATE_FIRST || function == AGGREGATE_MIN_BY ||
          function == AGGREGATE_MAX_BY) &&
         expr_can_fail(aggregate->argument);
}

/* How many vectors the aggregate function takes: one even to count all rows. */
static inline uint32_t aggregate_arguments(const AggregateCall *aggregate) {
  return 1 + aggregate->others.count;
}

/* How many vectors the aggregate function returns. */
static inline uint32_t aggregate_columns(const AggregateCall *aggregate) {
  return 1 + aggregate->extra_columns;
}

#endif
