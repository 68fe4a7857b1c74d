/* Strings that sort and compare as other values do in Spark. They let the code for strings order
 * structs and arrays: field by field, nulls first, shorter first, zeros tied and NaN last. */
#ifndef SERAC_VECTOR_ORDER_KEY_H
#define SERAC_VECTOR_ORDER_KEY_H

#include "vector/vector.h"

/* A key for each of the first `count` rows, in any form. A null has the least key. No key is the
 * start of another. Maps and variants have no order, and raise SERAC_ERROR_PLAN. */
StringView *order_keys(Arena *arena, const Vector *vector, uint32_t count);

/* A word for each such row that never contradicts its key, and is `null_word` for a null. Sets
 * whether rows with one word are sure to have one key. */
uint64_t *order_words(Arena *arena, const Vector *vector, uint32_t count, uint64_t null_word,
                      bool *are_whole);

/* Orders two keys as string_compare does, but sooner if they are short. */
ALWAYS_INLINE int order_key_compare(const StringView *left, const StringView *right) {
  if ((left->size > STRING_INLINE_BYTES) | (right->size > STRING_INLINE_BYTES)) {
    return string_compare(left, right);
  }
  UInt128 first =
      (UInt128)__builtin_bswap32(load32(left->prefix)) << 64 | __builtin_bswap64(left->words[1]);
  UInt128 second =
      (UInt128)__builtin_bswap32(load32(right->prefix)) << 64 | __builtin_bswap64(right->words[1]);
  return (first > second) - (first < second);
}

/* A string that is greater than every key. */
static const StringView GREATEST_ORDER_KEY = {.inline_size = 1, .inline_bytes = {UINT8_MAX}};

#endif
