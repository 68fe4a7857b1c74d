/* Long division of the exact value, a digit at a time, until the digits so far, or those with the
 * last one raised, lie nearer to the value than to either of its neighbours.
 *
 * Java 17 departs from that in ways that show. It takes the narrower margin on both sides of a
 * power of two. It divides in ints or longs where the operands start out fitting, lets them
 * overflow, and accepts the upper margin itself only when it divides big integers. */
#include "functions/number/double_digits.h"

#include <math.h>

#include "functions/number/natural.h"

/* The value `mantissa` times two to `exponent`, whose neighbour above has the next mantissa. */
typedef struct {
  uint64_t mantissa;
  int exponent;
  bool narrow_below; /* the neighbour below is half as far away */
} Binary;

/* The terms of a division, as products of powers. The divisor is the worth of the first digit. */
typedef struct {
  DigitsRule rule;
  int exponent; /* of the first digit, which may turn out to be zero */
  uint64_t odd; /* the value's other factor */
  int value_twos;
  int value_fives; /* the margin has as many */
  int margin_twos; /* how far below the value a number may lie and still read back */
  int unit_twos;
  int unit_fives;
  bool double_above; /* it may lie twice as far above */
  bool includes_margins;
} Division;

/* One digit, and how the digits so far stand to the value. */
typedef struct {
  uint32_t digit;
  bool may_stay;
  bool may_rise;
  int past_half; /* the sign of twice the rest less the unit */
} Step;

/* The state of a division in words of 32, 64 or 128 bits. */
typedef struct {
  Int128 rest;
  Int128 margin;
  Int128 unit;
  int bits;
} Words;

/* The state of a division in big integers. */
typedef struct {
  Natural rest;
  Natural margin;
  Natural unit;
  Natural ten_units;
} Naturals;

static Int128 wrap(Int128 value, int bits) {
  if (bits == 32) {
    return (int32_t)value;
  }
  return bits == 64 ? (int64_t)value : value;
}

static Step step_in_words(const Division *division, void *state) {
  Words *words = state;
  Int128 ten_units = words->unit * 10;
  Step step = {.digit = words->bits <= 64
                            ? (uint32_t)((uint64_t)words->rest / (uint64_t)words->unit)
                            : (uint32_t)(words->rest / words->unit)};
  words->rest = (words->rest - words->unit * step.digit) * 10;
  words->margin = wrap(words->margin * 10, words->bits);
  Int128 reach = wrap(words->rest + words->margin * (1 + division->double_above), words->bits);
  bool overflowed = words->margin <= 0;
  step.may_stay = overflowed || words->rest < words->margin + division->includes_margins;
  step.may_rise = overflowed || reach > ten_units - division->includes_margins;
  step.past_half = (words->rest * 2 > ten_units) - (words->rest * 2 < ten_units);
  return step;
}

static Step step_in_naturals(const Division *division, void *state) {
  Naturals *naturals = state;
  Step step = {0};
  for (; natural_compare(&naturals->rest, &naturals->unit) >= 0; step.digit++) {
    natural_subtract(&naturals->rest, &naturals->unit);
  }
  natural_multiply(&naturals->rest, 10);
  natural_multiply(&naturals->margin, 10);
  Natural reach = naturals->rest;
  for (int i = 0; i <= division->double_above; i++) {
    natural_add(&reach, &naturals->margin);
  }
  bool includes_above = division->includes_margins || division->rule == DIGITS_JAVA_17;
  step.may_stay = natural_compare(&naturals->rest, &naturals->margin) < division->includes_margins;
  step.may_rise = natural_compare(&naturals->ten_units, &reach) < includes_above;
  if (step.may_stay && step.may_rise) {
    Natural twice = naturals->rest;
    natural_multiply(&twice, 2);
    step.past_half = natural_compare(&twice, &naturals->ten_units);
  }
  return step;
}

/* Whether Java makes another digit, though those so far would read back. */
static bool needs_another_digit(const Division *division, Digits digits, int steps) {
  if (division->rule == DIGITS_SHORTEST) {
    return digits.significand < 10;
  }
  return steps == 1 && (digits.exponent < -3 || digits.exponent >= 8);
}

ALWAYS_INLINE Digits divide_out(const Division *division, Step (*next)(const Division *, void *),
                                void *state) {
  Digits digits = {0, division->exponent};
  uint64_t all_nines = 0;
  for (int steps = 1;; steps++, digits.exponent--) {
    Step step = next(division, state);
    digits.significand = digits.significand * 10 + step.digit;
    all_nines = digits.significand == 0 ? 0 : all_nines * 10 + 9;
    if ((step.may_stay || step.may_rise) && !needs_another_digit(division, digits, steps)) {
      bool nearer_above = step.past_half > 0 || (step.past_half == 0 && step.digit % 2 == 1);
      digits.significand += step.may_rise && (!step.may_stay || nearer_above);
      bool carried = digits.significand > all_nines && digits.significand >= 10;
      return carried ? (Digits){digits.significand / 10, digits.exponent + 1} : digits;
    }
  }
}

static Int128 word_of(uint64_t factor, int fives, int twos) {
  Int128 value = factor;
  for (int i = 0; i < fives; i++) {
    value *= 5;
  }
  return value << twos;
}

/* Java's bound on the bits that a power of five adds. */
static int bits_of_fives(int fives) {
  return fives < 27 ? (fives * 2322 + 999) / 1000 : fives * 3;
}

static Digits divide(const Division *division) {
  int value_bits =
      (int)bit_width(division->odd) + division->value_twos + bits_of_fives(division->value_fives);
  int bits = MAX(value_bits, division->unit_twos + 1 + bits_of_fives(division->unit_fives + 1));
  bool shortest = division->rule == DIGITS_SHORTEST;
  if (bits < (shortest ? 116 : 64)) {
    int java_bits = bits < 32 ? 32 : 64;
    Words words = {word_of(division->odd, division->value_fives, division->value_twos),
                   word_of(1, division->value_fives, division->margin_twos),
                   word_of(1, division->unit_fives, division->unit_twos),
                   shortest ? 128 : java_bits};
    return divide_out(division, step_in_words, &words);
  }
  Naturals naturals = {natural_of(division->odd, division->value_fives, division->value_twos),
                       natural_of(1, division->value_fives, division->margin_twos),
                       natural_of(1, division->unit_fives, division->unit_twos),
                       natural_of(10, division->unit_fives, division->unit_twos)};
  return divide_out(division, step_in_naturals, &naturals);
}

/* The tangent to log10 at 1.5 gives the first digit's exponent, or one more. */
static int estimate_exponent(Binary binary) {
  int leading = 63 - __builtin_clzll(binary.mantissa);
  double fraction = (double)binary.mantissa / (double)((uint64_t)1 << leading);
  return (int)floor((fraction - 1.5) * 0.289529654 + 0.176091259 +
                    (binary.exponent + leading) * 0.301029995663981);
}

static Division start_division(Binary binary, DigitsRule rule) {
  int zeros = __builtin_ctzll(binary.mantissa);
  int exponent = estimate_exponent(binary);
  bool shortest = rule == DIGITS_SHORTEST;
  bool narrow = shortest ? binary.narrow_below : binary.mantissa >> zeros == 1;
  int value_fives = MAX(-exponent, 0);
  int unit_fives = MAX(exponent, 0);
  int margin_twos = binary.exponent - 1 - narrow + value_fives;
  int common_twos = MIN(margin_twos, unit_fives);
  return (Division){.rule = rule,
                    .exponent = exponent,
                    .odd = binary.mantissa >> zeros,
                    .value_twos = binary.exponent + zeros + value_fives - common_twos,
                    .value_fives = value_fives,
                    .margin_twos = margin_twos - common_twos,
                    .unit_twos = unit_fives - common_twos,
                    .unit_fives = unit_fives,
                    .double_above = shortest && narrow,
                    .includes_margins = shortest && binary.mantissa % 2 == 0};
}

static Digits without_zeros(Digits digits) {
  for (; digits.significand % 10 == 0; digits.exponent++) {
    digits.significand /= 10;
  }
  return digits;
}

/* Java 17 prints a whole number that fits a long from that long, and rounds off as many digits as
 * a quarter of the gap between neighbours has after its first. */
static Digits whole_number_digits(uint64_t value, int binary_exponent) {
  uint64_t quarter_gap = binary_exponent < 2 ? 0 : (uint64_t)1 << (binary_exponent - 2);
  uint64_t unit = 1;
  int exponent = 0;
  for (; unit * 10 <= quarter_gap; unit *= 10) {
    exponent++;
  }
  return without_zeros((Digits){(value + unit / 2) / unit, exponent});
}

static Digits digits_of(double value, uint64_t bits, int fraction_bits, int bias, DigitsRule rule) {
  uint64_t hidden_bit = (uint64_t)1 << fraction_bits;
  uint64_t fraction = bits & (hidden_bit - 1);
  int biased = (int)(bits >> fraction_bits);
  Binary binary = {biased == 0 ? fraction : fraction | hidden_bit,
                   MAX(biased, 1) - bias - fraction_bits, fraction == 0 && biased > 1};
  bool as_long = rule == DIGITS_JAVA_17 ? value < 0x1p63 : binary.exponent <= 0;
  if (as_long && value == (double)(int64_t)value) {
    return whole_number_digits((uint64_t)value, binary.exponent);
  }
  Division division = start_division(binary, rule);
  Digits digits = divide(&division);
  return rule == DIGITS_SHORTEST ? without_zeros(digits) : digits;
}

Digits double_digits(double value, DigitsRule rule) {
  return digits_of(value, load64(&value), 52, 1023, rule);
}

Digits float_digits(float value, DigitsRule rule) {
  return digits_of(value, load32(&value), 23, 127, rule);
}
