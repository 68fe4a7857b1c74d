/* What metadata tells of a column's values in some rows, and what a condition can be on them. */
#ifndef SERAC_PARQUET_PRUNING_H
#define SERAC_PARQUET_PRUNING_H

#include "expr/expr.h"
#include "parquet/bloom_filter.h"

/* One value, in the member that its type's storage calls for. */
typedef union {
  Int128 integer;
  double real;
  StringView string;
} Scalar;

/* Errs only toward allowing more values than there are. */
typedef struct {
  bool may_have_nulls;
  bool may_have_values;
  bool bounded; /* all values but NaN lie within the inclusive bounds */
  Scalar lowest;
  Scalar highest;
  BloomFilter *bloom_filter; /* may be NULL */
} Statistics;

/* What a condition may be, as a set. */
typedef enum {
  MAY_BE_TRUE = 1,
  MAY_BE_FALSE = 2,
  MAY_BE_NULL = 4,
  MAY_BE_ANYTHING = 7,
} Outcomes;

/* A row's value, which is not null. */
Scalar scalar_at(const Vector *vector, uint32_t row);

/* Orders two values of a type as Spark does: negative, zero or positive. */
int scalar_compare(Type type, const Scalar *left, const Scalar *right);

/* The statistics of a constant vector. */
Statistics statistics_of_constant(const Vector *constant);

/* At least all that a condition is on any row, given statistics of each column that it names. */
Outcomes possible_outcomes(const Expr *condition, const Statistics *columns);

#endif
