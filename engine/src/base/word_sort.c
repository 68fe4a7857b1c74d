/* Deals the items into buckets that divide the range of their words evenly, at best one to a
 * bucket. Large buckets are dealt again, and one pass of insertion then orders the small ones.
 * Sorting by comparisons mispredicts a branch for each bit of an item's place; this, about one. */
#include "base/word_sort.h"

enum {
  MOST_INSERTED = 16,
  MOST_BUCKET_BITS = 11,
  UNCANCELLABLE_ITEMS = 1 << 16
};

static void insert_each(Worded *sorted, const Worded *items, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    Worded moved = items[i];
    uint32_t place = i;
    for (; place > 0 && sorted[place - 1].word > moved.word; place--) {
      sorted[place] = sorted[place - 1];
    }
    sorted[place] = moved;
  }
}

static void deal(Context *context, Worded *items, Worded *scratch, uint32_t count) {
  uint64_t least = UINT64_MAX;
  uint64_t greatest = 0;
  for (uint32_t i = 0; i < count; i++) {
    least = MIN(least, items[i].word);
    greatest = MAX(greatest, items[i].word);
  }
  if (least == greatest) {
    return;
  }
  if (count > UNCANCELLABLE_ITEMS) {
    context_check_cancelled(context);
  }
  uint32_t range_bits = bit_width(greatest - least);
  uint32_t shift = range_bits - MIN(range_bits, MIN(bit_width(count), MOST_BUCKET_BITS));
  size_t bucket_count = (size_t)((greatest - least) >> shift) + 1;
  uint32_t ends[1 << MOST_BUCKET_BITS];
  memset(ends, 0, sizeof *ends * bucket_count);
  for (uint32_t i = 0; i < count; i++) {
    ends[(items[i].word - least) >> shift]++;
  }
  uint32_t largest = 0;
  for (uint32_t bucket = 0, start = 0; bucket < bucket_count; bucket++) {
    uint32_t size = ends[bucket];
    largest = MAX(largest, size);
    ends[bucket] = start;
    start += size;
  }
  for (uint32_t i = 0; i < count; i++) {
    scratch[ends[(items[i].word - least) >> shift]++] = items[i];
  }
  for (uint32_t bucket = 0, start = 0; largest > MOST_INSERTED && bucket < bucket_count; bucket++) {
    if (ends[bucket] - start > MOST_INSERTED) {
      deal(context, scratch + start, items + start, ends[bucket] - start);
    }
    start = ends[bucket];
  }
  insert_each(items, scratch, count);
}

void word_sort(Context *context, Worded *items, Worded *scratch, uint32_t count) {
  if (count <= MOST_INSERTED) {
    insert_each(items, items, count);
  } else {
    deal(context, items, scratch, count);
  }
}
