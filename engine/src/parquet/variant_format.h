/* What the files that rebuild shredded variants have in common. */
#ifndef SERAC_PARQUET_VARIANT_FORMAT_H
#define SERAC_PARQUET_VARIANT_FORMAT_H

#include "parquet/variant.h"
#include "vector/variant_encoding.h"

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
