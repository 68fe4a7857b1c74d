/* JSON as Jackson writes it. */
#ifndef SERAC_FUNCTIONS_JSON_JSON_WRITER_H
#define SERAC_FUNCTIONS_JSON_JSON_WRITER_H

#include "functions/json/json_values.h"

/* Appends text in quotes, as it is after becoming a Java string. Jackson escapes a supplementary
 * character as a pair of surrogates when it writes bytes, but not when it writes chars. */
void json_write_string(Writer *out, Text text, bool escapes_pairs);

/* Appends a float or a double, in quotes unless it is finite. */
void json_write_real(Writer *out, double value, bool is_float);

/* Appends a copy of part of a document, without spaces. */
void json_write_value(Writer *out, JsonDocument *document, const JsonToken *value,
                      bool escapes_pairs);

/* A string's characters, or such a copy, in bytes, of any other value. `out` must be empty. */
StringView json_value_as_string(Writer *out, JsonDocument *document, const JsonToken *value);

#endif
