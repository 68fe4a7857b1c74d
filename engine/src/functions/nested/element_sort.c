/* Sorts the elements of many arrays. Most are told apart by a word, such as a struct's first field,
 * so whole keys are made only for those that tie on it. */
#include <stdlib.h>

#include "base/gnu.h"
#include "base/word_sort.h"
#include "functions/nested/collections.h"
#include "vector/order_key.h"

enum {
  LONGEST_INSERTED = 24
};

/* How the positions of keys are ordered. */
typedef struct {
  const StringView *keys;
  bool descending;
} Ordering;

ALWAYS_INLINE int compare_keys(const Ordering *ordering, uint32_t first, uint32_t second) {
  return order_key_compare(&ordering->keys[ordering->descending ? second : first],
                           &ordering->keys[ordering->descending ? first : second]);
}

static int compare_positions(const void *left, const void *right, void *ordering) {
  uint32_t first = load32(left);
  uint32_t second = load32(right);
  int order = compare_keys(ordering, first, second);
  return order != 0 ? order : (first > second) - (first < second);
}

static void sort_positions(uint32_t *order, uint32_t count, Ordering *ordering) {
  if (count > LONGEST_INSERTED) {
    qsort_r(order, count, sizeof *order, compare_positions, ordering);
    return;
  }
  for (uint32_t i = 1; i < count; i++) {
    uint32_t moved = order[i];
    uint32_t place = i;
    for (; place > 0 && compare_keys(ordering, order[place - 1], moved) > 0; place--) {
      order[place] = order[place - 1];
    }
    order[place] = moved;
  }
}

/* The runs of an order whose elements have one word. */
typedef struct {
  Span *runs;
  uint32_t run_count;
  uint32_t *elements; /* of them all, end to end */
  uint32_t element_count;
} Ties;

static void note_ties(Ties *ties, const Worded *sorted, Span row) {
  for (uint32_t start = 0, end = 1; end < row.length; start = end++) {
    if (sorted[end].word != sorted[start].word) {
      continue;
    }
    for (end = start; end < row.length && sorted[end].word == sorted[start].word; end++) {
      ties->elements[ties->element_count++] = (uint32_t)sorted[end].payload;
    }
    ties->runs[ties->run_count++] = (Span){row.start + start, end - start};
  }
}

static void break_ties(Arena *arena, const Ties *ties, const Vector *values, SortManner manner,
                       uint32_t *order) {
  Vector tied = vector_take(arena, values, ties->elements, ties->element_count);
  StringView *keys = order_keys(arena, &tied, ties->element_count);
  uint32_t *positions = ARENA_NEW(arena, uint32_t, ties->element_count);
  for (uint32_t i = 0; i < ties->element_count; i++) {
    keys[i] = manner & NULL_GREATEST && vector_is_null(&tied, i) ? GREATEST_ORDER_KEY : keys[i];
    positions[i] = i;
  }
  Ordering ordering = {keys, manner & DESCENDING};
  for (const Span *run = ties->runs; run < ties->runs + ties->run_count; run++) {
    sort_positions(positions, run->length, &ordering);
    for (uint32_t i = 0; i < run->length; i++) {
      order[run->start + i] = ties->elements[*positions++];
    }
  }
}

const uint32_t *elements_sort(Arena *arena, Elements keys, SortManner manner, uint32_t count) {
  uint32_t total = keys.offsets[count];
  uint32_t longest = 0;
  for (uint32_t row = 0; row < count; row++) {
    longest = MAX(longest, keys.offsets[row + 1] - keys.offsets[row]);
  }
  bool are_whole;
  const uint64_t *words =
      order_words(arena, &keys.values, total, manner & NULL_GREATEST ? UINT64_MAX : 0, &are_whole);
  uint64_t flip = manner & DESCENDING ? UINT64_MAX : 0;
  Worded *items = ARENA_NEW(arena, Worded, 2 * (size_t)longest);
  uint32_t *order = ARENA_NEW(arena, uint32_t, total);
  Ties ties = {ARENA_NEW(arena, Span, total / 2), 0, ARENA_NEW(arena, uint32_t, total), 0};
  for (uint32_t row = 0; row < count; row++) {
    Span span = {keys.offsets[row], keys.offsets[row + 1] - keys.offsets[row]};
    for (uint32_t i = 0; i < span.length; i++) {
      items[i] = (Worded){words[span.start + i] ^ flip, span.start + i};
    }
    word_sort(arena->context, items, items + longest, span.length);
    for (uint32_t i = 0; i < span.length; i++) {
      order[span.start + i] = (uint32_t)items[i].payload;
    }
    if (!are_whole) {
      note_ties(&ties, items, span);
    }
  }
  if (ties.run_count > 0) {
    break_ties(arena, &ties, &keys.values, manner, order);
  }
  return order;
}
