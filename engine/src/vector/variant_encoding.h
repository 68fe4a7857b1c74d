/* What all who read or write the binary encoding of variants agree on. */
#ifndef SERAC_VECTOR_VARIANT_ENCODING_H
#define SERAC_VECTOR_VARIANT_ENCODING_H

#include "vector/vector.h"

/* The low two bits of a value's first byte. */
enum {
  BASIC_PRIMITIVE,
  BASIC_SHORT_STRING,
  BASIC_OBJECT,
  BASIC_ARRAY,
};

/* The most fields or elements that one byte counts. */
enum {
  SMALL_COUNT = 255
};

/* The bytes that an offset or a field id takes, if none is larger than this. */
static inline uint32_t variant_number_bytes(uint64_t largest) {
  return MAX(bit_width(largest) + 7, 8) / 8;
}

/* Writes a number of up to four bytes and returns its end. Nothing after it is touched. */
static inline uint8_t *variant_put_number(uint8_t *next, uint64_t number, size_t size) {
  for (size_t i = 0; i < size; i++) {
    *next++ = (uint8_t)(number >> 8 * i);
  }
  return next;
}

#endif
