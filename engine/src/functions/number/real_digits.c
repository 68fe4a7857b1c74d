/* For everyday values, every Java prints the fewest digits that read back. Those of most are found
 * here in 128-bit integers, and those of tiny ones by the C++ library. For the rest, versions of
 * Java differ, so the host is asked: how it prints large whole numbers, and else for each value. */
#include "functions/number/real_digits.h"

#include <float.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "vector/type.h"

/* What std::to_chars returns. */
typedef struct {
  char *end;
  int error;
} Printed;

enum {
  SCIENTIFIC = 1,  /* of std::chars_format */
  MOST_PLACES = 27 /* five to this power fits in 64 bits */
};

#ifdef __APPLE__
#define TO_CHARS(type) __asm__("__ZNSt3__18to_charsEPcS0_" type "NS_12chars_formatE")
#else
#define TO_CHARS(type) __asm__("_ZSt8to_charsPcS_" type "St12chars_format")
#endif

/* Two overloads of std::to_chars, by their names in the library's stable binary interface. */
Printed double_to_chars(char *start, char *end, double value, int format) TO_CHARS("d");
Printed float_to_chars(char *start, char *end, float value, int format) TO_CHARS("f");

/* A normal float or double: `units` times its last bit's worth, two to the power `exponent`. */
typedef struct {
  uint64_t units;
  int exponent;
} Binary;

static Binary binary_of(double value, bool is_float) {
  uint64_t bits = load64(&value);
  uint64_t first = (uint64_t)1 << (DBL_MANT_DIG - 1);
  int unused = is_float ? DBL_MANT_DIG - FLT_MANT_DIG : 0;
  return (Binary){((bits & (first - 1)) | first) >> unused, (int)(bits / first) - 1075 + unused};
}

/* The exponent of the greatest power of ten that a power of two reaches, up to 2^1000. */
static int decimal_exponent(int binary_exponent) {
  return binary_exponent * 78913 >> 18;
}

static Digits without_zeros(Digits digits) {
  static const uint32_t powers[] = {100000000, 100000000, 10000, 100, 10};
  static const uint8_t zeros[] = {8, 8, 4, 2, 1};
#pragma GCC unroll 5
  for (size_t i = 0; i < COUNT_OF(powers); i++) {
    if (digits.significand % powers[i] == 0) {
      digits = (Digits){digits.significand / powers[i], digits.exponent + zeros[i]};
    }
  }
  return digits;
}

/* Found by comparing Java 17 with the library. It prints other digits only for large whole numbers
 * and small powers of two. Later versions do so only for subnormal numbers. */
static bool has_shortest_digits(double value, bool is_float) {
  bool is_power_of_two = load64(&value) << 12 == 0;
  double least = is_float ? FLT_MIN : DBL_MIN;
  return value >= (is_power_of_two ? 0x1p-20 : least) && value < (is_float ? 0x1p24 : 0x1p53);
}

/* The shortest digits of a value with a fraction, unless it is too small. With `places` digits
 * after the point, one to ten numbers read back as the value. The one that ends in zero is the
 * shortest, and if there is none then the nearest is taken. */
static bool find_shortest(Binary binary, Digits *digits) {
  int places = decimal_exponent(-binary.exponent) + 1;
  int shift = -binary.exponent - places + 1;
  if (places > MOST_PLACES || (binary.units & (binary.units - 1)) == 0) {
    return false; /* a power of two is nearer to the value below it than to that above */
  }
  uint64_t half_unit = (uint64_t)(power_of_ten((uint32_t)places) >> places);
  UInt128 scaled = (UInt128)(2 * binary.units) * half_unit;
  uint64_t tens = (uint64_t)((scaled + half_unit) >> shift) / 10;
  if ((UInt128)(tens * 10) << shift > scaled - half_unit) {
    *digits = without_zeros((Digits){tens, 1 - places});
    return true;
  }
  UInt128 under_half = ((UInt128)1 << (shift - 1)) - 1;
  *digits = (Digits){(uint64_t)((scaled + under_half + (scaled >> shift & 1)) >> shift), -places};
  return true;
}

/* Reads digits, perhaps with a point, and then perhaps an exponent. */
static Digits read_digits(const char *text) {
  Digits digits = {0};
  bool past_point = false;
  for (; *text != 0 && *text <= '9'; text++) {
    if (*text == '.') {
      past_point = true;
    } else {
      digits.significand = digits.significand * 10 + (uint64_t)(*text - '0');
      digits.exponent -= past_point;
    }
  }
  digits.exponent += *text == 0 ? 0 : (int)strtol(text + 1, NULL, 10);
  return digits;
}

static Digits ask_library(double value, bool is_float) {
  char text[SERAC_REAL_TEXT_BYTES] = {0};
  char *end = text + sizeof text - 1;
  (void)(is_float ? float_to_chars(text, end, (float)value, SCIENTIFIC)
                  : double_to_chars(text, end, value, SCIENTIFIC));
  return read_digits(text);
}

static Digits ask_host(Context *context, double value, bool is_float) {
  char text[SERAC_REAL_TEXT_BYTES] = {0};
  const SeracHost *host = context_host(context);
  if (!host->print_real(host->state, value, is_float, text)) {
    context_raise(context, SERAC_ERROR_HOST, "the host could not print a number");
  }
  return read_digits(text);
}

/* Whether the host prints the shortest digits of large numbers, as Java does from version 19. */
static bool host_prints_shortest(Context *context) {
  static _Atomic uint64_t sample; /* a process has one JVM */
  if (sample == 0) {
    sample = ask_host(context, 0x1p30, true).significand;
  }
  return sample == 10737418;
}

/* Earlier versions round a whole number below 2^63 at the greatest power of ten that is within a
 * quarter of its last bit. */
static Digits round_whole(uint64_t whole, Binary binary) {
  int dropped = decimal_exponent(MAX(binary.exponent - 2, 0));
  uint64_t unit = (uint64_t)power_of_ten((uint32_t)dropped);
  return without_zeros((Digits){(whole + unit / 2) / unit, dropped});
}

Digits real_digits(Context *context, double value, bool is_float) {
  Binary binary = binary_of(value, is_float);
  if (has_shortest_digits(value, is_float)) {
    Digits digits = {(uint64_t)(int64_t)value, 0};
    if ((double)(int64_t)value == value) {
      return without_zeros(digits);
    }
    return find_shortest(binary, &digits) ? digits : ask_library(value, is_float);
  }
  if (value > 1 && host_prints_shortest(context)) {
    return ask_library(value, is_float);
  }
  return value > 1 && value < 0x1p63 ? round_whole((uint64_t)value, binary)
                                     : ask_host(context, value, is_float);
}
