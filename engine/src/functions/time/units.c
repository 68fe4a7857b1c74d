/* Changes of unit and scale, among numbers, intervals and timestamps. */
#include "functions/number/integer_kernel.h"
#include "functions/number/real.h"
#include "functions/time/calendar.h"

static bool is_real(const Call *call, uint32_t index) {
  TypeKind kind = argument_type(call, index).kind;
  return kind == TYPE_FLOAT || kind == TYPE_DOUBLE;
}

/* What an operand's integer must be divided by: one, unless it is a decimal. */
static Int128 denominator(const Call *call, uint32_t index) {
  return power_of_ten(argument_type(call, index).scale);
}

static Int128 divide_half_up(Int128 dividend, Int128 divisor) {
  return divisor == 1 ? dividend : dividend / divisor + dividend % divisor * 2 / divisor;
}

static RowOutcome round_half_up(double value, int64_t *result) {
  *result = real_as_long(round(value));
  return row_fails_if(!(value >= -0x1p63 && value < 0x1p63));
}

/* Either operand may be a decimal, and the second a real. */
static RowOutcome scale_up(const Call *call, const int64_t *operands, int64_t *result) {
  if (is_real(call, 1)) {
    return round_half_up((double)operands[0] * operand_as_real(call, operands, 1), result);
  }
  return row_gives(result, divide_half_up((Int128)operands[0] * operands[1],
                                          denominator(call, 0) * denominator(call, 1)));
}

static RowOutcome scale_down(const Call *call, const int64_t *operands, int64_t *result) {
  if (is_real(call, 1)) {
    return round_half_up((double)operands[0] / operand_as_real(call, operands, 1), result);
  }
  if (operands[1] == 0) {
    return ROW_FAILS;
  }
  return row_gives(result, divide_half_up(operands[0] * denominator(call, 1), operands[1]));
}

static RowOutcome units_floor(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, floor_divide(operands[0], MAX(operands[1], 1)));
}

/* The operands are a value, a unit, and a larger unit whose multiples are left out, or zero. */
static RowOutcome whole_units(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  int64_t rest = operands[2] > 0 ? operands[0] % operands[2] : operands[0];
  return row_gives(result, rest / MAX(operands[1], 1));
}

/* As a cast does it: an integer saturates, a decimal wraps, and a real depends on the mode. */
static RowOutcome cast_seconds(const Call *call, const int64_t *operands, int64_t *result) {
  if (is_real(call, 0)) {
    double seconds = operand_as_real(call, operands, 0);
    double micros = seconds * (double)SECOND_MICROS;
    *result = real_as_long(micros);
    return row_fails_if(call->expr.mode == EVAL_LEGACY ? !isfinite(seconds)
                                                       : !(fabs(micros) <= 0x1p63));
  }
  Int128 micros = (Int128)operands[0] * SECOND_MICROS;
  if (argument_type(call, 0).kind == TYPE_DECIMAL) {
    return row_gives(result, (int64_t)(micros / denominator(call, 0)));
  }
  return row_gives(result, micros < 0 ? MAX(micros, INT64_MIN) : MIN(micros, INT64_MAX));
}

/* Fails rather than lose digits. */
static RowOutcome exact_seconds(const Call *call, const int64_t *operands, int64_t *result) {
  Int128 micros = (Int128)operands[0] * SECOND_MICROS;
  Int128 unit = denominator(call, 0);
  if (unit == 1) {
    return row_gives(result, micros);
  }
  return micros % unit == 0 ? row_gives(result, micros / unit) : ROW_FAILS;
}

static RowOutcome make_year_month(UNUSED const Call *call, const int64_t *operands,
                                  int64_t *result) {
  return row_gives(result, operands[0] * 12 + operands[1]);
}

/* The operands are days, hours, minutes and microseconds. No step of the sum may overflow. */
static RowOutcome make_day_time(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  *result = operands[3];
  for (int i = 0; i < 3; i++) {
    int64_t micros;
    if (__builtin_mul_overflow(operands[i], unit_micros(UNIT_DAY - i), &micros) ||
        __builtin_add_overflow(*result, micros, result)) {
      return ROW_FAILS;
    }
  }
  return ROW_HAS_VALUE;
}

INTEGER_FUNCTION(scale_up, 2)
INTEGER_FUNCTION(scale_down, 2)
INTEGER_FUNCTION(units_floor, 2)
INTEGER_FUNCTION(whole_units, 3)
INTEGER_FUNCTION(cast_seconds, 1)
INTEGER_FUNCTION(exact_seconds, 1)
INTEGER_FUNCTION(make_year_month, 2)
INTEGER_FUNCTION(make_day_time, 4)

/* Gives values another type that is stored in the same way. */
static void prepare_relabel(Call *call) {
  Type from = argument_type(call, 0);
  call_require(call,
               type_storage(from) == type_storage(call->expr.type) && !type_is_wide_decimal(from));
  call->kernel = kernel_identity;
}

const Function units_functions[] = {
    {"scale_up", 2, prepare_scale_up, 0},
    {"scale_down", 2, prepare_scale_down, 0},
    {"units_floor", 2, prepare_units_floor, 0},
    {"whole_units", 3, prepare_whole_units, 0},
    {"cast_seconds", 1, prepare_cast_seconds, 0},
    {"exact_seconds", 1, prepare_exact_seconds, 0},
    {"make_year_month", 2, prepare_make_year_month, 0},
    {"make_day_time", 4, prepare_make_day_time, 0},
    {"relabel", 1, prepare_relabel, 0},
    {0},
};
