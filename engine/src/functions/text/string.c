/* Functions of strings and binaries. Like Spark, they take a character's size from its first byte
 * and check nothing else, so invalid UTF-8 passes through. */
#include "expr/kernel.h"
#include "functions/text/search.h"
#include "functions/text/utf8.h"

ALWAYS_INLINE bool count_characters(UNUSED const Call *call, const StringView *string,
                                    int32_t *result) {
  *result = (int32_t)utf8_length(text_of(string));
  return true;
}

ALWAYS_INLINE bool count_bytes(UNUSED const Call *call, const StringView *string, int32_t *result) {
  *result = (int32_t)string->size;
  return true;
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
ALWAYS_INLINE bool substring(const Call *call, const StringView *string, int32_t position,
                             int32_t length, StringView *result) {
  bool binary = call->expr.type.kind == TYPE_BINARY;
  int64_t start = position > 0 ? position - 1 : 0;
  if (position < 0) {
    int32_t total;
    (binary ? count_bytes : count_characters)(call, string, &total);
    start = (int64_t)total + position;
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
  return true;
}

/* Most rows are told apart by the bytes in their views. */
ALWAYS_INLINE bool starts_with(UNUSED const Call *call, const StringView *string,
                               const StringView *prefix, uint8_t *result) {
  uint32_t compared = prefix->size >= 4 ? UINT32_MAX : (1U << 8 * prefix->size) - 1;
  *result =
      ((load32(string->prefix) ^ load32(prefix->prefix)) & compared) == 0 &&
      string->size >= prefix->size &&
      (prefix->size <= 4 || memcmp(string_data(string), string_data(prefix), prefix->size) == 0);
  return true;
}

ALWAYS_INLINE bool ends_with(UNUSED const Call *call, const StringView *string,
                             const StringView *suffix, uint8_t *result) {
  *result =
      string->size >= suffix->size && memcmp(string_data(string) + (string->size - suffix->size),
                                             string_data(suffix), suffix->size) == 0;
  return true;
}

ALWAYS_INLINE bool contains(UNUSED const Call *call, const StringView *string,
                            const StringView *part, uint8_t *result) {
  *result = search_bytes(string_data(string), string->size, string_data(part), part->size) != NULL;
  return true;
}

UNARY_KERNEL(count_characters_kernel, count_characters, STRING, INT32)
UNARY_KERNEL(count_bytes_kernel, count_bytes, STRING, INT32)
TERNARY_KERNEL(substring_kernel, substring, STRING, INT32, INT32, STRING)
BINARY_KERNEL(starts_with_kernel, starts_with, STRING, STRING, BOOL)
BINARY_KERNEL(ends_with_kernel, ends_with, STRING, STRING, BOOL)
BINARY_KERNEL(contains_kernel, contains, STRING, STRING, BOOL)

static void prepare_length(Call *call) {
  Type type = argument_type(call, 0);
  call_require(call, type_storage(type) == STORAGE_STRING && call->expr.type.kind == TYPE_INT);
  bool in_bytes = call->variant;
  call->kernel =
      in_bytes || type.kind == TYPE_BINARY ? count_bytes_kernel : count_characters_kernel;
}

static void prepare_substring(Call *call) {
  call_require(call, type_storage(call->expr.type) == STORAGE_STRING &&
                         types_match(argument_type(call, 0), call->expr.type) &&
                         argument_type(call, 1).kind == TYPE_INT &&
                         argument_type(call, 2).kind == TYPE_INT);
  call->kernel = substring_kernel;
}

enum {
  AT_START,
  AT_END,
  ANYWHERE
};

static void prepare_search(Call *call) {
  static const Kernel kernels[] = {starts_with_kernel, ends_with_kernel, contains_kernel};
  call_require(call, type_storage(argument_type(call, 0)) == STORAGE_STRING &&
                         type_storage(argument_type(call, 1)) == STORAGE_STRING &&
                         call->expr.type.kind == TYPE_BOOLEAN);
  call->kernel = kernels[call->variant];
}

const Function string_functions[] = {
    {"length", 1, prepare_length, false},
    {"octet_length", 1, prepare_length, true},
    {"substring", 3, prepare_substring, 0},
    {"starts_with", 2, prepare_search, AT_START},
    {"ends_with", 2, prepare_search, AT_END},
    {"contains", 2, prepare_search, ANYWHERE},
    {0},
};
