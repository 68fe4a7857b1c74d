/* The state of BIT_AND, BIT_OR and BIT_XOR. That of BIT_AND is the bits that some value lacks, so
 * that all three start at zero. */
#ifndef SERAC_EXEC_AGGREGATE_BITS_H
#define SERAC_EXEC_AGGREGATE_BITS_H

#include "exec/aggregate/aggregate_call.h"

/* The state of one value; also the result of a state. */
ALWAYS_INLINE int64_t bits_convert(AggregateFunction function, int64_t bits) {
  return function == AGGREGATE_BIT_AND ? ~bits : bits;
}

/* Two states as one. */
ALWAYS_INLINE int64_t bits_merge(AggregateFunction function, int64_t left, int64_t right) {
  return function == AGGREGATE_BIT_XOR ? left ^ right : left | right;
}

#endif
