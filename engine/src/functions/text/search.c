/* The vector path tests a block of positions at once for the needle's first, middle and last
 * bytes, and compares the whole needle only where all three match. */
#include "functions/text/search.h"

#include "base/cpu.h"

#ifdef CPU_AVX2
enum {
  REGISTER_BYTES = 32,
  BITS_PER_BYTE = 1
};

SIMD_TARGET ALWAYS_INLINE __m256i match_byte(const uint8_t *text, uint8_t byte) {
  return _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)text), _mm256_set1_epi8((char)byte));
}

SIMD_TARGET ALWAYS_INLINE uint64_t match_bits(__m256i matches) {
  return (uint32_t)_mm256_movemask_epi8(matches);
}
#else
enum {
  REGISTER_BYTES = 16,
  BITS_PER_BYTE = 4
};

ALWAYS_INLINE uint8x16_t match_byte(const uint8_t *text, uint8_t byte) {
  return vceqq_u8(vld1q_u8(text), vdupq_n_u8(byte));
}

ALWAYS_INLINE uint64_t match_bits(uint8x16_t matches) {
  uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(matches), 4);
  return vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) & 0x1111111111111111;
}
#endif

/* As many positions as fill a word with bits. Most strings are one block, so the loop over blocks
 * is well predicted. */
enum {
  BLOCK_BYTES = 64 / BITS_PER_BYTE
};

SIMD_TARGET ALWAYS_INLINE uint64_t find_candidates(const uint8_t *block, const uint8_t *needle,
                                                   size_t last) {
  uint64_t candidates = 0;
  for (size_t i = 0; i < BLOCK_BYTES; i += REGISTER_BYTES) {
    candidates |= match_bits(match_byte(block + i, needle[0]) &
                             match_byte(block + i + last / 2, needle[last / 2]) &
                             match_byte(block + i + last, needle[last]))
                  << i * BITS_PER_BYTE;
  }
  return candidates;
}

/* A call of memcmp would make the search save and restore its registers for every string. */
ALWAYS_INLINE bool same_bytes(const uint8_t *left, const uint8_t *right, size_t size) {
  for (; size > 8; size -= 8, left += 8, right += 8) {
    if (load64(left) != load64(right)) {
      return false;
    }
  }
  return (load64(left) ^ load64(right)) << (64 - 8 * size) == 0;
}

SIMD_TARGET static const uint8_t *search_simd(const uint8_t *text, size_t text_size,
                                              const uint8_t *needle, size_t needle_size) {
  size_t starts = text_size - needle_size + 1;
  for (size_t block = 0; block < starts; block += BLOCK_BYTES) {
    size_t beyond = BLOCK_BYTES - MIN(starts - block, BLOCK_BYTES);
    uint64_t candidates = find_candidates(text + block, needle, needle_size - 1) &
                          UINT64_MAX >> beyond * BITS_PER_BYTE;
    for (; candidates != 0; candidates &= candidates - 1) {
      const uint8_t *start = text + block + (size_t)__builtin_ctzll(candidates) / BITS_PER_BYTE;
      if (same_bytes(start, needle, needle_size)) {
        return start;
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
