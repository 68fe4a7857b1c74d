/* What aggregates and windows share. */
#ifndef SERAC_PLAN_BUILD_AGGREGATE_CALL_H
#define SERAC_PLAN_BUILD_AGGREGATE_CALL_H

#include "exec/aggregate/aggregate_call.h"
#include "plan/builder.h"

/* An aggregate function over the columns of `input`. */
AggregateCall build_aggregate_call(const Builder *builder, const Serac__Aggregate__Call *message,
                                   Schema input);

#endif
