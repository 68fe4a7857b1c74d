/* Printing short texts, into room that a scalar has made. Each `write_` function returns the end of
 * what it wrote. */
#ifndef SERAC_FUNCTIONS_CAST_WRITE_TEXT_H
#define SERAC_FUNCTIONS_CAST_WRITE_TEXT_H

#include "functions/row.h"

/* Writes a C string without its end. */
ALWAYS_INLINE uint8_t *write_word(uint8_t *text, const char *word) {
  while (*word != 0) {
    *text++ = (uint8_t)*word++;
  }
  return text;
}

/* How many digits a number has: one for zero. */
ALWAYS_INLINE int digit_count(uint64_t value) {
  static const uint64_t least[] = {0,
                                   10,
                                   100,
                                   1000,
                                   10000,
                                   100000,
                                   1000000,
                                   10000000,
                                   100000000,
                                   1000000000,
                                   10000000000,
                                   100000000000,
                                   1000000000000,
                                   10000000000000,
                                   100000000000000,
                                   1000000000000000,
                                   10000000000000000,
                                   100000000000000000,
                                   1000000000000000000,
                                   10000000000000000000U};
  uint32_t guess = bit_width(value) * 1233 >> 12; /* times the logarithm of two */
  return (int)guess + (value >= least[guess]);
}

/* Writes digits, after as many zeros as make at least `width`. */
ALWAYS_INLINE uint8_t *write_digits(uint8_t *text, uint64_t value, int width) {
  int count = digit_count(value);
  uint8_t *end = text + MAX(count, width);
  uint8_t *next = end;
  for (; next - text >= 2; value /= 100) {
    uint32_t pair = (uint32_t)(value % 100);
    uint32_t tens = pair * 103 >> 10;
    *--next = (uint8_t)('0' + pair - tens * 10);
    *--next = (uint8_t)('0' + tens);
  }
  if (next > text) {
    *text = (uint8_t)('0' + value);
  }
  return end;
}

/* The same for up to 38 digits. */
static inline uint8_t *write_wide_digits(uint8_t *text, UInt128 value, int width) {
  if (value <= UINT64_MAX) {
    return write_digits(text, (uint64_t)value, width);
  }
  const int half_digits = DECIMAL_MAX_PRECISION / 2;
  UInt128 half = (UInt128)power_of_ten(half_digits);
  text = write_digits(text, (uint64_t)(value / half), width - half_digits);
  return write_digits(text, (uint64_t)(value % half), half_digits);
}

/* The same, after a minus sign if the value is negative. */
ALWAYS_INLINE uint8_t *write_signed(uint8_t *text, int64_t value, int width) {
  *text = '-';
  return write_digits(text + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value, width);
}

/* Writes microseconds as a point and a fraction without trailing zeros, or nothing for zero. */
ALWAYS_INLINE uint8_t *write_micros(uint8_t *text, uint32_t micros) {
  if (micros == 0) {
    return text;
  }
  *text = '.';
  uint8_t *end = write_digits(text + 1, micros, 6);
  while (end[-1] == '0') {
    end--;
  }
  return end;
}

#endif
