/* The hash aggregate. The Aggregate message in aggregate.proto says what it computes. */
#ifndef SERAC_EXEC_AGGREGATE_AGGREGATE_H
#define SERAC_EXEC_AGGREGATE_AGGREGATE_H

#include "exec/aggregate/measure.h"
#include "exec/operator.h"

/* What to compute. Its arrays are not copied. */
typedef struct {
  ExprList keys;
  const Measure *measures;
  uint32_t measure_count;
  bool partial;
  bool pass_through;
} AggregateSpec;

/* Whether measure_is_lazy holds for any. */
bool aggregate_has_lazy_arguments(const AggregateSpec *spec);

/* An operator that returns the keys, then the measures. */
Operator *aggregate_create(Operator *input, AggregateSpec spec);

#endif
