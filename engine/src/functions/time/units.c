/* Changes of unit and scale, among numbers, intervals and timestamps. */
#include "functions/number/real.h"
#include "functions/row.h"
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

static Outcome round_half_up(double value, int64_t *result) {
  *result = real_as_long(round(value));
  return row_valid_if(value >= -0x1p63 && value < 0x1p63);
}

/* Either operand may be a decimal, and the second a real. */
static Outcome scale_up(Row *row, int64_t *result) {
  if (is_real(row->call, 1)) {
    return round_half_up((double)row_integer(row, 0) * row_real(row, 1), result);
  }
  return row_gives(result, divide_half_up((Int128)row_integer(row, 0) * row_integer(row, 1),
                                          denominator(row->call, 0) * denominator(row->call, 1)));
}

static Outcome scale_down(Row *row, int64_t *result) {
  if (is_real(row->call, 1)) {
    return round_half_up((double)row_integer(row, 0) / row_real(row, 1), result);
  }
  int64_t divisor = row_integer(row, 1);
  if (divisor == 0) {
    return ROW_FAILED;
  }
  return row_gives(result,
                   divide_half_up(row_integer(row, 0) * denominator(row->call, 1), divisor));
}

static Outcome units_floor(Row *row, int64_t *result) {
  return row_gives(result, floor_divide(row_integer(row, 0), MAX(row_integer(row, 1), 1)));
}

/* The operands are a value, a unit, and a larger unit whose multiples are left out, or zero. */
static Outcome whole_units(Row *row, int64_t *result) {
  int64_t value = row_integer(row, 0);
  int64_t larger = row_integer(row, 2);
  int64_t rest = larger > 0 ? value % larger : value;
  return row_gives(result, rest / MAX(row_integer(row, 1), 1));
}

/* As a cast does it: an integer saturates, a decimal wraps, and a real depends on the mode. */
static Outcome cast_seconds(Row *row, int64_t *result) {
  if (is_real(row->call, 0)) {
    double seconds = row_real(row, 0);
    double micros = seconds * (double)SECOND_MICROS;
    *result = real_as_long(micros);
    return row_valid_if(row->call->expr.mode == EVAL_LEGACY ? isfinite(seconds)
                                                            : fabs(micros) <= 0x1p63);
  }
  Int128 micros = (Int128)row_integer(row, 0) * SECOND_MICROS;
  if (argument_type(row->call, 0).kind == TYPE_DECIMAL) {
    return row_gives(result, (int64_t)(micros / denominator(row->call, 0)));
  }
  return row_gives(result, micros < 0 ? MAX(micros, INT64_MIN) : MIN(micros, INT64_MAX));
}

/* Fails rather than lose digits. */
static Outcome exact_seconds(Row *row, int64_t *result) {
  Int128 micros = (Int128)row_integer(row, 0) * SECOND_MICROS;
  Int128 unit = denominator(row->call, 0);
  if (unit == 1) {
    return row_gives(result, micros);
  }
  return micros % unit == 0 ? row_gives(result, micros / unit) : ROW_FAILED;
}

static Outcome make_year_month(Row *row, int64_t *result) {
  return row_gives(result, row_integer(row, 0) * 12 + row_integer(row, 1));
}

/* The operands are days, hours, minutes and microseconds. No step of the sum may overflow. */
static Outcome make_day_time(Row *row, int64_t *result) {
  *result = row_integer(row, 3);
  for (int i = 0; i < 3; i++) {
    int64_t micros;
    if (__builtin_mul_overflow(row_integer(row, i), unit_micros(UNIT_DAY - i), &micros) ||
        __builtin_add_overflow(*result, micros, result)) {
      return ROW_FAILED;
    }
  }
  return ROW_VALUE;
}

KERNEL(scale_up, INTEGER, LIVE_ROWS)
KERNEL(scale_down, INTEGER, LIVE_ROWS)
KERNEL(units_floor, INTEGER, LIVE_ROWS)
KERNEL(whole_units, INTEGER, LIVE_ROWS)
KERNEL(cast_seconds, INTEGER, LIVE_ROWS)
KERNEL(exact_seconds, INTEGER, LIVE_ROWS)
KERNEL(make_year_month, INTEGER, LIVE_ROWS)
KERNEL(make_day_time, INTEGER, LIVE_ROWS)

/* Gives values another type that is stored in the same way. */
static void prepare_relabel(Call *call) {
  Type from = argument_type(call, 0);
  call_require(call,
               type_storage(from) == type_storage(call->expr.type) && !type_is_wide_decimal(from));
  call->kernel = kernel_identity;
}

const Function units_functions[] = {
    {"scale_up", 2, .signature = "nn:n", .kernel = scale_up_kernel},
    {"scale_down", 2, .signature = "nn:n", .kernel = scale_down_kernel},
    {"units_floor", 2, .signature = "nn:n", .kernel = units_floor_kernel},
    {"whole_units", 3, .signature = "nnn:n", .kernel = whole_units_kernel},
    {"cast_seconds", 1, .signature = "n:n", .kernel = cast_seconds_kernel},
    {"exact_seconds", 1, .signature = "n:n", .kernel = exact_seconds_kernel},
    {"make_year_month", 2, .signature = "nn:n", .kernel = make_year_month_kernel},
    {"make_day_time", 4, .signature = "nnnn:n", .kernel = make_day_time_kernel},
    {"relabel", 1, prepare_relabel},
    {0},
};
