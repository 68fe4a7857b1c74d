/* Rounding to a number of places, which is a literal and may be negative. */
#include "expr/kernel.h"
#include "functions/number/decimal.h"
#include "functions/number/integer.h"
#include "functions/number/real.h"
#include "functions/number/real_digits.h"

typedef enum {
  ROUND_HALF_UP,
  ROUND_HALF_EVEN,
  ROUND_CEILING,
  ROUND_FLOOR,
} Direction;

typedef struct {
  Direction direction;
  int places;
  double power;  /* ten to `places`, or zero if a double cannot hold that exactly */
  Int128 unit;   /* what an exact operand is divided by, or zero if that has over 38 digits */
  Int128 factor; /* what the quotient is multiplied by, likewise */
  Int128 limit;  /* the least magnitude that a decimal result cannot have */
} Rounding;

static Int128 power_or_zero(int64_t exponent) {
  return exponent > DECIMAL_MAX_PRECISION ? 0 : power_of_ten((uint32_t)MAX(exponent, 0));
}

/* A quotient that was truncated, rounded instead. A unit of zero stands for an enormous one. */
ALWAYS_INLINE Int128 adjust(Direction direction, Int128 quotient, Int128 rest, Int128 unit) {
  if (direction == ROUND_CEILING || direction == ROUND_FLOOR) {
    return direction == ROUND_CEILING ? quotient + (rest > 0) : quotient - (rest < 0);
  }
  Int128 magnitude = rest < 0 ? -rest : rest;
  bool tie_rises = direction == ROUND_HALF_UP || (quotient & 1) != 0;
  bool rises = unit != 0 && magnitude > unit - magnitude - tie_rises;
  return rest < 0 ? quotient - rises : quotient + rises;
}

ALWAYS_INLINE Int128 divide(Direction direction, Int128 value, Int128 unit) {
  if (LIKELY(value == (int64_t)value && unit > 0 && unit <= INT64_MAX)) {
    return adjust(direction, (int64_t)value / (int64_t)unit, (int64_t)value % (int64_t)unit, unit);
  }
  return unit == 0 ? adjust(direction, 0, value, 0)
                   : adjust(direction, value / unit, value % unit, unit);
}

ALWAYS_INLINE bool round_decimal(const Call *call, Int128 value, Int128 *result) {
  const Rounding *rounding = call->state;
  Int128 quotient = divide(rounding->direction, value, rounding->unit);
  return !__builtin_mul_overflow(quotient, rounding->factor, result) &&
         (quotient == 0 || rounding->factor != 0) &&
         decimal_magnitude(*result) < (UInt128)rounding->limit;
}

ALWAYS_INLINE bool round_long(const Call *call, int64_t value, int64_t *result) {
  const Rounding *rounding = call->state;
  Int128 exact = divide(rounding->direction, value, rounding->unit) * rounding->factor;
  *result = (int64_t)exact;
  return integer_accepts(call, *result != exact);
}

ALWAYS_INLINE bool round_int(const Call *call, int32_t value, int32_t *result) {
  int64_t exact;
  round_long(call, value, &exact);
  return integer_narrow(call, exact, result);
}

/* Spark rounds the digits that Java prints, and only halves. */
static Digits round_magnitude(const Call *call, double magnitude) {
  const Rounding *rounding = call->state;
  /* The digits are so close to the value that they round as it does, except near a tie. */
  double scaled = magnitude * rounding->power;
  if (rounding->power != 0 && scaled < 0x1p48) {
    int64_t whole = (int64_t)scaled;
    double past_tie = scaled - (double)whole - 0.5;
    if (fabs(past_tie) > scaled * 0x1p-50) {
      return (Digits){(uint64_t)whole + (past_tie > 0), -rounding->places};
    }
  }
  Digits digits = real_digits(call->context, magnitude, false);
  Int128 unit = power_or_zero(-(int64_t)rounding->places - digits.exponent);
  return (Digits){(uint64_t)divide(rounding->direction, digits.significand, unit),
                  MAX(digits.exponent, -rounding->places)};
}

/* A BigDecimal has no negative zero. */
static double round_real(const Call *call, double value, bool as_float) {
  if (!isfinite(value) || value == 0) {
    return value + 0.0;
  }
  Digits digits = round_magnitude(call, fabs(value));
  return copysign(real_nearest(digits.significand, digits.exponent, as_float), value) + 0.0;
}

ALWAYS_INLINE bool round_float(const Call *call, float value, float *result) {
  *result = (float)round_real(call, value, true);
  return true;
}

ALWAYS_INLINE bool round_double(const Call *call, double value, double *result) {
  *result = round_real(call, value, false);
  return true;
}

UNARY_KERNEL(round_ints, round_int, INT32, INT32)
UNARY_KERNEL(round_longs, round_long, INT64, INT64)
UNARY_KERNEL(round_floats, round_float, FLOAT, FLOAT)
UNARY_KERNEL(round_doubles, round_double, DOUBLE, DOUBLE)
UNARY_KERNEL(round_narrow_decimals, round_decimal, INT64, INT128)
UNARY_KERNEL(round_wide_decimals, round_decimal, INT128, INT128)

static void round_decimals(Invocation *invocation) {
  bool wide = invocation->operands[0].storage == STORAGE_INT128;
  (wide ? round_wide_decimals : round_narrow_decimals)(invocation);
  invocation_narrow(invocation);
}

static int literal_int(const Call *call, uint32_t index) {
  const Expr *argument = call->expr.arguments[index];
  call_require(call, argument->kind == EXPR_LITERAL && argument->type.kind == TYPE_INT);
  return OPERAND_INT32(argument->literal.values);
}

/* The arguments are the value and the places. */
static void prepare_round(Call *call) {
  static const Kernel kernels[STORAGE_STRING + 1] = {[STORAGE_INT32] = round_ints,
                                                     [STORAGE_INT64] = round_longs,
                                                     [STORAGE_FLOAT] = round_floats,
                                                     [STORAGE_DOUBLE] = round_doubles};
  Type from = argument_type(call, 0);
  Type to = call->expr.type;
  int places = literal_int(call, 1);
  call_require(call, from.kind == to.kind && places > INT32_MIN &&
                         to.scale == MAX(MIN(from.scale, places), 0) &&
                         (to.kind == TYPE_DECIMAL || call->variant <= ROUND_HALF_EVEN));
  Rounding *rounding = CONTEXT_NEW(call->context, Rounding, 1);
  *rounding = (Rounding){.direction = (Direction)call->variant,
                         .places = places,
                         .power = places >= 0 && places <= 22 ? (double)power_or_zero(places) : 0,
                         .unit = power_or_zero((int64_t)from.scale - places),
                         .factor = power_or_zero(-places),
                         .limit = power_of_ten(to.precision)};
  call->state = rounding;
  call->operand_count = 1;
  call->kernel = to.kind == TYPE_DECIMAL ? round_decimals : kernels[type_storage(to)];
}

const Function round_functions[] = {
    {"round_half_up", 2, prepare_round, ROUND_HALF_UP},
    {"round_half_even", 2, prepare_round, ROUND_HALF_EVEN},
    {"round_ceiling", 2, prepare_round, ROUND_CEILING},
    {"round_floor", 2, prepare_round, ROUND_FLOOR},
    {0},
};
