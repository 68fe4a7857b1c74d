/* Logarithms. An argument is split into a power of two and 1 + f, and the logarithm of that is an
 * odd series in s = f / (2 + f). */
#include <math.h>

#include "functions/number/strict_math.h"

enum {
  FRACTION_MASK = 0xfffff /* of a high word */
};

static const double SERIES[] = {6.666666666666735130e-01, 3.999999999940941908e-01,
                                2.857142874366239149e-01, 2.222219843214978396e-01,
                                1.818357216161805012e-01, 1.531383769920937332e-01,
                                1.479819860511658591e-01};

/* A number as two to the power `twos` times 1 + f, which lies within a factor of root two of 1. */
typedef struct {
  int twos;
  double f;
  int32_t fraction; /* the first 20 bits of the number's */
} Split;

static Split split(double x, int32_t least_halved) {
  int twos;
  double half = frexp(x, &twos);
  int32_t fraction = high_word(half) & FRACTION_MASK;
  return fraction >= least_halved ? (Split){twos, half - 1, fraction}
                                  : (Split){twos - 1, 2 * half - 1, fraction};
}

/* Adds the parts of a logarithm, smallest first. `excess` is by how much f exceeds log(1 + f). */
static double assemble(Split parts, double excess) {
  return parts.twos * LN2_HEAD - (excess - parts.f);
}

double strict_log(double x) {
  if (!(x > 0) || isinf(x)) {
    return log(x);
  }
  Split parts = split(x, 0x6a09c);
  double f = parts.f;
  double tail = parts.twos * LN2_TAIL;
  if (((parts.fraction + 2) & FRACTION_MASK) < 3) {
    return assemble(parts, f * f * (0.5 - 0.33333333333333333 * f) - tail);
  }
  double s = f / (2 + f);
  double square = s * s;
  double fourth = square * square;
  double series = square * POLYNOMIAL(fourth, SERIES[0], SERIES[2], SERIES[4], SERIES[6]) +
                  fourth * POLYNOMIAL(fourth, SERIES[1], SERIES[3], SERIES[5]);
  if (parts.fraction >= 0x6147a && parts.fraction <= 0x6b851) {
    double half_square = 0.5 * f * f;
    return assemble(parts, half_square - (s * (half_square + series) + tail));
  }
  return assemble(parts, s * (f - series) - tail);
}

double strict_log10(double x) {
  if (!(x > 0) || isinf(x)) {
    return log10(x);
  }
  int twos = ilogb(x) + (x < 1);
  double small_part =
      twos * 3.69423907715893078616e-13 + 4.34294481903251816668e-01 * strict_log(ldexp(x, -twos));
  return small_part + twos * 3.01029995663611771306e-01;
}

double strict_log1p(double x) {
  if (!(x > -1) || isinf(x)) {
    return log1p(x);
  }
  if (fabs(x) < 0x1p-29) {
    return fabs(x) < 0x1p-54 ? x : x - x * x * 0.5;
  }
  Split parts = {0, x, 1};
  double tail = 0;
  if (high_word(fabs(x)) > (x < 0 ? 0x3fd2bec3 : 0x3fda8279)) {
    double sum = x < 0x1p53 ? 1 + x : x;
    double lost = sum >= 2 ? 1 - (sum - x) : x - (sum - 1);
    parts = split(sum, 0x6a09e);
    if (parts.twos != 0) {
      tail = parts.twos * LN2_TAIL + (x < 0x1p53 ? lost / sum : 0);
    }
  }
  double half_square = 0.5 * parts.f * parts.f;
  if (parts.fraction == 0 || parts.fraction > FRACTION_MASK - 3) {
    return assemble(parts, half_square * (1 - 0.66666666666666666 * parts.f) - tail);
  }
  double s = parts.f / (2 + parts.f);
  double series = s * s * polynomial(s * s, SERIES, COUNT_OF(SERIES));
  return assemble(parts, half_square - (s * (half_square + series) + tail));
}
