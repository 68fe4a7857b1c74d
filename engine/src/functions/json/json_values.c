#include "functions/json/json_values.h"

#include "base/byte_masks.h"
#include "functions/cast/real_text.h"
#include "functions/number/real.h"
#include "functions/text/radix.h"

enum {
  HIGH_SURROGATES = 0xD800,
  LOW_SURROGATES = 0xDC00,
  SURROGATE_BITS = 10,
  LONG_DIGITS = 19,
  FEW_FIELDS = 64
};

void json_require_index(Call *call) {
  call_require(call, call->expr.argument_count >= 2);
  const Expr *index = call->expr.arguments[1];
  call_require(call, index->kind == EXPR_CALL && strcmp(index->name, "json_index") == 0);
}

/* The UTF-16 unit of an escape, which the reader has checked. */
static uint32_t read_escape(Reader *reader) {
  static const uint8_t controls[UINT8_MAX + 1] = {
      ['b'] = '\b', ['t'] = '\t', ['n'] = '\n', ['f'] = '\f', ['r'] = '\r'};
  uint8_t letter = *reader->next++;
  if (letter != 'u') {
    return controls[letter] != 0 ? controls[letter] : letter;
  }
  uint32_t unit = 0;
  for (int i = 0; i < JSON_UNIT_DIGITS; i++) {
    unit = unit << 4 | digit_value(*reader->next++);
  }
  return unit;
}

static uint32_t read_escaped_character(Reader *reader, JsonDocument *document) {
  uint32_t unit = read_escape(reader);
  if (unit < HIGH_SURROGATES || unit >= LOW_SURROGATES + (1 << SURROGATE_BITS)) {
    return unit;
  }
  uint32_t low = read_character(reader, '\\') ? read_escape(reader) - LOW_SURROGATES : UINT32_MAX;
  if (unit >= LOW_SURROGATES || low >= 1 << SURROGATE_BITS) {
    document->status = JSON_UNUSUAL;
    return 0;
  }
  return FIRST_SUPPLEMENTARY + ((unit - HIGH_SURROGATES) << SURROGATE_BITS | low);
}

/* What follows the source's end may be the destination. */
ALWAYS_INLINE void copy_run(uint8_t *destination, const uint8_t *source) {
  uint8_t run[MASK_BYTES];
  memcpy(run, source, sizeof run);
  memcpy(destination, run, sizeof run);
}

/* Copies the run before each escape as 64 bytes, so only the end of a mask is mispredicted. */
ALWAYS_INLINE uint8_t *unescape(Reader reader, uint8_t *next, JsonDocument *document,
                                ByteMasks masks) {
  while (!reader_done(&reader)) {
    const uint8_t *block = reader.next;
    size_t size = MIN((size_t)(reader.end - block), MASK_BYTES);
    uint64_t escapes = masks.equal(block, '\\') & mask_of_first(size);
    while (escapes != 0) {
      const uint8_t *escape = block + __builtin_ctzll(escapes);
      copy_run(next, reader.next);
      next += escape - reader.next;
      if (LIKELY(escape[1] == '"')) {
        *next++ = '"';
        reader.next = escape + 2;
        escapes &= escapes - 1;
      } else {
        Reader rest = {escape + 1, reader.end};
        next += utf8_encode(read_escaped_character(&rest, document), next);
        reader.next = rest.next;
        escapes &= ~mask_of_first((size_t)(reader.next - block));
      }
    }
    if (reader.next < block + size) {
      copy_run(next, reader.next);
      next += block + size - reader.next;
      reader.next = block + size;
    }
  }
  return next;
}

SIMD_TARGET static uint8_t *unescape_simd(Reader reader, uint8_t *next, JsonDocument *document) {
  return unescape(reader, next, document, SIMD_MASKS);
}

static uint8_t *unescape_portable(Reader reader, uint8_t *next, JsonDocument *document) {
  return unescape(reader, next, document, PORTABLE_MASKS);
}

void json_decode(Writer *out, JsonDocument *document, const JsonToken *string) {
  Text text = utf8_repair(out->arena, json_text(document, string), REPAIR_AS_JAVA);
  Reader reader = {text.data, text.data + text.size};
  uint8_t *next = writer_extend(out, text.size + MASK_BYTES);
  next = (cpu_use_simd() ? unescape_simd : unescape_portable)(reader, next, document);
  out->size = (size_t)(next - out->data);
}

const JsonToken *json_find_field(JsonDocument *document, const JsonToken *object, Text name) {
  JSON_EACH_NAME(found, object) {
    if (json_names_equal(json_string(document, found), name)) {
      return found + 1;
    }
  }
  return NULL;
}

const JsonToken *json_find_element(const JsonToken *array, uint32_t index) {
  JSON_EACH_ELEMENT(element, array) {
    if (index-- == 0) {
      return element;
    }
  }
  return NULL;
}

/* Takes equal hashes for equal names. */
static bool object_may_repeat_names(JsonDocument *document, const JsonToken *object) {
  uint32_t count = 0;
  JSON_EACH_NAME(name, object) {
    count++;
  }
  uint32_t few[4 * FEW_FIELDS];
  uint32_t bits = bit_width(count) + 2;
  size_t size = sizeof *few << bits;
  uint32_t *hashes = count < FEW_FIELDS ? few : arena_allocate(document->scratch->arena, size);
  memset(hashes, 0, size);
  JSON_EACH_NAME(name, object) {
    uint64_t hash = json_name_hash(json_string(document, name), 0);
    uint32_t mark = (uint32_t)(hash >> 8) | 1;
    size_t slot = hash >> (64 - bits);
    for (; hashes[slot] != 0; slot = (slot + 1) & ((1U << bits) - 1)) {
      if (hashes[slot] == mark) {
        return true;
      }
    }
    hashes[slot] = mark;
  }
  return false;
}

bool json_may_repeat_names(JsonDocument *document) {
  const JsonToken *end = json_after(document->root);
  for (const JsonToken *token = document->root; token < end; token++) {
    if (token->kind == JSON_OBJECT && object_may_repeat_names(document, token)) {
      return true;
    }
  }
  return document->status != JSON_FINE;
}

double json_real(Text number, bool as_float) {
  Reader whole = {number.data, number.data + number.size};
  Reader reader = whole;
  bool negative = read_character(&reader, '-');
  const uint8_t *first = reader.next;
  uint64_t digits;
  read_digits(&reader, 0, LONG_DIGITS, &digits);
  int64_t count = reader.next - first - (digits == 0);
  int64_t places = 0;
  if (read_character(&reader, '.')) {
    for (; count + places < LONG_DIGITS && reader_at_digit(&reader); places++) {
      digits = digits * 10 + (uint64_t)(*reader.next++ - '0');
    }
  }
  double value;
  if (!reader_done(&reader)) {
    real_from_text(whole, as_float, &value);
    return value;
  }
  value = real_nearest(digits, -places, as_float);
  return negative ? -value : value;
}
