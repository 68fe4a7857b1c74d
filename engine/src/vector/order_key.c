#include "vector/order_key.h"

#include <math.h>

#include "vector/nested.h"

/* A key starts with one of the last two. An array's ends with the first. */
enum {
  MARK_END,
  MARK_NULL,
  MARK_VALUE
};

/* A flat vector, with the keys of what its values hold. */
typedef struct {
  Vector flat;
  const StringView **children;
  const uint32_t *offsets; /* of an array's elements */
} Parts;

/* Adds bytes to a key. With `key` NULL it only counts them. */
typedef struct {
  uint8_t *key;
  size_t size;
} KeyWriter;

ALWAYS_INLINE void put(KeyWriter *writer, const void *bytes, size_t size) {
  if (writer->key != NULL) {
    memcpy(writer->key + writer->size, bytes, size);
  }
  writer->size += size;
}

ALWAYS_INLINE void put_byte(KeyWriter *writer, uint8_t byte) {
  put(writer, &byte, 1);
}

ALWAYS_INLINE void put_word(KeyWriter *writer, uint64_t word) {
  word = __builtin_bswap64(word);
  put(writer, &word, sizeof word);
}

static const uint64_t SIGN = (uint64_t)1 << 63;

ALWAYS_INLINE uint64_t real_word(double value) {
  double normal = isnan(value) ? NAN : value + 0.0;
  uint64_t bits = load64(&normal);
  return bits & SIGN ? ~bits : bits | SIGN;
}

/* A value of up to 8 bytes, as a word of the same order. */
ALWAYS_INLINE uint64_t ordered_word(Storage storage, const void *value) {
  switch (storage) {
  case STORAGE_BOOL:
    return (uint64_t) * (const uint8_t *)value << 56;
  case STORAGE_INT32:
    return (uint64_t)load32(value) << 32 ^ SIGN;
  case STORAGE_FLOAT:
    return real_word(*(const float *)value);
  case STORAGE_DOUBLE:
    return real_word(*(const double *)value);
  default:
    return load64(value) ^ SIGN;
  }
}

/* Their keys fit in a view: a mark, then the leading bytes of the word. */
static StringView *keys_of_numbers(Arena *arena, const Vector *flat, uint32_t count) {
  Storage storage = flat->storage;
  size_t width = storage_width(storage);
  uint64_t head = (1 + (storage == STORAGE_FLOAT ? sizeof(double) : width)) | (uint64_t)MARK_VALUE
                                                                                  << 32;
  StringView *keys = ARENA_NEW(arena, StringView, count);
  for (size_t i = 0; i < count; i++) {
    uint64_t bytes =
        __builtin_bswap64(ordered_word(storage, (const uint8_t *)flat->values + width * i));
    keys[i] = flat->nulls != NULL && flat->nulls[i]
                  ? (StringView){.inline_size = 1, .inline_bytes = {MARK_NULL}}
                  : (StringView){.words = {head | bytes << 40, bytes >> 24}};
  }
  return keys;
}

/* Two zeros end it, so a zero inside is followed by a one. */
static void put_string(KeyWriter *writer, const StringView *string) {
  const uint8_t *bytes = string_data(string);
  const uint8_t *end = bytes + string->size;
  for (const uint8_t *zero; (zero = memchr(bytes, 0, (size_t)(end - bytes))) != NULL;) {
    put(writer, bytes, (size_t)(zero + 1 - bytes));
    put_byte(writer, 1);
    bytes = zero + 1;
  }
  put(writer, bytes, (size_t)(end - bytes));
  put(writer, (uint8_t[2]){0}, 2);
}

static void put_row(KeyWriter *writer, const Parts *parts, uint32_t row) {
  const Vector *flat = &parts->flat;
  if (vector_is_null(flat, row)) {
    put_byte(writer, MARK_NULL);
    return;
  }
  put_byte(writer, MARK_VALUE);
  if (flat->type.kind == TYPE_STRUCT) {
    for (uint32_t i = 0; i < flat->type.child_count; i++) {
      put(writer, string_data(&parts->children[i][row]), parts->children[i][row].size);
    }
  } else if (parts->offsets != NULL) {
    for (uint32_t i = parts->offsets[row]; i < parts->offsets[row + 1]; i++) {
      put(writer, string_data(&parts->children[0][i]), parts->children[0][i].size);
    }
    put_byte(writer, MARK_END);
  } else if (flat->storage == STORAGE_STRING) {
    put_string(writer, vector_value(flat, row));
  } else {
    const uint64_t *halves = vector_value(flat, row);
    put_word(writer, halves[1] ^ SIGN);
    put_word(writer, halves[0]);
  }
}

static Parts take_apart(Arena *arena, const Vector *vector, uint32_t count) {
  Type type = vector->type;
  Parts parts = {.flat = type_is_wide_decimal(type) ? vector_widen(arena, vector, count)
                                                    : vector_flatten(arena, vector, count),
                 .children = ARENA_NEW(arena, const StringView *, type.child_count)};
  if (type.kind == TYPE_STRUCT) {
    for (uint32_t i = 0; i < type.child_count; i++) {
      Vector field = struct_field(arena, vector, count, i);
      parts.children[i] = order_keys(arena, &field, count);
    }
  } else if (type.kind == TYPE_ARRAY) {
    Elements elements = array_elements(arena, vector, count);
    parts.offsets = elements.offsets;
    parts.children[0] = order_keys(arena, &elements.values, elements.offsets[count]);
  } else if (type_is_packed(type)) {
    context_raise(arena->context, SERAC_ERROR_PLAN, "maps and variants have no order");
  }
  return parts;
}

StringView *order_keys(Arena *arena, const Vector *vector, uint32_t count) {
  Parts parts = take_apart(arena, vector, count);
  if (!type_is_packed(vector->type) && storage_width(parts.flat.storage) <= sizeof(uint64_t)) {
    return keys_of_numbers(arena, &parts.flat, count);
  }
  KeyWriter writer = {0};
  for (uint32_t row = 0; row < count; row++) {
    put_row(&writer, &parts, row);
  }
  StringView *keys = ARENA_NEW(arena, StringView, count);
  writer = (KeyWriter){arena_allocate(arena, writer.size), 0};
  for (uint32_t row = 0; row < count; row++) {
    size_t start = writer.size;
    put_row(&writer, &parts, row);
    if (writer.size - start > INT32_MAX) {
      context_raise(arena->context, SERAC_ERROR_MEMORY, "a sort key cannot pass 2 GiB");
    }
    keys[row] = string_view(writer.key + start, (uint32_t)(writer.size - start));
  }
  return keys;
}

static uint64_t *words_of_values(Arena *arena, const Vector *flat, uint32_t count) {
  uint64_t *words = arena_allocate_zeroed(arena, sizeof *words * count);
  size_t width = storage_width(flat->storage);
  if (type_is_packed(flat->type) || flat->storage == STORAGE_INT128) {
    return words;
  }
  for (size_t i = 0; i < count; i++) {
    const void *value = (const uint8_t *)flat->values + width * i;
    words[i] = flat->storage == STORAGE_STRING ? __builtin_bswap64(load64(string_data(value)))
                                               : ordered_word(flat->storage, value);
  }
  return words;
}

uint64_t *order_words(Arena *arena, const Vector *vector, uint32_t count, uint64_t null_word,
                      bool *are_whole) {
  Vector flat = vector_flatten(arena, vector, count);
  uint64_t *words = NULL;
  if (flat.type.kind == TYPE_STRUCT && flat.type.child_count > 0) {
    Vector first = struct_field(arena, &flat, count, 0);
    words = order_words(arena, &first, count, 0, are_whole);
  } else {
    words = words_of_values(arena, &flat, count);
  }
  *are_whole = !type_is_packed(flat.type) && storage_width(flat.storage) <= sizeof *words;
  for (size_t i = 0; flat.nulls != NULL && i < count; i++) {
    words[i] = flat.nulls[i] ? null_word : words[i];
    *are_whole &= !flat.nulls[i];
  }
  return words;
}
