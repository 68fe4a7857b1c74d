#include "functions/number/real.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

double real_nearest(uint64_t significand, int64_t exponent, bool as_float) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  /* One operation on exact operands rounds correctly. */
  if (bit_width(significand) <= (as_float ? 24U : 53U) && labs(exponent) <= (as_float ? 10 : 22)) {
    double value = exponent < 0 ? (double)significand / powers[-exponent]
                                : (double)significand * powers[exponent];
    return as_float ? (float)value : value;
  }
  char text[48]; /* without a point, so that any locale will do */
  (void)snprintf(text, sizeof text, "%" PRIu64 "e%" PRId64, significand, exponent);
  return as_float ? strtof(text, NULL) : strtod(text, NULL);
}
