/* Unsigned 256-bit integers, which hold the product of any two decimals. */
#ifndef SERAC_FUNCTIONS_NUMBER_UINT256_H
#define SERAC_FUNCTIONS_NUMBER_UINT256_H

#include "base/common.h"

/* Write a small one as `(UInt256){value, 0}`. */
typedef struct {
  UInt128 low;
  UInt128 high;
} UInt256;

/* Whether the left is less than the right. */
ALWAYS_INLINE bool uint256_less(UInt256 left, UInt256 right) {
  return left.high != right.high ? left.high < right.high : left.low < right.low;
}

/* The sum, which wraps. */
ALWAYS_INLINE UInt256 uint256_add(UInt256 left, UInt256 right) {
  UInt128 low = left.low + right.low;
  return (UInt256){low, left.high + right.high + (low < left.low)};
}

/* The difference, which wraps. */
ALWAYS_INLINE UInt256 uint256_subtract(UInt256 left, UInt256 right) {
  return (UInt256){left.low - right.low, left.high - right.high - (left.low < right.low)};
}

/* The whole product. */
UInt256 uint256_product(UInt128 left, UInt128 right);

/* Multiplies by ten to a power. Returns false, and leaves any value, if that overflows. */
bool uint256_scale(UInt256 *value, uint32_t exponent);

/* Shifts by fewer than 256 bits. */
UInt256 uint256_shift_left(UInt256 value, uint32_t bits);

/* Returns the quotient and leaves the remainder in `value`. The divisor is not zero. */
UInt256 uint256_divide(UInt256 *value, UInt256 divisor);

#endif
