/* Fixed-width values as plain 64-bit integers, so that one kernel serves every storage and form. */
#ifndef SERAC_VECTOR_INTEGERS_H
#define SERAC_VECTOR_INTEGERS_H

#include "vector/vector.h"

/* Flat rows. A float or a double is its bits. */
typedef struct {
  const int64_t *values;
  const uint8_t *nulls; /* NULL if there are none */
  bool lossy;           /* some decimals need more than 64 bits, and are marked null here */
} Integers;

/* The bounds of some integers. */
typedef struct {
  int64_t lowest; /* above `highest` until a value is seen */
  int64_t highest;
  bool has_nulls;
} IntegerRange;

/* The range of no rows. */
static const IntegerRange INTEGER_RANGE_EMPTY = {INT64_MAX, INT64_MIN, false};

/* The first `count` rows of a vector of any form and any storage but STORAGE_STRING. */
Integers vector_integers(Arena *arena, const Vector *vector, uint32_t count);

/* Widens a range to hold `count` more rows. */
void integer_range_include(IntegerRange *range, Integers integers, uint32_t count);

/* The highest value less the lowest; zero if there are none. */
static inline uint64_t integer_range_span(IntegerRange range) {
  return range.lowest > range.highest ? 0 : (uint64_t)range.highest - (uint64_t)range.lowest;
}

#endif
