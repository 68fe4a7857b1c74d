/* Digits in bases up to 36. */
#ifndef SERAC_FUNCTIONS_TEXT_RADIX_H
#define SERAC_FUNCTIONS_TEXT_RADIX_H

#include "functions/text/writer.h"

enum {
  MOST_RADIX = 36
};

/* The value of a digit or of a letter in either case; MOST_RADIX for any other byte. */
ALWAYS_INLINE uint32_t digit_value(uint8_t byte) {
  uint8_t letter = (uint8_t)((byte | 0x20) - 'a');
  return (uint8_t)(byte - '0') < 10 ? byte - (uint32_t)'0'
         : letter < 26              ? letter + 10U
                                    : MOST_RADIX;
}

/* Appends a number's digits, with capital letters. */
void write_in_radix(Writer *out, uint64_t value, uint32_t radix);

#endif
