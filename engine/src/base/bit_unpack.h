/* Unpacking of integers that are packed from the lowest bit up, as Parquet and blocks pack them. */
#ifndef SERAC_BASE_BIT_UNPACK_H
#define SERAC_BASE_BIT_UNPACK_H

#include "base/common.h"

/* Unpacks `count` values of `width` bits, 0 to 32. It may read up to 64 bytes past the packed
 * values, and writes `count` rounded up to a multiple of 8. */
void bit_unpack(const uint8_t *packed, uint32_t width, uint32_t count, uint32_t *values);

#endif
