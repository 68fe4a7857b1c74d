/* Floats and doubles as text, in Java's way. */
#ifndef SERAC_FUNCTIONS_CAST_REAL_TEXT_H
#define SERAC_FUNCTIONS_CAST_REAL_TEXT_H

#include "functions/cast/read_text.h"
#include "functions/number/double_digits.h"

enum {
  REAL_TEXT_BYTES = 32
};

/* Prints as Double.toString or Float.toString, in at most REAL_TEXT_BYTES. Returns the end. */
uint8_t *real_to_text(uint8_t *text, double value, bool is_float, DigitsRule rule);

/* Parses as a cast does, to the nearest double or float. Returns false if the text is invalid. */
bool real_from_text(Reader text, bool as_float, double *result);

#endif
