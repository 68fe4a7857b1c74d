#include "stream/pointer_index.h"

enum {
  FEWEST_SLOTS = 64
};

void pointer_index_reset(PointerIndex *index) {
  PointerSlot *slots = CONTEXT_NEW(index->context, PointerSlot, FEWEST_SLOTS);
  context_free(index->context, index->slots);
  *index = (PointerIndex){index->context, slots, FEWEST_SLOTS - 1, 0};
}

static void place_slot(PointerIndex *index, PointerSlot slot) {
  size_t place = slot.hash;
  while (index->slots[place & index->mask].item != NULL) {
    place++;
  }
  index->slots[place & index->mask] = slot;
}

static void grow(PointerIndex *index) {
  PointerIndex old = *index;
  index->slots = CONTEXT_NEW(index->context, PointerSlot, 2 * (old.mask + 1));
  index->mask = 2 * old.mask + 1;
  for (size_t i = 0; i <= old.mask; i++) {
    if (old.slots[i].item != NULL) {
      place_slot(index, old.slots[i]);
    }
  }
  context_free(index->context, old.slots);
}

void pointer_index_add(PointerIndex *index, uint64_t hash, void *item) {
  if (index->count >= index->mask / 8 * 5) {
    grow(index);
  }
  place_slot(index, (PointerSlot){hash, item});
  index->count++;
}

/* Later members move back into the gap, so that no search ends early and no marker is left. */
void pointer_index_remove(PointerIndex *index, uint64_t hash, const void *item) {
  size_t mask = index->mask;
  size_t gap = hash & mask;
  while (index->slots[gap].item != item) {
    gap = (gap + 1) & mask;
  }
  for (size_t next = (gap + 1) & mask; index->slots[next].item != NULL; next = (next + 1) & mask) {
    if (((next - index->slots[next].hash) & mask) >= ((next - gap) & mask)) {
      index->slots[gap] = index->slots[next];
      gap = next;
    }
  }
  index->slots[gap].item = NULL;
  index->count--;
}
