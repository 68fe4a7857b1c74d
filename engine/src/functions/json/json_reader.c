#include "functions/json/json_reader.h"

#include "functions/text/radix.h"

/* Each is within Jackson's default limit. */
enum {
  MOST_DEPTH = 500,
  MOST_NUMBER_BYTES = 900,
  MOST_NAME_BYTES = 50000,
  MOST_STRING_BYTES = 20000000
};

enum {
  HIGH_SURROGATES = 0xD800,
  LOW_SURROGATES = 0xDC00,
  SURROGATE_BITS = 10,
  UNIT_DIGITS = 4
};

static void stop(JsonReader *reader, JsonStatus status) {
  if (reader->status == JSON_FINE) {
    reader->status = status;
  }
  reader->offset = reader->text.size;
}

JsonReader json_start(Text text, Writer *scratch) {
  return (JsonReader){.text = text, .scratch = scratch};
}

/* The next byte, or zero at the end. */
ALWAYS_INLINE uint8_t current(const JsonReader *reader) {
  return reader->offset < reader->text.size ? reader->text.data[reader->offset] : 0;
}

ALWAYS_INLINE bool take(JsonReader *reader, uint8_t byte) {
  bool found = current(reader) == byte;
  reader->offset += found;
  return found;
}

ALWAYS_INLINE bool is_space(uint8_t byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

ALWAYS_INLINE void skip_space(JsonReader *reader) {
  while (is_space(current(reader))) {
    reader->offset++;
  }
}

JsonKind json_peek(JsonReader *reader) {
  skip_space(reader);
  uint8_t byte = current(reader);
  switch (byte) {
  case '{':
    return JSON_OBJECT;
  case '[':
    return JSON_ARRAY;
  case '"':
  case '\'':
    return JSON_STRING;
  case 't':
  case 'f':
    return JSON_BOOLEAN;
  case 'n':
    return JSON_NULL;
  default:
    if (byte == '-' || digit_value(byte) < 10) {
      return JSON_NUMBER;
    }
    stop(reader, JSON_MALFORMED);
    return JSON_NOTHING;
  }
}

void json_enter(JsonReader *reader) {
  reader->offset++;
  reader->at_first = true;
  if (++reader->depth > MOST_DEPTH) {
    stop(reader, JSON_UNUSUAL);
  }
}

static bool next_member(JsonReader *reader, uint8_t closer) {
  bool first = reader->at_first;
  reader->at_first = false;
  skip_space(reader);
  if (take(reader, closer)) {
    reader->depth--;
    return false;
  }
  if (!first && !take(reader, ',')) {
    stop(reader, JSON_MALFORMED);
  }
  return reader->status == JSON_FINE;
}

bool json_next_element(JsonReader *reader) {
  return next_member(reader, ']');
}

/* Jackson looks only at the low byte of each digit's char. */
static uint32_t read_unit(JsonReader *reader) {
  uint32_t unit = 0;
  for (int i = 0; i < UNIT_DIGITS; i++, reader->offset++) {
    uint8_t byte = current(reader);
    if (digit_value(byte) >= 16) {
      stop(reader, byte >= 0x80 ? JSON_UNUSUAL : JSON_MALFORMED);
      return 0;
    }
    unit = unit << 4 | digit_value(byte);
  }
  return unit;
}

/* The UTF-16 unit of the escape after a backslash. */
static uint32_t read_escape(JsonReader *reader) {
  static const char letters[] = "btnfr\"'/\\";
  static const uint8_t meanings[] = "\b\t\n\f\r\"'/\\";
  if (take(reader, 'u')) {
    return read_unit(reader);
  }
  const char *letter = memchr(letters, current(reader), sizeof letters - 1);
  if (letter == NULL) {
    stop(reader, JSON_MALFORMED);
    return 0;
  }
  reader->offset++;
  return meanings[letter - letters];
}

static uint32_t read_escaped_character(JsonReader *reader) {
  uint32_t unit = read_escape(reader);
  if (unit < HIGH_SURROGATES || unit >= LOW_SURROGATES + (1 << SURROGATE_BITS)) {
    return unit;
  }
  uint32_t low = take(reader, '\\') ? read_escape(reader) - LOW_SURROGATES : UINT32_MAX;
  if (unit >= LOW_SURROGATES || low >= 1 << SURROGATE_BITS) {
    stop(reader, JSON_UNUSUAL);
    return 0;
  }
  return FIRST_SUPPLEMENTARY + ((unit - HIGH_SURROGATES) << SURROGATE_BITS | low);
}

/* The high bit of the first byte in a word that equals `byte`, and perhaps of later bytes. */
ALWAYS_INLINE uint64_t find_in_word(uint64_t word, uint8_t byte) {
  const uint64_t ones = HIGH_BITS >> 7;
  word ^= ones * byte;
  return (word - ones) & ~word & HIGH_BITS;
}

/* Reads up to a quote, a backslash or the end. */
ALWAYS_INLINE Text read_plain(JsonReader *reader, uint8_t quote) {
  size_t start = reader->offset;
  size_t offset = start;
  for (; offset < reader->text.size; offset += 8) {
    uint64_t word = load64(reader->text.data + offset);
    uint64_t found = find_in_word(word, quote) | find_in_word(word, '\\');
    if (found != 0) {
      offset += (size_t)__builtin_ctzll(found) / 8;
      break;
    }
  }
  reader->offset = MIN(offset, reader->text.size);
  return text_slice(reader->text, start, reader->offset);
}

ALWAYS_INLINE Text read_quoted(JsonReader *reader, bool decodes, size_t most_bytes) {
  size_t start = reader->offset;
  uint8_t quote = reader->text.data[reader->offset++];
  Text string = read_plain(reader, quote);
  if (decodes && current(reader) == '\\') {
    reader->scratch->size = 0;
    write_text(reader->scratch, string);
    while (take(reader, '\\')) {
      write_code_point(reader->scratch, read_escaped_character(reader));
      write_text(reader->scratch, read_plain(reader, quote));
    }
    string = writer_text(reader->scratch);
  }
  while (take(reader, '\\')) {
    read_escape(reader);
    read_plain(reader, quote);
  }
  if (!take(reader, quote)) {
    stop(reader, JSON_MALFORMED);
  } else if (reader->offset - start > most_bytes) {
    stop(reader, JSON_UNUSUAL);
  }
  return string;
}

Text json_read_string(JsonReader *reader) {
  return read_quoted(reader, true, MOST_STRING_BYTES);
}

bool json_next_field(JsonReader *reader, Text *name) {
  if (!next_member(reader, '}')) {
    return false;
  }
  if (json_peek(reader) != JSON_STRING) {
    stop(reader, JSON_MALFORMED);
    return false;
  }
  Text read = read_quoted(reader, name != NULL, MOST_NAME_BYTES);
  if (name != NULL) {
    *name = read;
  }
  skip_space(reader);
  if (!take(reader, ':')) {
    stop(reader, JSON_MALFORMED);
  }
  return reader->status == JSON_FINE;
}

static bool take_digits(JsonReader *reader) {
  size_t start = reader->offset;
  while ((uint8_t)(current(reader) - '0') < 10) {
    reader->offset++;
  }
  return reader->offset > start;
}

static bool take_number(JsonReader *reader) {
  take(reader, '-');
  if (!take(reader, '0') && !take_digits(reader)) {
    return false;
  }
  if (take(reader, '.') && !take_digits(reader)) {
    return false;
  }
  if (!take(reader, 'e') && !take(reader, 'E')) {
    return true;
  }
  if (!take(reader, '+')) {
    take(reader, '-');
  }
  return take_digits(reader);
}

static bool take_keyword(JsonReader *reader, const char *keyword) {
  while (*keyword != '\0' && take(reader, (uint8_t)*keyword)) {
    keyword++;
  }
  return *keyword == '\0';
}

/* Space must follow a number that stands alone. Whatever cannot be in a Java name may follow a
 * keyword. */
static void check_end_of_root(JsonReader *reader, bool is_number) {
  uint8_t byte = current(reader);
  if (reader->offset == reader->text.size || is_space(byte)) {
    return;
  }
  if (is_number || digit_value(byte) < MOST_RADIX || byte == '_') {
    stop(reader, JSON_MALFORMED);
  } else if (byte >= 0x7F) {
    stop(reader, JSON_UNUSUAL);
  }
}

Text json_read_word(JsonReader *reader) {
  size_t start = reader->offset;
  uint8_t first = current(reader);
  const char *keyword = first == 't' ? "true" : first == 'f' ? "false" : "null";
  bool is_number = first <= '9';
  bool whole = is_number ? take_number(reader) : take_keyword(reader, keyword);
  Text word = text_slice(reader->text, start, reader->offset);
  if (!whole) {
    stop(reader, JSON_MALFORMED);
  } else if (word.size > MOST_NUMBER_BYTES) {
    stop(reader, JSON_UNUSUAL);
  } else if (reader->depth == 0) {
    check_end_of_root(reader, is_number);
  }
  return word;
}

void json_skip(JsonReader *reader) {
  JsonKind kind = json_peek(reader);
  if (kind == JSON_OBJECT || kind == JSON_ARRAY) {
    json_enter(reader);
    while (kind == JSON_OBJECT ? json_next_field(reader, NULL) : json_next_element(reader)) {
      json_skip(reader);
    }
  } else if (kind == JSON_STRING) {
    read_quoted(reader, false, MOST_STRING_BYTES);
  } else if (kind != JSON_NOTHING) {
    json_read_word(reader);
  }
}
