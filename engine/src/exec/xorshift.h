/* The generator behind Spark's rand() and its samples. */
#ifndef SERAC_EXEC_XORSHIFT_H
#define SERAC_EXEC_XORSHIFT_H

#include "base/common.h"

/* Advances the state, and returns its lowest `count` bits. */
ALWAYS_INLINE uint64_t xorshift_bits(uint64_t *state, uint32_t count) {
  *state ^= *state << 21;
  *state ^= *state >> 35;
  *state ^= *state << 4;
  return *state & ((1ULL << count) - 1);
}

/* The next double in [0, 1). */
ALWAYS_INLINE double xorshift_double(uint64_t *state) {
  uint64_t high = xorshift_bits(state, 26);
  return (double)(int64_t)(high << 27 | xorshift_bits(state, 27)) * 0x1p-53;
}

#endif
