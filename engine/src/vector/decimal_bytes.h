/* A wide decimal as Java holds it in rows, hashes and buckets. */
#ifndef SERAC_VECTOR_DECIMAL_BYTES_H
#define SERAC_VECTOR_DECIMAL_BYTES_H

#include "base/common.h"
#include "serac.h"

/* What BigInteger.toByteArray gives: the fewest big-endian bytes that keep the sign. They lie
 * within `storage`. */
static inline SeracBytes shortest_big_endian(Int128 value, uint64_t storage[2]) {
  UInt128 magnitude = (UInt128)(value < 0 ? ~value : value);
  uint64_t high = (uint64_t)(magnitude >> 64);
  size_t size = (high != 0 ? 64 + bit_width(high) : bit_width((uint64_t)magnitude)) / 8 + 1;
  storage[0] = __builtin_bswap64((uint64_t)(value >> 64));
  storage[1] = __builtin_bswap64((uint64_t)value);
  return (SeracBytes){(const uint8_t *)(storage + 2) - size, size};
}

#endif
