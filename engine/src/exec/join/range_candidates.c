#include "exec/join/range_candidates.h"

#include <stdlib.h>

enum {
  /* Where pairs must keep the build side's order, a probe row's are listed and sorted. One with
   * more than these, or too late in its batch, is paired with all the rows of its key instead. */
  MOST_LISTED_PAIRS = 1024,
  MOST_LISTED_FOR_MATCH = 64, /* where the first match is enough, which then comes early */
  LEAST_ROWS_PER_PAIR = 16,   /* sorting a pair costs about as much as testing this many */
  MOST_BATCH_PAIRS = 1 << 21
};

static uint32_t *copy_of(Arena *arena, const uint32_t *values, uint32_t count) {
  return memcpy(ARENA_NEW(arena, uint32_t, count), values, sizeof *values * count);
}

static int compare_rows(const void *left, const void *right) {
  return (load32(left) > load32(right)) - (load32(left) < load32(right));
}

/* Lists the build rows of a narrowed candidate, ascending. Returns how many, or NO_ID if too many.
 */
static uint32_t list_rows(const Candidates *narrowed, uint32_t candidate, uint32_t room,
                          uint32_t *rows) {
  uint32_t start = narrowed->starts[candidate];
  uint32_t end = narrowed->ends[candidate];
  uint32_t count = end - start;
  if (narrowed->bars != NULL) {
    count = range_index_list(narrowed->range, &start, end, narrowed->bars[candidate], room, rows);
    if (start < end) {
      return NO_ID;
    }
  } else if (count > room) {
    return NO_ID;
  } else {
    fill_ascending(rows, start, count);
  }
  for (size_t i = 0; i < count; i++) {
    rows[i] = narrowed->range->rows[rows[i]];
  }
  qsort(rows, count, sizeof *rows, compare_rows);
  return count;
}

/* Gives the candidates, which still have their keys' stretches, lists of their own. */
static void list_in_order(Candidates *candidates, const Candidates *narrowed, uint32_t most,
                          Arena *arena) {
  uint32_t first = narrowed->range->row_count;
  size_t capacity = 0;
  for (uint32_t i = 0; i < narrowed->count; i++) {
    capacity += MIN(narrowed->ends[i] - narrowed->starts[i], most);
  }
  capacity = MIN(capacity, MOST_BATCH_PAIRS);
  uint32_t *listed = ARENA_NEW(arena, uint32_t, capacity);
  for (uint32_t i = 0, used = 0; i < narrowed->count; i++) {
    uint32_t worthwhile = (candidates->ends[i] - candidates->starts[i]) / LEAST_ROWS_PER_PAIR;
    uint32_t room = (uint32_t)MIN(capacity - used, MIN(most, worthwhile));
    uint32_t count = list_rows(narrowed, i, room, listed + used);
    if (count != NO_ID) {
      candidates->starts[i] = first + used;
      used += count;
      candidates->ends[i] = first + used;
    }
  }
  candidates->listed = listed;
}

/* Rows without pairs are dropped, or else paired with nothing. */
static void settle_empty(Candidates *candidates, bool keep_absent) {
  Candidates all = *candidates;
  uint32_t kept = 0;
  for (size_t i = 0; i < all.count; i++) {
    uint32_t if_absent = -(uint32_t)(all.starts[i] == all.ends[i]);
    all.probe_rows[kept] = all.probe_rows[i];
    all.starts[kept] = all.starts[i] | if_absent;
    all.ends[kept] = all.ends[i] & ~if_absent;
    if (all.bars != NULL) {
      all.bars[kept] = all.bars[i];
    }
    kept += keep_absent | (if_absent == 0);
  }
  candidates->count = kept;
}

/* A failure ends a row's pairs, and a match may, so which comes first must be as in Spark. */
static bool needs_order(const JoinSpec *spec, const RangeIndex *range, BoundWords probe) {
  return !join_filters_build(spec->kind) &&
         (spec->pairs_in_order || range->has_failed_rows || probe.has_failed);
}

void candidates_narrow(Candidates *candidates, const JoinSpec *spec, const JoinTable *table,
                       Arena *arena, const Batch *probe) {
  const RangeIndex *range = &table->range;
  uint32_t count = candidates->count;
  if (count == 0) {
    return;
  }
  for (size_t i = 0; i < count; i++) {
    candidates->starts[i] = candidates->starts[i] == NO_ID ? 0 : candidates->starts[i];
  }
  Batch rows = {probe->columns, probe->column_count, count,
                candidates->probe_rows[count - 1] == count - 1 ? NULL : candidates->probe_rows};
  BoundWords words = bounds_probe_words(&spec->probe_bounds, arena, &rows, range->ranked);
  Candidates narrowed = *candidates;
  narrowed.starts = copy_of(arena, candidates->starts, count);
  narrowed.ends = copy_of(arena, candidates->ends, count);
  narrowed.range = range;
  narrowed.bars = range->tree[0] == NULL ? NULL : words.words[1];
  range_index_narrow(range, words, narrowed.starts, narrowed.ends, count);
  if (needs_order(spec, range, words)) {
    list_in_order(candidates, &narrowed,
                  join_filters_probe(spec->kind) ? MOST_LISTED_FOR_MATCH : MOST_LISTED_PAIRS,
                  arena);
  } else {
    *candidates = narrowed;
  }
  settle_empty(candidates, join_keeps_lone_probe_rows(spec->kind));
}
