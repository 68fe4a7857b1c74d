/* Reads a CSV token as Spark does: by Java's parsers, which are not those of a cast. */
#ifndef SERAC_CSV_NUMBERS_H
#define SERAC_CSV_NUMBERS_H

#include "functions/cast/real_text.h"
#include "functions/number/real.h"
#include "functions/text/utf8.h"

/* What a token has proved to be. */
typedef enum {
  TOKEN_VALUE,
  TOKEN_NULL,
  TOKEN_INVALID,
  TOKEN_UNSURE,
} TokenOutcome;

/* A number with at most a sign and a point. */
typedef struct {
  uint64_t digits; /* without the point; it wraps if there are over 19 */
  uint32_t count;
  uint32_t places; /* how many of them follow the point */
  bool is_negative;
} PlainNumber;

enum {
  PLAIN_DIGITS = 18 /* always fit a long */
};

static const uint64_t ZERO_DIGITS = 0x3030303030303030;

/* Ten to the power of each index. */
static const uint64_t SMALL_POWERS[PLAIN_DIGITS + 1] = {1,
                                                        10,
                                                        100,
                                                        1000,
                                                        10000,
                                                        100000,
                                                        1000000,
                                                        10000000,
                                                        100000000,
                                                        1000000000,
                                                        10000000000,
                                                        100000000000,
                                                        1000000000000,
                                                        10000000000000,
                                                        100000000000000,
                                                        1000000000000000,
                                                        10000000000000000,
                                                        100000000000000000,
                                                        1000000000000000000};

/* The top bit of each byte that is over nine, and perhaps of later ones. */
ALWAYS_INLINE uint64_t word_non_digits(uint64_t word) {
  return ((word + 0x7676767676767676) | word) & HIGH_BITS;
}

/* The number whose eight digits are a word's bytes, from the lowest on. */
ALWAYS_INLINE uint32_t word_number(uint64_t word) {
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (uint32_t)(word * 10000 + (word >> 32));
}

/* Appends the digits that come next to `value`, eight at a time, and returns how many there were.
 */
ALWAYS_INLINE uint32_t read_digit_run(Reader *reader, uint64_t *value) {
  const uint8_t *start = reader->next;
  for (size_t count = 8; count == 8; reader->next += count) {
    uint64_t word = load64(reader->next) ^ ZERO_DIGITS;
    uint64_t others = word_non_digits(word);
    count = others == 0 ? 8 : (size_t)__builtin_ctzll(others) / 8;
    count = MIN(count, (size_t)(reader->end - reader->next));
    *value =
        *value * SMALL_POWERS[count] + word_number(word << (32 - 4 * count) << (32 - 4 * count));
  }
  return (uint32_t)(reader->next - start);
}

/* Reads one to eight bytes after the sign at once. The digits before a point move up over it. */
ALWAYS_INLINE bool read_short_number(Text text, bool may_have_point, PlainNumber *number) {
  uint64_t word = (load64(text.data) ^ ZERO_DIGITS) << (64 - 8 * text.size);
  uint64_t others = word_non_digits(word);
  number->count = (uint32_t)text.size;
  if (may_have_point && others != 0) {
    uint32_t point = (uint32_t)__builtin_ctzll(others) - 7;
    uint64_t before = word & (((uint64_t)1 << point) - 1);
    word ^= (uint64_t)('.' ^ '0') << point;
    others = (others & (others - 1)) | (uint8_t)(word >> point);
    word = (word ^ before) | before << 8;
    number->places = 7 - point / 8;
    number->count--;
  }
  number->digits = word_number(word);
  return others == 0 && number->count > 0;
}

/* Whether a token is such a number, with at least one digit. */
ALWAYS_INLINE bool read_plain_number(Text token, bool may_have_point, PlainNumber *number) {
  Reader reader = {token.data, token.data + token.size};
  *number = (PlainNumber){.is_negative = token.data[0] == '-' && token.size > 0};
  reader.next += number->is_negative || (token.data[0] == '+' && token.size > 0);
  Text unsigned_part = {reader.next, (size_t)(reader.end - reader.next)};
  if (unsigned_part.size - 1 < 8) {
    return read_short_number(unsigned_part, may_have_point, number);
  }
  number->count = read_digit_run(&reader, &number->digits);
  if (may_have_point && read_character(&reader, '.')) {
    number->places = read_digit_run(&reader, &number->digits);
    number->count += number->places;
  }
  return reader_done(&reader) && number->count > 0;
}

/* The rest of token_integer. */
TokenOutcome token_rare_integer(Text token, int64_t *value);

/* Reads an integer from `-highest - 1` to `highest`. */
ALWAYS_INLINE TokenOutcome token_integer(Text token, int64_t highest, int64_t *value) {
  PlainNumber number;
  if (LIKELY(read_plain_number(token, false, &number) && number.count <= PLAIN_DIGITS)) {
    *value = number.is_negative ? -(int64_t)number.digits : (int64_t)number.digits;
  } else {
    TokenOutcome outcome = token_rare_integer(token, value);
    if (outcome != TOKEN_VALUE) {
      return outcome;
    }
  }
  return *value >= -highest - 1 && *value <= highest ? TOKEN_VALUE : TOKEN_INVALID;
}

/* The rest of token_real. */
TokenOutcome token_rare_real(Text token, bool as_float, double *value);

/* Reads the nearest double or float. */
ALWAYS_INLINE TokenOutcome token_real(Text token, bool as_float, double *value) {
  PlainNumber number;
  if (UNLIKELY(!read_plain_number(token, true, &number) || number.count > PLAIN_DIGITS + 1)) {
    return token_rare_real(token, as_float, value);
  }
  double magnitude = real_nearest(number.digits, -(int64_t)number.places, as_float);
  *value = number.is_negative ? -magnitude : magnitude;
  return TOKEN_VALUE;
}

/* Reads any decimal, without its point. Commas are ignored, and a half is rounded up. */
TokenOutcome token_decimal(Text token, Type type, Int128 *value);

/* Reads `true` or `false`, in any case. */
TokenOutcome token_boolean(Text token, uint8_t *value);

#endif
