/* The vector path tests a register of positions at once for the needle's first, middle and last
 * bytes, and compares the whole needle only where all three match. */
#include "expr/search.h"

#include "base/cpu.h"

#ifdef CPU_AVX2
enum {
  BLOCK_BYTES = 32,
  BITS_PER_BYTE = 1
};

SIMD_TARGET ALWAYS_INLINE __m256i match_byte(const uint8_t *text, uint8_t byte) {
  return _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)text), _mm256_set1_epi8((char)byte));
}

SIMD_TARGET ALWAYS_INLINE uint64_t candidate_bits(__m256i matches) {
  return (uint32_t)_mm256_movemask_epi8(matches);
}
#else
enum {
  BLOCK_BYTES = 16,
  BITS_PER_BYTE = 4
};

ALWAYS_INLINE uint8x16_t match_byte(const uint8_t *text, uint8_t byte) {
  return vceqq_u8(vld1q_u8(text), vdupq_n_u8(byte));
}

ALWAYS_INLINE uint64_t candidate_bits(uint8x16_t matches) {
  uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(matches), 4);
  return vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) & 0x1111111111111111;
}
#endif

SIMD_TARGET static const uint8_t *search_simd(const uint8_t *text, size_t text_size,
                                              const uint8_t *needle, size_t needle_size) {
  size_t last = needle_size - 1;
  size_t middle = needle_size / 2;
  size_t starts = text_size - last;
  for (size_t block = 0; block < starts; block += BLOCK_BYTES) {
    uint64_t candidates = candidate_bits(match_byte(text + block, needle[0]) &
                                         match_byte(text + block + middle, needle[middle]) &
                                         match_byte(text + block + last, needle[last]));
    for (; candidates != 0; candidates &= candidates - 1) {
      size_t start = block + (size_t)__builtin_ctzll(candidates) / BITS_PER_BYTE;
      if (start >= starts) {
        return NULL;
      }
      if (memcmp(text + start, needle, needle_size) == 0) {
        return text + start;
      }
    }
  }
  return NULL;
}

const uint8_t *search_bytes(const uint8_t *text, size_t text_size, const uint8_t *needle,
                            size_t needle_size) {
  if (needle_size > text_size) {
    return NULL;
  }
  if (needle_size > 0 && cpu_use_simd()) {
    return search_simd(text, text_size, needle, needle_size);
  }
  return memmem(text, text_size, needle, needle_size);
}
