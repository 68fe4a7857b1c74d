/* Long division of the exact value, a digit at a time, until the digits so far, or those with the
 * last one raised, lie nearer to the value than to either neighbouring double. */
#include "expr/double_digits.h"

#include <math.h>

#include "expr/uint256.h"
#include "vector/type.h"

enum {
  MANTISSA_BITS = 53
};

/* Where Java 17's estimate of the digits before the point reaches 27. */
static const double JAVA_17_BIG_DIVISION = 9.877482350832e25;

/* Fractions over the common denominator `unit`, which is the worth of the digit being made. */
typedef struct {
  UInt256 rest;  /* what the digits so far leave of the value */
  UInt256 below; /* how far below and above the value a number may lie and still read back */
  UInt256 above;
  UInt256 unit;
  bool includes_below; /* whether it may lie exactly that far */
  bool includes_above;
  bool sum_wraps; /* see imitate_java_17 */
} Division;

static void scale_numerators(Division *division, uint32_t exponent) {
  uint256_scale(&division->rest, exponent);
  uint256_scale(&division->below, exponent);
  uint256_scale(&division->above, exponent);
}

/* The value is `mantissa` times two to `binary_exponent`, and the first digit is worth ten to
 * `exponent`. */
static Division start_division(uint64_t mantissa, int binary_exponent, int exponent) {
  /* In quarters of the gap to the next double. The gap below a power of two is half as wide. */
  bool power_of_two = (mantissa & (mantissa - 1)) == 0;
  uint32_t shift = (uint32_t)MAX(binary_exponent, 0);
  UInt256 quarter = uint256_shift_left((UInt256){1, 0}, shift);
  UInt256 half = uint256_shift_left(quarter, 1);
  Division division = {
      .rest = uint256_shift_left((UInt256){mantissa, 0}, shift + 2),
      .below = power_of_two ? quarter : half,
      .above = half,
      .unit = uint256_shift_left((UInt256){4, 0}, (uint32_t)MAX(-binary_exponent, 0)),
      .includes_below = mantissa % 2 == 0,
      .includes_above = mantissa % 2 == 0,
  };
  uint256_scale(&division.unit, (uint32_t)MAX(exponent, 0));
  scale_numerators(&division, (uint32_t)MAX(-exponent, 0));
  return division;
}

/* Java 17 takes the narrower margin on both sides. It divides in longs where it can and in big
 * integers elsewhere, and only those accept the upper margin itself. Between 2^84 and 2^85 its sum
 * of the rest and the margin can overflow a long, which is 2^90 in the units used here. */
static void imitate_java_17(Division *division, double value) {
  division->above = division->below;
  division->includes_below = false;
  division->includes_above = value >= JAVA_17_BIG_DIVISION;
  division->sum_wraps = ilogb(value) == 84;
}

static bool within(UInt256 distance, UInt256 margin, bool inclusive) {
  return inclusive ? !uint256_less(margin, distance) : uint256_less(distance, margin);
}

static Digits divide_out(Division *division, int exponent) {
  Digits digits = {0, exponent};
  while (true) {
    digits.significand =
        digits.significand * 10 + (uint64_t)uint256_divide(&division->rest, division->unit).low;
    UInt256 shortfall = uint256_subtract(division->unit, division->rest);
    bool may_stay = within(division->rest, division->below, division->includes_below);
    bool may_rise = within(shortfall, division->above, division->includes_above);
    if (division->sum_wraps && uint256_add(division->rest, division->above).low >> 90 != 0) {
      may_rise = false;
    }
    if (may_stay && may_rise) {
      digits.significand += within(shortfall, division->rest, digits.significand % 2 == 1);
      return digits;
    }
    if (may_stay || may_rise) {
      digits.significand += may_rise;
      return digits;
    }
    scale_numerators(division, 1);
    digits.exponent--;
  }
}

/* Java 17 prints a whole number that fits a long from that long, and rounds off as many digits as
 * a quarter of the gap between doubles has after its first. */
static Digits whole_number_digits(uint64_t value, int binary_exponent) {
  uint64_t quarter_gap = binary_exponent < 2 ? 0 : (uint64_t)1 << (binary_exponent - 2);
  uint64_t unit = 1;
  int exponent = 0;
  for (; unit * 10 <= quarter_gap; unit *= 10) {
    exponent++;
  }
  return (Digits){(value + unit / 2) / unit, exponent};
}

Digits double_digits(double value, DigitsRule rule) {
  int binary_exponent;
  uint64_t mantissa = (uint64_t)ldexp(frexp(value, &binary_exponent), MANTISSA_BITS);
  binary_exponent -= MANTISSA_BITS;
  if (rule == DIGITS_JAVA_17 && value < 0x1p63 && value == floor(value)) {
    return whole_number_digits((uint64_t)value, binary_exponent);
  }
  int exponent = (int)floor(log10(value)) + 1; /* leading zeros do no harm */
  Division division = start_division(mantissa, binary_exponent, exponent);
  if (rule == DIGITS_JAVA_17) {
    imitate_java_17(&division, value);
  }
  return divide_out(&division, exponent);
}
