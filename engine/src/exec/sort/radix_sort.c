/* Most significant digit first. A range is a run of rows that nothing has told apart so far. Its
 * rows get their next word, and are dealt into buckets by the highest bits in which those words
 * differ. Buckets become ranges in turn, and a range whose words are all equal moves on to the next
 * word or key. Ranges wait on a stack in the heap, so no input deepens the call stack. */
#include "exec/sort/radix_sort.h"

enum {
  INSERTION_ROWS = 24,
  MAX_DIGIT_BITS = 11,
  RANGES_AHEAD = 3,
  PREFETCHED_TIES = 4,
  /* Passes that miss the cache look for a cancellation after this many rows. */
  STEP_ROWS = 1 << 20,
  /* Stands for a word before a key's first, which tells nulls from values. */
  NULLNESS = -1
};

typedef struct {
  uint32_t start;
  uint32_t count;
  uint32_t key;
  int32_t depth; /* which of the key's words, or NULLNESS */
  bool loaded;   /* whether `words` already holds that word for these rows */
} Range;

typedef struct {
  const SortKeys *keys;
  const Vector *values;
  uint32_t wanted;
  uint32_t *rows;
  uint64_t *words; /* beside `rows` */
  uint32_t *spare_rows;
  uint64_t *spare_words;
  Buffer pending; /* of Range */
} Sorter;

static void push(Sorter *sorter, Range range) {
  if (range.start < sorter->wanted) {
    *(Range *)buffer_extend(&sorter->pending, sizeof range) = range;
  }
}

static void push_key(Sorter *sorter, uint32_t start, uint32_t count, uint32_t key) {
  if (key < sorter->keys->expressions.count) {
    int32_t depth = sorter->values[key].nulls != NULL ? NULLNESS : 0;
    push(sorter, (Range){start, count, key, depth, false});
  }
}

static void load_words(Sorter *sorter, Range range) {
  const Vector *vector = &sorter->values[range.key];
  SortOrder order = sorter->keys->orders[range.key];
  for (uint32_t done = 0; done < range.count; done += STEP_ROWS) {
    const uint32_t *rows = sorter->rows + range.start + done;
    uint64_t *words = sorter->words + range.start + done;
    uint32_t count = MIN(range.count - done, STEP_ROWS);
    if (range.depth != NULLNESS) {
      sort_key_words(vector, order, (uint32_t)range.depth, rows, count, words);
    } else {
      for (uint32_t i = 0; i < count; i++) {
        words[i] = vector->nulls[rows[i]] ^ order.nulls_first;
      }
    }
    if (count == STEP_ROWS) {
      context_check_cancelled(sorter->pending.context);
    }
  }
}

/* Passes rows of a range that share their word on to whatever may tell them apart. */
static void push_tie(Sorter *sorter, Range range, uint32_t start, uint32_t count) {
  const Vector *vector = &sorter->values[range.key];
  bool continues = range.depth == NULLNESS
                       ? !vector->nulls[sorter->rows[start]]
                       : sort_key_continues(vector->storage, sorter->keys->orders[range.key],
                                            (uint32_t)range.depth, sorter->words[start]);
  if (continues) {
    push(sorter, (Range){start, count, range.key, range.depth + 1, false});
  } else {
    push_key(sorter, start, count, range.key + 1);
  }
}

/* Finds the ties in a range whose words are in order. */
static void push_ties(Sorter *sorter, Range range) {
  const uint64_t *words = sorter->words;
  uint32_t end = range.start + range.count;
  for (uint32_t first = range.start, next = 0; first < end; first = next) {
    next = first + 1;
    while (next < end && words[next] == words[first]) {
      next++;
    }
    if (next - first > 1) {
      push_tie(sorter, range, first, next - first);
    }
  }
}

static void finish_by_insertion(Sorter *sorter, Range range) {
  uint64_t *words = sorter->words + range.start;
  uint32_t *rows = sorter->rows + range.start;
  for (size_t i = 1; i < range.count; i++) {
    uint64_t word = words[i];
    uint32_t row = rows[i];
    size_t place = i;
    for (; place > 0 && words[place - 1] > word; place--) {
      words[place] = words[place - 1];
      rows[place] = rows[place - 1];
    }
    words[place] = word;
    rows[place] = row;
  }
  push_ties(sorter, range);
}

/* The bucket of a word is its distance from `least`, shifted right. */
typedef struct {
  uint64_t least;
  uint32_t shift;
  uint32_t bucket_count;
} Digit;

/* Deals a range's rows into buckets, and sets where in the range each bucket ends. */
static void deal(Sorter *sorter, Range range, Digit digit, uint32_t *restrict ends) {
  uint64_t *restrict words = sorter->words + range.start;
  uint32_t *restrict rows = sorter->rows + range.start;
  uint64_t *restrict spare_words = sorter->spare_words;
  uint32_t *restrict spare_rows = sorter->spare_rows;
  memset(ends, 0, sizeof *ends * digit.bucket_count);
  for (size_t i = 0; i < range.count; i++) {
    ends[(words[i] - digit.least) >> digit.shift]++;
  }
  for (uint32_t bucket = 0, start = 0; bucket < digit.bucket_count; bucket++) {
    uint32_t size = ends[bucket];
    ends[bucket] = start;
    start += size;
  }
  for (size_t i = 0; i < range.count;) {
    context_check_cancelled(sorter->pending.context);
    for (size_t end = MIN(i + STEP_ROWS, range.count); i < end; i++) {
      uint32_t place = ends[(words[i] - digit.least) >> digit.shift]++;
      spare_words[place] = words[i];
      spare_rows[place] = rows[i];
    }
  }
  memcpy(words, spare_words, sizeof *words * range.count);
  memcpy(rows, spare_rows, sizeof *rows * range.count);
}

/* Large buckets wait their turn. Each stretch of small ones between them is nearly in order, so
 * one insertion sort finishes it, with fewer mispredicted branches than one for each bucket. */
static void split(Sorter *sorter, Range range, Digit digit) {
  uint32_t ends[1 << MAX_DIGIT_BITS];
  deal(sorter, range, digit, ends);
  Range stretch = range;
  for (uint32_t bucket = 0, start = 0; bucket < digit.bucket_count; start = ends[bucket++]) {
    uint32_t size = ends[bucket] - start;
    if (size > INSERTION_ROWS) {
      stretch.count = range.start + start - stretch.start;
      finish_by_insertion(sorter, stretch);
      push(sorter, (Range){range.start + start, size, range.key, range.depth, true});
      stretch.start = range.start + ends[bucket];
    }
  }
  stretch.count = range.start + range.count - stretch.start;
  finish_by_insertion(sorter, stretch);
}

static void sort_range(Sorter *sorter, Range range) {
  const Vector *vector = &sorter->values[range.key];
  if (!range.loaded && range.depth > 0 && vector->storage == STORAGE_STRING) {
    uint32_t depth = sort_key_first_difference(vector, (uint32_t)range.depth,
                                               sorter->rows + range.start, range.count);
    if (depth == SORT_KEY_EQUAL) {
      push_key(sorter, range.start, range.count, range.key + 1);
      return;
    }
    range.depth = (int32_t)depth;
  }
  if (!range.loaded) {
    load_words(sorter, range);
  }
  if (range.count <= INSERTION_ROWS) {
    finish_by_insertion(sorter, range);
    return;
  }
  const uint64_t *words = sorter->words + range.start;
  uint64_t least = words[0];
  uint64_t greatest = words[0];
  bool ordered = true;
  for (size_t i = 1; i < range.count; i++) {
    least = MIN(least, words[i]);
    greatest = MAX(greatest, words[i]);
    ordered &= words[i - 1] <= words[i];
  }
  if (ordered) {
    push_ties(sorter, range);
    return;
  }
  uint32_t spread_bits = bit_width(greatest - least);
  uint32_t digit_bits = MIN(bit_width(range.count), MAX_DIGIT_BITS);
  uint32_t shift = spread_bits - MIN(spread_bits, digit_bits);
  split(sorter, range, (Digit){least, shift, (uint32_t)((greatest - least) >> shift) + 1});
}

/* Small ties each miss the cache by themselves, so those that are due soon are asked for now. */
static void prefetch_pending(const Sorter *sorter) {
  const Range *top = (const Range *)(sorter->pending.data + sorter->pending.size);
  if (sorter->pending.size < sizeof(Range) * 2 * RANGES_AHEAD) {
    return;
  }
  for (size_t stage = 1; stage <= 2; stage++) {
    Range range = *(top - stage * RANGES_AHEAD);
    const Vector *vector = &sorter->values[range.key];
    for (uint32_t i = 0; !range.loaded && i < MIN(range.count, PREFETCHED_TIES); i++) {
      const void *value = vector_value(vector, sorter->rows[range.start + i]);
      __builtin_prefetch(stage == 1 && vector->storage == STORAGE_STRING ? string_data(value)
                                                                         : value);
    }
  }
}

uint32_t *radix_sort(Buffer *workspace, const SortKeys *keys, const Vector *values, uint32_t count,
                     uint32_t wanted) {
  Context *context = workspace->context;
  Sorter sorter = {.keys = keys, .values = values, .wanted = wanted, .pending.context = context};
  sorter.rows = context_allocate(context, sizeof(uint32_t) * count);
  sorter.words = buffer_reserve(workspace, (size_t)RADIX_WORKSPACE_BYTES * count);
  sorter.spare_words = sorter.words + count;
  sorter.spare_rows = (uint32_t *)(sorter.spare_words + count);
  for (uint32_t i = 0; i < count; i++) {
    sorter.rows[i] = i;
  }
  if (count > 1) {
    push_key(&sorter, 0, count, 0);
  }
  while (sorter.pending.size > 0) {
    context_check_cancelled(context);
    sorter.pending.size -= sizeof(Range);
    prefetch_pending(&sorter);
    sort_range(&sorter, *(const Range *)(sorter.pending.data + sorter.pending.size));
  }
  buffer_release(&sorter.pending);
  return sorter.rows;
}
