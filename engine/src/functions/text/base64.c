/* Base64, as Java's MIME encoder and its forgiving decoder have it. */
#include "functions/row.h"
#include "functions/text/radix.h"

enum {
  GROUP_BYTES = 3,
  GROUP_DIGITS = 4,
  LINE_BYTES = 57,
  NO_DIGIT = 64
};

static Outcome base64(Row *row, StringView *result) {
  static const uint8_t alphabet[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  Text bytes = row_text(row, 0);
  bool breaks_lines = row_flag(row, 1);
  for (size_t i = 0; i < bytes.size; i += GROUP_BYTES) {
    if (breaks_lines && i > 0 && i % LINE_BYTES == 0) {
      write_string(&row->out, "\r\n");
    }
    size_t size = MIN(bytes.size - i, GROUP_BYTES);
    uint32_t bits = __builtin_bswap32(load32(bytes.data + i)) & ~(UINT32_MAX >> 8 * size);
    uint8_t *digits = writer_extend(&row->out, GROUP_DIGITS);
    for (size_t digit = 0; digit < GROUP_DIGITS; digit++, bits <<= 6) {
      digits[digit] = digit <= size ? alphabet[bits >> 26] : '=';
    }
  }
  return row_written(row, result);
}

static uint32_t value_of(uint8_t byte) {
  uint32_t value = digit_value(byte);
  if (value == MOST_RADIX) {
    return byte == '+' ? 62 : byte == '/' ? 63 : NO_DIGIT;
  }
  return value < 10 ? 52 + value : value - 10 + (byte >= 'a' ? 26 : 0);
}

/* Whether the rest of the text, from the first = on, may end a group of that many digits. */
static bool is_padding(Text rest, size_t digits, bool strict) {
  size_t size = GROUP_DIGITS - digits;
  if (rest.size == 0) {
    return digits != 1;
  }
  if (digits < 2 || rest.size < size || rest.data[size - 1] != '=' ||
      (strict && rest.size > size)) {
    return false;
  }
  for (size_t i = size; i < rest.size; i++) {
    if (value_of(rest.data[i]) != NO_DIGIT) {
      return false;
    }
  }
  return true;
}

static bool is_space(uint8_t byte) {
  return (byte >= '\t' && byte <= '\r') || (byte >= 0x1C && byte <= ' ');
}

/* Skips whatever is no digit. If strict, it skips only ASCII's white space. */
static Outcome unbase64(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  bool strict = row_flag(row, 1);
  uint32_t bits = 0;
  size_t digits = 0;
  size_t i = 0;
  for (; i < text.size && text.data[i] != '='; i++) {
    uint32_t value = value_of(text.data[i]);
    if (value != NO_DIGIT) {
      bits = bits << 6 | value;
      if (digits > 0) {
        write_byte(&row->out, (uint8_t)(bits >> (6 - 2 * digits)));
      }
      digits = (digits + 1) % GROUP_DIGITS;
    } else if (strict && !is_space(text.data[i])) {
      return ROW_FAILED;
    }
  }
  bool complete = is_padding(text_slice(text, i, text.size), digits, strict);
  return complete ? row_written(row, result) : ROW_FAILED;
}

KERNEL(base64, STRING, LIVE_ROWS)
KERNEL(unbase64, STRING, LIVE_ROWS)

const Function base64_functions[] = {
    {"base64", 2, .signature = "sb:s", .kernel = base64_kernel},
    {"unbase64", 2, .signature = "sb:s", .kernel = unbase64_kernel},
    {0},
};
