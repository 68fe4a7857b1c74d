#include "functions/text/utf8.h"

#include <utf8proc.h>

#include "functions/text/writer.h"

size_t utf8_encode(uint32_t code, uint8_t *bytes) {
  return (size_t)utf8proc_encode_char((int32_t)code, bytes);
}

size_t utf8_scan(Text text, size_t offset, Repair repair, bool *valid) {
  Text character = utf8_character(text, offset);
  uint8_t first = character.data[0];
  *valid = first < 0x80;
  if (character.size == 1) {
    return 1;
  }
  uint8_t second = character.data[1];
  bool surrogate = first == 0xED && second > 0x9F;
  if ((first == 0xE0 && second < 0xA0) || (first == 0xF0 && second < 0x90) ||
      (first == 0xF4 && second > 0x8F) || (surrogate && repair == REPAIR_AS_SPARK)) {
    return 1;
  }
  size_t size = 1;
  while (size < character.size && (character.data[size] & 0xC0) == 0x80) {
    size++;
  }
  *valid = size == utf8_size(first) && !surrogate;
  return size;
}

bool utf8_is_valid(Text text) {
  bool valid = true;
  for (size_t offset = 0; valid && offset < text.size;) {
    if ((load64(text.data + offset) & HIGH_BITS) == 0) {
      offset += 8;
    } else {
      offset += utf8_scan(text, offset, REPAIR_AS_SPARK, &valid);
    }
  }
  return valid;
}

Text utf8_repair(Arena *arena, Text text, Repair repair) {
  if (LIKELY(text_is_ascii(text) || utf8_is_valid(text))) {
    return text;
  }
  Writer writer = writer_start(arena, text.size + UTF8_MOST_BYTES);
  for (size_t offset = 0; offset < text.size;) {
    bool valid;
    size_t size = utf8_scan(text, offset, repair, &valid);
    if (valid) {
      write_text(&writer, text_slice(text, offset, offset + size));
    } else {
      write_code_point(&writer, REPLACEMENT_CHARACTER);
    }
    offset += size;
  }
  return writer_text(&writer);
}
