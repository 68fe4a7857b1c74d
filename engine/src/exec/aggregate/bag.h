/* The state of LIST, SET, MODE and the exact percentiles: each group's values, with their counts.
 * But for LIST, a bag is sorted and rid of repeats whenever it is full. Until then a number is only
 * appended, and another value is first sought in the sorted part. A hash table per group would cost
 * more for the many small groups. */
#ifndef SERAC_EXEC_AGGREGATE_BAG_H
#define SERAC_EXEC_AGGREGATE_BAG_H

#include "exec/aggregate/holistic.h"
#include "vector/packed.h"

/* The values of some groups, with their counts at the same offsets. */
typedef struct {
  Elements elements;
  const int64_t *counts; /* NULL for LIST and SET */
} BagContents;

/* Adds the values of a vector that are not null, each counts[i] times, or once if that is NULL. */
void bags_add(Accumulator *self, const Grouping *rows, const Vector *values, const int64_t *counts);

/* Those of LIST come in the order of their arrival. The others are distinct, and ascend unless they
 * are the strings of a SET. */
BagContents bags_contents(Accumulator *self, GroupRange groups);

/* The `visit` of AccumulatorFunctions. */
void bags_visit(Accumulator *self, uint32_t group, Visitor *visitor);

#endif
