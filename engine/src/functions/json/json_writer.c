#include "functions/json/json_writer.h"

#include <math.h>

#include "functions/cast/real_text.h"

static void write_unit(Writer *out, uint32_t unit) {
  write_string(out, "\\u");
  write_hex(out, (SeracBytes){(uint8_t[]){(uint8_t)(unit >> 8), (uint8_t)unit}, 2}, true);
}

static void write_escape(Writer *out, uint32_t code) {
  static const char meanings[] = "\b\t\n\f\r\"\\";
  if (code >= FIRST_SUPPLEMENTARY) {
    write_unit(out, 0xD800 + ((code - FIRST_SUPPLEMENTARY) >> 10));
    write_unit(out, 0xDC00 + (code & 0x3FF));
    return;
  }
  const char *meaning = memchr(meanings, (int)code, sizeof meanings - 1);
  if (meaning == NULL) {
    write_unit(out, code);
  } else {
    write_byte(out, '\\');
    write_byte(out, (uint8_t) "btnfr\"\\"[meaning - meanings]);
  }
}

/* Copies eight bytes at a time, and gives up unless none of them needs a second look. */
ALWAYS_INLINE bool write_plain_string(Writer *out, Text text) {
  size_t before = out->size;
  uint8_t *next = writer_extend(out, text.size + 2 + sizeof(uint64_t));
  *next++ = '"';
  uint64_t special = 0;
  size_t done = 0;
  for (; done + 8 <= text.size; done += 8) {
    special |= json_special_bytes(load64(text.data + done));
    memcpy(next + done, text.data + done, 8);
  }
  special |= json_special_bytes(load64(text.data + done)) & ~(UINT64_MAX << 8 * (text.size - done));
  memcpy(next + done, &(uint64_t){load64(text.data + done)}, 8);
  next[text.size] = '"';
  out->size = special == 0 ? before + text.size + 2 : before;
  return special == 0;
}

void json_write_string(Writer *out, Text text, bool escapes_pairs) {
  if (LIKELY(write_plain_string(out, text))) {
    return;
  }
  text = utf8_repair(out->arena, text, REPAIR_AS_JAVA);
  write_byte(out, '"');
  size_t done = 0;
  for (size_t offset = 0; offset < text.size;) {
    uint8_t byte = text.data[offset];
    if (byte < ' ' || byte == '"' || byte == '\\' || (escapes_pairs && byte >= 0xF0)) {
      write_text(out, text_slice(text, done, offset));
      write_escape(out, utf8_decode(text, &offset));
      done = offset;
    } else {
      offset++;
    }
  }
  write_text(out, text_slice(text, done, text.size));
  write_byte(out, '"');
}

void json_write_real(Writer *out, double value, bool is_float) {
  uint8_t bytes[SERAC_REAL_TEXT_BYTES + sizeof(uint64_t)] = {0};
  Text text = {bytes, (size_t)(real_to_text(out->arena->context, bytes, value, is_float) - bytes)};
  if (isfinite(value)) {
    write_text(out, text);
  } else {
    json_write_string(out, text, false);
  }
}

/* Integers stay as they are written, and other numbers pass through a double. */
static void write_scalar(Writer *out, JsonDocument *document, const JsonToken *scalar,
                         bool escapes_pairs) {
  Text text = json_text(document, scalar);
  if (json_is_string(scalar)) {
    json_write_string(out, json_string(document, scalar), escapes_pairs);
  } else if (scalar->kind == JSON_REAL || scalar->kind == JSON_NON_NUMBER) {
    json_write_real(out, json_real(text, false), false);
  } else {
    bool negative_zero = text.size == 2 && text.data[0] == '-' && text.data[1] == '0';
    write_text(out, text_slice(text, negative_zero, text.size));
  }
}

void json_write_value(Writer *out, JsonDocument *document, const JsonToken *value,
                      bool escapes_pairs) {
  if (value->kind > JSON_ARRAY) {
    write_scalar(out, document, value, escapes_pairs);
    return;
  }
  bool is_object = value->kind == JSON_OBJECT;
  write_byte(out, is_object ? '{' : '[');
  for (const JsonToken *member = value + 1; member->kind != JSON_END; member = json_after(member)) {
    if (member != value + 1) {
      write_byte(out, ',');
    }
    if (is_object) {
      write_scalar(out, document, member++, escapes_pairs);
      write_byte(out, ':');
    }
    json_write_value(out, document, member, escapes_pairs);
  }
  write_byte(out, is_object ? '}' : ']');
}

StringView json_value_as_string(Writer *out, JsonDocument *document, const JsonToken *value) {
  if (json_is_string(value)) {
    return json_string_view(out, document, value);
  }
  json_write_value(out, document, value, true);
  return writer_finish(out);
}
