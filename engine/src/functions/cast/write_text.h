/* Kernels that print short texts. Each `write_` function returns the end of what it wrote. */
#ifndef SERAC_FUNCTIONS_CAST_WRITE_TEXT_H
#define SERAC_FUNCTIONS_CAST_WRITE_TEXT_H

#include "expr/kernel.h"

/* Prints one row of an invocation. */
typedef uint8_t *(*RowWriter)(const Invocation *invocation, uint32_t row, uint8_t *text);

/* Prints every row that is not null, in at most `greatest_size` bytes each. */
ALWAYS_INLINE void map_to_text(Invocation *invocation, RowWriter writer, size_t greatest_size) {
  StringView *results = invocation_output(invocation, STORAGE_STRING);
  uint8_t *text = ARENA_NEW(invocation->arena, uint8_t, greatest_size * invocation->count);
  const uint8_t *nulls = invocation->result.nulls;
  for (uint32_t i = 0; i < invocation->count; i++) {
    uint8_t *end = nulls != NULL && nulls[i] ? text : writer(invocation, i, text);
    results[i] = string_view(text, (uint32_t)(end - text));
    if (results[i].size > STRING_INLINE_BYTES) {
      text = end;
    }
  }
}

/* An operand that is stored in 32 or 64 bits. */
ALWAYS_INLINE int64_t operand_integer(const Invocation *invocation, uint32_t index, uint32_t row) {
  const Vector *operand = &invocation->operands[index];
  const void *address = vector_value(operand, row);
  return operand->storage == STORAGE_INT32 ? OPERAND_INT32(address) : OPERAND_INT64(address);
}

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
