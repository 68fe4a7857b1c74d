/* The bytes that Spark feeds to its hashes. Each value within a nested one is a run of bytes whose
 * hash seeds the next, and nulls are skipped. */
#ifndef SERAC_VECTOR_HASH_CHAIN_H
#define SERAC_VECTOR_HASH_CHAIN_H

#include <math.h>

#include "vector/decimal_bytes.h"
#include "vector/vector.h"

/* Hashes one run of bytes. */
typedef uint64_t (*HashStep)(uint64_t seed, const uint8_t *bytes, size_t size);

/* Chains a row of a vector of any type and form onto `seed`. */
uint64_t hash_chain(HashStep step, uint64_t seed, const Vector *vector, uint32_t row);

/* A float's bits, with one zero and one NaN. */
ALWAYS_INLINE uint32_t hashed_float(float value) {
  uint32_t bits = value == 0 ? 0 : load32(&value);
  return isnan(value) ? 0x7FC00000 : bits;
}

/* A double's bits, with one zero and one NaN. */
ALWAYS_INLINE uint64_t hashed_double(double value) {
  uint64_t bits = value == 0 ? 0 : load64(&value);
  return isnan(value) ? 0x7FF8000000000000 : bits;
}

#endif
