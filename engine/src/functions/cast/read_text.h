/* Reads a string from left to right. */
#ifndef SERAC_FUNCTIONS_CAST_READ_TEXT_H
#define SERAC_FUNCTIONS_CAST_READ_TEXT_H

#include "vector/string_view.h"

/* What is left to read. */
typedef struct {
  const uint8_t *next;
  const uint8_t *end;
} Reader;

/* Java's trim drops spaces and the control characters before them. Spark's also drops DEL. */
typedef enum {
  TRIM_AS_JAVA = ' ',
  TRIM_AS_SPARK = 0x7f,
} Trim;

/* Starts on a whole string. */
ALWAYS_INLINE Reader reader_of(const StringView *string) {
  return (Reader){string_data(string), string_data(string) + string->size};
}

/* Whether nothing is left. */
ALWAYS_INLINE bool reader_done(const Reader *reader) {
  return reader->next == reader->end;
}

/* Drops blanks from both ends. */
ALWAYS_INLINE Reader reader_trim(Reader reader, Trim trim) {
  while (!reader_done(&reader) && (*reader.next <= ' ' || *reader.next == trim)) {
    reader.next++;
  }
  while (!reader_done(&reader) && (reader.end[-1] <= ' ' || reader.end[-1] == trim)) {
    reader.end--;
  }
  return reader;
}

/* Takes a character if it comes next. */
ALWAYS_INLINE bool read_character(Reader *reader, char character) {
  bool found = !reader_done(reader) && *reader->next == (uint8_t)character;
  reader->next += found;
  return found;
}

/* The lower case of an ASCII letter, and any other byte as it is. */
ALWAYS_INLINE uint8_t ascii_lower(uint8_t byte) {
  return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte;
}

/* Takes some bytes if they come next, with ASCII letters in either case. */
ALWAYS_INLINE bool read_any_case(Reader *reader, const void *bytes, size_t size) {
  if ((size_t)(reader->end - reader->next) < size) {
    return false;
  }
  for (size_t i = 0; i < size; i++) {
    if (ascii_lower(reader->next[i]) != ascii_lower(((const uint8_t *)bytes)[i])) {
      return false;
    }
  }
  reader->next += size;
  return true;
}

/* Whether all that is left is a word, in either case. */
ALWAYS_INLINE bool reader_is_any_case(Reader reader, const char *word) {
  return read_any_case(&reader, word, strlen(word)) && reader_done(&reader);
}

/* Whether all that is left is exactly a word. */
ALWAYS_INLINE bool reader_is(Reader reader, const char *word) {
  return (size_t)(reader.end - reader.next) == strlen(word) &&
         memcmp(reader.next, word, strlen(word)) == 0;
}

/* Takes a sign if there is one, and says whether it is a minus. */
ALWAYS_INLINE bool read_minus(Reader *reader) {
  return !read_character(reader, '+') && read_character(reader, '-');
}

/* Whether a digit comes next. */
ALWAYS_INLINE bool reader_at_digit(const Reader *reader) {
  return !reader_done(reader) && (uint8_t)(*reader->next - '0') <= 9;
}

/* Takes up to `most` digits, and says whether there were at least `fewest`. Twenty or more wrap. */
ALWAYS_INLINE bool read_digits(Reader *reader, int fewest, int most, uint64_t *value) {
  int count = 0;
  for (*value = 0; count < most && reader_at_digit(reader); count++) {
    *value = *value * 10 + (uint64_t)(*reader->next++ - '0');
  }
  return count >= fewest;
}

/* Takes all the digits that come next. */
ALWAYS_INLINE void skip_digits(Reader *reader) {
  while (reader_at_digit(reader)) {
    reader->next++;
  }
}

#endif
