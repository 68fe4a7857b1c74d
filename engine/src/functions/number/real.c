#include "functions/number/real.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "vector/type.h"

enum {
  MOST_FIVES = 27 /* in a power that 64 bits hold */
};

/* A power of ten is one of two, which only moves the point, times one of five. The product with
 * that is exact. The quotient has at least 63 bits, and its last says whether any more follow. */
static double nearest_by_integers(uint64_t significand, int64_t exponent, bool as_float) {
  uint64_t fives = (uint64_t)(power_of_ten((uint32_t)labs(exponent)) >> labs(exponent));
  if (exponent >= 0) {
    UInt128 product = (UInt128)significand * fives;
    return as_float ? (float)ldexp((float)product, (int)exponent)
                    : ldexp((double)product, (int)exponent);
  }
  uint32_t shift = 63 + bit_width(fives) - bit_width(significand);
  UInt128 dividend = (UInt128)significand << shift;
  uint64_t quotient = (uint64_t)(dividend / fives);
  quotient |= (UInt128)quotient * fives != dividend;
  uint64_t bits = (uint64_t)(1023 + exponent - shift) << 52;
  double scale;
  memcpy(&scale, &bits, sizeof scale);
  return (as_float ? (float)quotient : (double)quotient) * scale;
}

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
  if (labs(exponent) <= MOST_FIVES) {
    return nearest_by_integers(significand, exponent, as_float);
  }
  char text[48]; /* without a point, so that any locale will do */
  (void)snprintf(text, sizeof text, "%" PRIu64 "e%" PRId64, significand, exponent);
  return as_float ? strtof(text, NULL) : strtod(text, NULL);
}
