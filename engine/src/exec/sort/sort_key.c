#include "exec/sort/sort_key.h"

static const uint64_t SIGN_BIT = (uint64_t)1 << 63;

/* A string's word holds this many of its bytes. The last byte counts them, plus one if more follow,
 * which tells a string from the same one with zeros after it. */
enum {
  STRING_WORD_BYTES = 7,
  PREFETCH_ROWS = 12
};

/* `sign` and `infinity` are the bit patterns for the float's width. */
ALWAYS_INLINE uint64_t float_word(uint64_t bits, uint64_t sign, uint64_t infinity, bool by_bits) {
  uint64_t magnitude = bits & ~sign;
  if (!by_bits) {
    bits = magnitude == 0 ? 0 : bits;
    bits = magnitude > infinity ? infinity + 1 : bits;
  }
  return bits ^ (sign | ((bits & sign) != 0 ? sign - 1 : 0));
}

ALWAYS_INLINE uint64_t string_word(const StringView *string, uint32_t depth) {
  size_t offset = (size_t)depth * STRING_WORD_BYTES;
  size_t rest = string->size - offset;
  uint64_t bytes = __builtin_bswap64(load64(string_data(string) + offset));
  uint64_t kept = ~(UINT64_MAX >> MIN(rest, STRING_WORD_BYTES) * 8);
  return (bytes & kept) | MIN(rest, STRING_WORD_BYTES + 1);
}

ALWAYS_INLINE uint64_t ascending_word(Storage storage, const uint8_t *value, uint32_t depth,
                                      bool by_bits) {
  switch (storage) {
  case STORAGE_BOOL:
    return *value;
  case STORAGE_INT32:
    return load32(value) ^ 0x80000000;
  case STORAGE_INT64:
    return load64(value) ^ SIGN_BIT;
  case STORAGE_INT128:
    return depth == 0 ? load64(value + sizeof(uint64_t)) ^ SIGN_BIT : load64(value);
  case STORAGE_FLOAT:
    return float_word(load32(value), 0x80000000, 0x7F800000, by_bits);
  case STORAGE_DOUBLE:
    return float_word(load64(value), SIGN_BIT, 0x7FF0000000000000, by_bits);
  default:
    return string_word((const StringView *)value, depth);
  }
}

/* Asks for a later row's view, and for the word of one whose view has come. */
ALWAYS_INLINE void prefetch_string(const StringView *strings, const uint32_t *rows, size_t index,
                                   size_t count, uint32_t depth) {
  __builtin_prefetch(&strings[rows[MIN(index + (size_t)2 * PREFETCH_ROWS, count - 1)]]);
  const StringView *ahead = &strings[rows[MIN(index + PREFETCH_ROWS, count - 1)]];
  __builtin_prefetch(string_data(ahead) + (size_t)depth * STRING_WORD_BYTES);
}

/* Where two runs of bytes first differ from `start` on, or `end`. */
static size_t first_difference(const uint8_t *left, const uint8_t *right, size_t start,
                               size_t end) {
  for (; start < end; start += sizeof(uint64_t)) {
    uint64_t differences = load64(left + start) ^ load64(right + start);
    if (differences != 0) {
      return MIN(start + (size_t)__builtin_ctzll(differences) / 8, end);
    }
  }
  return end;
}

uint32_t sort_key_first_difference(const Vector *flat, uint32_t depth, const uint32_t *rows,
                                   uint32_t count) {
  const StringView *strings = flat->values;
  const StringView *first = &strings[rows[0]];
  size_t start = (size_t)depth * STRING_WORD_BYTES;
  size_t shared = first->size;
  bool same_sizes = true;
  for (size_t i = 1; i < count; i++) {
    prefetch_string(strings, rows, i, count, depth);
    const StringView *other = &strings[rows[i]];
    same_sizes &= other->size == first->size;
    shared =
        first_difference(string_data(first), string_data(other), start, MIN(shared, other->size));
    if (shared <= start + STRING_WORD_BYTES && (shared < first->size || !same_sizes)) {
      return depth;
    }
  }
  /* The word with the last shared byte tells which strings end there. */
  return same_sizes && shared == first->size ? SORT_KEY_EQUAL
                                             : (uint32_t)((shared - 1) / STRING_WORD_BYTES);
}

ALWAYS_INLINE void words_of_storage(Storage storage, const uint8_t *values, SortOrder order,
                                    uint32_t depth, const uint32_t *rows, uint32_t count,
                                    uint64_t *restrict words) {
  uint64_t inversion = order.descending ? UINT64_MAX : 0;
  for (size_t i = 0; i < count; i++) {
    if (storage == STORAGE_STRING && rows != NULL) {
      prefetch_string((const StringView *)values, rows, i, count, depth);
    }
    const uint8_t *value = values + storage_width(storage) * (rows == NULL ? i : rows[i]);
    words[i] = ascending_word(storage, value, depth, order.by_bits) ^ inversion;
  }
}

void sort_key_words(const Vector *flat, SortOrder order, uint32_t depth, const uint32_t *rows,
                    uint32_t count, uint64_t *words) {
#define WORDS_CASE(storage)                                                                        \
  case storage:                                                                                    \
    words_of_storage(storage, flat->values, order, depth, rows, count, words);                     \
    break
  switch (flat->storage) {
    WORDS_CASE(STORAGE_BOOL);
    WORDS_CASE(STORAGE_INT32);
    WORDS_CASE(STORAGE_INT64);
    WORDS_CASE(STORAGE_INT128);
    WORDS_CASE(STORAGE_FLOAT);
    WORDS_CASE(STORAGE_DOUBLE);
    WORDS_CASE(STORAGE_STRING);
  case STORAGE_SPAN: /* keys are packed */
    break;
  }
#undef WORDS_CASE
}

/* Clamps 128-bit decimals to 64 bits, so that a value's prefix is the same in either storage. */
static void saturate(Arena *arena, Vector *flat, uint32_t count) {
  const Int128 *wide = flat->values;
  int64_t *narrow = ARENA_NEW(arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)MAX(MIN(wide[i], INT64_MAX), INT64_MIN);
  }
  flat->values = narrow;
  flat->storage = STORAGE_INT64;
}

const uint64_t *sort_key_prefixes(Arena *arena, const SortKeys *keys, const Vector *values,
                                  uint32_t count) {
  uint64_t *prefixes = ARENA_NEW(arena, uint64_t, count);
  if (keys->expressions.count == 0) {
    return memset(prefixes, 0, sizeof *prefixes * count);
  }
  Vector first = vector_flatten(arena, values, count);
  if (first.storage == STORAGE_INT128) {
    saturate(arena, &first, count);
  }
  sort_key_words(&first, keys->orders[0], 0, NULL, count, prefixes);
  if (first.nulls != NULL) {
    uint64_t null_prefix = keys->orders[0].nulls_first ? 0 : UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
      prefixes[i] = first.nulls[i] ? null_prefix : prefixes[i];
    }
  }
  return prefixes;
}

/* A number that orders as the value does. Not for strings. */
static Int128 rank_of(const Vector *vector, uint32_t row, bool by_bits) {
  const void *value = vector_value(vector, row);
  if (vector->storage == STORAGE_INT128) {
    return *(const Int128 *)value;
  }
  return (int64_t)(ascending_word(vector->storage, value, 0, by_bits) ^ SIGN_BIT);
}

static int compare_one_key(SortOrder order, const Vector *left, uint32_t left_row,
                           const Vector *right, uint32_t right_row) {
  bool left_null = vector_is_null(left, left_row);
  bool right_null = vector_is_null(right, right_row);
  if (left_null || right_null) {
    return order.nulls_first ? right_null - left_null : left_null - right_null;
  }
  int sign = 0;
  if (left->storage == STORAGE_STRING) {
    int difference = string_compare(vector_value(left, left_row), vector_value(right, right_row));
    sign = (difference > 0) - (difference < 0);
  } else {
    Int128 left_rank = rank_of(left, left_row, order.by_bits);
    Int128 right_rank = rank_of(right, right_row, order.by_bits);
    sign = (left_rank > right_rank) - (left_rank < right_rank);
  }
  return order.descending ? -sign : sign;
}

int sort_key_compare(const SortKeys *keys, const Vector *left, uint32_t left_row,
                     const Vector *right, uint32_t right_row) {
  int sign = 0;
  for (uint32_t i = 0; i < keys->expressions.count && sign == 0; i++) {
    sign = compare_one_key(keys->orders[i], &left[i], left_row, &right[i], right_row);
  }
  return sign;
}
