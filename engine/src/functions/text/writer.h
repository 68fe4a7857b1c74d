/* Puts a string together in an arena. */
#ifndef SERAC_FUNCTIONS_TEXT_WRITER_H
#define SERAC_FUNCTIONS_TEXT_WRITER_H

#include "functions/text/utf8.h"

/* The most bytes in a string, as in a Java array. */
static const size_t TEXT_MOST_BYTES = INT32_MAX;

/* Set `size` to shorten the string. */
typedef struct {
  Arena *arena;
  uint8_t *data; /* moves as the string grows */
  size_t size;
  size_t capacity;
} Writer;

/* An empty string with room for `capacity` bytes. */
static inline Writer writer_start(Arena *arena, size_t capacity) {
  capacity = MIN(capacity, TEXT_MOST_BYTES);
  return (Writer){arena, arena_allocate(arena, capacity), 0, capacity};
}

/* Makes room for `size` more bytes, or raises if no string can hold them. */
void writer_grow(Writer *writer, size_t size);

/* Grows by `size` uninitialized bytes and returns the first. */
ALWAYS_INLINE uint8_t *writer_extend(Writer *writer, size_t size) {
  if (UNLIKELY(size > writer->capacity - writer->size)) {
    writer_grow(writer, size);
  }
  writer->size += size;
  return writer->data + writer->size - size;
}

/* Appends a byte. */
ALWAYS_INLINE void write_byte(Writer *writer, uint8_t byte) {
  *writer_extend(writer, 1) = byte;
}

/* Appends bytes. */
ALWAYS_INLINE void write_text(Writer *writer, Text text) {
  memcpy(writer_extend(writer, text.size), text.data, text.size);
}

/* Appends a C string. */
ALWAYS_INLINE void write_string(Writer *writer, const char *string) {
  write_text(writer, (Text){(const uint8_t *)string, strlen(string)});
}

/* Appends a code point in UTF-8. */
void write_code_point(Writer *writer, uint32_t code);

/* Appends two hexadecimal digits for each byte. */
void write_hex(Writer *writer, SeracBytes bytes, bool upper_case);

/* The bytes so far. */
ALWAYS_INLINE Text writer_text(const Writer *writer) {
  return (Text){writer->data, writer->size};
}

/* Ends the string, which lasts as long as the arena, and starts another after it. */
ALWAYS_INLINE StringView writer_finish(Writer *writer) {
  StringView string = text_view(writer_text(writer));
  if (writer->size > STRING_INLINE_BYTES) {
    writer->data += writer->size;
    writer->capacity -= writer->size;
  }
  writer->size = 0;
  return string;
}

#endif
