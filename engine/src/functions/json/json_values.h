/* The values of a document's tokens. */
#ifndef SERAC_FUNCTIONS_JSON_JSON_VALUES_H
#define SERAC_FUNCTIONS_JSON_JSON_VALUES_H

#include "functions/json/json_reader.h"
#include "functions/row.h"

enum {
  JSON_UNIT_DIGITS = 4 /* of a \u escape */
};

/* Requires that a call's second argument is an index, which readers trust. */
void json_require_index(Call *call);

/* The document of a function whose first operands are a text and its index. */
ALWAYS_INLINE JsonDocument row_document(Row *row) {
  return json_open(row_text(row, 0), row_text(row, 1), &row->scratch);
}

/* The high bit of a word's first byte that is a quote, a backslash, a control or over 127, and
 * perhaps of later bytes. */
ALWAYS_INLINE uint64_t json_special_bytes(uint64_t word) {
  const uint64_t ones = HIGH_BITS >> 7;
  return (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
          ((word ^ ones * '\\') - ones)) &
         HIGH_BITS;
}

/* A scalar as it is written, without quotes. */
ALWAYS_INLINE Text json_text(const JsonDocument *document, const JsonToken *scalar) {
  return (Text){document->text + scalar->start, scalar->extent};
}

/* Appends the characters of a JSON_ENCODED_STRING. A lone surrogate makes the document unusual. */
void json_decode(Writer *out, JsonDocument *document, const JsonToken *string);

/* The characters of a string or a name, which last until the next is read. */
ALWAYS_INLINE Text json_string(JsonDocument *document, const JsonToken *string) {
  if (LIKELY(string->kind != JSON_ENCODED_STRING)) {
    return json_text(document, string);
  }
  document->scratch->size = 0;
  json_decode(document->scratch, document, string);
  return writer_text(document->scratch);
}

/* The same as a value, which is put together in the empty `out` unless it lies in the text. */
ALWAYS_INLINE StringView json_string_view(Writer *out, JsonDocument *document,
                                          const JsonToken *string) {
  if (LIKELY(string->kind != JSON_ENCODED_STRING)) {
    return text_view(json_text(document, string));
  }
  json_decode(out, document, string);
  return writer_finish(out);
}

/* The first eight bytes of a name, and zeros after a shorter one. */
ALWAYS_INLINE uint64_t json_name_head(Text name) {
  uint64_t kept = name.size >= 8 ? UINT64_MAX : ~(UINT64_MAX << 8 * name.size);
  return load64(name.data) & kept;
}

/* Whether two names are the same. */
ALWAYS_INLINE bool json_names_equal(Text left, Text right) {
  if (left.size != right.size || json_name_head(left) != json_name_head(right)) {
    return false;
  }
  for (size_t end = left.size; end > 8; end -= 8) {
    if (load64(left.data + end - 8) != load64(right.data + end - 8)) {
      return false;
    }
  }
  return true;
}

/* A hash of a name, whose high bits are the best. */
ALWAYS_INLINE uint64_t json_name_hash(Text name, uint64_t seed) {
  const uint64_t multiplier = 0x9E3779B97F4A7C15;
  uint64_t hash = (json_name_head(name) ^ (seed + name.size) * multiplier) * multiplier;
  for (size_t end = name.size; end > 8; end -= 8) {
    hash = (hash ^ hash >> 32 ^ load64(name.data + end - 8)) * multiplier;
  }
  return (hash ^ hash >> 32) * multiplier;
}

/* The value of an object's first field with a name, or NULL. */
const JsonToken *json_find_field(JsonDocument *document, const JsonToken *object, Text name);

/* An array's element, or NULL. */
const JsonToken *json_find_element(const JsonToken *array, uint32_t index);

/* False only if no object of a fine document has two fields with one name. */
bool json_may_repeat_names(JsonDocument *document);

/* The number that one to eight digits stand for. */
ALWAYS_INLINE uint64_t json_digits(const uint8_t *digits, size_t count) {
  uint64_t word = (load64(digits) & 0x0F0F0F0F0F0F0F0F) << (64 - 8 * count);
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* The value of a JSON_INTEGER. Returns false if a long cannot hold it. */
ALWAYS_INLINE bool json_long(Text number, int64_t *value) {
  bool negative = number.data[0] == '-';
  size_t count = number.size - negative;
  size_t done = (count - 1) % 8 + 1;
  uint64_t magnitude = json_digits(number.data + negative, done);
  for (; done < count; done += 8) {
    magnitude = magnitude * 100000000 + json_digits(number.data + negative + done, 8);
  }
  *value = (int64_t)(negative ? -magnitude : magnitude);
  return count <= 19 && magnitude <= (uint64_t)INT64_MAX + negative;
}

/* The nearest double or float to a JSON_INTEGER, JSON_REAL or JSON_NON_NUMBER. */
double json_real(Text number, bool as_float);

#endif
