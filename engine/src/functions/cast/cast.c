/* Casts among booleans and numbers. */
#include <math.h>

#include "expr/kernel.h"
#include "functions/number/decimal.h"
#include "functions/number/integer.h"

ALWAYS_INLINE bool integer_to_boolean(UNUSED const Call *call, int64_t value, uint8_t *result) {
  *result = value != 0;
  return true;
}

ALWAYS_INLINE bool integer_to_int(const Call *call, int64_t value, int32_t *result) {
  return integer_narrow(call, value, result);
}

ALWAYS_INLINE bool integer_to_long(UNUSED const Call *call, int64_t value, int64_t *result) {
  *result = value;
  return true;
}

ALWAYS_INLINE bool integer_to_float(UNUSED const Call *call, int64_t value, float *result) {
  *result = (float)value;
  return true;
}

ALWAYS_INLINE bool integer_to_double(UNUSED const Call *call, int64_t value, double *result) {
  *result = (double)value;
  return true;
}

ALWAYS_INLINE bool real_to_boolean(UNUSED const Call *call, double value, uint8_t *result) {
  *result = value != 0;
  return true;
}

/* Java saturates at an int, and wraps that into a short or a byte. */
ALWAYS_INLINE bool real_to_int(const Call *call, double value, int32_t *result) {
  if (LIKELY(value > INT32_MIN - 1.0 && value < INT32_MAX + 1.0)) {
    return integer_narrow(call, (int64_t)value, result);
  }
  int64_t saturated = value < 0 ? INT32_MIN : INT32_MAX;
  integer_narrow(call, isnan(value) ? 0 : saturated, result);
  return integer_accepts(call, true);
}

/* Spark's range check lets 2^63 through, since the greatest long rounds to it. */
ALWAYS_INLINE bool real_to_long(const Call *call, double value, int64_t *result) {
  if (LIKELY(value >= -0x1p63 && value < 0x1p63)) {
    *result = (int64_t)value;
    return true;
  }
  int64_t saturated = value < 0 ? INT64_MIN : INT64_MAX;
  *result = isnan(value) ? 0 : saturated;
  return integer_accepts(call, value != 0x1p63);
}

ALWAYS_INLINE bool real_to_float(UNUSED const Call *call, double value, float *result) {
  *result = (float)value;
  return true;
}

ALWAYS_INLINE bool real_to_double(UNUSED const Call *call, double value, double *result) {
  *result = value;
  return true;
}

/* Defines the kernels from one storage, and lists them by the result's storage. */
#define CASTS_FROM(name, kind, STORAGE)                                                            \
  UNARY_KERNEL(name##_to_booleans, kind##_to_boolean, STORAGE, BOOL)                               \
  UNARY_KERNEL(name##_to_ints, kind##_to_int, STORAGE, INT32)                                      \
  UNARY_KERNEL(name##_to_longs, kind##_to_long, STORAGE, INT64)                                    \
  UNARY_KERNEL(name##_to_floats, kind##_to_float, STORAGE, FLOAT)                                  \
  UNARY_KERNEL(name##_to_doubles, kind##_to_double, STORAGE, DOUBLE)                               \
  static const Kernel from_##name[] = {[STORAGE_BOOL] = name##_to_booleans,                        \
                                       [STORAGE_INT32] = name##_to_ints,                           \
                                       [STORAGE_INT64] = name##_to_longs,                          \
                                       [STORAGE_FLOAT] = name##_to_floats,                         \
                                       [STORAGE_DOUBLE] = name##_to_doubles};

CASTS_FROM(booleans, integer, BOOL)
CASTS_FROM(ints, integer, INT32)
CASTS_FROM(longs, integer, INT64)
CASTS_FROM(floats, real, FLOAT)
CASTS_FROM(doubles, real, DOUBLE)

static bool is_castable(Type type) {
  return (type.kind >= TYPE_BOOLEAN && type.kind <= TYPE_DOUBLE) || type.kind == TYPE_DECIMAL;
}

static void prepare_cast(Call *call) {
  static const Kernel *const kernels[] = {[STORAGE_BOOL] = from_booleans,
                                          [STORAGE_INT32] = from_ints,
                                          [STORAGE_INT64] = from_longs,
                                          [STORAGE_FLOAT] = from_floats,
                                          [STORAGE_DOUBLE] = from_doubles};
  Type from = argument_type(call, 0);
  Type to = call->expr.type;
  call_require(call, is_castable(from) && is_castable(to));
  if (from.kind == TYPE_DECIMAL || to.kind == TYPE_DECIMAL) {
    decimal_prepare_cast(call);
    return;
  }
  bool narrows = to.kind < from.kind; /* the kinds are listed from narrow to wide */
  bool same = !narrows && type_storage(from) == type_storage(to);
  call->kernel = same ? kernel_identity : kernels[type_storage(from)][type_storage(to)];
}

static void prepare_unscaled_value(Call *call) {
  Type from = argument_type(call, 0);
  call_require(call, from.kind == TYPE_DECIMAL && !type_is_wide_decimal(from) &&
                         call->expr.type.kind == TYPE_LONG);
  call->kernel = kernel_identity;
}

const Function cast_functions[] = {
    {"cast", 1, prepare_cast, 0},
    {"make_decimal", 1, decimal_prepare_make, 0},
    {"unscaled_value", 1, prepare_unscaled_value, 0},
    {0},
};
