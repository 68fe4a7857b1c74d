/* Numbers and bytes as digits, and back. */
#include "functions/text/radix.h"

#include "functions/row.h"

void write_in_radix(Writer *out, uint64_t value, uint32_t radix) {
  uint8_t digits[64];
  size_t first = sizeof digits;
  do {
    digits[--first] = (uint8_t) "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value % radix];
    value /= radix;
  } while (value != 0);
  write_text(out, (Text){digits + first, sizeof digits - first});
}

static Outcome digits_of_long(Row *row, StringView *result) {
  write_in_radix(&row->out, (uint64_t)row_long(row, 0), (uint32_t)row->call->variant);
  return row_written(row, result);
}

static Outcome hex(Row *row, StringView *result) {
  write_hex(&row->out, row_text(row, 0), true);
  return row_written(row, result);
}

/* An odd digit is the first byte's. */
static Outcome unhex(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  uint32_t bits = 0;
  for (size_t i = 0; i < text.size; i++) {
    uint32_t digit = digit_value(text.data[i]);
    if (digit >= 16) {
      return ROW_FAILED;
    }
    bits = bits << 4 | digit;
    if ((text.size - i) % 2 == 1) {
      write_byte(&row->out, (uint8_t)bits);
    }
  }
  return row_written(row, result);
}

/* Reads digits for as long as they last. An overflow gives the largest value, and false. */
static bool read_digits(Text text, uint32_t radix, uint64_t *value) {
  *value = 0;
  for (size_t i = 0; i < text.size && digit_value(text.data[i]) < radix; i++) {
    if (__builtin_mul_overflow(*value, radix, value) ||
        __builtin_add_overflow(*value, digit_value(text.data[i]), value)) {
      *value = UINT64_MAX;
      return false;
    }
  }
  return true;
}

/* The result is unsigned, unless the base to convert to is negative. */
static Outcome convert_base(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  int32_t from = row_int(row, 1);
  bool is_signed = row_int(row, 2) < 0;
  int64_t to = is_signed ? -(int64_t)row_int(row, 2) : row_int(row, 2);
  size_t start = 0;
  while (start < text.size && text.data[start] == ' ') {
    start++;
  }
  if (start == text.size || MIN(from, to) < 2 || MAX(from, to) > MOST_RADIX) {
    return ROW_NULL;
  }
  bool negative = text.data[start] == '-';
  uint64_t value;
  if (!read_digits(text_slice(text, start + negative, text.size), (uint32_t)from, &value) &&
      row->call->expr.mode == EVAL_ANSI) {
    return ROW_FAILED;
  }
  bool high = value > INT64_MAX;
  if (is_signed && (negative || high)) {
    write_byte(&row->out, '-');
    value = high ? -value : value;
  } else if (negative) {
    value = high ? UINT64_MAX : -value;
  }
  write_in_radix(&row->out, value, (uint32_t)to);
  return row_written(row, result);
}

KERNEL(digits_of_long, STRING, LIVE_ROWS)
KERNEL(hex, STRING, LIVE_ROWS)
KERNEL(unhex, STRING, LIVE_ROWS)
KERNEL(convert_base, STRING, LIVE_ROWS)

const Function radix_functions[] = {
    {"bin", 1, .variant = 2, .signature = "l:s", .kernel = digits_of_long_kernel},
    {"hex_of_long", 1, .variant = 16, .signature = "l:s", .kernel = digits_of_long_kernel},
    {"hex", 1, .signature = "s:s", .kernel = hex_kernel},
    {"unhex", 1, .signature = "s:s", .kernel = unhex_kernel},
    {"conv", 3, .signature = "sii:s", .kernel = convert_base_kernel},
    {0},
};
