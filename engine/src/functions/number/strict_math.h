/* The functions of Java's StrictMath, which is specified as fdlibm's algorithms. The results agree
 * to the last bit only if every operation does, so the order of the arithmetic is not free. */
#ifndef SERAC_FUNCTIONS_NUMBER_STRICT_MATH_H
#define SERAC_FUNCTIONS_NUMBER_STRICT_MATH_H

#include "base/common.h"

/* Each is the C library's function of that name, but for rounding. */
double strict_exp(double x);
double strict_expm1(double x);
double strict_sinh(double x);
double strict_cosh(double x);
double strict_tanh(double x);
double strict_log(double x);
double strict_log10(double x);
double strict_log1p(double x);

/* As in Java, one to the power of NaN or of an infinity is NaN. */
double strict_pow(double x, double y);

/* The rest is shared among those functions. */

/* The parts of ln 2. The first has so few bits that its product with an exponent is exact. */
static const double LN2_HEAD = 6.93147180369123816490e-01;
static const double LN2_TAIL = 1.90821492927058770002e-10;
static const double INVERSE_LN2 = 1.44269504088896338700e+00;

/* The sign, the exponent and the first 20 bits of the fraction, on which ranges are told apart. */
ALWAYS_INLINE int32_t high_word(double value) {
  return (int32_t)(load64(&value) >> 32);
}

/* A polynomial by Horner's rule, with the constant term first. */
ALWAYS_INLINE double polynomial(double x, const double *coefficients, size_t count) {
  double sum = coefficients[count - 1];
  for (size_t i = count - 1; i > 0; i--) {
    sum = coefficients[i - 1] + x * sum;
  }
  return sum;
}
#define POLYNOMIAL(x, ...)                                                                         \
  polynomial(x, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

/* The `c` for which e^x is 1 + 2x / (2 - c), for x within half of ln 2. */
ALWAYS_INLINE double exp_correction(double x) {
  double square = x * x;
  return x - square * POLYNOMIAL(square, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
                                 6.61375632143793436117e-05, -1.65339022054652515390e-06,
                                 4.13813679705723846039e-08);
}

#endif
