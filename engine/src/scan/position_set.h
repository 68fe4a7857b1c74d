/* Row positions in one data file, kept as those 64-bit words of a bitmap that are not zero. A whole
 * bitmap would need the file's row count, or let one damaged position decide an allocation. */
#ifndef SERAC_SCAN_POSITION_SET_H
#define SERAC_SCAN_POSITION_SET_H

#include "base/buffer.h"
#include "scan/file_rows.h"

/* The positions from 64 times `index` on. */
typedef struct {
  uint64_t index;
  uint64_t bits;
} PositionWord;

/* The words that a set keeps. With a count of zero, it keeps all. */
typedef struct {
  uint64_t first;
  uint64_t count;
} PositionWindow;

/* Start one as `(PositionSet){.words.context = context}`. Words may come in any order. */
typedef struct {
  Buffer words;
  size_t sealed; /* words that later additions leave as they are */
  PositionWindow window;
  bool has_later; /* it was given positions past its window */
} PositionSet;

/* The set's words. */
static inline PositionWord *position_set_words(const PositionSet *set) {
  return (PositionWord *)set->words.data;
}

/* How many words there are. */
static inline size_t position_set_size(const PositionSet *set) {
  return set->words.size / sizeof(PositionWord);
}

/* Adds a word's positions. */
static inline void position_set_add_word(PositionSet *set, PositionWord word) {
  size_t size = position_set_size(set);
  if (set->window.count != 0 && word.index - set->window.first >= set->window.count) {
    set->has_later |= word.index > set->window.first && word.bits != 0;
  } else if (size > set->sealed && position_set_words(set)[size - 1].index == word.index) {
    position_set_words(set)[size - 1].bits |= word.bits;
  } else if (word.bits != 0) {
    *(PositionWord *)buffer_extend(&set->words, sizeof word) = word;
  }
}

/* Adds a position. */
static inline void position_set_add(PositionSet *set, uint64_t position) {
  position_set_add_word(set, (PositionWord){position / 64, (uint64_t)1 << position % 64});
}

/* Puts the words in ascending order, with each index once. */
void position_set_sort(PositionSet *set);

/* How many of a sorted set's positions lie from `first` up to `end`. */
int64_t position_set_count(const PositionSet *set, uint64_t first, uint64_t end);

/* A mask that is 1 for the rows that a sorted set lacks; NULL if it has none near them. */
uint8_t *position_set_lacks(const PositionSet *set, Arena *arena, const FileRows *rows);

#endif
