/* The conversions of Java's Formatter that styled_number.c lacks. The planner splits a format into
 * its conversions, and concatenates their results. */
#include <stdlib.h>

#include "functions/number/integer.h"
#include "functions/row.h"

/* Cuts valid text to `most` UTF-16 units, and returns how many it has. */
static size_t cut_to_units(Text *text, size_t most, bool *halved) {
  if (text_is_ascii(*text)) {
    text->size = MIN(text->size, most);
    return text->size;
  }
  size_t units = 0;
  size_t end = 0;
  while (end < text->size && units < most) {
    size_t size = utf8_character(*text, end).size;
    *halved = size == UTF8_MOST_BYTES && units + 1 == most;
    units += size == UTF8_MOST_BYTES && !*halved ? 2 : 1;
    end += *halved ? 0 : size;
  }
  text->size = end;
  return units;
}

/* The operands are valid text, a width that is negative to pad on the right, and a precision. Half
 * of a surrogate pair is printed as a question mark. */
static Outcome printf_text(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  int32_t width = row_int(row, 1);
  bool halved = false;
  size_t units = cut_to_units(&text, (size_t)row_int(row, 2), &halved);
  size_t spaces = MAX((size_t)labs(width), units) - units;
  if (spaces == 0 && !halved) {
    return row_viewed(text, result);
  }
  uint8_t *start = memset(writer_extend(&row->out, spaces + text.size + halved), ' ',
                          spaces + text.size + halved);
  uint8_t *end = mempcpy(start + (width > 0 ? spaces : 0), text.data, text.size);
  if (halved) {
    *end = '?';
  }
  return row_written(row, result);
}

/* The operands are an integer, whose bits are printed without a sign, the 8 or 16 digits to print
 * them with, and the fewest to print. */
static Outcome printf_radix(Row *row, StringView *result) {
  Type type = argument_type(row->call, 0);
  uint32_t bits = type.kind == TYPE_LONG ? 64 : integer_bits(type);
  uint64_t value = (uint64_t)row_integer(row, 0) & UINT64_MAX >> (64 - bits);
  Text digits = row_text(row, 1);
  uint32_t each = digits.size == 16 ? 4 : 3;
  size_t count = MAX((bit_width(value) + each - 1) / each, (uint32_t)MAX(row_int(row, 2), 1));
  uint8_t *text = writer_extend(&row->out, count);
  for (; count > 0; value >>= each) {
    text[--count] = digits.data[value & ((1U << each) - 1)];
  }
  return row_written(row, result);
}

KERNEL(printf_text, STRING, LIVE_ROWS)
KERNEL(printf_radix, STRING, LIVE_ROWS)

const Function printf_functions[] = {
    {"printf_text", 3, .signature = "sii:s", .kernel = printf_text_kernel},
    {"printf_radix", 3, .signature = "nsi:s", .kernel = printf_radix_kernel},
    {0},
};
