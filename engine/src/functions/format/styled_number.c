/* Prints numbers as Java's DecimalFormat and Formatter do in the US locale. The planner reads their
 * patterns, and sends a Style. Both round the digits that Java prints for a double, not its value:
 * Formatter half up, and DecimalFormat half even, with a look at the value if the digits tie. */
#include <math.h>

#include "functions/cast/write_text.h"
#include "functions/number/decimal.h"
#include "functions/number/real_digits.h"

enum {
  MOST_STYLED_DIGITS = 100, /* that a style asks for, on either side of the point */
  DOUBLE_WHOLE_DIGITS = 311,
  EXACT_POWERS = 22 /* of ten, in a double */
};

/* The variants. */
typedef enum {
  AS_DECIMAL_FORMAT,
  AS_FIXED,     /* %d and %f */
  AS_SCIENTIFIC /* %e */
} Manner;

/* The literal arguments after the number, in this order. */
typedef struct {
  Text prefixes[2]; /* of a positive number and of a negative one, as for the next */
  Text suffixes[2];
  int least_whole; /* digits before the point */
  int least_places;
  int most_places;
  int group;      /* digits between commas; zero for no commas */
  int zero_width; /* zeros after the prefix fill the text out to this size */
  int shift;      /* the power of ten by which a percentage is multiplied */
  double unit;    /* ten to the power `most_places`, if that is exact; else NaN */
} Style;

/* A magnitude: `digits` times ten to the power `exponent`. */
typedef struct {
  UInt128 digits;
  int exponent;
} Number;

ALWAYS_INLINE Number round_number(Number number, int places, bool half_even) {
  int dropped = -number.exponent - places;
  if (dropped <= 0) {
    return number;
  }
  if (dropped > DECIMAL_MAX_PRECISION) {
    return (Number){0, -places};
  }
  UInt128 unit = (UInt128)power_of_ten((uint32_t)dropped);
  UInt128 kept = (number.digits | unit) <= UINT64_MAX ? (uint64_t)number.digits / (uint64_t)unit
                                                      : number.digits / unit;
  UInt128 rest = number.digits - kept * unit;
  kept += rest > unit / 2 || (rest == unit / 2 && (!half_even || kept % 2 == 1));
  return (Number){kept, -places};
}

/* Rounds a double that is far from a tie, where its digits and its value agree. */
ALWAYS_INLINE bool round_quickly(const Style *style, double value, Number *number) {
  double scaled = value * style->unit;
  if (!(scaled < 0x1p44)) {
    return false;
  }
  int64_t nearest = (int64_t)(scaled + 0.5); /* NOLINT(bugprone-incorrect-roundings): no tie */
  *number = (Number){(uint64_t)nearest, -style->most_places};
  return fabs(scaled - (double)nearest) < 0.49;
}

static Number digits_of(const Row *row, double value) {
  Digits digits = value == 0 ? (Digits){0} : real_digits(row->call->context, value, false);
  return (Number){digits.significand, digits.exponent};
}

/* Returns false where versions of Java differ, or go by more than the value. */
static bool round_as_decimal_format(const Row *row, double value, Number *number) {
  const Style *style = row->call->state;
  if (!(value < 0x1p53) || (value != 0 && value < 0x1p-19)) {
    return false;
  }
  Number exact = digits_of(row, value);
  *number = round_number(exact, style->most_places, true);
  if (exact.exponent != -style->most_places - 1 || (uint64_t)exact.digits % 10 != 5) {
    return true;
  }
  uint64_t below = (uint64_t)exact.digits / 10;
  double excess = fma(value, style->unit, -((double)below + 0.5));
  if (excess != 0) {
    number->digits = below + (excess > 0);
  }
  return below < (uint64_t)1 << 52 && !isnan(excess) && (below > 0 || style->most_places < 3);
}

ALWAYS_INLINE uint8_t *write_affix(uint8_t *text, Text affix) {
  for (size_t i = 0; i < affix.size; i++) {
    *text++ = affix.data[i];
  }
  return text;
}

ALWAYS_INLINE uint8_t *write_grouped(uint8_t *text, const uint8_t *digits, int count, int group) {
  int run = group == 0 ? count : (count + group - 1) % group + 1;
  for (int i = 0; i < count; i++, run--) {
    if (run == 0) {
      *text++ = ',';
      run = group;
    }
    *text++ = digits[i];
  }
  return text;
}

/* Writes a rounded number with its commas and its point. */
ALWAYS_INLINE uint8_t *write_magnitude(uint8_t *text, const Style *style, Number number) {
  uint8_t digits[2 * MOST_STYLED_DIGITS + DOUBLE_WHOLE_DIGITS];
  int places = MAX(-number.exponent, 0);
  int zeros = number.digits == 0 ? 0 : MAX(number.exponent, 0);
  uint8_t *end = write_wide_digits(digits, number.digits, places + style->least_whole - zeros);
  for (int i = 0; i < zeros; i++) {
    *end++ = '0';
  }
  int whole = number.digits == 0 ? style->least_whole : (int)(end - digits) - places;
  while (places > style->least_places && digits[whole + places - 1] == '0') {
    places--;
  }
  text = write_grouped(text, digits, whole, style->group);
  if (places == 0 && style->least_places == 0) {
    return whole == 0 ? write_word(text, "0") : text;
  }
  *text++ = '.';
  for (int i = 0; i < MAX(places, style->least_places); i++) {
    *text++ = i < places ? digits[whole + i] : '0';
  }
  return text;
}

static uint8_t *write_scientific(uint8_t *text, const Style *style, Number number) {
  int places = digit_count((uint64_t)number.digits) - 1;
  int exponent = number.exponent + places;
  number = round_number((Number){number.digits, -places}, style->most_places, false);
  if (number.digits == (UInt128)power_of_ten((uint32_t)(1 - number.exponent))) {
    number.digits /= 10;
    exponent++;
  }
  text = write_word(write_magnitude(text, style, number), exponent < 0 ? "e" : "e+");
  return write_signed(text, exponent, 2);
}

ALWAYS_INLINE Outcome give_styled(Row *row, bool negative, Number number, StringView *result) {
  const Style *style = row->call->state;
  Text prefix = style->prefixes[negative];
  Text suffix = style->suffixes[negative];
  int whole = DECIMAL_MAX_PRECISION + style->least_whole + MAX(number.exponent, 0);
  uint8_t *start =
      writer_extend(&row->out, prefix.size + suffix.size +
                                   (size_t)(2 * whole + style->most_places + style->zero_width));
  uint8_t *body = write_affix(start, prefix);
  uint8_t *end = row->call->variant == AS_SCIENTIFIC ? write_scientific(body, style, number)
                                                     : write_magnitude(body, style, number);
  end = write_affix(end, suffix);
  ptrdiff_t zeros = style->zero_width - (end - start);
  if (zeros > 0) {
    memmove(body + zeros, body, (size_t)(end - body));
    memset(body, '0', (size_t)zeros);
    end += zeros;
  }
  return row_written_to(row, end, result);
}

static Outcome style_exact(Row *row, StringView *result) {
  const Style *style = row->call->state;
  Int128 value = row->operands[0].storage == STORAGE_INT32 ? row_int(row, 0) : row_decimal(row, 0);
  Number number = {decimal_magnitude(value), style->shift - argument_type(row->call, 0).scale};
  return give_styled(row, value < 0, round_number(number, style->most_places, true), result);
}

static Outcome give_unbounded(Row *row, double value, StringView *result) {
  const Style *style = row->call->state;
  if (isnan(value)) {
    write_string(&row->out, "NaN");
  } else {
    write_text(&row->out, style->prefixes[value < 0]);
    write_string(&row->out, "Infinity");
    write_text(&row->out, style->suffixes[value < 0]);
  }
  return row_written(row, result);
}

static Outcome style_real(Row *row, StringView *result) {
  const Style *style = row->call->state;
  Manner manner = (Manner)row->call->variant;
  double value = row_real(row, 0) * (style->shift == 0 ? 1 : 100);
  Number number;
  if (manner == AS_SCIENTIFIC || !round_quickly(style, fabs(value), &number)) {
    if (manner == AS_DECIMAL_FORMAT) {
      if (!round_as_decimal_format(row, fabs(value), &number)) {
        return ROW_FAILED;
      }
    } else if (!isfinite(value)) {
      return give_unbounded(row, value, result);
    } else {
      number = digits_of(row, fabs(value));
      number = manner == AS_FIXED ? round_number(number, style->most_places, false) : number;
    }
  }
  return give_styled(row, signbit(value) != 0, number, result);
}

KERNEL(style_exact, STRING, LIVE_ROWS)
KERNEL(style_real, STRING, LIVE_ROWS)

static int literal_count(const Call *call, uint32_t argument) {
  int count = literal_int(call, argument);
  call_require(call, count >= 0 && count <= MOST_STYLED_DIGITS);
  return count;
}

static void prepare_styled(Call *call) {
  TypeKind kind = argument_type(call, 0).kind;
  bool is_real = kind == TYPE_FLOAT || kind == TYPE_DOUBLE;
  bool is_exact = (kind >= TYPE_BYTE && kind <= TYPE_LONG) || kind == TYPE_DECIMAL;
  Style *style = CONTEXT_NEW(call->context, Style, 1);
  *style = (Style){{literal_text(call, 1), literal_text(call, 2)},
                   {literal_text(call, 3), literal_text(call, 4)},
                   literal_count(call, 5),
                   literal_count(call, 6),
                   literal_count(call, 7),
                   literal_count(call, 8),
                   literal_count(call, 9),
                   literal_count(call, 10)};
  style->unit =
      style->most_places <= EXACT_POWERS ? (double)power_of_ten((uint32_t)style->most_places) : NAN;
  call_require(call, call->expr.type.kind == TYPE_STRING &&
                         (is_real || (is_exact && call->variant != AS_SCIENTIFIC)) &&
                         style->least_places <= style->most_places &&
                         (style->shift == 0 || style->shift == 2));
  call->state = style;
  call->operand_count = 1;
  call->kernel = is_real ? style_real_kernel : style_exact_kernel;
}

const Function styled_number_functions[] = {
    {"decimal_format", 11, prepare_styled, AS_DECIMAL_FORMAT},
    {"printf_fixed", 11, prepare_styled, AS_FIXED},
    {"printf_scientific", 11, prepare_styled, AS_SCIENTIFIC},
    {0},
};
