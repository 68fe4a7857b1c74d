#include "parquet/conversion.h"

#include <math.h>

#include "parquet/format.h"

enum {
  JULIAN_DAY_OF_1970 = 2440588,
};

static const uint64_t MICROSECONDS_PER_DAY = 86400000000;

static ConversionKind allow(bool condition, ConversionKind kind) {
  return condition ? kind : CONVERT_IMPOSSIBLE;
}

static ConversionKind choose_long(const ParquetField *field) {
  if (field->physical == PHYSICAL_INT32) {
    return field->annotation == ANNOTATION_UNSIGNED ? CONVERT_WIDEN_UNSIGNED : CONVERT_WIDEN_INT;
  }
  return allow(field->physical == PHYSICAL_INT64, CONVERT_NOTHING);
}

static ConversionKind choose_timestamp(const ParquetField *field) {
  if (field->physical == PHYSICAL_INT96) {
    return CONVERT_INT96;
  }
  if (field->annotation == ANNOTATION_DATE) {
    return allow(field->physical == PHYSICAL_INT32, CONVERT_DAYS);
  }
  return allow(field->physical == PHYSICAL_INT64,
               field->annotation == ANNOTATION_MILLIS  ? CONVERT_MILLIS
               : field->annotation == ANNOTATION_NANOS ? CONVERT_NANOS
                                                       : CONVERT_NOTHING);
}

static ConversionKind choose_real(const ParquetField *field, Type type) {
  if (field->annotation == ANNOTATION_FLOAT16) {
    return allow(field->width == sizeof(uint16_t), CONVERT_FLOAT16);
  }
  if (field->physical == PHYSICAL_FLOAT) {
    return type.kind == TYPE_FLOAT ? CONVERT_NOTHING : CONVERT_WIDEN_FLOAT;
  }
  return allow(field->physical == PHYSICAL_DOUBLE,
               type.kind == TYPE_DOUBLE ? CONVERT_NOTHING : CONVERT_NULLS_ONLY);
}

static bool stores_bytes(const ParquetField *field) {
  return field->physical == PHYSICAL_BYTES || field->physical == PHYSICAL_FIXED;
}

static ConversionKind choose_unscaled(const ParquetField *field) {
  return stores_bytes(field) ? CONVERT_DECIMAL_BYTES : choose_long(field);
}

static ConversionKind choose_decimal(const ParquetField *field, Type type) {
  ConversionKind kind = choose_unscaled(field);
  return allow(kind != CONVERT_IMPOSSIBLE && field->annotation == ANNOTATION_DECIMAL &&
                   field->scale == type.scale,
               field->precision > type.precision ? CONVERT_NARROW_DECIMAL : kind);
}

static ConversionKind choose_kind(const ParquetField *field, Type type, bool uuid) {
  switch (type.kind) {
  case TYPE_BOOLEAN:
    return allow(field->physical == PHYSICAL_BOOLEAN, CONVERT_NOTHING);
  case TYPE_BYTE:
  case TYPE_SHORT:
  case TYPE_INT:
  case TYPE_DATE:
    return field->physical == PHYSICAL_INT64
               ? CONVERT_NULLS_ONLY
               : allow(field->physical == PHYSICAL_INT32, CONVERT_NOTHING);
  case TYPE_LONG:
    return choose_long(field);
  case TYPE_FLOAT:
  case TYPE_DOUBLE:
    return choose_real(field, type);
  case TYPE_TIMESTAMP:
  case TYPE_TIMESTAMP_NTZ:
    return choose_timestamp(field);
  case TYPE_DECIMAL:
    return choose_decimal(field, type);
  case TYPE_STRING:
  case TYPE_BINARY:
    return uuid ? allow(field->width == UUID_BYTES, CONVERT_UUID)
                : allow(stores_bytes(field), CONVERT_NOTHING);
  default:
    return CONVERT_IMPOSSIBLE;
  }
}

Conversion conversion_choose(const ParquetField *field, Type type, bool uuid) {
  ConversionKind kind = allow(field->primitive, choose_kind(field, type, uuid));
  return (Conversion){.kind = kind, .type = type, .field = field};
}

/* Nanoseconds of the day, then the Julian day. Wraps as Java does, which undoes the wrapping of
 * writers at the ends of the range. */
static int64_t int96_microseconds(const StringView *value) {
  int64_t nanoseconds = (int64_t)load64(value->inline_bytes);
  int64_t days = (int64_t)(int32_t)load32(value->inline_bytes + 8) - JULIAN_DAY_OF_1970;
  return (int64_t)((uint64_t)days * MICROSECONDS_PER_DAY + (uint64_t)(nanoseconds / 1000));
}

static const int64_t *to_longs(ConversionKind kind, Arena *arena, const void *stored,
                               uint32_t count) {
  int64_t *values = ARENA_NEW(arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    if (kind == CONVERT_WIDEN_INT) {
      values[i] = ((const int32_t *)stored)[i];
    } else if (kind == CONVERT_WIDEN_UNSIGNED) {
      values[i] = ((const uint32_t *)stored)[i];
    } else if (kind == CONVERT_MILLIS) {
      values[i] = (int64_t)(((const uint64_t *)stored)[i] * 1000);
    } else if (kind == CONVERT_NANOS) {
      int64_t nanoseconds = ((const int64_t *)stored)[i];
      values[i] = nanoseconds / 1000 - (nanoseconds % 1000 < 0);
    } else if (kind == CONVERT_DAYS) {
      values[i] = (int64_t)((uint64_t)((const int32_t *)stored)[i] * MICROSECONDS_PER_DAY);
    } else {
      values[i] = int96_microseconds((const StringView *)stored + i);
    }
  }
  return values;
}

static const double *to_doubles(Arena *arena, const float *stored, uint32_t count) {
  double *values = ARENA_NEW(arena, double, count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = stored[i];
  }
  return values;
}

/* A sign, five bits of exponent and ten of fraction. */
static float half_value(uint32_t bits) {
  int exponent = (int)(bits >> 10 & 31);
  float fraction = (float)(bits & 1023);
  if (exponent == 31 && fraction != 0) {
    return NAN;
  }
  float magnitude = exponent == 31  ? INFINITY
                    : exponent == 0 ? ldexpf(fraction, -24)
                                    : ldexpf(1024 + fraction, exponent - 25);
  return bits >> 15 ? -magnitude : magnitude;
}

static Vector from_halves(Type type, Arena *arena, const StringView *stored, uint32_t count) {
  float *values = ARENA_NEW(arena, float, count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = half_value(load32(stored[i].inline_bytes));
  }
  return type.kind == TYPE_FLOAT ? vector_flat(type, values, NULL)
                                 : vector_flat(type, to_doubles(arena, values, count), NULL);
}

static Int128 decimal_value(const Source *source, const StringView *stored) {
  const uint8_t *bytes = string_data(stored);
  uint32_t size = stored->size;
  source_require(source, size > 0, "a decimal has no bytes");
  for (; size > sizeof(Int128); size--, bytes++) {
    source_require(source, bytes[0] == (bytes[1] < 128 ? 0 : 255), "a decimal passes 128 bits");
  }
  UInt128 bits = (UInt128)__builtin_bswap64(load64(bytes)) << 64 |
                 __builtin_bswap64(load64(bytes + sizeof(uint64_t)));
  return (Int128)bits >> (sizeof(Int128) - size) * 8;
}

static Vector to_decimals(Type type, const Source *source, Arena *arena, const StringView *stored,
                          uint32_t count) {
  int64_t *narrow = ARENA_NEW(arena, int64_t, count);
  bool fits = true;
  for (uint32_t i = 0; i < count && fits; i++) {
    Int128 value = decimal_value(source, &stored[i]);
    narrow[i] = (int64_t)value;
    fits = narrow[i] == value;
  }
  if (fits) {
    return vector_flat(type, narrow, NULL);
  }
  source_require(source, type_is_wide_decimal(type), "a decimal passes its column's precision");
  Int128 *wide = ARENA_NEW(arena, Int128, count);
  for (uint32_t i = 0; i < count; i++) {
    wide[i] = decimal_value(source, &stored[i]);
  }
  return (Vector){.type = type, .storage = STORAGE_INT128, .values = wide};
}

static void require_fit(const ParquetField *field, const Source *source, bool fits) {
  if (!fits) {
    source_raise(source, "it stores column %.*s as a wider type than the query was planned with",
                 (int)field->name.size, (const char *)field->name.data);
  }
}

static Vector narrow_decimals(Conversion conversion, const Source *source, Arena *arena,
                              const void *stored, uint32_t count) {
  ConversionKind kind = choose_unscaled(conversion.field);
  bool bytes = kind == CONVERT_DECIMAL_BYTES;
  const int64_t *longs =
      bytes || kind == CONVERT_NOTHING ? stored : to_longs(kind, arena, stored, count);
  Int128 limit = power_of_ten(conversion.type.precision);
  for (uint32_t i = 0; i < count; i++) {
    Int128 value = bytes ? decimal_value(source, (const StringView *)stored + i) : longs[i];
    require_fit(conversion.field, source, value > -limit && value < limit);
  }
  return bytes ? to_decimals(conversion.type, source, arena, stored, count)
               : vector_flat(conversion.type, longs, NULL);
}

static const StringView *to_uuid_texts(Arena *arena, const StringView *stored, uint32_t count) {
  static const uint8_t places[] = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
  static const uint8_t digits[] = "0123456789abcdef";
  StringView *views = ARENA_NEW(arena, StringView, count);
  size_t size = (size_t)count * UUID_TEXT_BYTES;
  uint8_t *text = memset(arena_allocate(arena, size), '-', size);
  for (uint32_t i = 0; i < count; i++, text += UUID_TEXT_BYTES) {
    for (size_t byte = 0; byte < UUID_BYTES; byte++) {
      text[places[byte]] = digits[stored[i].pointer[byte] / 16];
      text[places[byte] + 1] = digits[stored[i].pointer[byte] % 16];
    }
    views[i] = string_view(text, UUID_TEXT_BYTES);
  }
  return views;
}

static const double *ints_to_doubles(Arena *arena, const int32_t *stored, uint32_t count) {
  double *values = ARENA_NEW(arena, double, count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = stored[i];
  }
  return values;
}

static Vector from_unsigned_longs(Type type, Arena *arena, const uint64_t *stored, uint32_t count) {
  Int128 *wide = ARENA_NEW(arena, Int128, count);
  for (uint32_t i = 0; i < count; i++) {
    wide[i] = stored[i];
  }
  return (Vector){.type = type, .storage = STORAGE_INT128, .values = wide};
}

static void check_limits(Conversion conversion, const Source *source, const void *stored,
                         uint32_t count) {
  const ParquetField *field = conversion.field;
  bool outside = false;
  for (uint32_t i = 0; i < count; i++) {
    int64_t value = field->physical == PHYSICAL_INT32 ? ((const int32_t *)stored)[i]
                    : field->physical == PHYSICAL_INT64
                        ? ((const int64_t *)stored)[i]
                        : int96_microseconds((const StringView *)stored + i);
    outside |= (value < conversion.limits.lowest) | (value > conversion.limits.highest);
  }
  if (outside) {
    source_raise(source, "column %.*s has a value out of range", (int)field->name.size,
                 (const char *)field->name.data);
  }
}

Vector conversion_apply(Conversion conversion, const Source *source, Arena *arena,
                        const void *stored, uint32_t count) {
  if (conversion.limits.applies) {
    check_limits(conversion, source, stored, count);
  }
  switch (conversion.kind) {
  case CONVERT_INT_TO_DOUBLE:
    return vector_flat(conversion.type, ints_to_doubles(arena, stored, count), NULL);
  case CONVERT_UNSIGNED_LONG:
    return from_unsigned_longs(conversion.type, arena, stored, count);
  case CONVERT_NOTHING:
    return vector_flat(conversion.type, stored, NULL);
  case CONVERT_WIDEN_FLOAT:
    return vector_flat(conversion.type, to_doubles(arena, stored, count), NULL);
  case CONVERT_FLOAT16:
    return from_halves(conversion.type, arena, stored, count);
  case CONVERT_DECIMAL_BYTES:
    return to_decimals(conversion.type, source, arena, stored, count);
  case CONVERT_NARROW_DECIMAL:
    return narrow_decimals(conversion, source, arena, stored, count);
  case CONVERT_NULLS_ONLY:
    require_fit(conversion.field, source, count == 0);
    return vector_flat(conversion.type, stored, NULL);
  case CONVERT_UUID:
    return vector_flat(conversion.type, to_uuid_texts(arena, stored, count), NULL);
  default:
    return vector_flat(conversion.type, to_longs(conversion.kind, arena, stored, count), NULL);
  }
}
