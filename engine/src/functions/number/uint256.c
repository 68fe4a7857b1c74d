#include "functions/number/uint256.h"

#include "vector/type.h"

UInt256 uint256_product(UInt128 left, UInt128 right) {
  UInt128 left_low = (uint64_t)left;
  UInt128 right_low = (uint64_t)right;
  UInt128 lowest = left_low * right_low;
  UInt128 first_middle = (left >> 64) * right_low + (lowest >> 64);
  UInt128 second_middle = left_low * (right >> 64) + (uint64_t)first_middle;
  return (UInt256){second_middle << 64 | (uint64_t)lowest,
                   (left >> 64) * (right >> 64) + (first_middle >> 64) + (second_middle >> 64)};
}

bool uint256_scale(UInt256 *value, uint32_t exponent) {
  while (exponent > 0) {
    uint32_t step = MIN(exponent, DECIMAL_MAX_PRECISION);
    UInt128 factor = (UInt128)power_of_ten(step);
    UInt128 high = value->high;
    *value = uint256_product(value->low, factor);
    if (__builtin_mul_overflow(high, factor, &high) ||
        __builtin_add_overflow(value->high, high, &value->high)) {
      return false;
    }
    exponent -= step;
  }
  return true;
}

UInt256 uint256_shift_left(UInt256 value, uint32_t bits) {
  if (bits == 0) {
    return value;
  }
  if (bits >= 128) {
    return (UInt256){0, value.low << (bits - 128)};
  }
  return (UInt256){value.low << bits, value.high << bits | value.low >> (128 - bits)};
}

static uint32_t bits_of_half(UInt128 value) {
  return value >> 64 != 0 ? 64 + bit_width((uint64_t)(value >> 64)) : bit_width((uint64_t)value);
}

static uint32_t bits_of(UInt256 value) {
  return value.high != 0 ? 128 + bits_of_half(value.high) : bits_of_half(value.low);
}

/* Short division, a 64-bit digit at a time. */
static UInt256 divide_by_word(UInt256 *value, uint64_t divisor) {
  UInt128 upper = value->high % divisor << 64 | value->low >> 64;
  UInt128 lower = upper % divisor << 64 | (uint64_t)value->low;
  UInt256 quotient = {upper / divisor << 64 | lower / divisor, value->high / divisor};
  *value = (UInt256){lower % divisor, 0};
  return quotient;
}

UInt256 uint256_divide(UInt256 *value, UInt256 divisor) {
  assert(divisor.low != 0 || divisor.high != 0);
  UInt256 quotient = {0, 0};
  if (value->high == 0 && divisor.high == 0) {
    quotient.low = value->low / divisor.low;
    value->low -= quotient.low * divisor.low;
    return quotient;
  }
  if (bits_of(divisor) <= 64) {
    return divide_by_word(value, (uint64_t)divisor.low);
  }
  for (int shift = (int)bits_of(*value) - (int)bits_of(divisor); shift >= 0; shift--) {
    UInt256 multiple = uint256_shift_left(divisor, (uint32_t)shift);
    quotient = uint256_shift_left(quotient, 1);
    if (!uint256_less(*value, multiple)) {
      *value = uint256_subtract(*value, multiple);
      quotient.low |= 1;
    }
  }
  return quotient;
}
