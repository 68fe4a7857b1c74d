#include "base/bit_pack.h"

#include "base/cpu_kernel.h"

/* The bits that fit in a 64-bit word beside an unfinished byte. */
enum {
  STEP_BITS = 56
};

/* Packs `group` values in each step, which shortens the chain of dependent shifts. */
ALWAYS_INLINE void pack_in_groups(const uint32_t *restrict values, uint32_t width, uint32_t count,
                                  uint32_t group, uint8_t *restrict packed) {
  uint64_t pending = 0;
  uint32_t pending_bits = 0;
  for (size_t i = 0; i < count; i += group) {
    uint64_t joined = 0;
    for (uint32_t member = 0; member < group; member++) {
      joined |= (uint64_t)values[i + member] << member * width;
    }
    pending |= joined << pending_bits;
    pending_bits += group * width;
    memcpy(packed, &pending, sizeof pending);
    packed += pending_bits / 8;
    pending >>= pending_bits & ~7U;
    pending_bits %= 8;
  }
}

ALWAYS_INLINE void pack_body(const uint32_t *values, uint32_t width, uint32_t count,
                             uint8_t *packed) {
  if (width == 32) {
    memcpy(packed, values, sizeof *values * count);
  } else if (4 * width <= STEP_BITS) {
    pack_in_groups(values, width, count, 4, packed);
  } else if (2 * width <= STEP_BITS) {
    pack_in_groups(values, width, count, 2, packed);
  } else {
    pack_in_groups(values, width, count, 1, packed);
  }
}

CPU_KERNEL(void, pack, (const uint32_t *values, uint32_t width, uint32_t count, uint8_t *packed),
           (values, width, count, packed))

void bit_pack(const uint32_t *values, uint32_t width, uint32_t count, uint8_t *packed) {
  pack(values, width, count, packed);
}
