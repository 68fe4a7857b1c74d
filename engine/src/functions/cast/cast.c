/* Casts among booleans and numbers. */
#include <math.h>

#include "functions/number/decimal.h"
#include "functions/number/integer.h"
#include "functions/row.h"

ALWAYS_INLINE Outcome integer_to_boolean(Row *row, uint8_t *result, Storage from) {
  int64_t value = row_integer_in(row, 0, from);
  *result = value != 0;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome integer_to_int(Row *row, int32_t *result, Storage from) {
  int64_t value = row_integer_in(row, 0, from);
  return row_valid_if(integer_narrow(row->call, value, result));
}

ALWAYS_INLINE Outcome integer_to_long(Row *row, int64_t *result, Storage from) {
  int64_t value = row_integer_in(row, 0, from);
  *result = value;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome integer_to_float(Row *row, float *result, Storage from) {
  int64_t value = row_integer_in(row, 0, from);
  *result = (float)value;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome integer_to_double(Row *row, double *result, Storage from) {
  int64_t value = row_integer_in(row, 0, from);
  *result = (double)value;
  return ROW_VALUE;
}

ALWAYS_INLINE double real_in(const Row *row, Storage storage) {
  return storage == STORAGE_FLOAT ? row_float(row, 0) : row_double(row, 0);
}

ALWAYS_INLINE Outcome real_to_boolean(Row *row, uint8_t *result, Storage from) {
  double value = real_in(row, from);
  *result = value != 0;
  return ROW_VALUE;
}

/* Java saturates at an int, and wraps that into a short or a byte. */
ALWAYS_INLINE Outcome real_to_int(Row *row, int32_t *result, Storage from) {
  double value = real_in(row, from);
  if (LIKELY(value > INT32_MIN - 1.0 && value < INT32_MAX + 1.0)) {
    return row_valid_if(integer_narrow(row->call, (int64_t)value, result));
  }
  int64_t saturated = value < 0 ? INT32_MIN : INT32_MAX;
  integer_narrow(row->call, isnan(value) ? 0 : saturated, result);
  return row_valid_if(integer_accepts(row->call, true));
}

/* Spark's range check lets 2^63 through, since the greatest long rounds to it. */
ALWAYS_INLINE Outcome real_to_long(Row *row, int64_t *result, Storage from) {
  double value = real_in(row, from);
  if (LIKELY(value >= -0x1p63 && value < 0x1p63)) {
    *result = (int64_t)value;
    return ROW_VALUE;
  }
  int64_t saturated = value < 0 ? INT64_MIN : INT64_MAX;
  *result = isnan(value) ? 0 : saturated;
  return row_valid_if(integer_accepts(row->call, value != 0x1p63));
}

ALWAYS_INLINE Outcome real_to_float(Row *row, float *result, Storage from) {
  double value = real_in(row, from);
  *result = (float)value;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome real_to_double(Row *row, double *result, Storage from) {
  double value = real_in(row, from);
  *result = value;
  return ROW_VALUE;
}

/* Defines the kernels from one storage, and lists them by the result's storage. */
#define CASTS_FROM(name, kind, FROM)                                                               \
  KERNEL_WITH(name##_to_booleans, kind##_to_boolean, BOOL, EVERY_ROW, STORAGE_##FROM)              \
  KERNEL_WITH(name##_to_ints, kind##_to_int, INT32, EVERY_ROW, STORAGE_##FROM)                     \
  KERNEL_WITH(name##_to_longs, kind##_to_long, INT64, EVERY_ROW, STORAGE_##FROM)                   \
  KERNEL_WITH(name##_to_floats, kind##_to_float, FLOAT, EVERY_ROW, STORAGE_##FROM)                 \
  KERNEL_WITH(name##_to_doubles, kind##_to_double, DOUBLE, EVERY_ROW, STORAGE_##FROM)              \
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
    {"cast", 1, prepare_cast, .meaning = MEANS_CAST},
    {"make_decimal", 1, decimal_prepare_make, .meaning = MEANS_REINTERPRET},
    {"unscaled_value", 1, prepare_unscaled_value, .meaning = MEANS_REINTERPRET},
    {0},
};
