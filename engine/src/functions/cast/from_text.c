/* Casts from strings to booleans and numbers. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "functions/cast/real_text.h"
#include "functions/number/integer.h"
#include "functions/number/real.h"
#include "functions/row.h"

ALWAYS_INLINE Outcome parse_boolean(Row *row, uint8_t *result) {
  const StringView *text = row_view(row, 0);
  static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
  Reader reader = reader_trim(reader_of(text), TRIM_AS_SPARK);
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (reader_is_any_case(reader, words[i])) {
      *result = i % 2;
      return ROW_VALUE;
    }
  }
  return ROW_FAILED;
}

/* Legacy mode drops a fraction, and takes a lone point for zero. */
ALWAYS_INLINE Outcome parse_long(Row *row, int64_t *result) {
  const StringView *text = row_view(row, 0);
  Reader reader = reader_trim(reader_of(text), TRIM_AS_SPARK);
  bool negative = read_minus(&reader);
  if (reader_done(&reader)) {
    return ROW_FAILED;
  }
  while (read_character(&reader, '0')) {
  }
  uint64_t magnitude;
  read_digits(&reader, 0, 19, &magnitude);
  if (row->call->expr.mode == EVAL_LEGACY && read_character(&reader, '.')) {
    skip_digits(&reader);
  }
  *result = (int64_t)(negative ? -magnitude : magnitude);
  return row_valid_if(reader_done(&reader) && magnitude <= (uint64_t)INT64_MAX + negative);
}

static Outcome parse_int(Row *row, int32_t *result) {
  int64_t value;
  return row_valid_if(parse_long(row, &value) == ROW_VALUE &&
                      integer_narrow(row->call, value, result) && *result == value);
}

enum {
  NUMERAL_DIGITS = 800 /* no more can decide how a double is rounded, but for being nonzero */
};

/* An exponent stops growing here, far beyond what any string's digits can offset. */
static const int64_t EXPONENT_CAP = INT64_C(1) << 40;

typedef enum {
  DIGITS_DECIMAL,
  DIGITS_HEXADECIMAL,
  DIGITS_ANY_SCRIPT, /* BigDecimal reads the digits of every script that fit a Java char */
} Alphabet;

/* A number as a whole number of digits, without leading zeros, and the place of the last. */
typedef struct {
  uint8_t digits[NUMERAL_DIGITS + 1];
  int count;
  int64_t shift; /* how many places left of the point the last digit kept lies */
  int64_t fraction_digits;
  int64_t exponent; /* as written */
  bool has_exponent;
} Numeral;

/* Every script's digits are ten consecutive characters. */
static int read_foreign_digit(Reader *reader) {
  int32_t character;
  utf8proc_ssize_t size = utf8proc_iterate(reader->next, reader->end - reader->next, &character);
  if (size < 0 || character > 0xffff || utf8proc_category(character) != UTF8PROC_CATEGORY_ND) {
    return -1;
  }
  reader->next += size;
  int before = 0;
  while (utf8proc_category(character - before - 1) == UTF8PROC_CATEGORY_ND) {
    before++;
  }
  return before % 10;
}

/* Returns -1 if no digit comes next. */
ALWAYS_INLINE int read_digit(Reader *reader, Alphabet alphabet) {
  if (reader_at_digit(reader)) {
    return *reader->next++ - '0';
  }
  uint8_t byte = reader_done(reader) ? 0 : ascii_lower(*reader->next);
  if (alphabet == DIGITS_HEXADECIMAL && byte >= 'a' && byte <= 'f') {
    reader->next++;
    return byte - 'a' + 10;
  }
  return alphabet == DIGITS_ANY_SCRIPT && byte >= 0x80 ? read_foreign_digit(reader) : -1;
}

static bool read_significand(Reader *reader, Alphabet alphabet, Numeral *numeral) {
  bool has_digits = false;
  bool inexact = false;
  numeral->count = 0;
  numeral->shift = numeral->fraction_digits = 0;
  for (int after_point = 0; after_point < 2; after_point++) {
    for (int digit; (digit = read_digit(reader, alphabet)) >= 0; has_digits = true) {
      numeral->fraction_digits += after_point;
      if (numeral->count == NUMERAL_DIGITS) {
        numeral->shift++;
        inexact |= digit != 0;
      } else if (digit != 0 || numeral->count > 0) {
        numeral->digits[numeral->count++] = (uint8_t)digit;
      }
    }
    if (after_point == 0 && !read_character(reader, '.')) {
      break;
    }
  }
  if (inexact) {
    numeral->digits[numeral->count++] = 1;
  }
  numeral->shift -= numeral->fraction_digits + inexact;
  return has_digits;
}

static bool read_numeral(Reader *reader, Alphabet alphabet, Numeral *numeral) {
  bool hexadecimal = alphabet == DIGITS_HEXADECIMAL;
  bool valid = read_significand(reader, alphabet, numeral);
  numeral->exponent = 0;
  numeral->has_exponent = read_any_case(reader, hexadecimal ? "p" : "e", 1);
  if (numeral->has_exponent) {
    int sign = read_minus(reader) ? -1 : 1;
    const uint8_t *start = reader->next;
    for (int digit; (digit = read_digit(reader, hexadecimal ? DIGITS_DECIMAL : alphabet)) >= 0;) {
      numeral->exponent = MIN(numeral->exponent * 10 + digit, EXPONENT_CAP);
    }
    numeral->exponent *= sign;
    valid &= reader->next != start;
  }
  return valid;
}

/* The first `count` digits, with zeros after the last. */
static Int128 leading_digits(const Numeral *numeral, int64_t count) {
  Int128 value = 0;
  for (int i = 0; i < count; i++) {
    value = value * 10 + (i < numeral->count ? numeral->digits[i] : 0);
  }
  return value;
}

static Outcome parse_decimal(Row *row, Int128 *result) {
  const StringView *text = row_view(row, 0);
  Reader reader = reader_trim(reader_of(text), TRIM_AS_JAVA);
  bool negative = read_minus(&reader);
  Numeral numeral;
  if (!read_numeral(&reader, DIGITS_ANY_SCRIPT, &numeral) || !reader_done(&reader) ||
      numeral.exponent > INT32_MAX || numeral.fraction_digits - numeral.exponent > INT32_MAX) {
    return ROW_FAILED;
  }
  Type type = row->call->expr.type;
  int64_t kept =
      numeral.count == 0 ? 0 : numeral.count + numeral.shift + numeral.exponent + type.scale;
  if (kept > type.precision) {
    return ROW_FAILED;
  }
  bool rises = kept >= 0 && kept < numeral.count && numeral.digits[kept] >= 5;
  Int128 magnitude = leading_digits(&numeral, kept) + rises;
  *result = negative ? -magnitude : magnitude;
  return row_valid_if(magnitude < power_of_ten(type.precision));
}

/* Fails on a zero with an exponent and on a huge exponent, which older Sparks treat otherwise. */
static Outcome validate_exponent(Row *row, StringView *result) {
  const StringView *text = row_view(row, 0);
  Reader reader = reader_trim(reader_of(text), TRIM_AS_JAVA);
  (void)read_minus(&reader);
  Numeral numeral;
  *result = *text;
  return row_valid_if(!read_numeral(&reader, DIGITS_ANY_SCRIPT, &numeral) ||
                      numeral.exponent == 0 ||
                      (numeral.count > 0 && llabs(numeral.exponent) <= NUMERAL_DIGITS));
}

static double numeral_as_real(const Numeral *numeral, bool hexadecimal, bool as_float) {
  int64_t exponent = numeral->exponent + numeral->shift * (hexadecimal ? 4 : 1);
  if (!hexadecimal && numeral->count <= 19) {
    return real_nearest((uint64_t)leading_digits(numeral, numeral->count), exponent, as_float);
  }
  char text[NUMERAL_DIGITS + 32] = "0x0"; /* without a point, so that any locale will do */
  char *end = text + strlen(text);
  for (int i = 0; i < numeral->count; i++) {
    *end++ = "0123456789abcdef"[numeral->digits[i]];
  }
  (void)snprintf(end, 24, "%c%" PRId64, hexadecimal ? 'p' : 'e', exponent);
  const char *start = hexadecimal ? text : text + strlen("0x");
  return as_float ? strtof(start, NULL) : strtod(start, NULL);
}

/* Java's syntax, and Spark's further spellings of NaN and infinity. */
bool real_from_text(Reader text, bool as_float, double *result) {
  Reader whole = reader_trim(text, TRIM_AS_JAVA);
  Reader reader = whole;
  double sign = read_minus(&reader) ? -1 : 1;
  if (reader_is(reader, "NaN") || reader_is_any_case(whole, "nan")) {
    *result = NAN;
    return true;
  }
  if (reader_is_any_case(reader, "inf") || reader_is_any_case(reader, "infinity")) {
    *result = sign * INFINITY;
    return true;
  }
  bool hexadecimal = read_any_case(&reader, "0x", 2);
  Numeral numeral;
  if (!read_numeral(&reader, hexadecimal ? DIGITS_HEXADECIMAL : DIGITS_DECIMAL, &numeral) ||
      (hexadecimal && !numeral.has_exponent)) {
    *result = 0;
    return false;
  }
  *result = sign * numeral_as_real(&numeral, hexadecimal, as_float);
  return reader_done(&reader) || reader_is_any_case(reader, "d") || reader_is_any_case(reader, "f");
}

ALWAYS_INLINE Outcome parse_double(Row *row, double *result) {
  const StringView *text = row_view(row, 0);
  return row_valid_if(real_from_text(reader_of(text), false, result));
}

ALWAYS_INLINE Outcome parse_float(Row *row, float *result) {
  const StringView *text = row_view(row, 0);
  double value;
  bool valid = real_from_text(reader_of(text), true, &value);
  *result = (float)value;
  return row_valid_if(valid);
}

KERNEL(parse_boolean, BOOL, LIVE_ROWS)
KERNEL(parse_int, INT32, LIVE_ROWS)
KERNEL(parse_long, INT64, LIVE_ROWS)
KERNEL(parse_float, FLOAT, LIVE_ROWS)
KERNEL(parse_double, DOUBLE, LIVE_ROWS)
KERNEL(parse_decimal, DECIMAL, LIVE_ROWS)
KERNEL(validate_exponent, STRING, LIVE_ROWS)

static void prepare_from_text(Call *call) {
  static const Kernel kernels[TYPE_VARIANT + 1] = {
      [TYPE_BOOLEAN] = parse_boolean_kernel, [TYPE_BYTE] = parse_int_kernel,
      [TYPE_SHORT] = parse_int_kernel,       [TYPE_INT] = parse_int_kernel,
      [TYPE_LONG] = parse_long_kernel,       [TYPE_FLOAT] = parse_float_kernel,
      [TYPE_DOUBLE] = parse_double_kernel,   [TYPE_DECIMAL] = parse_decimal_kernel};
  call_require(call, argument_type(call, 0).kind == TYPE_STRING);
  call->kernel = kernels[call->expr.type.kind];
}

const Function from_text_functions[] = {
    {"text_to_number", 1, prepare_from_text},
    {"validate_exponent", 1, .signature = "s:s", .kernel = validate_exponent_kernel},
    {0},
};
