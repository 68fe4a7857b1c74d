/* Casts to and from decimals. Integers and booleans count as decimals of scale zero. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "functions/number/decimal.h"
#include "functions/number/integer.h"
#include "functions/number/real.h"
#include "functions/number/real_digits.h"
#include "functions/row.h"
#include "vector/integers.h"

enum {
  LONG_DIGITS = 19,
  /* The greatest powers of ten that a float and a double hold exactly. */
  FLOAT_EXACT_POWER = 10,
  DOUBLE_EXACT_POWER = 22
};

typedef struct {
  int scale;           /* of the argument */
  Int128 unit;         /* ten to that power */
  double real_unit;    /* the same, or for a cast from a double, ten to the result's scale */
  bool through_double; /* for a cast to an integer */
} Conversion;

/* Returns false unless the whole batch fits both 64 bits and the result's type. */
static bool rescale_in_64_bits(Invocation *invocation) {
  Type type = invocation->result.type;
  int shift = type.scale - ((const Conversion *)invocation->call->state)->scale;
  if (abs(shift) > DECIMAL_INT64_PRECISION) {
    return false;
  }
  int64_t factor = (int64_t)power_of_ten((uint32_t)abs(shift));
  int64_t greatest = (int64_t)MIN(power_of_ten(type.precision) - 1, INT64_MAX);
  const int64_t *values = invocation->operands[0].values;
  int64_t *results = invocation_output(invocation, STORAGE_INT64);
  for (size_t i = 0, count = invocation->count; i < count; i++) {
    int64_t result;
    if (shift < 0) {
      result = values[i] / factor + values[i] % factor * 2 / factor;
    } else if (__builtin_mul_overflow(values[i], factor, &result)) {
      return false;
    }
    if (UNLIKELY(result > greatest || result < -greatest)) {
      return false;
    }
    results[i] = result;
  }
  return true;
}

ALWAYS_INLINE Outcome rescale(Row *row, Int128 *result) {
  Int128 value = row_decimal(row, 0);
  const Conversion *conversion = row->call->state;
  return row_valid_if(decimal_round(value < 0, (UInt256){decimal_magnitude(value), 0},
                                    conversion->scale, row->call->expr.type, result));
}

KERNEL(rescale, DECIMAL, EVERY_ROW)

static void to_decimal_kernel(Invocation *invocation) {
  Vector *operand = &invocation->operands[0];
  if (operand->storage == STORAGE_BOOL || operand->storage == STORAGE_INT32) {
    operand->values = vector_integers(invocation->arena, operand, invocation->count).values;
    operand->storage = STORAGE_INT64;
  }
  if (operand->storage == STORAGE_INT128 || !rescale_in_64_bits(invocation)) {
    rescale_kernel(invocation);
  }
}

static bool round_double(const Call *call, double value, Int128 *result) {
  Type type = call->expr.type;
  double magnitude = fabs(value);
  double scaled = magnitude * ((const Conversion *)call->state)->real_unit;
  /* The printed digits are so close to the value that they round as it does, except near a tie. */
  if (scaled < 0x1p48) {
    int64_t whole = (int64_t)scaled;
    double past_tie = scaled - (double)whole - 0.5;
    if (fabs(past_tie) > scaled * 0x1p-50) {
      whole += past_tie > 0;
      *result = value < 0 ? -whole : whole;
      return whole < power_of_ten(type.precision);
    }
  }
  if (magnitude > 1e39) {
    return false;
  }
  Digits digits = real_digits(call->context, magnitude, false);
  return decimal_round(value < 0, (UInt256){digits.significand, 0}, -digits.exponent, type, result);
}

/* NaN and the infinities are null even under ANSI. */
static Outcome from_real(Row *row, Int128 *result) {
  double value = row_real(row, 0);
  return isfinite(value) ? row_valid_if(round_double(row->call, value, result)) : ROW_NULL;
}

KERNEL(from_real, DECIMAL, LIVE_ROWS)

/* A decimal as text that strtod and strtof round correctly. It has no point, so any locale will
 * do. */
typedef struct {
  char text[48];
} Scientific;

static Scientific scientific(Int128 value, int scale) {
  static const uint64_t half = UINT64_C(10000000000000000000);
  UInt128 magnitude = decimal_magnitude(value);
  Scientific result;
  (void)snprintf(result.text, sizeof result.text, "%c%" PRIu64 "%019" PRIu64 "e-%d",
                 value < 0 ? '-' : '+', (uint64_t)(magnitude / half), (uint64_t)(magnitude % half),
                 (uint8_t)scale);
  return result;
}

/* One division of exact operands rounds correctly. */
ALWAYS_INLINE double nearest_double(const Conversion *conversion, Int128 value) {
  if (LIKELY(decimal_magnitude(value) < (UInt128)1 << 53 &&
             conversion->scale <= DOUBLE_EXACT_POWER)) {
    return (double)(int64_t)value / conversion->real_unit;
  }
  if (decimal_magnitude(value) >> 64 == 0) {
    double size = real_nearest((uint64_t)decimal_magnitude(value), -conversion->scale, false);
    return value < 0 ? -size : size;
  }
  return strtod(scientific(value, conversion->scale).text, NULL);
}

ALWAYS_INLINE Outcome to_double(Row *row, double *result, bool is_wide) {
  *result = nearest_double(row->call->state, is_wide ? row_decimal(row, 0) : row_long(row, 0));
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome to_float(Row *row, float *result) {
  Int128 value = row_decimal(row, 0);
  const Conversion *conversion = row->call->state;
  if (decimal_magnitude(value) < 1 << 24 && conversion->scale <= FLOAT_EXACT_POWER) {
    *result = (float)(int64_t)value / (float)conversion->real_unit;
  } else {
    *result = strtof(scientific(value, conversion->scale).text, NULL);
  }
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome to_long(Row *row, int64_t *result) {
  Int128 value = row_decimal(row, 0);
  Int128 whole = value / ((const Conversion *)row->call->state)->unit;
  *result = (int64_t)whole;
  return row_valid_if(integer_accepts(row->call, *result != whole));
}

static Outcome to_int(Row *row, int32_t *result) {
  const Conversion *conversion = row->call->state;
  if (conversion->through_double) {
    double real = nearest_double(conversion, row_decimal(row, 0));
    return row_valid_if(fabs(real) < 0x1p62 && integer_narrow(row->call, (int64_t)real, result));
  }
  int64_t whole;
  return row_valid_if(to_long(row, &whole) == ROW_VALUE &&
                      integer_narrow(row->call, whole, result));
}

ALWAYS_INLINE Outcome to_boolean(Row *row, uint8_t *result) {
  Int128 value = row_decimal(row, 0);
  *result = value != 0;
  return ROW_VALUE;
}

KERNEL_WITH(narrow_to_double_kernel, to_double, DOUBLE, EVERY_ROW, false)
KERNEL_WITH(wide_to_double_kernel, to_double, DOUBLE, EVERY_ROW, true)
KERNEL(to_float, FLOAT, EVERY_ROW)
KERNEL(to_long, INT64, EVERY_ROW)
KERNEL(to_int, INT32, EVERY_ROW)
KERNEL(to_boolean, BOOL, EVERY_ROW)

static void to_double_kernel(Invocation *invocation) {
  bool is_wide = invocation->operands[0].storage == STORAGE_INT128;
  (is_wide ? wide_to_double_kernel : narrow_to_double_kernel)(invocation);
}

void decimal_prepare_cast(Call *call) {
  static const Kernel kernels[] = {[STORAGE_BOOL] = to_boolean_kernel,
                                   [STORAGE_INT32] = to_int_kernel,
                                   [STORAGE_INT64] = to_long_kernel,
                                   [STORAGE_FLOAT] = to_float_kernel,
                                   [STORAGE_DOUBLE] = to_double_kernel};
  Type from = argument_type(call, 0);
  Type to = call->expr.type;
  Conversion *conversion = CONTEXT_NEW(call->context, Conversion, 1);
  conversion->scale = from.scale;
  conversion->unit = power_of_ten(from.scale);
  conversion->real_unit = (double)conversion->unit;
  call->state = conversion;
  if (from.kind == TYPE_FLOAT || from.kind == TYPE_DOUBLE) {
    conversion->real_unit = (double)power_of_ten(to.scale);
    call->kernel = from_real_kernel;
  } else if (to.kind == TYPE_DECIMAL) {
    int digits = from.kind == TYPE_LONG ? LONG_DIGITS : from.precision;
    bool same =
        type_storage(from) == STORAGE_INT64 && from.scale == to.scale && digits <= to.precision;
    call->kernel = same ? kernel_identity : to_decimal_kernel;
  } else {
    /* Outside legacy mode, Spark truncates the nearest double of a decimal that it holds as a
     * BigDecimal, so 0.99999999999999999999 becomes 1. */
    conversion->through_double = call->expr.mode != EVAL_LEGACY && type_is_wide_decimal(from);
    call->kernel = kernels[type_storage(to)];
  }
}

void decimal_prepare_make(Call *call) {
  call_require(call,
               argument_type(call, 0).kind == TYPE_LONG && call->expr.type.kind == TYPE_DECIMAL);
  Conversion *conversion = CONTEXT_NEW(call->context, Conversion, 1);
  conversion->scale = call->expr.type.scale;
  call->state = conversion;
  call->kernel = to_decimal_kernel;
}
