/* The digits that Java prints for a floating-point number. Spark rounds those, not the value. */
#ifndef SERAC_FUNCTIONS_NUMBER_REAL_DIGITS_H
#define SERAC_FUNCTIONS_NUMBER_REAL_DIGITS_H

#include "base/context.h"

/* The number `significand` times ten to the power `exponent`. */
typedef struct {
  uint64_t significand;
  int exponent;
} Digits;

/* The digits of a positive, finite double or float, in the JVM that hosts the engine. */
Digits real_digits(Context *context, double value, bool is_float);

#endif
