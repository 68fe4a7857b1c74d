/* Iceberg's partition transforms. They are ordinary functions, so whatever needs a row's partition
 * can call them: the value comes first, then a literal count of buckets or width. */
#include "functions/row.h"
#include "functions/time/calendar.h"
#include "vector/decimal_bytes.h"
#include "vector/murmur3.h"

ALWAYS_INLINE Outcome bucket_of(SeracBytes bytes, int32_t count, int32_t *result) {
  *result = (int32_t)(murmur3_standard(bytes.data, bytes.size) & INT32_MAX) % count;
  return ROW_VALUE;
}

/* Every integer hashes as a long, so that a column's type can be widened. */
ALWAYS_INLINE Outcome bucket_integer(Row *row, int32_t *result) {
  int64_t value = row_integer(row, 0);
  int32_t count = row_int(row, 1);
  return bucket_of((SeracBytes){(const uint8_t *)&value, sizeof value}, count, result);
}

ALWAYS_INLINE Outcome bucket_decimal(Row *row, int32_t *result) {
  Int128 value = row_decimal(row, 0);
  int32_t count = row_int(row, 1);
  uint64_t storage[2];
  return bucket_of(shortest_big_endian(value, storage), count, result);
}

ALWAYS_INLINE Outcome bucket_bytes(Row *row, int32_t *result) {
  const StringView *value = row_view(row, 0);
  int32_t count = row_int(row, 1);
  return bucket_of(text_of(value), count, result);
}

/* The sum within the remainder wraps around, as does the result, in Iceberg's Java. */
ALWAYS_INLINE Outcome truncate_int(Row *row, int32_t *result) {
  int32_t value = row_int(row, 0);
  int32_t width = row_int(row, 1);
  int64_t truncated = (int64_t)value - (int32_t)((int64_t)(value % width) + width) % width;
  TypeKind kind = row->call->expr.type.kind;
  *result = kind == TYPE_BYTE    ? (int8_t)truncated
            : kind == TYPE_SHORT ? (int16_t)truncated
                                 : (int32_t)truncated;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome truncate_long(Row *row, int64_t *result) {
  int64_t value = row_long(row, 0);
  int32_t width = row_int(row, 1);
  *result = (int64_t)((uint64_t)value - (uint64_t)floor_modulo(value, width));
  return ROW_VALUE;
}

/* Fails if the result has too many digits. */
ALWAYS_INLINE Outcome truncate_decimal(Row *row, Int128 *result) {
  Int128 value = row_decimal(row, 0);
  int32_t width = row_int(row, 1);
  Int128 remainder = value % width;
  *result = (Int128)((UInt128)value - (UInt128)(remainder < 0 ? remainder + width : remainder));
  return row_valid_if(*result > -power_of_ten(row->call->expr.type.precision));
}

ALWAYS_INLINE Outcome truncate_bytes(Row *row, StringView *result) {
  const StringView *value = row_view(row, 0);
  int32_t width = row_int(row, 1);
  Text text = text_of(value);
  *result = text_view(row->call->expr.type.kind == TYPE_STRING
                          ? utf8_prefix(text, width)
                          : text_slice(text, 0, MIN(text.size, (size_t)width)));
  return ROW_VALUE;
}

KERNEL(bucket_integer, INT32, EVERY_ROW)
KERNEL(bucket_decimal, INT32, EVERY_ROW)
KERNEL(bucket_bytes, INT32, EVERY_ROW)
KERNEL(truncate_int, INT32, EVERY_ROW)
KERNEL(truncate_long, INT64, EVERY_ROW)
KERNEL(truncate_decimal, DECIMAL, EVERY_ROW)
KERNEL(truncate_bytes, STRING, EVERY_ROW)

static void prepare_sized(Call *call) {
  static const Kernel kernels[][STORAGE_STRING + 1] = {{[STORAGE_INT32] = bucket_integer_kernel,
                                                        [STORAGE_INT64] = bucket_integer_kernel,
                                                        [STORAGE_INT128] = bucket_decimal_kernel,
                                                        [STORAGE_STRING] = bucket_bytes_kernel},
                                                       {[STORAGE_INT32] = truncate_int_kernel,
                                                        [STORAGE_INT64] = truncate_long_kernel,
                                                        [STORAGE_INT128] = truncate_decimal_kernel,
                                                        [STORAGE_STRING] = truncate_bytes_kernel}};
  bool truncates = call->variant;
  Type type = argument_type(call, 0);
  call_require(call, literal_int(call, 1) > 0 && !type_is_packed(type) &&
                         types_match(call->expr.type, truncates ? type : (Type){.kind = TYPE_INT}));
  call->kernel =
      kernels[truncates][type.kind == TYPE_DECIMAL ? STORAGE_INT128 : type_storage(type)];
}

typedef enum {
  IN_YEARS,
  IN_MONTHS,
  IN_DAYS,
  IN_HOURS
} Period;

static const int64_t EPOCH_MONTHS = INT64_C(1970) * 12;

ALWAYS_INLINE int32_t periods_in(Period period, int64_t days) {
  if (period == IN_DAYS) {
    return (int32_t)days;
  }
  int64_t months = civil_months(civil_from_days(days)) - EPOCH_MONTHS;
  return (int32_t)(period == IN_YEARS ? floor_divide(months, 12) : months);
}

static Outcome periods_of_date(Row *row, int32_t *result) {
  *result = periods_in((Period)row->call->variant, row_int(row, 0));
  return ROW_VALUE;
}

/* Before 1970, Iceberg takes a second's last microsecond to lie in the second before. Its files are
 * partitioned that way, so this must agree. */
ALWAYS_INLINE Outcome periods_of_timestamp(Row *row, int32_t *result) {
  int64_t micros = row_long(row, 0);
  int64_t seconds = floor_divide(micros, SECOND_MICROS) - (micros % SECOND_MICROS == -1);
  if (row->call->variant == IN_HOURS) {
    *result = (int32_t)floor_divide(seconds, HOUR_SECONDS);
    return ROW_VALUE;
  }
  *result = periods_in((Period)row->call->variant, floor_divide(seconds, DAY_SECONDS));
  return ROW_VALUE;
}

KERNEL(periods_of_date, INT32, EVERY_ROW)
KERNEL(periods_of_timestamp, INT32, EVERY_ROW)

static void prepare_periods(Call *call) {
  bool of_date = argument_type(call, 0).kind == TYPE_DATE && call->variant != IN_HOURS;
  call_require(call, of_date || type_storage(argument_type(call, 0)) == STORAGE_INT64);
  call->kernel = of_date ? periods_of_date_kernel : periods_of_timestamp_kernel;
}

const Function transform_functions[] = {
    {"iceberg_bucket", 2, prepare_sized, false},
    {"iceberg_truncate", 2, prepare_sized, true},
    {"iceberg_years", 1, prepare_periods, IN_YEARS, .signature = "n:i"},
    {"iceberg_months", 1, prepare_periods, IN_MONTHS, .signature = "n:i"},
    {"iceberg_days", 1, prepare_periods, IN_DAYS, .signature = "n:i"},
    {"iceberg_hours", 1, prepare_periods, IN_HOURS, .signature = "n:i"},
    {0},
};
