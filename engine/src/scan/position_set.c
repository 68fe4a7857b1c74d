#include "scan/position_set.h"

#include <stdlib.h>

#include "vector/flag_bits.h"

static int compare_words(const void *left, const void *right) {
  uint64_t left_index = ((const PositionWord *)left)->index;
  uint64_t right_index = ((const PositionWord *)right)->index;
  return (left_index > right_index) - (left_index < right_index);
}

/* Sorts through a whole bitmap, if that is not much larger than the set. */
static bool sort_densely(PositionSet *set) {
  const PositionWord *words = position_set_words(set);
  size_t size = position_set_size(set);
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  for (size_t i = 0; i < size; i++) {
    lowest = MIN(lowest, words[i].index);
    highest = MAX(highest, words[i].index);
  }
  if (highest - lowest >= 2 * size) {
    return false;
  }
  uint64_t *bitmap = CONTEXT_NEW(set->words.context, uint64_t, highest - lowest + 1);
  for (size_t i = 0; i < size; i++) {
    bitmap[words[i].index - lowest] |= words[i].bits;
  }
  set->words.size = 0;
  for (uint64_t index = lowest; index <= highest; index++) {
    position_set_add_word(set, (PositionWord){index, bitmap[index - lowest]});
  }
  context_free(set->words.context, bitmap);
  return true;
}

void position_set_sort(PositionSet *set) {
  PositionWord *words = position_set_words(set);
  size_t size = position_set_size(set);
  size_t ascending = 1;
  while (ascending < size && words[ascending - 1].index < words[ascending].index) {
    ascending++;
  }
  if (ascending >= size || sort_densely(set)) {
    return;
  }
  qsort(words, size, sizeof *words, compare_words);
  set->words.size = 0;
  for (size_t i = 0; i < size; i++) {
    position_set_add_word(set, words[i]);
  }
}

/* The place of the first word whose index is at least this. */
static size_t lower_bound(const PositionSet *set, uint64_t index) {
  size_t low = 0;
  size_t high = position_set_size(set);
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (position_set_words(set)[middle].index < index) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

int64_t position_set_count(const PositionSet *set, uint64_t first, uint64_t end) {
  const PositionWord *words = position_set_words(set);
  int64_t count = 0;
  size_t size = position_set_size(set);
  for (size_t i = lower_bound(set, first / 64); i < size && words[i].index * 64 < end; i++) {
    uint64_t start = words[i].index * 64;
    uint64_t bits = words[i].bits & (start < first ? UINT64_MAX << (first - start) : UINT64_MAX);
    count += __builtin_popcountll(end - start < 64 ? bits << (64 - (end - start)) : bits);
  }
  return count;
}

uint8_t *position_set_lacks(const PositionSet *set, Arena *arena, const FileRows *rows) {
  uint32_t count = rows->batch.row_count;
  uint64_t first_row = (uint64_t)rows->first_row;
  uint64_t last_row = (uint64_t)file_rows_last(rows);
  uint64_t first_index = first_row / 64;
  size_t begin = lower_bound(set, first_index);
  size_t end = lower_bound(set, last_row / 64 + 1);
  if (begin == end) {
    return NULL;
  }
  size_t span = (last_row / 64 + 1 - first_index) * 64;
  uint8_t *flags = memset(ARENA_NEW(arena, uint8_t, span), 1, span);
  for (size_t i = begin; i < end; i++) {
    PositionWord word = position_set_words(set)[i];
    uint64_t lacking = ~word.bits;
    flag_bits_unpack((const uint8_t *)&lacking, 64, flags + (word.index - first_index) * 64);
  }
  flags += first_row % 64;
  if (rows->offsets == NULL) {
    return flags;
  }
  uint8_t *mask = ARENA_NEW(arena, uint8_t, count);
  values_gather(1, flags, rows->offsets, count, mask);
  return mask;
}
