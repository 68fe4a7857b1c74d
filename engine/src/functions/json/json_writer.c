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

void json_write_string(Writer *out, Text text, bool escapes_pairs) {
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
  uint8_t bytes[SERAC_REAL_TEXT_BYTES];
  Text text = {bytes, (size_t)(real_to_text(out->arena->context, bytes, value, is_float) - bytes)};
  if (isfinite(value)) {
    write_text(out, text);
  } else {
    json_write_string(out, text, false);
  }
}
