/* Nested values as text: `{1,[a,null],<key:value>}`. A variant is its value's bytes in hex. */
#ifndef SERAC_TESTS_SCAN_TEXT_H
#define SERAC_TESTS_SCAN_TEXT_H

#include "base/buffer.h"
#include "support.h"

/* Appends a row's value, with no terminator. */
void nested_text(Arena *arena, const Vector *vector, uint32_t row, Buffer *text);

/* All of an operator's rows, as a table of such values. */
const char *nested_rows(Fixture *fixture, Operator *source);

#endif
