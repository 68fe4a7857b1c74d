#include "exec/shuffle/block_integers.h"

#include "base/bit_pack.h"
#include "base/bit_unpack.h"
#include "base/cpu.h"

enum {
  DIFFERENCES_FLAG = 128,
  PLANE_BITS = 32,
  /* Differences are first tried on this many terms, which rules out most unordered columns. */
  TRIAL_TERMS = 16,
  /* About what the first value costs. */
  DIFFERENCES_OVERHEAD_BITS = 32
};

/* How a run of integers is packed. */
typedef struct {
  bool differences;
  uint32_t bits;
  uint64_t base;
} Frame;

ALWAYS_INLINE uint64_t value_at(const uint8_t *values, size_t width, size_t index) {
  if (width == 1) {
    return values[index];
  }
  return width == 4 ? (uint64_t)((const int32_t *)values)[index]
                    : ((const uint64_t *)values)[index];
}

ALWAYS_INLINE uint64_t term_at(const uint8_t *values, size_t width, size_t index,
                               bool differences) {
  uint64_t value = value_at(values, width, index);
  return differences ? value_at(values, width, index + 1) - value : value;
}

ALWAYS_INLINE Frame measure(const uint8_t *values, size_t width, uint32_t term_count,
                            bool differences) {
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  for (size_t i = 0; i < term_count; i++) {
    int64_t term = (int64_t)term_at(values, width, i, differences);
    least = MIN(least, term);
    greatest = MAX(greatest, term);
  }
  return (Frame){differences, bit_width((uint64_t)greatest - (uint64_t)least), (uint64_t)least};
}

ALWAYS_INLINE Frame choose_frame(const uint8_t *values, size_t width, uint32_t count) {
  Frame plain = measure(values, width, count, false);
  if (count <= TRIAL_TERMS || measure(values, width, TRIAL_TERMS, true).bits >= plain.bits) {
    return plain;
  }
  Frame stepped = measure(values, width, count - 1, true);
  return stepped.bits * count + DIFFERENCES_OVERHEAD_BITS < plain.bits * count ? stepped : plain;
}

static size_t plane_size(uint32_t count, uint32_t bits) {
  return ((size_t)count * bits + 7) / 8;
}

/* Appends 32 bits of each offset, from bit `shift` up. */
ALWAYS_INLINE void write_plane(BlockOutput *output, const uint8_t *values, size_t width,
                               uint32_t term_count, Frame frame, uint32_t shift) {
  uint32_t *restrict offsets = ARENA_NEW(&output->scratch, uint32_t, term_count);
  for (size_t i = 0; i < term_count; i++) {
    offsets[i] = (uint32_t)((term_at(values, width, i, frame.differences) - frame.base) >> shift);
  }
  memset(offsets + term_count, 0, 4 * sizeof *offsets);
  uint32_t bits = MIN(frame.bits - shift, PLANE_BITS);
  bit_pack(offsets, bits, term_count, buffer_extend(&output->bytes, plane_size(term_count, bits)));
}

static void write_zigzag(BlockOutput *output, uint64_t value) {
  block_write_number(output, value << 1 ^ -(value >> 63));
}

static uint64_t read_zigzag(BlockInput *input) {
  uint64_t number = block_read_number(input);
  return number >> 1 ^ -(number & 1);
}

ALWAYS_INLINE void write_of_width(BlockOutput *output, const uint8_t *values, size_t width,
                                  uint32_t count) {
  Frame frame = choose_frame(values, width, count);
  block_write_byte(output, frame.bits | (frame.differences ? DIFFERENCES_FLAG : 0));
  write_zigzag(output, frame.base);
  if (frame.differences) {
    write_zigzag(output, value_at(values, width, 0));
  }
  for (uint32_t shift = 0; shift < frame.bits; shift += PLANE_BITS) {
    write_plane(output, values, width, count - frame.differences, frame, shift);
  }
}

ALWAYS_INLINE void write_integers(BlockOutput *output, const void *values, size_t width,
                                  uint32_t count) {
  if (width == 1) {
    write_of_width(output, values, 1, count);
  } else if (width == 4) {
    write_of_width(output, values, 4, count);
  } else {
    write_of_width(output, values, 8, count);
  }
}

SIMD_TARGET static void write_integers_simd(BlockOutput *output, const void *values, size_t width,
                                            uint32_t count) {
  write_integers(output, values, width, count);
}

void block_write_integers(BlockOutput *output, const void *values, size_t width, uint32_t count) {
  if (cpu_use_simd()) {
    write_integers_simd(output, values, width, count);
  } else {
    write_integers(output, values, width, count);
  }
}

static const uint32_t *read_plane(BlockInput *input, uint32_t count, uint32_t bits) {
  const uint8_t *packed = block_read(input, plane_size(count, bits));
  uint32_t *offsets = ARENA_NEW(input->arena, uint32_t, count);
  bit_unpack(packed, bits, count, offsets);
  return offsets;
}

ALWAYS_INLINE void store_value(uint8_t *values, size_t width, size_t index, uint64_t value) {
  if (width == 1) {
    values[index] = (uint8_t)value;
  } else if (width == 4) {
    ((uint32_t *)values)[index] = (uint32_t)value;
  } else {
    ((uint64_t *)values)[index] = value;
  }
}

ALWAYS_INLINE void *read_of_width(BlockInput *input, size_t width, uint32_t count) {
  uint32_t tag = *block_read(input, 1);
  Frame frame = {tag >= DIFFERENCES_FLAG, tag % DIFFERENCES_FLAG, read_zigzag(input)};
  block_require(input, frame.bits <= 2 * PLANE_BITS, "integers are wider than 64 bits");
  uint64_t previous = frame.differences ? read_zigzag(input) : 0;
  uint32_t term_count = count - frame.differences;
  const uint32_t *low = read_plane(input, term_count, MIN(frame.bits, PLANE_BITS));
  const uint32_t *high =
      frame.bits > PLANE_BITS ? read_plane(input, term_count, frame.bits - PLANE_BITS) : NULL;
  uint8_t *restrict values = ARENA_NEW(input->arena, uint8_t, width * count);
  store_value(values, width, 0, previous);
  for (size_t i = 0; i < term_count; i++) {
    uint64_t term = frame.base + low[i] + (high == NULL ? 0 : (uint64_t)high[i] << PLANE_BITS);
    if (frame.differences) {
      previous += term;
      store_value(values, width, i + 1, previous);
    } else {
      store_value(values, width, i, term);
    }
  }
  return values;
}

void *block_read_integers(BlockInput *input, size_t width, uint32_t count) {
  if (width == 1) {
    return read_of_width(input, 1, count);
  }
  return width == 4 ? read_of_width(input, 4, count) : read_of_width(input, 8, count);
}
