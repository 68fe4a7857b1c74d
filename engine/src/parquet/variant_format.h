/* What the files that write the variant encoding have in common. */
#ifndef SERAC_PARQUET_VARIANT_FORMAT_H
#define SERAC_PARQUET_VARIANT_FORMAT_H

#include "parquet/variant.h"

/* The low two bits of a value's first byte. */
enum {
  BASIC_PRIMITIVE,
  BASIC_SHORT_STRING,
  BASIC_OBJECT,
  BASIC_ARRAY,
};

/* The most fields or elements that one byte counts. */
enum {
  SMALL_COUNT = 255
};

/* The bytes that an offset or a field id takes, if none is larger than this. */
static inline uint32_t variant_number_bytes(uint64_t largest) {
  return MAX(bit_width(largest) + 7, 8) / 8;
}

/* Writes a number of up to four bytes and returns its end. Nothing after it is touched. */
static inline uint8_t *variant_put_number(uint8_t *next, uint64_t number, uint32_t size) {
  for (uint32_t i = 0; i < size; i++) {
    *next++ = (uint8_t)(number >> 8 * i);
  }
  return next;
}

/* A row's encoded value, which is not empty; its data is NULL if it is missing. */
static inline SeracBytes variant_value_at(const Source *source, const Vector *values,
                                          uint32_t row) {
  SeracBytes value = vector_value_bytes(values, row);
  source_require(source, value.data == NULL || value.size > 0, "a variant has an empty value");
  return value;
}

/* Memory for an object or an array. */
static inline uint8_t *variant_allocate(Slots slots, uint64_t size) {
  if (size > INT32_MAX) {
    source_raise(slots.source, "a variant passes the limit of 2 GiB");
  }
  return arena_allocate(slots.arena, size);
}

/* Empty views, one for each slot. */
static inline StringView *variant_views(Slots slots) {
  return arena_allocate_zeroed(slots.arena, sizeof(StringView) * slots.count);
}

/* Encoded values from views that are empty where one is missing. */
Vector variant_vector(Slots slots, const StringView *views);

#endif
