#include "vector/selection.h"

#include "base/cpu.h"

/* For each 8-bit mask, the positions of its set bits. */
static uint8_t set_positions[256][8];

__attribute__((constructor)) static void fill_set_positions(void) {
  for (uint32_t bits = 0; bits < 256; bits++) {
    uint32_t found = 0;
    for (uint8_t position = 0; position < 8; position++) {
      if (bits >> position & 1) {
        set_positions[bits][found++] = position;
      }
    }
  }
}

/* Goes on from row `start`, with `found` rows selected so far. */
static uint32_t select_portable(const uint8_t *mask, const uint32_t *rows, uint32_t start,
                                uint32_t count, uint32_t *selected, uint32_t found) {
  for (uint32_t i = start; i < count; i++) {
    selected[found] = rows == NULL ? i : rows[i];
    found += mask[i];
  }
  return found;
}

/* Writes eight entries, of which those for the set bits come first. */
SIMD_TARGET ALWAYS_INLINE void compress_eight(uint32_t bits, const uint32_t *rows, uint32_t start,
                                              uint32_t *selected) {
#ifdef CPU_AVX2
  __m256i positions = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)set_positions[bits]));
  __m256i chosen = rows == NULL ? _mm256_add_epi32(positions, _mm256_set1_epi32((int)start))
                                : _mm256_permutevar8x32_epi32(
                                      _mm256_loadu_si256((const void *)(rows + start)), positions);
  _mm256_storeu_si256((void *)selected, chosen);
#else
  uint16x8_t positions = vmovl_u8(vld1_u8(set_positions[bits]));
  uint32x4_t halves[2] = {vmovl_u16(vget_low_u16(positions)), vmovl_high_u16(positions)};
  for (int half = 0; half < 2; half++) {
    if (rows == NULL) {
      halves[half] = vaddq_u32(halves[half], vdupq_n_u32(start));
    } else {
      uint8x16x2_t source = vld1q_u8_x2((const uint8_t *)(rows + start));
      uint32x4_t bytes = vmlaq_n_u32(vdupq_n_u32(0x03020100), halves[half], 0x04040404);
      halves[half] = vreinterpretq_u32_u8(vqtbl2q_u8(source, vreinterpretq_u8_u32(bytes)));
    }
  }
  vst1q_u32(selected, halves[0]);
  vst1q_u32(selected + 4, halves[1]);
#endif
}

SIMD_TARGET static uint32_t select_simd(const uint8_t *mask, const uint32_t *rows, uint32_t count,
                                        uint32_t *selected) {
  uint32_t found = 0;
  uint32_t start = 0;
  for (; start + 8 <= count; start += 8) {
    /* The product gathers the low bit of each byte into the top byte. */
    uint32_t bits = (uint32_t)(load64(mask + start) * 0x0102040810204080 >> 56);
    compress_eight(bits, rows, start, selected + found);
    found += (uint32_t)__builtin_popcount(bits);
  }
  return select_portable(mask, rows, start, count, selected, found);
}

uint32_t selection_from_mask(const uint8_t *mask, const uint32_t *rows, uint32_t count,
                             uint32_t *selected) {
  if (cpu_use_simd()) {
    return select_simd(mask, rows, count, selected);
  }
  return select_portable(mask, rows, 0, count, selected, 0);
}
