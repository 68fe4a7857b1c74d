/* What aggregates compute for each group, and windows for each frame. */
#ifndef SERAC_EXEC_AGGREGATE_MEASURE_H
#define SERAC_EXEC_AGGREGATE_MEASURE_H

#include "expr/call.h"

/* Numbered as Aggregate.Measure.Function in aggregate.proto, which defines them. */
typedef enum {
  MEASURE_COUNT,
  MEASURE_SUM,
  MEASURE_MIN,
  MEASURE_MAX,
  MEASURE_MIN_BY,
  MEASURE_MAX_BY,
  MEASURE_FIRST,
  MEASURE_LAST,
  MEASURE_BIT_AND,
  MEASURE_BIT_OR,
  MEASURE_BIT_XOR,
  MEASURE_MOMENTS,
  MEASURE_CO_MOMENTS,
  MEASURE_LIST,
  MEASURE_SET,
  MEASURE_MODE,
  MEASURE_PERCENTILE,
  MEASURE_PERCENTILE_DISC,
  MEASURE_QUANTILES,
  MEASURE_CARDINALITY,
} MeasureFunction;

/* The fields are those of the message. */
typedef struct {
  MeasureFunction function;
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
} Measure;

/* Whether the argument is evaluated only on the rows that the aggregate function keeps. Spark does
 * so, which shows if it can fail. */
static inline bool measure_is_lazy(const Measure *measure) {
  MeasureFunction function = measure->function;
  return (function == MEASURE_FIRST || function == MEASURE_MIN_BY || function == MEASURE_MAX_BY) &&
         expr_can_fail(measure->argument);
}

/* How many vectors the measure takes: one even to count all rows. */
static inline uint32_t measure_arguments(const Measure *measure) {
  return 1 + measure->others.count;
}

/* How many vectors the measure returns. */
static inline uint32_t measure_columns(const Measure *measure) {
  return 1 + measure->extra_columns;
}

#endif
