/* An open-addressing set of things by their hashes. Unlike a HashIndex, it is searched a row at a
 * time and can lose members, as a changelog requires.
 *
 *   for (size_t place = hash; (item = pointer_index_next(index, hash, &place)) != NULL;) */
#ifndef SERAC_STREAM_POINTER_INDEX_H
#define SERAC_STREAM_POINTER_INDEX_H

#include "base/context.h"

/* A member, or none if `item` is NULL. */
typedef struct {
  uint64_t hash;
  void *item;
} PointerSlot;

/* A set. */
typedef struct {
  Context *context;
  PointerSlot *slots;
  size_t mask; /* one less than their number */
  size_t count;
} PointerIndex;

/* Empties a set, or starts one that is zeroed but for its context. */
void pointer_index_reset(PointerIndex *index);

/* Returns the next member with the hash, or NULL. */
ALWAYS_INLINE void *pointer_index_next(const PointerIndex *index, uint64_t hash, size_t *place) {
  for (;;) {
    const PointerSlot *slot = &index->slots[(*place)++ & index->mask];
    if (slot->item == NULL || slot->hash == hash) {
      return slot->item;
    }
  }
}

/* Adds something that is not a member. */
void pointer_index_add(PointerIndex *index, uint64_t hash, void *item);

/* Removes a member. */
void pointer_index_remove(PointerIndex *index, uint64_t hash, const void *item);

/* The memory that it takes. */
static inline size_t pointer_index_bytes(const PointerIndex *index) {
  return sizeof(PointerSlot) * (index->mask + 1);
}

#endif
