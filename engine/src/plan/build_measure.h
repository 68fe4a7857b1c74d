/* What aggregates and windows share. */
#ifndef SERAC_PLAN_BUILD_MEASURE_H
#define SERAC_PLAN_BUILD_MEASURE_H

#include "exec/aggregate/measure.h"
#include "plan/builder.h"

/* A measure over the columns of `input`. */
Measure build_measure(const Builder *builder, const Serac__Aggregate__Measure *message,
                      Schema input);

#endif
