/* An open-addressing map from a hash, or from a hash and a word, to an id.
 *
 * Slots hold the whole hash. So growing never rehashes, and since hashing loses nothing of a packed
 * key (see key_packing.h), a match needs no second look. Other keys are checked by key_search.h.
 *
 * A batch is probed in rounds, each taking every unsettled row one slot further. That leaves no
 * branch to mispredict, and lets cache misses overlap. */
#ifndef SERAC_EXEC_TABLE_HASH_INDEX_H
#define SERAC_EXEC_TABLE_HASH_INDEX_H

#include "base/context.h"

/* The id of a key that is absent. */
static const uint32_t NO_ID = UINT32_MAX;

/* Start one zeroed, with its first three fields set. */
typedef struct {
  Context *context;
  bool has_words;
  bool prefetch;
  void *slots;
  size_t capacity; /* slots: zero or a power of two */
  uint32_t count;  /* keys */
} HashIndex;

/* A batch of keys. */
typedef struct {
  const uint32_t *hashes;
  const uint64_t *words; /* only for an index that has words */
  uint32_t count;
} HashedKeys;

/* Makes room for `count` keys in all. */
void hash_index_reserve(HashIndex *index, size_t count);

/* The bytes that room for `count` keys takes. */
size_t hash_index_bytes_for(const HashIndex *index, size_t count);

/* Sets each key's id, or NO_ID. The index has had room reserved, and is only read. */
void hash_index_find(const HashIndex *index, HashedKeys keys, uint32_t *ids);

/* Sets each key's id. A new key's is the number of keys before it, and its row is listed in
 * `new_rows`, which has padding. Returns how many were new. */
uint32_t hash_index_number(HashIndex *index, HashedKeys keys, uint32_t *ids, uint32_t *new_rows);

/* Sets each key's id. A new key takes the one that is offered for its row. */
void hash_index_claim(HashIndex *index, HashedKeys keys, const uint32_t *offered, uint32_t *ids);

/* Drops the keys and frees the memory. The index can be used again. */
void hash_index_release(HashIndex *index);

/* Returns first, first + 1 and so on, `count` in all. */
static inline uint32_t *fill_ascending(uint32_t *numbers, uint32_t first, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    numbers[i] = first + i;
  }
  return numbers;
}

#endif
