#include "exec/write/spilled_positions.h"

enum {
  SLICE_WORDS = 4096
};

/* A word's index and its bits. */
static const Type WORD_TYPES[] = {{.kind = TYPE_LONG}, {.kind = TYPE_LONG}};

SpillRun spilled_positions_start(SpillFile *file) {
  return spill_run_start(file, (Schema){WORD_TYPES, COUNT_OF(WORD_TYPES)});
}

void spilled_positions_write(SpillRun *run, PositionSet *set) {
  const PositionWord *words = position_set_words(set);
  size_t size = position_set_size(set);
  Arena arena = {.context = set->words.context};
  for (size_t first = 0; first < size; first += SLICE_WORDS) {
    uint32_t count = (uint32_t)MIN(SLICE_WORDS, size - first);
    arena_reset(&arena);
    uint64_t *indexes = ARENA_NEW(&arena, uint64_t, count);
    uint64_t *bits = ARENA_NEW(&arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
      indexes[i] = words[first + i].index;
      bits[i] = words[first + i].bits;
    }
    Vector columns[] = {vector_flat(WORD_TYPES[0], indexes, NULL),
                        vector_flat(WORD_TYPES[1], bits, NULL)};
    spill_run_append(run, &(Batch){columns, COUNT_OF(columns), count, NULL});
  }
  arena_release(&arena);
  buffer_release(&set->words);
}

void spilled_positions_restore(SpillRun *run, PositionSet *set) {
  SpillReader reader = spill_reader_start(run);
  size_t sorted_size = SLICE_WORDS;
  for (Batch words; spill_reader_next(&reader, &words);) {
    for (uint32_t i = 0; i < words.row_count; i++) {
      position_set_add_word(set, (PositionWord){load64(vector_value(&words.columns[0], i)),
                                                load64(vector_value(&words.columns[1], i))});
    }
    if (position_set_size(set) >= 2 * sorted_size) {
      position_set_sort(set);
      sorted_size = MAX(position_set_size(set), SLICE_WORDS);
    }
  }
  position_set_sort(set);
  spill_run_release(run);
}
