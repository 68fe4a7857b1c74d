/* Between a byte per row, 0 or 1, and a bit per row from the lowest bit up. */
#ifndef SERAC_VECTOR_FLAG_BITS_H
#define SERAC_VECTOR_FLAG_BITS_H

#include "base/common.h"

/* The bytes that `count` bits take. */
static inline size_t flag_bits_size(uint32_t count) {
  return ((size_t)count + 7) / 8;
}

/* Packs flags that lie in the engine's memory, and returns how many are set. Spare bits are 0. */
static inline uint32_t flag_bits_pack(const uint8_t *flags, uint32_t count, uint8_t *bits) {
  uint32_t set = 0;
  for (size_t i = 0; i < count; i += 8) {
    uint64_t eight = load64(flags + i);
    if (count - i < 8) {
      eight &= ((uint64_t)1 << (count - i) * 8) - 1;
    }
    bits[i / 8] = (uint8_t)(eight * 0x0102040810204080 >> 56);
    set += (uint32_t)(eight * 0x0101010101010101 >> 56);
  }
  return set;
}

/* Writes `count` flags, rounded up to a multiple of 8, and returns how many of `count` are set. */
static inline uint32_t flag_bits_unpack(const uint8_t *bits, uint32_t count, uint8_t *flags) {
  uint32_t set = 0;
  for (size_t i = 0; i < count; i += 8) {
    uint64_t byte = bits[i / 8] & ((1U << MIN(count - i, 8)) - 1);
    uint64_t own_bits = byte * 0x0101010101010101 & 0x8040201008040201;
    uint64_t eight = (own_bits + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
    memcpy(flags + i, &eight, sizeof eight);
    set += (uint32_t)(eight * 0x0101010101010101 >> 56);
  }
  return set;
}

#endif
