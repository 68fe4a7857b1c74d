/* UTF-8 as Spark sees it. Most functions take a character's size from its first byte and check
 * nothing else. Those that go through a Java string first replace whatever is malformed. */
#ifndef SERAC_FUNCTIONS_TEXT_UTF8_H
#define SERAC_FUNCTIONS_TEXT_UTF8_H

#include "vector/vector.h"

/* Bytes that are followed by readable padding, as every string's are. */
typedef SeracBytes Text;

static const uint64_t HIGH_BITS = 0x8080808080808080;

enum {
  REPLACEMENT_CHARACTER = 0xFFFD,
  FIRST_SUPPLEMENTARY = 0x10000,
  UTF8_MOST_BYTES = 4
};

/* A view's bytes, which last no longer than the view. */
ALWAYS_INLINE Text text_of(const StringView *string) {
  return (Text){string_data(string), string->size};
}

/* The bytes from `start` up to `end`. */
ALWAYS_INLINE Text text_slice(Text text, size_t start, size_t end) {
  return (Text){text.data + start, end - start};
}

/* A view of the bytes. */
ALWAYS_INLINE StringView text_view(Text text) {
  return string_view(text.data, (uint32_t)text.size);
}

/* Whether two texts have the same bytes. */
ALWAYS_INLINE bool text_equal(Text left, Text right) {
  return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

/* Whether no byte is over 127. */
ALWAYS_INLINE bool text_is_ascii(Text text) {
  uint64_t bits = 0;
  size_t i = 0;
  for (; i + 8 <= text.size; i += 8) {
    bits |= load64(text.data + i);
  }
  bits |= load64(text.data + i) & ~(UINT64_MAX << 8 * (text.size - i));
  return (bits & HIGH_BITS) == 0;
}

/* The size of the character that starts with a byte; 1 if none can. */
ALWAYS_INLINE size_t utf8_size(uint8_t first) {
  if (first < 0xC2 || first > 0xF4) {
    return 1;
  }
  return 2 + (first >= 0xE0) + (first >= 0xF0);
}

/* The character at an offset within the text, or as much of it as is there. */
ALWAYS_INLINE Text utf8_character(Text text, size_t offset) {
  return text_slice(text, offset, MIN(offset + utf8_size(text.data[offset]), text.size));
}

/* Moves `offset` on by up to `wanted` characters, and returns how many there were. */
ALWAYS_INLINE int64_t utf8_skip(Text text, size_t *offset, int64_t wanted) {
  size_t position = *offset;
  int64_t skipped = 0;
  while (skipped < wanted && position < text.size) {
    if ((load64(text.data + position) & HIGH_BITS) == 0) {
      int64_t run = MIN(MIN(wanted - skipped, 8), (int64_t)(text.size - position));
      position += (size_t)run;
      skipped += run;
    } else {
      position += utf8_size(text.data[position]);
      skipped++;
    }
  }
  *offset = MIN(position, text.size);
  return skipped;
}

/* The number of characters. */
ALWAYS_INLINE int64_t utf8_length(Text text) {
  size_t offset = 0;
  return utf8_skip(text, &offset, INT64_MAX);
}

/* The first `length` characters. */
ALWAYS_INLINE Text utf8_prefix(Text text, int64_t length) {
  size_t end = 0;
  utf8_skip(text, &end, length);
  return text_slice(text, 0, end);
}

/* The code point at `offset` in valid text, which is moved past it. */
ALWAYS_INLINE uint32_t utf8_decode(Text text, size_t *offset) {
  uint32_t code = text.data[(*offset)++];
  size_t size = utf8_size((uint8_t)code);
  if (size > 1) {
    code &= 0x7FU >> size;
    for (; size > 1; size--) {
      code = code << 6 | (text.data[(*offset)++] & 0x3F);
    }
  }
  return code;
}

/* Writes a code point, and returns its size. */
size_t utf8_encode(uint32_t code, uint8_t *bytes);

/* Who replaces malformed bytes. They differ on an encoded surrogate, which is one fault to Java
 * and three to Spark's own code. */
typedef enum {
  REPAIR_AS_JAVA,
  REPAIR_AS_SPARK
} Repair;

/* The size of the character or of the fault at an offset within the text. */
size_t utf8_scan(Text text, size_t offset, Repair repair, bool *valid);

/* Whether the text is well formed. */
bool utf8_is_valid(Text text);

/* The text with a replacement character for each fault; itself if it has none. */
Text utf8_repair(Arena *arena, Text text, Repair repair);

#endif
