#include "exec/join/pairs.h"

#include "base/cpu_kernel.h"
#include "vector/selection.h"

enum {
  RUN_PAIRS = 8 /* written at once, wanted or not, so that short runs need no loop */
};

ALWAYS_INLINE void mark_present_body(const uint32_t *ids, uint32_t count, uint8_t *restrict mask) {
  for (size_t i = 0; i < count; i++) {
    mask[i] = ids[i] != NO_ID;
  }
}
CPU_KERNEL(void, mark_present, (const uint32_t *ids, uint32_t count, uint8_t *mask),
           (ids, count, mask))

static void find_ranges(Candidates *candidates, const uint32_t *starts, Arena *arena) {
  uint32_t *ids = candidates->starts;
  uint32_t *ends = ARENA_NEW(arena, uint32_t, candidates->count);
  for (size_t i = 0, count = candidates->count; i < count; i++) {
    /* An absent key's range is the one position NO_ID, and its end wraps to zero. */
    uint32_t if_absent = -(uint32_t)(ids[i] == NO_ID);
    const uint32_t *range = starts + (ids[i] & ~if_absent);
    ids[i] = range[0] | if_absent;
    ends[i] = range[1] & ~if_absent;
  }
  candidates->ends = ends;
}

Candidates candidates_from_ids(const JoinIndex *index, Arena *arena, const Batch *probe,
                               uint32_t *ids, bool keep_absent) {
  uint32_t count = probe->row_count;
  Candidates candidates = {ARENA_NEW(arena, uint32_t, count), ids, NULL, count, 0};
  uint8_t *mask = ARENA_NEW(arena, uint8_t, count);
  if (keep_absent) {
    memset(mask, 1, count);
  } else {
    mark_present(ids, count, mask);
  }
  candidates.count = selection_from_mask(mask, probe->selection, count, candidates.probe_rows);
  if (candidates.count < count) {
    selection_from_mask(mask, ids, count, ids);
  }
  if (index->starts != NULL) {
    find_ranges(&candidates, index->starts, arena);
  }
  return candidates;
}

/* Appends a probe row's pairs with `count` positions from `start` on. The arrays have padding. */
ALWAYS_INLINE void append_run(Pairs *pairs, uint32_t probe_row, uint32_t start, uint32_t count) {
  uint32_t *restrict probe_rows = pairs->probe_rows + pairs->count;
  uint32_t *restrict positions = pairs->build_rows + pairs->count;
  size_t done = 0;
  do {
    for (uint32_t i = 0; i < RUN_PAIRS; i++) {
      probe_rows[done + i] = probe_row;
      positions[done + i] = start + (uint32_t)done + i;
    }
    done += RUN_PAIRS;
  } while (done < count);
  pairs->count += count;
}

/* Appends up to `room` of a candidate's pairs, and moves its start past them. */
ALWAYS_INLINE void take_pairs(Pairs *pairs, const Candidates *from, uint32_t candidate,
                              uint32_t room) {
  uint32_t *start = &from->starts[candidate];
  uint32_t end = from->ends[candidate];
  if (from->bars == NULL || end - *start == 1) {
    uint32_t count = MIN(end - *start, room);
    append_run(pairs, from->probe_rows[candidate], *start, count);
    *start += count;
    return;
  }
  uint32_t count = range_index_list(from->range, start, end, from->bars[candidate], room,
                                    pairs->build_rows + pairs->count);
  for (uint32_t i = 0; i < count; i++) {
    pairs->probe_rows[pairs->count++] = from->probe_rows[candidate];
  }
}

static void listed_positions_to_rows(const uint32_t *listed, const JoinIndex *index, Pairs pairs) {
  for (size_t i = 0; i < pairs.count; i++) {
    uint32_t position = pairs.build_rows[i];
    if (position < index->row_count) {
      pairs.build_rows[i] = index->rows == NULL ? position : index->rows[position];
    } else if (position != NO_ID) {
      pairs.build_rows[i] = listed[position - index->row_count];
    }
  }
}

static void positions_to_rows(const Candidates *candidates, const JoinIndex *index, Pairs pairs) {
  if (candidates->listed != NULL) {
    listed_positions_to_rows(candidates->listed, index, pairs);
    return;
  }
  const uint32_t *rows = candidates_rows(candidates, index);
  for (size_t i = 0; rows != NULL && i < pairs.count; i++) {
    uint32_t if_absent = -(uint32_t)(pairs.build_rows[i] == NO_ID);
    pairs.build_rows[i] = rows[pairs.build_rows[i] & ~if_absent] | if_absent;
  }
}

static Pairs empty_pairs(Arena *arena, uint32_t capacity) {
  return (Pairs){ARENA_NEW(arena, uint32_t, capacity), ARENA_NEW(arena, uint32_t, capacity), 0};
}

Pairs candidates_next(Candidates *candidates, const JoinIndex *index, Arena *arena,
                      uint32_t limit) {
  Candidates left = *candidates;
  Pairs pairs = {left.probe_rows + left.done, left.starts + left.done, left.count - left.done};
  if (left.ends == NULL) {
    pairs.count = MIN(pairs.count, limit);
    left.done += pairs.count;
  } else {
    pairs = empty_pairs(arena, limit);
    for (; left.done < left.count; left.done++) {
      take_pairs(&pairs, &left, left.done, limit - pairs.count);
      if (left.starts[left.done] != left.ends[left.done]) {
        break;
      }
    }
  }
  candidates->done = left.done;
  positions_to_rows(candidates, index, pairs);
  return pairs;
}

void pairs_keep(Pairs *pairs, const uint8_t *mask) {
  selection_from_mask(mask, pairs->probe_rows, pairs->count, pairs->probe_rows);
  pairs->count = selection_from_mask(mask, pairs->build_rows, pairs->count, pairs->build_rows);
}

static Batch gather_named_columns(const PairCondition *condition, Arena *arena, Pairs pairs) {
  uint32_t probe_columns = condition->probe->column_count;
  uint32_t column_count = probe_columns + condition->table->kept.input.count;
  Vector *columns = ARENA_NEW(arena, Vector, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    if (!condition->columns[i]) {
      columns[i] = (Vector){.form = VECTOR_CONSTANT};
    } else if (i < probe_columns) {
      columns[i] = vector_take(arena, &condition->probe->columns[i], pairs.probe_rows, pairs.count);
    } else {
      columns[i] = join_table_take(condition->table, arena, i - probe_columns, pairs.build_rows,
                                   NULL, pairs.count);
    }
  }
  return (Batch){columns, column_count, pairs.count, NULL};
}

uint8_t *pairs_test(const PairCondition *condition, Arena *arena, Pairs pairs, bool needs_every_row,
                    Evaluation *evaluation) {
  uint8_t *mask = arena_allocate_zeroed(arena, pairs.count);
  Batch batch = pairs.count == 0 ? (Batch){0} : gather_named_columns(condition, arena, pairs);
  evaluation_start(evaluation, arena, &batch);
  evaluation->needs_every_row = needs_every_row;
  batch = evaluation->rows;
  expr_filter(condition->expr, arena, &batch);
  if (batch.selection == NULL) {
    return memset(mask, 1, batch.row_count);
  }
  for (size_t i = 0; i < batch.row_count; i++) {
    mask[batch.selection[i]] = 1;
  }
  return mask;
}

/* Marks the `rows`, which are one side of the pairs, that meet the condition. Stops at a pair that
 * fails before its row has matched: sets `error` and returns that row. Else returns NO_ID. */
static uint32_t match_rows(const PairCondition *condition, Arena *arena, Pairs pairs,
                           const uint32_t *rows, uint8_t *matched, SeracError *error) {
  Evaluation evaluation;
  const uint8_t *mask = pairs_test(condition, arena, pairs, true, &evaluation);
  const Failure **failures = evaluation.failures;
  for (size_t i = 0; i < pairs.count; i++) {
    if (UNLIKELY(failures != NULL) && failures[i] != NULL && !matched[rows[i]]) {
      *error = failure_error(arena, failures[i]);
      return rows[i];
    }
    matched[rows[i]] |= mask[i];
  }
  return NO_ID;
}

/* Takes a few more pairs of as many candidates as fit in `limit`, from the first on. */
static Pairs take_round(Candidates *candidates, Arena *arena, uint32_t quota, uint32_t limit) {
  Pairs pairs = empty_pairs(arena, limit);
  Candidates all = *candidates;
  for (uint32_t i = 0; i < all.count && pairs.count < limit; i++) {
    take_pairs(&pairs, &all, i, MIN(quota, limit - pairs.count));
  }
  return pairs;
}

static void drop_settled(Candidates *candidates, const uint8_t *matched, uint32_t failed_row) {
  Candidates all = *candidates;
  uint32_t kept = 0;
  for (size_t i = 0; i < all.count; i++) {
    all.probe_rows[kept] = all.probe_rows[i];
    all.starts[kept] = all.starts[i];
    all.ends[kept] = all.ends[i];
    if (all.bars != NULL) {
      all.bars[kept] = all.bars[i];
    }
    kept += (all.starts[i] < all.ends[i]) & !matched[all.probe_rows[i]] &
            (all.probe_rows[i] < failed_row);
  }
  candidates->count = kept;
}

/* Works in rounds, and drops the rows that have matched after each. A row's share of a round
 * doubles, so an early match wastes little, and a few rows with many duplicates fill batches. */
uint32_t match_probe_rows(const PairCondition *condition, Arena *arena, Candidates *candidates,
                          uint32_t limit, uint8_t *matched, SeracError *error) {
  const JoinIndex *index = &condition->table->index;
  if (candidates->ends == NULL) {
    Pairs pairs = candidates_next(candidates, index, arena, candidates->count);
    return match_rows(condition, arena, pairs, pairs.probe_rows, matched, error);
  }
  uint32_t failed_row = NO_ID;
  for (uint32_t quota = 1; candidates->count > 0; quota = MIN(quota * 2, limit)) {
    context_check_cancelled(arena->context);
    arena_reset(arena);
    Pairs pairs =
        take_round(candidates, arena, MIN(quota, MAX(limit / candidates->count, 1)), limit);
    positions_to_rows(candidates, index, pairs);
    uint32_t row = match_rows(condition, arena, pairs, pairs.probe_rows, matched, error);
    failed_row = MIN(failed_row, row);
    drop_settled(candidates, matched, failed_row);
  }
  return failed_row;
}

uint32_t match_build_rows(const PairCondition *condition, Arena *arena, Pairs pairs,
                          uint8_t *matched, SeracError *error) {
  uint8_t *unmatched = ARENA_NEW(arena, uint8_t, pairs.count);
  for (size_t i = 0; i < pairs.count; i++) {
    unmatched[i] = matched[pairs.build_rows[i]] ^ 1;
  }
  pairs_keep(&pairs, unmatched);
  return match_rows(condition, arena, pairs, pairs.build_rows, matched, error);
}
