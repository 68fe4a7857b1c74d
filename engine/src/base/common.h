/* Small definitions that every part of the engine uses. The engine assumes little-endian CPUs. */
#ifndef SERAC_BASE_COMMON_H
#define SERAC_BASE_COMMON_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* 128-bit integers, which may lie at any 8-byte boundary. */
typedef __int128 Int128 __attribute__((aligned(8)));
typedef unsigned __int128 UInt128 __attribute__((aligned(8)));

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Reads four bytes at any alignment. */
ALWAYS_INLINE uint32_t load32(const void *address) {
  uint32_t value;
  memcpy(&value, address, sizeof value);
  return value;
}

/* Reads eight bytes at any alignment. */
ALWAYS_INLINE uint64_t load64(const void *address) {
  uint64_t value;
  memcpy(&value, address, sizeof value);
  return value;
}

/* Rounds up to a multiple of a power of two. */
ALWAYS_INLINE size_t round_up(size_t value, size_t unit) {
  return (value + unit - 1) & ~(unit - 1);
}

/* The number of bits that a value needs; none for zero. */
ALWAYS_INLINE uint32_t bit_width(uint64_t value) {
  return value == 0 ? 0 : 64 - (uint32_t)__builtin_clzll(value);
}

#endif
