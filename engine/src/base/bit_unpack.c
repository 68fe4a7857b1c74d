#include "base/bit_unpack.h"

#include "base/cpu.h"

/* Up to this width, a value lies within four bytes wherever in a byte it starts. */
enum {
  WIDEST_SHUFFLED = 25
};

/* How to unpack eight values from two 16-byte loads, the second `width / 2` bytes on. */
typedef struct {
  uint8_t bytes[32]; /* for each value, its four bytes within its load */
  int32_t shifts[8];
} Layout;

static Layout layouts[WIDEST_SHUFFLED + 1];

__attribute__((constructor)) static void fill_layouts(void) {
  for (uint32_t width = 0; width <= WIDEST_SHUFFLED; width++) {
    for (uint32_t value = 0; value < 8; value++) {
      uint32_t bit = value * width - (value < 4 ? 0 : width / 2 * 8);
      layouts[width].shifts[value] = (int32_t)(bit % 8);
      for (uint32_t byte = 0; byte < 4; byte++) {
        layouts[width].bytes[value * 4 + byte] = (uint8_t)(bit / 8 + byte);
      }
    }
  }
}

static void unpack_portable(const uint8_t *packed, uint32_t width, uint32_t count,
                            uint32_t *values) {
  uint64_t mask = ((uint64_t)1 << width) - 1;
  for (size_t start = 0; start < count; start += 8, packed += width) {
#pragma GCC unroll 8
    for (uint32_t i = 0; i < 8; i++) {
      values[start + i] = (uint32_t)(load64(packed + i * width / 8) >> (i * width % 8) & mask);
    }
  }
}

SIMD_TARGET static void unpack_simd(const uint8_t *packed, uint32_t width, uint32_t count,
                                    uint32_t *values) {
  const Layout *layout = &layouts[width];
#ifdef CPU_AVX2
  __m256i bytes = _mm256_loadu_si256((const void *)layout->bytes);
  __m256i shifts = _mm256_loadu_si256((const void *)layout->shifts);
  __m256i mask = _mm256_set1_epi32((1 << width) - 1);
  for (size_t start = 0; start < count; start += 8, packed += width) {
    __m256i loaded = _mm256_loadu2_m128i((const void *)(packed + width / 2), (const void *)packed);
    __m256i shifted = _mm256_srlv_epi32(_mm256_shuffle_epi8(loaded, bytes), shifts);
    _mm256_storeu_si256((void *)(values + start), _mm256_and_si256(shifted, mask));
  }
#else
  uint8x16_t bytes[2] = {vld1q_u8(layout->bytes), vld1q_u8(layout->bytes + 16)};
  int32x4_t shifts[2] = {vnegq_s32(vld1q_s32(layout->shifts)),
                         vnegq_s32(vld1q_s32(layout->shifts + 4))};
  uint32x4_t mask = vdupq_n_u32((1U << width) - 1);
  for (size_t start = 0; start < count; start += 8, packed += width) {
    for (size_t half = 0; half < 2; half++) {
      uint8x16_t spread = vqtbl1q_u8(vld1q_u8(packed + half * (width / 2)), bytes[half]);
      uint32x4_t shifted = vshlq_u32(vreinterpretq_u32_u8(spread), shifts[half]);
      vst1q_u32(values + start + half * 4, vandq_u32(shifted, mask));
    }
  }
#endif
}

void bit_unpack(const uint8_t *packed, uint32_t width, uint32_t count, uint32_t *values) {
  if (cpu_use_simd() && width <= WIDEST_SHUFFLED) {
    unpack_simd(packed, width, count, values);
  } else {
    unpack_portable(packed, width, count, values);
  }
}
