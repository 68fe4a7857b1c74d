/* The digits that Java prints for a double, which are what Spark rounds to make a decimal. */
#ifndef SERAC_EXPR_DOUBLE_DIGITS_H
#define SERAC_EXPR_DOUBLE_DIGITS_H

#include "base/common.h"

/* Whose Double.toString to follow. */
typedef enum {
  DIGITS_SHORTEST, /* Java 19 and later: the fewest digits that read back as the same double */
  DIGITS_JAVA_17,  /* sometimes one or two more */
} DigitsRule;

/* The number `significand` times ten to the power `exponent`. */
typedef struct {
  uint64_t significand;
  int exponent;
} Digits;

/* The digits of a value between 1e-40 and 1e40. */
Digits double_digits(double value, DigitsRule rule);

#endif
