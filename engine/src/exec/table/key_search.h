/* Looking up keys of any type in a HashIndex, which knows only their hashes.
 *
 * A hash belongs to the first key that claims it. Another key with that hash moves on to the next
 * in a fixed sequence, until it finds one that is free or its own. So a search alternates between
 * probing for a batch of hashes and comparing a batch of keys, a column at a time:
 *
 *   for (search = key_search_start(...); search.count > 0; key_search_verify(&search, ...)) {
 *     hash_index_find(index, key_search_hashes(&search), search.found);
 *   } */
#ifndef SERAC_EXEC_TABLE_KEY_SEARCH_H
#define SERAC_EXEC_TABLE_KEY_SEARCH_H

#include "exec/table/hash_index.h"
#include "vector/vector.h"

/* The rows that are not settled yet. */
typedef struct {
  Arena *arena;
  const Vector *keys;
  uint32_t key_count;
  uint32_t count;
  uint32_t *rows;
  uint32_t *hashes;
  uint32_t *found; /* what the index says of each hash */
} KeySearch;

/* Rows of some keys. */
typedef struct {
  const Vector *keys;
  const uint32_t *rows;
} KeyRows;

/* Returns a mask that is 1 where the left rows differ from the right. Null equals null. */
uint8_t *keys_differ(Arena *arena, KeyRows left, KeyRows right, uint32_t key_count, uint32_t count);

/* Starts with the first `count` rows. */
KeySearch key_search_start(Arena *arena, const Vector *keys, uint32_t key_count, uint32_t count);

/* What to ask the index. */
static inline HashedKeys key_search_hashes(const KeySearch *search) {
  return (HashedKeys){search->hashes, NULL, search->count};
}

/* Settles the rows that found NO_ID or the number of an equal row of `stored`, and sets their
 * `ids`. The rest move to their next hash. */
void key_search_verify(KeySearch *search, const Vector *stored, uint32_t *ids);

/* Indexes `count` rows of `stored` from `first` on. Each gets as its id the number of the one row
 * that stands for its key. */
void keys_claim(HashIndex *index, Arena *arena, const Vector *stored, uint32_t key_count,
                uint32_t first, uint32_t count, uint32_t *ids);

#endif
