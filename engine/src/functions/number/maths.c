/* Functions of doubles. Those that Java specifies only to the last bit or two, and that it computes
 * differently from one version or CPU to the next, come from the C library. */
#include "expr/kernel.h"
#include "functions/number/real.h"
#include "functions/number/strict_math.h"

/* Where a square would overflow. */
static const double ROOT_OF_GREATEST = 1.3407807929942596e154;

static double signum(double x) {
  return x == 0 || isnan(x) ? x : copysign(1, x);
}

/* The C library's cbrt is not exact even for cubes. */
static double cube_root(double x) {
  return (double)cbrtl(x);
}

static double spark_acosh(double x) {
  if (x >= ROOT_OF_GREATEST) {
    return strict_log(x) + M_LN2;
  }
  return x < 1 ? NAN : strict_log(x + sqrt(x * x - 1));
}

static double spark_asinh(double x) {
  if (fabs(x) >= ROOT_OF_GREATEST) {
    return copysign(strict_log(fabs(x)) + M_LN2, x);
  }
  return strict_log(x + sqrt(x * x + 1));
}

static void require_doubles(const Call *call, TypeKind result) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    call_require(call, argument_type(call, i).kind == TYPE_DOUBLE);
  }
  call_require(call, call->expr.type.kind == result);
}

/* Defines `prepare_<name>` from a formula in x, and in y if there are two arguments. The result is
 * null unless `defined` holds. */
#define FORMULA(name, RESULT, TYPE, Result, y_width, formula, defined)                             \
  ALWAYS_INLINE bool name##_scalar(UNUSED const Call *call, double x, UNUSED double y,             \
                                   void *result) {                                                 \
    *(Result *)result = (formula);                                                                 \
    return (defined);                                                                              \
  }                                                                                                \
  DEFINE_KERNEL(name##_kernel,                                                                     \
                name##_scalar(call, OPERAND_DOUBLE(first), OPERAND_DOUBLE(second), result),        \
                RESULT, sizeof(double), y_width, 0)                                                \
  static void prepare_##name(Call *call) {                                                         \
    require_doubles(call, TYPE);                                                                   \
    call->kernel = name##_kernel;                                                                  \
  }
#define UNARY(name, formula) FORMULA(name, DOUBLE, TYPE_DOUBLE, double, 0, formula, true)
#define LOGARITHM(name, formula, pole)                                                             \
  FORMULA(name, DOUBLE, TYPE_DOUBLE, double, 0, formula, !(x <= (pole)))
#define BINARY(name, formula, defined)                                                             \
  FORMULA(name, DOUBLE, TYPE_DOUBLE, double, sizeof(double), formula, defined)

UNARY(sqrt, sqrt(x))
UNARY(cbrt, cube_root(x))
UNARY(exp, strict_exp(x))
UNARY(expm1, strict_expm1(x))
UNARY(sin, sin(x))
UNARY(cos, cos(x))
UNARY(tan, tan(x))
UNARY(cot, 1 / tan(x))
UNARY(sec, 1 / cos(x))
UNARY(csc, 1 / sin(x))
UNARY(asin, asin(x))
UNARY(acos, acos(x))
UNARY(atan, atan(x))
UNARY(sinh, strict_sinh(x))
UNARY(cosh, strict_cosh(x))
UNARY(tanh, strict_tanh(x))
UNARY(asinh, spark_asinh(x))
UNARY(acosh, spark_acosh(x))
UNARY(atanh, 0.5 * (strict_log1p(x) - strict_log1p(-x)))
UNARY(degrees, 57.29577951308232 * x)
UNARY(radians, 0.017453292519943295 * x)
UNARY(signum, signum(x))
UNARY(rint, rint(x))
LOGARITHM(ln, strict_log(x), 0)
LOGARITHM(log2, strict_log(x) / M_LN2, 0)
LOGARITHM(log10, strict_log10(x), 0)
LOGARITHM(log1p, strict_log1p(x), -1)
BINARY(log, strict_log(y) / strict_log(x), !(x <= 0 || y <= 0))
BINARY(pow, strict_pow(x, y), true)
BINARY(atan2, atan2(x + 0.0, y + 0.0), true)
BINARY(hypot, hypot(x, y), true)
FORMULA(ceil, INT64, TYPE_LONG, int64_t, 0, real_as_long(ceil(x)), true)
FORMULA(floor, INT64, TYPE_LONG, int64_t, 0, real_as_long(floor(x)), true)
FORMULA(is_nan, BOOL, TYPE_BOOLEAN, uint8_t, 0, isnan(x) != 0, true)

#define ROW(name, arity)                                                                           \
  { #name, arity, prepare_##name, 0 }

const Function maths_functions[] = {
    ROW(sqrt, 1),  ROW(cbrt, 1),    ROW(exp, 1),     ROW(expm1, 1),  ROW(sin, 1),   ROW(cos, 1),
    ROW(tan, 1),   ROW(cot, 1),     ROW(sec, 1),     ROW(csc, 1),    ROW(asin, 1),  ROW(acos, 1),
    ROW(atan, 1),  ROW(sinh, 1),    ROW(cosh, 1),    ROW(tanh, 1),   ROW(asinh, 1), ROW(acosh, 1),
    ROW(atanh, 1), ROW(degrees, 1), ROW(radians, 1), ROW(signum, 1), ROW(rint, 1),  ROW(ln, 1),
    ROW(log2, 1),  ROW(log10, 1),   ROW(log1p, 1),   ROW(log, 2),    ROW(pow, 2),   ROW(atan2, 2),
    ROW(hypot, 2), ROW(ceil, 1),    ROW(floor, 1),   ROW(is_nan, 1), {0},
};
