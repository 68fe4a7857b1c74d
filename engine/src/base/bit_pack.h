/* Packing of integers from the lowest bit up, as bit_unpack reads them. */
#ifndef SERAC_BASE_BIT_PACK_H
#define SERAC_BASE_BIT_PACK_H

#include "base/common.h"

/* Packs `count` values that fit `width` bits, 1 to 32. It reads `count` rounded up to a multiple of
 * 4, and may write up to 32 bytes past the packed values. */
void bit_pack(const uint32_t *values, uint32_t width, uint32_t count, uint8_t *packed);

#endif
