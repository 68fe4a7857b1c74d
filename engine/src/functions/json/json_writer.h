/* JSON's scalars as Jackson writes them. */
#ifndef SERAC_FUNCTIONS_JSON_JSON_WRITER_H
#define SERAC_FUNCTIONS_JSON_JSON_WRITER_H

#include "functions/text/writer.h"

/* Appends valid UTF-8 in quotes. Jackson escapes a supplementary character as a pair of surrogates
 * when it writes bytes, but not when it writes chars. */
void json_write_string(Writer *out, Text text, bool escapes_pairs);

/* Appends a float or a double, in quotes unless it is finite. */
void json_write_real(Writer *out, double value, bool is_float);

#endif
