/* The hash aggregate. The Aggregate message in plan.proto says what it computes. */
#ifndef SERAC_EXEC_AGGREGATE_AGGREGATE_H
#define SERAC_EXEC_AGGREGATE_AGGREGATE_H

#include "exec/operator.h"
#include "expr/expr.h"

/* Numbered as Aggregate.Measure.Function in plan.proto. */
typedef enum {
  MEASURE_COUNT,
  MEASURE_SUM,
  MEASURE_MIN,
  MEASURE_MAX
} MeasureFunction;

/* One value per group. */
typedef struct {
  MeasureFunction function;
  Type type;
  Expr *argument; /* NULL to count all rows */
  EvalMode mode;
  uint32_t site;
} Measure;

/* What to compute. Its arrays are not copied. */
typedef struct {
  ExprList keys;
  const Measure *measures;
  uint32_t measure_count;
  bool partial;
  bool pass_through;
} AggregateSpec;

/* An operator that returns the keys, then the measures. */
Operator *aggregate_create(Operator *input, AggregateSpec spec);

#endif
