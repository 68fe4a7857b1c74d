/* collect_set walks a Scala hash set: bucket by bucket, and within one by the signed hash. Values
 * are counted in a map with open addressing, under a Murmur3 of their Java hash. */
#include "exec/aggregate/set_order.h"

#include <math.h>

#include "base/word_sort.h"
#include "vector/murmur3.h"

enum {
  FEWEST_BUCKETS = 16,
  FEWEST_SLOTS = 64,
  HASH_OF_TRUE = 1231,
  HASH_OF_FALSE = 1237,
  HASH_OF_NAN = 0x7FF80000,
  HASH_OF_FLOAT_NAN = 0x7FC00000
};

static uint32_t fold_halves(uint64_t bits) {
  return (uint32_t)(bits ^ bits >> 32);
}

/* Scala hashes a number as the narrowest type that holds it. */
static uint32_t hash_integer(int64_t value) {
  return value == (int32_t)value ? (uint32_t)value : fold_halves((uint64_t)value);
}

static uint32_t hash_real(double value) {
  if (value == trunc(value) && fabs(value) <= 0x1p63) {
    return hash_integer(value == 0x1p63 ? INT64_MAX : (int64_t)value);
  }
  float narrow = (float)value;
  if (narrow == value) {
    return load32((const uint8_t *)&narrow);
  }
  return isnan(value) ? HASH_OF_NAN : fold_halves(load64((const uint8_t *)&value));
}

static uint32_t hash_primitive(const Vector *values, uint32_t element) {
  const void *value = vector_value(values, element);
  switch (values->storage) {
  case STORAGE_BOOL:
    return *(const uint8_t *)value ? HASH_OF_TRUE : HASH_OF_FALSE;
  case STORAGE_INT32:
    return *(const uint32_t *)value;
  case STORAGE_FLOAT:
    return isnan(*(const float *)value) ? HASH_OF_FLOAT_NAN : hash_real(*(const float *)value);
  case STORAGE_DOUBLE:
    return hash_real(*(const double *)value);
  default:
    if (values->type.scale == 0) {
      return hash_integer(*(const int64_t *)value);
    }
    return hash_real((double)*(const int64_t *)value / (double)power_of_ten(values->type.scale));
  }
}

/* Java hashes a long, a float or a double by its bits. */
static uint32_t hash_boxed(const Vector *values, uint32_t element) {
  const void *value = vector_value(values, element);
  if (values->storage == STORAGE_FLOAT && !isnan(*(const float *)value)) {
    return load32(value);
  }
  bool by_bits = values->storage == STORAGE_DOUBLE
                     ? !isnan(*(const double *)value)
                     : values->storage == STORAGE_INT64 && values->type.kind != TYPE_DECIMAL;
  return by_bits ? fold_halves(load64(value)) : hash_primitive(values, element);
}

static const uint32_t *hash_all(Arena *arena, Vector values, uint32_t total,
                                uint32_t (*hash)(const Vector *, uint32_t)) {
  if (values.storage == STORAGE_STRING) {
    values.type = (Type){.kind = TYPE_BINARY}; /* a nested value hashes as its bytes */
    return murmur3_hash_rows(arena, &values, 1, total);
  }
  uint32_t *hashes = ARENA_NEW(arena, uint32_t, total);
  for (uint32_t i = 0; i < total; i++) {
    hashes[i] = hash(&values, i);
  }
  return hashes;
}

Elements in_set_order(Arena *arena, Elements sets, uint32_t count) {
  uint32_t total = sets.offsets[count];
  const uint32_t *hashes = hash_all(arena, sets.values, total, hash_primitive);
  Worded *members = ARENA_NEW(arena, Worded, 2 * (size_t)total); /* and scratch */
  for (size_t set = 0; set < count; set++) {
    uint32_t size = sets.offsets[set + 1] - sets.offsets[set];
    uint64_t buckets = FEWEST_BUCKETS;
    while (size >= buckets / 4 * 3) {
      buckets *= 2;
    }
    for (uint32_t i = sets.offsets[set]; i < sets.offsets[set + 1]; i++) {
      uint32_t hash = hashes[i] ^ hashes[i] >> 16;
      members[i] = (Worded){(hash & (buckets - 1)) << 32 | (hash ^ (uint32_t)INT32_MIN), i};
    }
    word_sort(arena->context, members + sets.offsets[set], members + total, size);
  }
  uint32_t *order = ARENA_NEW(arena, uint32_t, total);
  for (size_t i = 0; i < total; i++) {
    order[i] = (uint32_t)members[i].payload;
  }
  return (Elements){sets.offsets, vector_take(arena, &sets.values, order, total)};
}

const uint32_t *counting_slots(Arena *arena, Elements sets, uint32_t count) {
  uint32_t total = sets.offsets[count];
  const uint32_t *hashes = hash_all(arena, sets.values, total, hash_boxed);
  uint32_t *slots = ARENA_NEW(arena, uint32_t, total);
  for (size_t set = 0; set < count; set++) {
    uint64_t capacity = FEWEST_SLOTS;
    while (sets.offsets[set + 1] - sets.offsets[set] > capacity * 7 / 10) {
      capacity *= 2;
    }
    for (uint32_t i = sets.offsets[set]; i < sets.offsets[set + 1]; i++) {
      slots[i] = murmur3_standard((const uint8_t *)&hashes[i], sizeof *hashes) & (capacity - 1);
    }
  }
  return slots;
}
