/* Strings as 16-byte views. Up to 12 bytes lie in the view, padded with zeros; a longer string
 * keeps its first four there and points at the whole. Most comparisons never follow the pointer. */
#ifndef SERAC_VECTOR_STRING_VIEW_H
#define SERAC_VECTOR_STRING_VIEW_H

#include "base/common.h"

enum {
  STRING_INLINE_BYTES = 12
};

/* A string. All zeros is the empty one. MEMORY_PADDING bytes after its end can be read. */
typedef union {
  struct {
    uint32_t size;
    uint8_t prefix[4];
    const uint8_t *pointer;
  };
  struct {
    uint32_t inline_size; /* the same as `size` */
    uint8_t inline_bytes[STRING_INLINE_BYTES];
  };
  uint64_t words[2];
} StringView;

/* The string's bytes, which may lie inside the view itself. */
ALWAYS_INLINE const uint8_t *string_data(const StringView *string) {
  return string->size <= STRING_INLINE_BYTES ? string->inline_bytes : string->pointer;
}

/* Views bytes that lie in the engine's memory: 12 are read whatever the size. */
ALWAYS_INLINE StringView string_view(const uint8_t *bytes, uint32_t size) {
  StringView string;
  uint64_t head = load32(bytes);
  if (size > STRING_INLINE_BYTES) {
    string.words[0] = size | head << 32;
    string.pointer = bytes;
    return string;
  }
  static const uint8_t keep[24] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
  const uint8_t *mask = keep + STRING_INLINE_BYTES - size;
  string.words[0] = size | (head & load32(mask)) << 32;
  string.words[1] = load64(bytes + 4) & load64(mask + 4);
  return string;
}

/* Makes the strings beneath nulls empty. */
static inline void strings_empty_nulls(StringView *restrict strings, const uint8_t *restrict nulls,
                                       size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t kept = (uint64_t)nulls[i] - 1;
    strings[i].words[0] &= kept;
    strings[i].words[1] &= kept;
  }
}

/* Whether two strings have the same bytes. */
ALWAYS_INLINE bool string_equal(const StringView *left, const StringView *right) {
  return left->words[0] == right->words[0] &&
         (left->words[1] == right->words[1] ||
          (left->size > STRING_INLINE_BYTES &&
           memcmp(left->pointer, right->pointer, left->size) == 0));
}

/* Orders by unsigned bytes: negative, zero or positive. */
ALWAYS_INLINE int string_compare(const StringView *left, const StringView *right) {
  uint32_t left_prefix = __builtin_bswap32(load32(left->prefix));
  uint32_t right_prefix = __builtin_bswap32(load32(right->prefix));
  if (left_prefix != right_prefix) {
    return left_prefix < right_prefix ? -1 : 1;
  }
  int order = memcmp(string_data(left), string_data(right), MIN(left->size, right->size));
  return order != 0 ? order : (left->size > right->size) - (left->size < right->size);
}

#endif
