/* The hash aggregate. The Aggregate message in aggregate.proto says what it computes. */
#ifndef SERAC_EXEC_AGGREGATE_AGGREGATE_H
#define SERAC_EXEC_AGGREGATE_AGGREGATE_H

#include "exec/aggregate/aggregate_call.h"
#include "exec/operator.h"

/* What to compute. Its arrays are not copied. */
typedef struct {
  ExprList keys;
  const AggregateCall *aggregates;
  uint32_t aggregate_count;
  bool partial;
  bool pass_through;
} AggregateSpec;

/* Whether measure_is_lazy holds for any. */
bool aggregate_has_lazy_arguments(const AggregateSpec *spec);

/* An operator that returns the keys, then the aggregate functions. */
Operator *aggregate_create(Operator *input, AggregateSpec spec);

/* Adds a batch to an aggregate without keys, whose input someone else pulls to its end first. */
void aggregate_add(Operator *aggregate, const Batch *rows);

#endif
