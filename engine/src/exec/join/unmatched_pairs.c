#include "exec/join/unmatched_pairs.h"

enum {
  MANY_ROWS = 32 /* of one key. Fewer cost less to pair and drop than to skip */
};

static uint32_t row_at(const uint32_t *rows, uint32_t position) {
  return rows == NULL ? position : rows[position];
}

/* The first position from `start` on whose row is not marked, or `end`. */
static uint32_t first_unmatched(BuildMarks *marks, const uint32_t *rows, uint32_t start,
                                uint32_t end) {
  uint32_t *skips = marks->skips;
  uint32_t found = start;
  while (found < end && marks->rows.data[row_at(rows, found)]) {
    found += MAX(skips[found], 1);
  }
  for (uint32_t position = start; position < found;) {
    uint32_t next = position + MAX(skips[position], 1);
    skips[position] = found - position;
    position = next;
  }
  return MIN(found, end);
}

/* Moves the next candidate's start on to a position that makes a pair and is not marked. */
static void skip_settled(Candidates *candidates, BuildMarks *marks, const uint32_t *rows) {
  uint32_t *position = &candidates->starts[candidates->done];
  uint32_t end = candidates->ends[candidates->done];
  uint32_t unmatched = 0;
  do {
    *position = unmatched = first_unmatched(marks, rows, *position, end);
    if (candidates->bars != NULL) {
      *position =
          range_index_next(candidates->range, unmatched, end, candidates->bars[candidates->done]);
    }
  } while (*position != unmatched);
}

static bool has_many_rows(const Candidates *candidates, uint32_t candidate) {
  return candidates->ends[candidate] - candidates->starts[candidate] >= MANY_ROWS;
}

/* Looks no further ahead than the next pairs could reach. */
static bool meets_many_rows(const Candidates *candidates, uint32_t limit) {
  uint32_t pair_count = 0;
  for (uint32_t i = candidates->done; i < candidates->count && pair_count < limit; i++) {
    if (has_many_rows(candidates, i)) {
      return true;
    }
    pair_count += candidates->ends[i] - candidates->starts[i];
  }
  return false;
}

Pairs unmatched_pairs_next(Candidates *candidates, BuildMarks *marks, const JoinIndex *index,
                           Arena *arena, uint32_t limit) {
  if (candidates->ends == NULL || !meets_many_rows(candidates, limit)) {
    return candidates_next(candidates, index, arena, limit);
  }
  if (marks->skips == NULL) {
    marks->skips = CONTEXT_NEW(marks->rows.context, uint32_t, index->row_count);
  }
  Pairs pairs = {ARENA_NEW(arena, uint32_t, limit), ARENA_NEW(arena, uint32_t, limit), 0};
  const uint32_t *rows = candidates_rows(candidates, index);
  while (candidates->done < candidates->count && pairs.count < limit) {
    uint32_t *position = &candidates->starts[candidates->done];
    uint32_t end = candidates->ends[candidates->done];
    skip_settled(candidates, marks, rows);
    if (*position < end) {
      pairs.probe_rows[pairs.count] = candidates->probe_rows[candidates->done];
      pairs.build_rows[pairs.count++] = row_at(rows, (*position)++);
    }
    candidates->done += *position == end;
  }
  return pairs;
}
