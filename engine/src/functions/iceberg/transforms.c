/* Iceberg's partition transforms. They are ordinary functions, so whatever needs a row's partition
 * can call them: the value comes first, then a literal count of buckets or width. */
#include "functions/text/row.h"
#include "functions/time/calendar.h"
#include "vector/decimal_bytes.h"
#include "vector/murmur3.h"

ALWAYS_INLINE bool bucket_of(SeracBytes bytes, int32_t count, int32_t *result) {
  *result = (int32_t)(murmur3_standard(bytes.data, bytes.size) & INT32_MAX) % count;
  return true;
}

/* Every integer hashes as a long, so that a column's type can be widened. */
ALWAYS_INLINE bool bucket_integer(UNUSED const Call *call, int64_t value, int32_t count,
                                  int32_t *result) {
  return bucket_of((SeracBytes){(const uint8_t *)&value, sizeof value}, count, result);
}

ALWAYS_INLINE bool bucket_decimal(UNUSED const Call *call, Int128 value, int32_t count,
                                  int32_t *result) {
  uint64_t storage[2];
  return bucket_of(shortest_big_endian(value, storage), count, result);
}

ALWAYS_INLINE bool bucket_bytes(UNUSED const Call *call, const StringView *value, int32_t count,
                                int32_t *result) {
  return bucket_of(text_of(value), count, result);
}

/* The sum within the remainder wraps around, as does the result, in Iceberg's Java. */
ALWAYS_INLINE bool truncate_int(const Call *call, int32_t value, int32_t width, int32_t *result) {
  int64_t truncated = (int64_t)value - (int32_t)((int64_t)(value % width) + width) % width;
  TypeKind kind = call->expr.type.kind;
  *result = kind == TYPE_BYTE    ? (int8_t)truncated
            : kind == TYPE_SHORT ? (int16_t)truncated
                                 : (int32_t)truncated;
  return true;
}

ALWAYS_INLINE bool truncate_long(UNUSED const Call *call, int64_t value, int32_t width,
                                 int64_t *result) {
  *result = (int64_t)((uint64_t)value - (uint64_t)floor_modulo(value, width));
  return true;
}

/* Fails if the result has too many digits. */
ALWAYS_INLINE bool truncate_decimal(const Call *call, Int128 value, int32_t width, Int128 *result) {
  Int128 remainder = value % width;
  *result = (Int128)((UInt128)value - (UInt128)(remainder < 0 ? remainder + width : remainder));
  return *result > -power_of_ten(call->expr.type.precision);
}

ALWAYS_INLINE bool truncate_bytes(const Call *call, const StringView *value, int32_t width,
                                  StringView *result) {
  Text text = text_of(value);
  *result = text_view(call->expr.type.kind == TYPE_STRING
                          ? utf8_prefix(text, width)
                          : text_slice(text, 0, MIN(text.size, (size_t)width)));
  return true;
}

BINARY_KERNEL(bucket_ints, bucket_integer, INT32, INT32, INT32)
BINARY_KERNEL(bucket_longs, bucket_integer, INT64, INT32, INT32)
BINARY_KERNEL(bucket_narrow_decimals, bucket_decimal, INT64, INT32, INT32)
BINARY_KERNEL(bucket_wide_decimals, bucket_decimal, INT128, INT32, INT32)
BINARY_KERNEL(bucket_strings, bucket_bytes, STRING, INT32, INT32)
BINARY_KERNEL(truncate_ints, truncate_int, INT32, INT32, INT32)
BINARY_KERNEL(truncate_longs, truncate_long, INT64, INT32, INT64)
BINARY_KERNEL(truncate_wide_decimals, truncate_decimal, INT128, INT32, INT128)
BINARY_KERNEL(truncate_strings, truncate_bytes, STRING, INT32, STRING)

static void bucket_decimals(Invocation *invocation) {
  bool wide = invocation->operands[0].storage == STORAGE_INT128;
  (wide ? bucket_wide_decimals : bucket_narrow_decimals)(invocation);
}

static void truncate_decimals(Invocation *invocation) {
  invocation_widen(invocation, 0);
  truncate_wide_decimals(invocation);
  invocation_narrow(invocation);
}

static void prepare_sized(Call *call) {
  static const Kernel kernels[][STORAGE_STRING + 1] = {{[STORAGE_INT32] = bucket_ints,
                                                        [STORAGE_INT64] = bucket_longs,
                                                        [STORAGE_INT128] = bucket_decimals,
                                                        [STORAGE_STRING] = bucket_strings},
                                                       {[STORAGE_INT32] = truncate_ints,
                                                        [STORAGE_INT64] = truncate_longs,
                                                        [STORAGE_INT128] = truncate_decimals,
                                                        [STORAGE_STRING] = truncate_strings}};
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

ALWAYS_INLINE bool periods_of_date(const Call *call, int64_t days, int32_t *result) {
  if (call->variant == IN_DAYS) {
    *result = (int32_t)days;
    return true;
  }
  int64_t months = civil_months(civil_from_days(days)) - EPOCH_MONTHS;
  *result = (int32_t)(call->variant == IN_YEARS ? floor_divide(months, 12) : months);
  return true;
}

/* Before 1970, Iceberg takes a second's last microsecond to lie in the second before. Its files are
 * partitioned that way, so this must agree. */
ALWAYS_INLINE bool periods_of_timestamp(const Call *call, int64_t micros, int32_t *result) {
  int64_t seconds = floor_divide(micros, SECOND_MICROS) - (micros % SECOND_MICROS == -1);
  if (call->variant == IN_HOURS) {
    *result = (int32_t)floor_divide(seconds, HOUR_SECONDS);
    return true;
  }
  return periods_of_date(call, floor_divide(seconds, DAY_SECONDS), result);
}

UNARY_KERNEL(periods_of_dates, periods_of_date, INT32, INT32)
UNARY_KERNEL(periods_of_timestamps, periods_of_timestamp, INT64, INT32)

static void prepare_periods(Call *call) {
  bool of_date = argument_type(call, 0).kind == TYPE_DATE && call->variant != IN_HOURS;
  require_signature(call, of_date ? "i" : "l", STORAGE_INT32);
  call->kernel = of_date ? periods_of_dates : periods_of_timestamps;
}

const Function transform_functions[] = {
    {"iceberg_bucket", 2, prepare_sized, false},
    {"iceberg_truncate", 2, prepare_sized, true},
    {"iceberg_years", 1, prepare_periods, IN_YEARS},
    {"iceberg_months", 1, prepare_periods, IN_MONTHS},
    {"iceberg_days", 1, prepare_periods, IN_DAYS},
    {"iceberg_hours", 1, prepare_periods, IN_HOURS},
    {0},
};
