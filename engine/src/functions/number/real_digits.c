/* For everyday values, every Java prints the fewest digits that read back, which the C++ library
 * finds. For the rest, versions of Java differ, so the host is asked. */
#include "functions/number/real_digits.h"

#include <float.h>
#include <stdlib.h>

/* What std::to_chars returns. */
typedef struct {
  char *end;
  int error;
} Printed;

enum {
  SCIENTIFIC = 1 /* of std::chars_format */
};

#ifdef __APPLE__
#define TO_CHARS(type) __asm__("__ZNSt3__18to_charsEPcS0_" type "NS_12chars_formatE")
#else
#define TO_CHARS(type) __asm__("_ZSt8to_charsPcS_" type "St12chars_format")
#endif

/* Two overloads of std::to_chars, by their names in the library's stable binary interface. */
Printed double_to_chars(char *start, char *end, double value, int format) TO_CHARS("d");
Printed float_to_chars(char *start, char *end, float value, int format) TO_CHARS("f");

/* Found by comparing Java 17 with the library. It prints other digits only for large whole numbers
 * and small powers of two. Later versions do so only for subnormal numbers. */
static bool has_shortest_digits(double value, bool is_float) {
  bool is_power_of_two = load64(&value) << 12 == 0;
  double least = is_float ? FLT_MIN : DBL_MIN;
  return value >= (is_power_of_two ? 0x1p-20 : least) && value < (is_float ? 0x1p24 : 0x1p53);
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

Digits real_digits(Context *context, double value, bool is_float) {
  char text[SERAC_REAL_TEXT_BYTES] = {0};
  char *end = text + sizeof text - 1;
  const SeracHost *host = context_host(context);
  if (has_shortest_digits(value, is_float)) {
    (void)(is_float ? float_to_chars(text, end, (float)value, SCIENTIFIC)
                    : double_to_chars(text, end, value, SCIENTIFIC));
  } else if (!host->print_real(host->state, value, is_float, text)) {
    context_raise(context, SERAC_ERROR_HOST, "the host could not print a number");
  }
  return read_digits(text);
}
