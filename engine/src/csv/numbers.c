#include "csv/numbers.h"

/* Java reads the digits of every script, and folds the case of more letters than ASCII has. */
static TokenOutcome unread(Text token) {
  return text_is_ascii(token) ? TOKEN_INVALID : TOKEN_UNSURE;
}

static Reader reader_of_token(Text token) {
  return (Reader){token.data, token.data + token.size};
}

TokenOutcome token_rare_integer(Text token, int64_t *value) {
  Reader reader = reader_of_token(token);
  bool is_negative = read_minus(&reader);
  bool has_digits = reader_at_digit(&reader);
  while (read_character(&reader, '0')) {
  }
  uint64_t magnitude;
  read_digits(&reader, 0, PLAIN_DIGITS + 1, &magnitude);
  *value = (int64_t)(is_negative ? -magnitude : magnitude);
  return has_digits && reader_done(&reader) && magnitude <= (uint64_t)INT64_MAX + is_negative
             ? TOKEN_VALUE
             : unread(token);
}

/* A cast reads all that Java does, and more spellings of what is not finite. */
TokenOutcome token_rare_real(Text token, bool as_float, double *value) {
  Reader reader = reader_of_token(token);
  if (!real_from_text(reader, as_float, value)) {
    return TOKEN_INVALID;
  }
  (void)read_minus(&reader);
  return isfinite(*value) || reader_is(reader, "Infinity") || reader_is(reader, "NaN")
             ? TOKEN_VALUE
             : TOKEN_UNSURE;
}

static TokenOutcome read_scaled(Text token, uint32_t precision, int scale, Int128 *value) {
  Reader reader = reader_of_token(token);
  bool is_negative = read_minus(&reader);
  Int128 tenth = precision == 0 ? 0 : power_of_ten(precision - 1);
  Int128 magnitude = 0;
  int places = -1; /* until the point */
  bool has_digits = false;
  bool overflows = false;
  bool rises = false;
  for (; !reader_done(&reader); reader.next++) {
    uint8_t byte = *reader.next;
    if (reader_at_digit(&reader)) {
      has_digits = true;
      rises |= places == scale && byte >= '5';
      overflows |= places < scale && magnitude >= tenth;
      magnitude = places < scale && !overflows ? magnitude * 10 + (byte - '0') : magnitude;
      places += places >= 0 && places <= scale;
    } else if (byte == '.' && places < 0) {
      places = 0;
    } else if (byte != ',') {
      return byte == '+' || byte == '-' ? TOKEN_UNSURE : unread(token);
    }
  }
  for (places = MAX(places, 0); places < scale && !overflows; places++) {
    overflows = magnitude >= tenth;
    magnitude *= overflows ? 1 : 10;
  }
  magnitude += rises;
  *value = is_negative ? -magnitude : magnitude;
  return has_digits && !overflows && magnitude < tenth * 10 ? TOKEN_VALUE : TOKEN_INVALID;
}

/* Spark itself writes a zero or a tiny decimal with an exponent, which only moves the point. */
TokenOutcome token_decimal(Text token, Type type, Int128 *value) {
  size_t mark = 0;
  while (mark < token.size && ascii_lower(token.data[mark]) != 'e') {
    mark++;
  }
  int64_t exponent = 0;
  if (mark < token.size) {
    Text digits = text_slice(token, mark + 1, token.size);
    if (token_integer(digits, INT8_MAX, &exponent) != TOKEN_VALUE || type.scale + exponent < 0) {
      return TOKEN_UNSURE;
    }
  }
  return read_scaled(text_slice(token, 0, mark), type.precision, type.scale + (int)exponent, value);
}

TokenOutcome token_boolean(Text token, uint8_t *value) {
  *value = reader_is_any_case(reader_of_token(token), "true");
  return *value || reader_is_any_case(reader_of_token(token), "false") ? TOKEN_VALUE
                                                                       : unread(token);
}
