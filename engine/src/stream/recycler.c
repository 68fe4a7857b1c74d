#include "stream/recycler.h"

enum {
  STEP = 16,
  LARGEST_STEPPED = 256 /* beyond it there are four sizes to each doubling */
};

size_t recycler_footprint(size_t size) {
  return size <= LARGEST_STEPPED ? round_up(MAX(size, 1), STEP)
                                 : round_up(size, (size_t)1 << (bit_width(size - 1) - 3));
}

static size_t class_of(size_t footprint) {
  if (footprint <= LARGEST_STEPPED) {
    return footprint / STEP - 1;
  }
  size_t bits = bit_width(footprint - 1);
  return LARGEST_STEPPED / STEP + 4 * (bits - 9) + ((footprint - 1) >> (bits - 3) & 3);
}

void *recycler_allocate(Recycler *recycler, size_t size) {
  size_t footprint = recycler_footprint(size);
  void **list = &recycler->free[class_of(footprint)];
  void *block = *list;
  if (block == NULL) {
    return arena_allocate(&recycler->arena, footprint);
  }
  *list = *(void **)block;
  return block;
}

void recycler_free(Recycler *recycler, void *block, size_t size) {
  void **list = &recycler->free[class_of(recycler_footprint(size))];
  *(void **)block = *list;
  *list = block;
}

void recycler_release(Recycler *recycler) {
  arena_release(&recycler->arena);
  memset((void *)recycler->free, 0, sizeof recycler->free);
}
