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

/* Writes digits, after as many zeros as make at least `width`. */
ALWAYS_INLINE uint8_t *write_digits(uint8_t *text, uint64_t value, int width) {
  int count = 1;
  for (uint64_t rest = value; rest >= 10; rest /= 10) {
    count++;
  }
  uint8_t *end = text + MAX(count, width);
  for (uint8_t *next = end; next > text; value /= 10) {
    *--next = (uint8_t)('0' + value % 10);
  }
  return end;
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
