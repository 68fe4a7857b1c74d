/* Casts to and from decimals. Integers and booleans count as decimals of scale zero. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "expr/kernel.h"
#include "functions/number/decimal.h"
#include "functions/number/integer.h"
#include "functions/number/real_digits.h"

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

ALWAYS_INLINE bool rescale(const Call *call, Int128 value, Int128 *result) {
  const Conversion *conversion = call->state;
  return decimal_round(value < 0, (UInt256){decimal_magnitude(value), 0}, conversion->scale,
                       call->expr.type, result);
}

ALWAYS_INLINE bool extend(UNUSED const Call *call, int32_t value, int64_t *result) {
  *result = value;
  return true;
}

UNARY_KERNEL(wide_rescale_kernel, rescale, INT128, INT128)
UNARY_KERNEL(extend_booleans, extend, BOOL, INT64)
UNARY_KERNEL(extend_ints, extend, INT32, INT64)

static void rescale_kernel(Invocation *invocation) {
  Vector *operand = &invocation->operands[0];
  if (operand->storage == STORAGE_BOOL || operand->storage == STORAGE_INT32) {
    (operand->storage == STORAGE_BOOL ? extend_booleans : extend_ints)(invocation);
    operand->storage = STORAGE_INT64;
    operand->values = invocation->result.values;
  }
  if (operand->storage == STORAGE_INT128 || !rescale_in_64_bits(invocation)) {
    invocation_widen(invocation, 0);
    wide_rescale_kernel(invocation);
    invocation_narrow(invocation);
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
static void from_real_kernel(Invocation *invocation) {
  const Vector *operand = &invocation->operands[0];
  Int128 *results = invocation_output(invocation, STORAGE_INT128);
  for (uint32_t i = 0; i < invocation->count; i++) {
    const void *address = vector_value(operand, i);
    double value =
        operand->storage == STORAGE_FLOAT ? OPERAND_FLOAT(address) : OPERAND_DOUBLE(address);
    if (!isfinite(value)) {
      results[i] = 0;
      invocation_set_null(invocation, i);
    } else if (!round_double(invocation->call, value, &results[i])) {
      invocation_fail(invocation, i);
    }
  }
  invocation_narrow(invocation);
}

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
ALWAYS_INLINE bool to_double(const Call *call, Int128 value, double *result) {
  const Conversion *conversion = call->state;
  if (LIKELY(decimal_magnitude(value) < (UInt128)1 << 53 &&
             conversion->scale <= DOUBLE_EXACT_POWER)) {
    *result = (double)(int64_t)value / conversion->real_unit;
  } else {
    *result = strtod(scientific(value, conversion->scale).text, NULL);
  }
  return true;
}

ALWAYS_INLINE bool to_float(const Call *call, Int128 value, float *result) {
  const Conversion *conversion = call->state;
  if (decimal_magnitude(value) < 1 << 24 && conversion->scale <= FLOAT_EXACT_POWER) {
    *result = (float)(int64_t)value / (float)conversion->real_unit;
  } else {
    *result = strtof(scientific(value, conversion->scale).text, NULL);
  }
  return true;
}

ALWAYS_INLINE bool to_long(const Call *call, Int128 value, int64_t *result) {
  Int128 whole = value / ((const Conversion *)call->state)->unit;
  *result = (int64_t)whole;
  return integer_accepts(call, *result != whole);
}

ALWAYS_INLINE bool to_int(const Call *call, Int128 value, int32_t *result) {
  if (((const Conversion *)call->state)->through_double) {
    double real;
    to_double(call, value, &real);
    return fabs(real) < 0x1p62 && integer_narrow(call, (int64_t)real, result);
  }
  int64_t whole;
  return to_long(call, value, &whole) && integer_narrow(call, whole, result);
}

ALWAYS_INLINE bool to_boolean(UNUSED const Call *call, Int128 value, uint8_t *result) {
  *result = value != 0;
  return true;
}

UNARY_KERNEL(narrow_to_doubles, to_double, INT64, DOUBLE)
UNARY_KERNEL(to_doubles, to_double, INT128, DOUBLE)
UNARY_KERNEL(to_floats, to_float, INT128, FLOAT)
UNARY_KERNEL(to_longs, to_long, INT128, INT64)
UNARY_KERNEL(to_ints, to_int, INT128, INT32)
UNARY_KERNEL(to_booleans, to_boolean, INT128, BOOL)

static void from_decimal_kernel(Invocation *invocation) {
  static const Kernel kernels[] = {[STORAGE_BOOL] = to_booleans,
                                   [STORAGE_INT32] = to_ints,
                                   [STORAGE_INT64] = to_longs,
                                   [STORAGE_FLOAT] = to_floats,
                                   [STORAGE_DOUBLE] = to_doubles};
  Storage storage = type_storage(invocation->result.type);
  if (storage == STORAGE_DOUBLE && invocation->operands[0].storage == STORAGE_INT64) {
    narrow_to_doubles(invocation);
  } else {
    invocation_widen(invocation, 0);
    kernels[storage](invocation);
  }
}

void decimal_prepare_cast(Call *call) {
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
    call->kernel = same ? kernel_identity : rescale_kernel;
  } else {
    /* Outside legacy mode, Spark truncates the nearest double of a decimal that it holds as a
     * BigDecimal, so 0.99999999999999999999 becomes 1. */
    conversion->through_double = call->expr.mode != EVAL_LEGACY && type_is_wide_decimal(from);
    call->kernel = from_decimal_kernel;
  }
}

void decimal_prepare_make(Call *call) {
  call_require(call,
               argument_type(call, 0).kind == TYPE_LONG && call->expr.type.kind == TYPE_DECIMAL);
  Conversion *conversion = CONTEXT_NEW(call->context, Conversion, 1);
  conversion->scale = call->expr.type.scale;
  call->state = conversion;
  call->kernel = rescale_kernel;
}
