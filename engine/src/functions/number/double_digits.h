/* The digits that Java prints for a floating-point number. Spark rounds those, not the value. */
#ifndef SERAC_FUNCTIONS_NUMBER_DOUBLE_DIGITS_H
#define SERAC_FUNCTIONS_NUMBER_DOUBLE_DIGITS_H

#include "base/common.h"

/* Whose Double.toString to follow. */
typedef enum {
  DIGITS_SHORTEST, /* Java 19 and later: the fewest digits that read back as the same value */
  DIGITS_JAVA_17,  /* sometimes one or two more */
} DigitsRule;

/* The number `significand` times ten to the power `exponent`. */
typedef struct {
  uint64_t significand;
  int exponent;
} Digits;

/* The digits of a positive, finite double. */
Digits double_digits(double value, DigitsRule rule);

/* The digits of a positive, finite float. */
Digits float_digits(float value, DigitsRule rule);

#endif
