/* Floats and doubles as text, in Java's way. */
#ifndef SERAC_FUNCTIONS_CAST_REAL_TEXT_H
#define SERAC_FUNCTIONS_CAST_REAL_TEXT_H

#include "functions/cast/read_text.h"
#include "functions/number/real_digits.h"

/* Prints as Double.toString or Float.toString, in at most SERAC_REAL_TEXT_BYTES. Returns the end.
 */
uint8_t *real_to_text(Context *context, uint8_t *text, double value, bool is_float);

/* Parses as a cast does, to the nearest double or float. Returns false if the text is invalid. */
bool real_from_text(Reader text, bool as_float, double *result);

#endif
