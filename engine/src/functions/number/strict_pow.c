/* Powers, as two to the power of y log2(x), with both steps in more than a double's precision. */
#include <math.h>

#include "functions/number/strict_math.h"

/* A sum of two doubles. A head of 21 bits multiplies exactly with another. */
typedef struct {
  double head;
  double tail;
} Pair;

static double from_high_word(int32_t high) {
  uint64_t bits = (uint64_t)high << 32;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static double head_of(double value) {
  return from_high_word(high_word(value));
}

static Pair pair_of(double large, double small) {
  double head = head_of(large + small);
  return (Pair){head, small - (head - large)};
}

/* For an x within 2^-20 of one. */
static Pair log2_near_one(double x) {
  double f = x - 1;
  double excess = f * f * (0.5 - f * (0.3333333333333333333333 - f * 0.25));
  return pair_of(1.44269502162933349609e+00 * f,
                 f * 1.92596299112661746887e-08 - excess * INVERSE_LN2);
}

/* Three halves of log(x / centre), by a series in s = (x - centre) / (x + centre). */
static Pair log_of_ratio(double x, double centre) {
  double difference = x - centre;
  double inverse = 1 / (x + centre);
  double s = difference * inverse;
  double s_head = head_of(s);
  double sum_head =
      from_high_word((high_word(x) >> 1 | 0x20000000) + (centre == 1 ? 0x80000 : 0xc0000));
  double sum_tail = x - (sum_head - centre);
  double s_tail = inverse * ((difference - s_head * sum_head) - s_head * sum_tail);
  double square = s * s;
  double series = square * square *
                  POLYNOMIAL(square, 5.99999999999994648725e-01, 4.28571428578550184252e-01,
                             3.33333329818377432918e-01, 2.72728123808534006489e-01,
                             2.30660745775561754067e-01, 2.06975017800338417784e-01);
  series += s_tail * (s_head + s);
  double factor_head = head_of(3 + s_head * s_head + series);
  double factor_tail = series - ((factor_head - 3) - s_head * s_head);
  return pair_of(s_head * factor_head, s_tail * factor_head + factor_tail * s);
}

static Pair log2_of(double x) {
  static const Pair log2_of_three_halves = {5.84962487220764160156e-01, 1.35003920212974897128e-08};
  int twos;
  double reduced = frexp(x, &twos);
  int32_t fraction = high_word(reduced) & 0xfffff;
  bool below_root_three = fraction < 0xbb67a;
  if (below_root_three) {
    reduced *= 2;
    twos--;
  }
  bool near_three_halves = below_root_three && fraction > 0x3988e;
  Pair centre = near_three_halves ? log2_of_three_halves : (Pair){0, 0};
  Pair ratio = log_of_ratio(reduced, near_three_halves ? 1.5 : 1);
  /* The constants are 2 / (3 ln 2): its head, its tail and the whole. */
  double large = 9.61796700954437255859e-01 * ratio.head;
  double small = -7.02846165095275826516e-09 * ratio.head +
                 ratio.tail * 9.61796693925975554329e-01 + centre.tail;
  double head = head_of(((large + small) + centre.head) + twos);
  return (Pair){head, small - (((head - twos) - centre.head) - large)};
}

static double exp2_of(Pair power) {
  double sum = power.tail + power.head;
  if (sum > 1024 || (sum == 1024 && power.tail + 8.0085662595372944372e-17 > sum - power.head)) {
    return INFINITY;
  }
  if (sum < -1075 || (sum == -1075 && power.tail <= sum - power.head)) {
    return 0;
  }
  double twos = head_of(fabs(sum)) > 0.5 ? round(sum) : 0;
  Pair rest = pair_of(power.head - twos, power.tail);
  /* The constants are ln 2: its head, the whole and its tail. */
  double large = rest.head * 6.93147182464599609375e-01;
  double small = rest.tail * 6.93147180559945286227e-01 + rest.head * -1.90465429995776804525e-09;
  double x = large + small;
  double lost = small - (x - large);
  double correction = exp_correction(x);
  double deficit = x * correction / (correction - 2) - (lost + x * lost);
  return ldexp(1 - (deficit - x), (int)twos);
}

static double positive_power(double x, double y) {
  bool enormous = head_of(fabs(y)) > 0x1p31;
  if (enormous && (head_of(x) > 1 || x < 0x1.fffffp-1)) {
    return (x > 1) == (y > 0) ? INFINITY : 0;
  }
  Pair logarithm = enormous ? log2_near_one(x) : log2_of(x);
  double y_head = head_of(y);
  return exp2_of(
      (Pair){y_head * logarithm.head, (y - y_head) * logarithm.head + y * logarithm.tail});
}

double strict_pow(double x, double y) {
  if (y == 0) {
    return 1; /* even for a signalling NaN */
  }
  if (fabs(x) == 1 && !isfinite(y)) {
    return NAN;
  }
  if (!isfinite(x) || !isfinite(y) || x == 0 || fabs(x) == 1) {
    return pow(x, y); /* C specifies these results exactly */
  }
  if (y == 2 || y == 0.5) {
    return y == 2 ? x * x : sqrt(x);
  }
  if (fabs(y) == 1) {
    return y == 1 ? x : 1 / x;
  }
  if (x < 0 && y != floor(y)) {
    return NAN;
  }
  double magnitude = positive_power(fabs(x), y);
  return x < 0 && fmod(y, 2) != 0 ? -magnitude : magnitude;
}
