/* Masks with a bit for each of 64 bytes, from the lowest bit up. The bytes must all be readable.
 *
 * A loop over them is an always-inline body that takes a ByteMasks, with a thin wrapper for each of
 * the two below. The compiler then inlines the calls. */
#ifndef SERAC_BASE_BYTE_MASKS_H
#define SERAC_BASE_BYTE_MASKS_H

#include "base/common.h"
#include "base/cpu.h"

enum {
  MASK_BYTES = 64
};

/* The ways to make masks on one kind of CPU. */
typedef struct {
  uint64_t (*equal)(const uint8_t *bytes, uint8_t wanted);
  uint64_t (*not_ascii)(const uint8_t *bytes);
  uint64_t (*not_printable)(const uint8_t *bytes); /* below a space, or not ASCII */
} ByteMasks;

/* For any CPU, and for functions marked SIMD_TARGET. */
#define PORTABLE_MASKS ((ByteMasks){equal_portable, not_ascii_portable, not_printable_portable})
#define SIMD_MASKS ((ByteMasks){equal_simd, not_ascii_simd, not_printable_simd})

/* The mask of the first `count` bytes, which may be any number. */
ALWAYS_INLINE uint64_t mask_of_first(size_t count) {
  return count >= MASK_BYTES ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* The top bit of each of a word's bytes that is `wanted`. */
ALWAYS_INLINE uint64_t word_equal(uint64_t word, uint8_t wanted) {
  uint64_t low = 0x7F7F7F7F7F7F7F7F;
  uint64_t difference = word ^ UINT64_C(0x0101010101010101) * wanted;
  return ~(((difference & low) + low) | difference | low);
}

/* The top bits of a word's bytes, as eight bits. */
ALWAYS_INLINE uint64_t word_top_bits(uint64_t word) {
  return (word >> 7 & 0x0101010101010101) * 0x0102040810204080 >> 56;
}

static inline uint64_t equal_portable(const uint8_t *bytes, uint8_t wanted) {
  uint64_t mask = 0;
  for (size_t i = 0; i < MASK_BYTES; i += 8) {
    mask |= word_top_bits(word_equal(load64(bytes + i), wanted)) << i;
  }
  return mask;
}

static inline uint64_t not_ascii_portable(const uint8_t *bytes) {
  uint64_t mask = 0;
  for (size_t i = 0; i < MASK_BYTES; i += 8) {
    mask |= word_top_bits(load64(bytes + i)) << i;
  }
  return mask;
}

static inline uint64_t not_printable_portable(const uint8_t *bytes) {
  uint64_t mask = 0;
  for (size_t i = 0; i < MASK_BYTES; i += 8) {
    uint64_t word = load64(bytes + i);
    mask |= word_top_bits(word | ~((word & 0x7F7F7F7F7F7F7F7F) + 0x6060606060606060)) << i;
  }
  return mask;
}

#ifdef CPU_AVX2

SIMD_TARGET static inline uint64_t top_bits_simd(__m256i low, __m256i high) {
  return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

SIMD_TARGET static inline uint64_t equal_simd(const uint8_t *bytes, uint8_t wanted) {
  const __m256i *halves = (const __m256i *)bytes;
  __m256i all = _mm256_set1_epi8((char)wanted);
  return top_bits_simd(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), all),
                       _mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), all));
}

SIMD_TARGET static inline uint64_t not_ascii_simd(const uint8_t *bytes) {
  const __m256i *halves = (const __m256i *)bytes;
  return top_bits_simd(_mm256_loadu_si256(halves), _mm256_loadu_si256(halves + 1));
}

SIMD_TARGET static inline uint64_t not_printable_simd(const uint8_t *bytes) {
  const __m256i *halves = (const __m256i *)bytes;
  __m256i space = _mm256_set1_epi8(' ');
  return top_bits_simd(_mm256_cmpgt_epi8(space, _mm256_loadu_si256(halves)),
                       _mm256_cmpgt_epi8(space, _mm256_loadu_si256(halves + 1)));
}

#else

/* Each lane, all ones or all zeros, keeps its own bit, and three rounds of pairs add up eight. */
static inline uint64_t lanes_to_bits(const uint8x16_t quarters[4]) {
  uint8x16_t own = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
  uint8x16_t sums = vpaddq_u8(vpaddq_u8(vandq_u8(quarters[0], own), vandq_u8(quarters[1], own)),
                              vpaddq_u8(vandq_u8(quarters[2], own), vandq_u8(quarters[3], own)));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static inline uint64_t equal_simd(const uint8_t *bytes, uint8_t wanted) {
  uint8x16_t quarters[4];
  for (size_t i = 0; i < 4; i++) {
    quarters[i] = vceqq_u8(vld1q_u8(bytes + 16 * i), vdupq_n_u8(wanted));
  }
  return lanes_to_bits(quarters);
}

static inline uint64_t not_ascii_simd(const uint8_t *bytes) {
  uint8x16_t quarters[4];
  for (size_t i = 0; i < 4; i++) {
    quarters[i] = vcgeq_u8(vld1q_u8(bytes + 16 * i), vdupq_n_u8(0x80));
  }
  return lanes_to_bits(quarters);
}

static inline uint64_t not_printable_simd(const uint8_t *bytes) {
  uint8x16_t quarters[4];
  for (size_t i = 0; i < 4; i++) {
    quarters[i] = vcltq_s8(vreinterpretq_s8_u8(vld1q_u8(bytes + 16 * i)), vdupq_n_s8(' '));
  }
  return lanes_to_bits(quarters);
}

#endif
#endif
