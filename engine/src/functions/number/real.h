/* What several families share about floats and doubles. */
#ifndef SERAC_FUNCTIONS_NUMBER_REAL_H
#define SERAC_FUNCTIONS_NUMBER_REAL_H

#include <math.h>

#include "base/common.h"

/* Java's cast to a long, which saturates and makes NaN zero. */
ALWAYS_INLINE int64_t real_as_long(double value) {
  if (LIKELY(value >= -0x1p63 && value < 0x1p63)) {
    return (int64_t)value;
  }
  int64_t saturated = value < 0 ? INT64_MIN : INT64_MAX;
  return isnan(value) ? 0 : saturated;
}

/* The double, or the float, nearest to `significand` times ten to the power `exponent`. */
double real_nearest(uint64_t significand, int64_t exponent, bool as_float);

#endif
