/* Spark's order of values, and its normalized form: a value is a series of unsigned 64-bit words
 * that compare as it does. Most values are one word, a 128-bit decimal is two, and a string is one
 * for each seven bytes. Words are made on demand, so later ones cost nothing unless earlier tie. */
#ifndef SERAC_EXEC_SORT_SORT_KEY_H
#define SERAC_EXEC_SORT_SORT_KEY_H

#include "expr/expr.h"

/* How one key orders rows. */
typedef struct {
  bool descending;
  bool nulls_first;
  bool by_bits; /* floats tie only if identical; otherwise so do both zeros, and all NaNs */
} SortOrder;

/* Keys, the most significant first. */
typedef struct {
  ExprList expressions;
  const SortOrder *orders; /* one for each expression */
} SortKeys;

/* Sets the word at `depth` for the given rows of a flat vector, or with `rows` NULL for its first
 * `count`. The values must have that many words. Nulls are not looked at. */
void sort_key_words(const Vector *flat, SortOrder order, uint32_t depth, const uint32_t *rows,
                    uint32_t count, uint64_t *words);

/* For some rows of a flat vector of strings that agree before `depth`: the first depth from there
 * on at which their words may differ, or SORT_KEY_EQUAL. It reads each string once, where a pass
 * for each word would miss the cache each time. */
uint32_t sort_key_first_difference(const Vector *flat, uint32_t depth, const uint32_t *rows,
                                   uint32_t count);

static const uint32_t SORT_KEY_EQUAL = UINT32_MAX;

/* Whether values whose word at `depth` is `word` have another after it. */
static inline bool sort_key_continues(Storage storage, SortOrder order, uint32_t depth,
                                      uint64_t word) {
  if (storage == STORAGE_STRING) {
    return (uint8_t)(order.descending ? ~word : word) == sizeof word;
  }
  return storage == STORAGE_INT128 && depth == 0;
}

/* A word for each row of the keys' values, which may have any form and storage. A row with a
 * smaller prefix sorts earlier; equal prefixes decide nothing. */
const uint64_t *sort_key_prefixes(Arena *arena, const SortKeys *keys, const Vector *values,
                                  uint32_t count);

/* Orders two rows of the keys' values, in any form and storage: negative, zero or positive. */
int sort_key_compare(const SortKeys *keys, const Vector *left, uint32_t left_row,
                     const Vector *right, uint32_t right_row);

#endif
