#include "exec/join/range_index.h"

#include "exec/sort/radix_sort.h"

enum {
  LEAST_KEY_ROWS = 16, /* if no key has as many, testing every pair costs less than sorting */
  FANOUT_BITS = 3,
  FANOUT = 1 << FANOUT_BITS,
  SEARCH_ROWS = 32, /* that are searched for in step, so that their cache misses overlap */
  HELD_ROW_BYTES = sizeof(uint32_t) + 3 * sizeof(uint64_t) + 1
};

size_t range_index_bytes_for(const JoinBounds *bounds, uint32_t row_count) {
  size_t sorting_bytes = RADIX_WORKSPACE_BYTES + 2 * sizeof(uint32_t);
  return bounds->count == 0 ? 0 : (HELD_ROW_BYTES + sorting_bytes) * row_count;
}

static bool has_frequent_key(const JoinIndex *keys) {
  for (size_t id = 0; keys->starts != NULL && id < keys->id_count; id++) {
    if (keys->starts[id + 1] - keys->starts[id] >= LEAST_KEY_ROWS) {
      return true;
    }
  }
  return false;
}

/* Returns the words of the given rows, and frees them all. */
static uint64_t *reorder(Context *context, uint64_t *words, const uint32_t *rows, uint32_t count) {
  uint64_t *ordered = context_allocate(context, sizeof *ordered * round_up(count, FANOUT));
  values_gather(sizeof *words, words, rows, count, ordered);
  context_free(context, words);
  return ordered;
}

/* The rows by key, then by first word, and then by second word, the greatest first. */
static uint32_t *sort_rows(Context *context, const JoinIndex *keys, BoundWords words,
                           uint32_t bound_count) {
  uint32_t count = keys->row_count;
  uint32_t *ids = context_allocate(context, sizeof *ids * count);
  for (uint32_t id = 0; id < keys->id_count; id++) {
    for (uint32_t position = keys->starts[id]; position < keys->starts[id + 1]; position++) {
      ids[keys->rows == NULL ? position : keys->rows[position]] = id;
    }
  }
  Vector values[] = {vector_flat((Type){.kind = TYPE_INT}, ids, NULL),
                     vector_flat((Type){.kind = TYPE_LONG}, words.words[0], NULL),
                     vector_flat((Type){.kind = TYPE_LONG}, words.words[1], NULL)};
  const SortOrder orders[] = {{.descending = false}, {.descending = false}, {.descending = true}};
  Buffer workspace = {.context = context};
  uint32_t *rows =
      radix_sort(&workspace, &(SortKeys){{NULL, 1 + bound_count}, orders}, values, count, count);
  buffer_release(&workspace);
  context_free(context, ids);
  return rows;
}

/* Turns words into signed integers of the same order, which the sort takes, and back. */
static void flip_signs(BoundWords words, uint32_t bound_count, uint32_t count) {
  for (uint32_t bound = 0; bound < bound_count; bound++) {
    for (size_t i = 0; i < count; i++) {
      words.words[bound][i] ^= (uint64_t)1 << 63;
    }
  }
}

/* Returns whether the words only fall within each key. */
static bool find_running_least(const JoinIndex *keys, const uint64_t *words, uint64_t *least) {
  bool only_fall = true;
  for (size_t id = 0; id < keys->id_count; id++) {
    uint64_t so_far = UINT64_MAX;
    for (size_t position = keys->starts[id]; position < keys->starts[id + 1]; position++) {
      only_fall &= words[position] <= so_far;
      least[position] = so_far = MIN(so_far, words[position]);
    }
  }
  return only_fall;
}

static void build_tree(RangeIndex *index, Context *context) {
  size_t count = index->row_count;
  for (uint32_t level = 0;; level++) {
    uint64_t *words = index->tree[level];
    size_t parents = round_up(count, FANOUT) / FANOUT;
    memset(words + count, UINT8_MAX, sizeof *words * (parents * FANOUT - count));
    if (parents == 1) {
      return;
    }
    uint64_t *above = context_allocate(context, sizeof *above * round_up(parents, FANOUT));
    for (size_t parent = 0; parent < parents; parent++) {
      above[parent] = UINT64_MAX;
      for (size_t i = 0; i < FANOUT; i++) {
        above[parent] = MIN(above[parent], words[parent * FANOUT + i]);
      }
    }
    index->tree[level + 1] = above;
    count = parents;
  }
}

void range_index_build(RangeIndex *index, Context *context, const JoinIndex *keys,
                       const JoinBounds *bounds, const Batch *rows) {
  *index = (RangeIndex){0};
  if (bounds->count == 0 || !has_frequent_key(keys)) {
    return;
  }
  uint32_t count = index->row_count = rows->row_count;
  BoundWords words = bounds_build_words(bounds, context, rows, index->ranked);
  index->has_failed_rows = words.has_failed;
  flip_signs(words, bounds->count, count);
  index->rows = sort_rows(context, keys, words, bounds->count);
  flip_signs(words, bounds->count, count);
  index->firsts = reorder(context, words.words[0], index->rows, count);
  if (bounds->count == 1) {
    return;
  }
  uint64_t *seconds = reorder(context, words.words[1], index->rows, count);
  index->least_seconds = context_allocate(context, sizeof(uint64_t) * count);
  if (find_running_least(keys, seconds, index->least_seconds)) {
    context_free(context, seconds);
  } else {
    index->tree[0] = seconds;
    build_tree(index, context);
  }
}

/* In each of a few stretches, finds the first word above a bar if they rise, or the first that is
 * not if they fall. Empty stretches read one word, which exists or is padding. */
ALWAYS_INLINE void search(const uint64_t *words, bool rise, const uint64_t *bars,
                          const uint32_t *starts, const uint32_t *ends, uint32_t count,
                          uint32_t *found) {
  uint32_t lows[SEARCH_ROWS];
  uint32_t sizes[SEARCH_ROWS];
  uint32_t longest = 0;
  for (size_t i = 0; i < count; i++) {
    lows[i] = starts[i];
    sizes[i] = ends[i] - starts[i];
    longest = MAX(longest, sizes[i]);
  }
  for (; longest > 1; longest -= longest / 2) {
    for (size_t i = 0; i < count; i++) {
      uint32_t half = sizes[i] / 2;
      lows[i] += half & -(uint32_t)((words[lows[i] + half] <= bars[i]) == rise);
      sizes[i] -= half;
    }
  }
  for (size_t i = 0; i < count; i++) {
    found[i] = lows[i] + (sizes[i] & ((words[lows[i]] <= bars[i]) == rise));
  }
}

void range_index_narrow(const RangeIndex *index, BoundWords probe, uint32_t *starts, uint32_t *ends,
                        uint32_t count) {
  for (uint32_t done = 0; done < count; done += SEARCH_ROWS) {
    uint32_t step = MIN(count - done, SEARCH_ROWS);
    search(index->firsts, true, probe.words[0] + done, starts + done, ends + done, step,
           ends + done);
    if (index->least_seconds != NULL) {
      search(index->least_seconds, false, probe.words[1] + done, starts + done, ends + done, step,
             starts + done);
    }
  }
}

uint32_t range_index_next(const RangeIndex *index, uint32_t start, uint32_t end, uint64_t most) {
  uint32_t level = 0;
  size_t node = start;
  for (;; level++, node >>= FANOUT_BITS) {
    if (node << level * FANOUT_BITS >= end) {
      return end;
    }
    const uint64_t *words = index->tree[level];
    size_t siblings_end = (node | (FANOUT - 1)) + 1;
    while (node < siblings_end && words[node] > most) {
      node++;
    }
    if (node < siblings_end) {
      break;
    }
  }
  while (level > 0) {
    const uint64_t *words = index->tree[--level];
    for (node <<= FANOUT_BITS; words[node] > most;) {
      node++;
    }
  }
  return (uint32_t)MIN(node, end);
}

uint32_t range_index_list(const RangeIndex *index, uint32_t *start, uint32_t end, uint64_t most,
                          uint32_t room, uint32_t *positions) {
  const uint64_t *words = index->tree[0];
  uint32_t position = *start;
  uint32_t count = 0;
  while (position < end && count < room) {
    uint32_t stop = position + MIN(MIN(end - position, room - count), FANOUT);
    for (; position < stop; position++) {
      positions[count] = position;
      count += words[position] <= most;
    }
    position = range_index_next(index, position, end, most);
  }
  *start = position;
  return count;
}

size_t range_index_bytes(const RangeIndex *index) {
  return (size_t)HELD_ROW_BYTES * index->row_count + ranked_values_bytes(&index->ranked[0]) +
         ranked_values_bytes(&index->ranked[1]);
}

void range_index_release(RangeIndex *index, Context *context) {
  context_free(context, index->rows);
  context_free(context, index->firsts);
  context_free(context, index->least_seconds);
  for (uint32_t level = 0; level < RANGE_TREE_LEVELS; level++) {
    context_free(context, index->tree[level]);
  }
  for (uint32_t i = 0; i < MOST_BOUNDS; i++) {
    ranked_values_release(&index->ranked[i]);
  }
  *index = (RangeIndex){0};
}
