/* Functions of strings and binaries. Like Spark, they take a character's size from its first byte
 * and check nothing else, so invalid UTF-8 passes through. */
#include "functions/row.h"
#include "functions/text/search.h"
#include "functions/text/utf8.h"

static Outcome count_characters(Row *row, int32_t *result) {
  *result = (int32_t)utf8_length(row_text(row, 0));
  return ROW_VALUE;
}

static Outcome count_bytes(Row *row, int32_t *result) {
  *result = (int32_t)row_view(row, 0)->size;
  return ROW_VALUE;
}

/* Whether the first `size` bytes, and perhaps a few after them, are all single characters. */
ALWAYS_INLINE bool starts_in_ascii(const StringView *string, size_t size) {
  uint64_t bits = load32(string->prefix);
  for (size_t i = sizeof string->prefix; i < size; i += 8) {
    bits |= load64(string_data(string) + i);
  }
  return (bits & HIGH_BITS) == 0;
}

/* Positions count from 1, or back from the end if negative. Zero is taken as 1. */
ALWAYS_INLINE Outcome substring(Row *row, StringView *result) {
  const StringView *string = row_view(row, 0);
  int32_t position = row_int(row, 1);
  int32_t length = row_int(row, 2);
  bool binary = row->call->expr.type.kind == TYPE_BINARY;
  int64_t start = position > 0 ? position - 1 : 0;
  if (position < 0) {
    start = (binary ? string->size : utf8_length(text_of(string))) + position;
  }
  int64_t end = start + length;
  start = MAX(start, 0);
  end = MAX(end, start);
  size_t first = (size_t)MIN(start, string->size);
  size_t last = (size_t)MIN(end, string->size);
  if (!binary && !starts_in_ascii(string, last)) {
    first = 0;
    utf8_skip(text_of(string), &first, start);
    last = first;
    utf8_skip(text_of(string), &last, end - start);
  }
  *result = string_view(string_data(string) + first, (uint32_t)(last - first));
  return ROW_VALUE;
}

/* Most rows are told apart by the bytes in their views. */
ALWAYS_INLINE Outcome starts_with(Row *row, uint8_t *result) {
  const StringView *string = row_view(row, 0);
  const StringView *prefix = row_view(row, 1);
  uint32_t compared = prefix->size >= 4 ? UINT32_MAX : (1U << 8 * prefix->size) - 1;
  *result =
      ((load32(string->prefix) ^ load32(prefix->prefix)) & compared) == 0 &&
      string->size >= prefix->size &&
      (prefix->size <= 4 || memcmp(string_data(string), string_data(prefix), prefix->size) == 0);
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome ends_with(Row *row, uint8_t *result) {
  const StringView *string = row_view(row, 0);
  const StringView *suffix = row_view(row, 1);
  *result =
      string->size >= suffix->size && memcmp(string_data(string) + (string->size - suffix->size),
                                             string_data(suffix), suffix->size) == 0;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome contains(Row *row, uint8_t *result) {
  const StringView *string = row_view(row, 0);
  const StringView *part = row_view(row, 1);
  *result = search_bytes(string_data(string), string->size, string_data(part), part->size) != NULL;
  return ROW_VALUE;
}

KERNEL(count_characters, INT32, EVERY_ROW)
KERNEL(count_bytes, INT32, EVERY_ROW)
KERNEL(substring, STRING, EVERY_ROW)
KERNEL(starts_with, BOOL, EVERY_ROW)
KERNEL(ends_with, BOOL, EVERY_ROW)
KERNEL(contains, BOOL, EVERY_ROW)

static void prepare_length(Call *call) {
  bool binary = argument_type(call, 0).kind == TYPE_BINARY;
  call->kernel = binary ? count_bytes_kernel : count_characters_kernel;
}

const Function string_functions[] = {
    {"length", 1, prepare_length, .signature = "s:i"},
    {"octet_length", 1, .signature = "s:i", .kernel = count_bytes_kernel},
    {"substring", 3, .signature = "sii:s", .kernel = substring_kernel},
    {"starts_with", 2, .signature = "ss:b", .kernel = starts_with_kernel,
     .meaning = MEANS_STARTS_WITH},
    {"ends_with", 2, .signature = "ss:b", .kernel = ends_with_kernel, .meaning = MEANS_ENDS_WITH},
    {"contains", 2, .signature = "ss:b", .kernel = contains_kernel, .meaning = MEANS_CONTAINS},
    {0},
};
