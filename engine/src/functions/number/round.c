/* Rounding to a number of places, which is a literal and may be negative. */
#include "functions/number/decimal.h"
#include "functions/number/integer.h"
#include "functions/number/real.h"
#include "functions/number/real_digits.h"
#include "functions/row.h"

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

ALWAYS_INLINE Outcome round_decimal(Row *row, Int128 *result) {
  Int128 value = row_decimal(row, 0);
  const Rounding *rounding = row->call->state;
  Int128 quotient = divide(rounding->direction, value, rounding->unit);
  return row_valid_if(!__builtin_mul_overflow(quotient, rounding->factor, result) &&
                      (quotient == 0 || rounding->factor != 0) &&
                      decimal_magnitude(*result) < (UInt128)rounding->limit);
}

ALWAYS_INLINE Int128 round_integer(const Rounding *rounding, int64_t value) {
  return divide(rounding->direction, value, rounding->unit) * rounding->factor;
}

static Outcome round_long(Row *row, int64_t *result) {
  Int128 exact = round_integer(row->call->state, row_long(row, 0));
  *result = (int64_t)exact;
  return row_valid_if(integer_accepts(row->call, *result != exact));
}

static Outcome round_int(Row *row, int32_t *result) {
  int64_t exact = (int64_t)round_integer(row->call->state, row_int(row, 0));
  return row_valid_if(integer_narrow(row->call, exact, result));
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

ALWAYS_INLINE Outcome round_float(Row *row, float *result) {
  float value = row_float(row, 0);
  *result = (float)round_real(row->call, value, true);
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome round_double(Row *row, double *result) {
  double value = row_double(row, 0);
  *result = round_real(row->call, value, false);
  return ROW_VALUE;
}

KERNEL(round_int, INT32, LIVE_ROWS)
KERNEL(round_long, INT64, LIVE_ROWS)
KERNEL(round_float, FLOAT, LIVE_ROWS)
KERNEL(round_double, DOUBLE, LIVE_ROWS)
KERNEL(round_decimal, DECIMAL, EVERY_ROW)

/* The arguments are the value and the places. */
static void prepare_round(Call *call) {
  static const Kernel kernels[STORAGE_STRING + 1] = {[STORAGE_INT32] = round_int_kernel,
                                                     [STORAGE_INT64] = round_long_kernel,
                                                     [STORAGE_FLOAT] = round_float_kernel,
                                                     [STORAGE_DOUBLE] = round_double_kernel};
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
  call->kernel = to.kind == TYPE_DECIMAL ? round_decimal_kernel : kernels[type_storage(to)];
}

const Function round_functions[] = {
    {"round_half_up", 2, prepare_round, ROUND_HALF_UP},
    {"round_half_even", 2, prepare_round, ROUND_HALF_EVEN},
    {"round_ceiling", 2, prepare_round, ROUND_CEILING},
    {"round_floor", 2, prepare_round, ROUND_FLOOR},
    {0},
};
