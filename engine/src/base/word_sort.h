/* A stable sort of items by a 64-bit word, for anything from a few items to millions. */
#ifndef SERAC_BASE_WORD_SORT_H
#define SERAC_BASE_WORD_SORT_H

#include "base/context.h"

/* An item. */
typedef struct {
  uint64_t word;
  uint64_t payload;
} Worded;

/* Sorts by ascending words. `scratch` has room for as many items. A long sort can be cancelled. */
void word_sort(Context *context, Worded *items, Worded *scratch, uint32_t count);

#endif
