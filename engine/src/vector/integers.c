#include "vector/integers.h"

#include "base/cpu_kernel.h"

ALWAYS_INLINE void extend_body(const Vector *flat, uint32_t count, int64_t *restrict values) {
  if (flat->storage == STORAGE_BOOL) {
    const uint8_t *bytes = flat->values;
    for (size_t i = 0; i < count; i++) {
      values[i] = bytes[i];
    }
    return;
  }
  const int32_t *narrow = flat->values;
  for (size_t i = 0; i < count; i++) {
    values[i] = narrow[i];
  }
}
CPU_KERNEL(void, extend, (const Vector *flat, uint32_t count, int64_t *values),
           (flat, count, values))

static Integers narrow_decimals(Arena *arena, const Vector *flat, uint32_t count) {
  const Int128 *wide = flat->values;
  int64_t *values = ARENA_NEW(arena, int64_t, count);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
  bool lossy = false;
  for (size_t i = 0; i < count; i++) {
    values[i] = (int64_t)wide[i];
    bool is_null = flat->nulls != NULL && flat->nulls[i];
    bool too_wide = values[i] != wide[i];
    nulls[i] = is_null || too_wide;
    lossy |= too_wide && !is_null;
  }
  return (Integers){values, lossy ? nulls : flat->nulls, lossy};
}

Integers vector_integers(Arena *arena, const Vector *vector, uint32_t count) {
  assert(vector->storage != STORAGE_STRING);
  Vector flat = vector_flatten(arena, vector, count);
  if (flat.nulls != NULL && memchr(flat.nulls, 1, count) == NULL) {
    flat.nulls = NULL;
  }
  if (flat.storage == STORAGE_INT128) {
    return narrow_decimals(arena, &flat, count);
  }
  if (storage_width(flat.storage) == sizeof(int64_t)) {
    return (Integers){flat.values, flat.nulls, false};
  }
  int64_t *values = ARENA_NEW(arena, int64_t, count);
  extend(&flat, count, values);
  return (Integers){values, flat.nulls, false};
}

ALWAYS_INLINE void include_body(IntegerRange *range, Integers integers, uint32_t count) {
  int64_t lowest = range->lowest;
  int64_t highest = range->highest;
  if (integers.nulls == NULL) {
    for (size_t i = 0; i < count; i++) {
      lowest = MIN(lowest, integers.values[i]);
      highest = MAX(highest, integers.values[i]);
    }
  } else {
    for (size_t i = 0; i < count; i++) {
      int64_t value = integers.values[i];
      int64_t low = integers.nulls[i] ? INT64_MAX : value;
      int64_t high = integers.nulls[i] ? INT64_MIN : value;
      lowest = MIN(lowest, low);
      highest = MAX(highest, high);
    }
  }
  *range = (IntegerRange){lowest, highest, range->has_nulls || integers.nulls != NULL};
}
CPU_KERNEL(void, include, (IntegerRange * range, Integers integers, uint32_t count),
           (range, integers, count))

void integer_range_include(IntegerRange *range, Integers integers, uint32_t count) {
  include(range, integers, count);
}
