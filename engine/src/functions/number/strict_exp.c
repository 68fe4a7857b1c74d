/* Exponentials, and the hyperbolic functions that are made of them. */
#include <math.h>

#include "functions/number/strict_math.h"

/* High words of the magnitudes at which the methods change. */
enum {
  HIGH_TWO_TO_MINUS_55 = 0x3c800000,
  HIGH_TWO_TO_MINUS_54 = 0x3c900000,
  HIGH_TWO_TO_MINUS_28 = 0x3e300000,
  HIGH_HALF_LN2 = 0x3fd62e42,
  HIGH_THREE_HALVES_LN2 = 0x3ff0a2b2,
  HIGH_56_LN2 = 0x4043687a,
  HIGH_OVERFLOW = 0x40862e42,
};

static const double GREATEST_ARGUMENT = 7.09782712893383973096e+02;
static const double LEAST_ARGUMENT = -7.45133219101941108420e+02;

/* An argument as `twos` times ln 2, plus `head`, less `tail`. */
typedef struct {
  int twos;
  double head;
  double tail;
} Reduced;

static Reduced reduce(double x) {
  int32_t high = high_word(fabs(x));
  int twos = 0;
  if (high >= HIGH_THREE_HALVES_LN2) {
    twos = (int)(INVERSE_LN2 * x + copysign(0.5, x));
  } else if (high > HIGH_HALF_LN2) {
    twos = x < 0 ? -1 : 1;
  }
  return (Reduced){twos, x - twos * LN2_HEAD, twos * LN2_TAIL};
}

double strict_exp(double x) {
  if (isnan(x) || x > GREATEST_ARGUMENT) {
    return x * INFINITY;
  }
  if (x < LEAST_ARGUMENT) {
    return 0;
  }
  if (high_word(fabs(x)) < HIGH_TWO_TO_MINUS_28) {
    return 1 + x;
  }
  Reduced reduced = reduce(x);
  double rest = reduced.head - reduced.tail;
  double correction = exp_correction(rest);
  double quotient = rest * correction / (2 - correction);
  return ldexp(1 - ((reduced.tail - quotient) - reduced.head), reduced.twos);
}

/* Two to the power `twos`, times 1 + rest - error, less one, in an order that cancels least. */
static double scale_less_one(double rest, double error, int twos) {
  if (twos == -1) {
    return 0.5 * (rest - error) - 0.5;
  }
  if (twos == 1) {
    return rest < -0.25 ? -2 * (error - (rest + 0.5)) : 1 + 2 * (rest - error);
  }
  if (twos < 0 || twos > 56) {
    return ldexp(1 - (error - rest), twos) - 1;
  }
  double one = ldexp(1, -twos);
  return ldexp(twos < 20 ? (1 - one) - (error - rest) : (rest - (error + one)) + 1, twos);
}

double strict_expm1(double x) {
  if (isnan(x) || x > GREATEST_ARGUMENT) {
    return x * INFINITY;
  }
  if (x < 0 && high_word(-x) >= HIGH_56_LN2) {
    return -1;
  }
  if (high_word(fabs(x)) < HIGH_TWO_TO_MINUS_54) {
    return x;
  }
  Reduced reduced = reduce(x);
  double rest = reduced.head - reduced.tail;
  double half = 0.5 * rest;
  double half_square = rest * half;
  double series = POLYNOMIAL(half_square, 1, -3.33333333333331316428e-02,
                             1.58730158725481460165e-03, -7.93650757867487942473e-05,
                             4.00821782732936239552e-06, -2.01099218183624371326e-07);
  double term = 3 - series * half;
  double error = half_square * ((series - term) / (6 - rest * term));
  if (reduced.twos == 0) {
    return rest - (rest * error - half_square);
  }
  double lost = (reduced.head - rest) - reduced.tail;
  return scale_less_one(rest, (rest * (error - lost) - lost) - half_square, reduced.twos);
}

/* Half of e^x, which fits a double for a little longer than e^x does. */
static double half_exp(double x) {
  if (high_word(x) < HIGH_OVERFLOW) {
    return 0.5 * strict_exp(x);
  }
  double root = strict_exp(0.5 * x);
  return 0.5 * root * root;
}

double strict_sinh(double x) {
  double magnitude = fabs(x);
  if (isnan(x) || high_word(magnitude) < HIGH_TWO_TO_MINUS_28) {
    return x;
  }
  if (magnitude >= 22) {
    return copysign(half_exp(magnitude), x);
  }
  double growth = strict_expm1(magnitude);
  return copysign(0.5, x) * (magnitude < 1 ? 2 * growth - growth * growth / (growth + 1)
                                           : growth + growth / (growth + 1));
}

double strict_cosh(double x) {
  double magnitude = fabs(x);
  if (high_word(magnitude) <= HIGH_HALF_LN2) {
    double growth = strict_expm1(magnitude);
    return 1 + growth * growth / (2 * (1 + growth));
  }
  if (magnitude >= 22) {
    return half_exp(magnitude);
  }
  double power = strict_exp(magnitude);
  return 0.5 * power + 0.5 / power;
}

double strict_tanh(double x) {
  double magnitude = fabs(x);
  if (isnan(x) || high_word(magnitude) < HIGH_TWO_TO_MINUS_55) {
    return x;
  }
  if (magnitude >= 1) {
    return copysign(magnitude >= 22 ? 1 : 1 - 2 / (strict_expm1(2 * magnitude) + 2), x);
  }
  double decay = strict_expm1(-2 * magnitude);
  return copysign(-decay / (decay + 2), x);
}
