#include "exec/join/prober.h"

#include "exec/join/range_candidates.h"
#include "exec/join/unmatched_pairs.h"
#include "vector/selection.h"

void prober_init(Prober *prober, const JoinSpec *spec, Schema schema, uint32_t pair_columns,
                 Arena *output, Operator *join) {
  Context *context = output->context;
  bool *named = CONTEXT_NEW(context, bool, pair_columns);
  *prober = (Prober){.used_columns = CONTEXT_NEW(context, bool, pair_columns),
                     .failed_row = NO_ID,
                     .condition = {spec->condition, named, &prober->rows.batch, NULL, 0},
                     .spec = spec,
                     .join = join,
                     .output = output,
                     .arena.context = context};
  if (spec->condition != NULL) {
    expr_find_columns(spec->condition, named);
    expr_find_columns(spec->condition, prober->used_columns);
  }
  for (uint32_t i = 0; i < spec->output_count; i++) {
    uint32_t column = spec->output[i];
    if (column < pair_columns) {
      prober->used_columns[column] = true;
      prober->outputs_build_columns |= column >= spec->probe->schema.count;
    }
  }
  prober->most_rows = schema_rows_within(schema, spec->probe->execution->batch_rows);
}

void prober_use_table(Prober *prober, const JoinTable *table, BuildMarks *marks,
                      bool has_build_rows) {
  prober->condition.table = table;
  prober->marks = marks;
  prober->has_build_rows = has_build_rows;
  if (marks != NULL) {
    build_marks_start(marks, &table->index, prober->condition.expr == NULL);
  }
}

static void fail_at(Prober *self, uint32_t row, SeracError error) {
  operator_fail(self->join, error);
  self->failed_row = row;
  self->candidates.done = self->candidates.count;
}

/* NULL for a column of the build side. */
static const Vector *probe_column(const Prober *self, uint32_t column) {
  if (column == JOIN_NUMBER_COLUMN) {
    return &self->rows.numbers;
  }
  return column < self->rows.batch.column_count ? &self->rows.batch.columns[column] : NULL;
}

/* Some probe rows, ascending and each at most once, with no copying. The flags are by position. */
static Batch select_probe_rows(Prober *self, const uint32_t *rows, uint32_t count,
                               const uint8_t *flags) {
  const JoinSpec *spec = self->spec;
  Vector *columns = ARENA_NEW(self->output, Vector, spec->output_count);
  for (uint32_t i = 0; i < spec->output_count; i++) {
    columns[i] = spec->output[i] == JOIN_FLAG_COLUMN ? vector_flat(JOIN_FLAG_TYPE, flags, NULL)
                                                     : *probe_column(self, spec->output[i]);
  }
  bool is_prefix = rows == NULL || count == 0 || rows[count - 1] == count - 1;
  return (Batch){columns, spec->output_count, count, is_prefix ? NULL : rows};
}

/* A probe row that makes one pair at most adds nothing to the bytes that its own batch had. */
static Candidates find_candidates(Prober *self, const Batch *probe, uint32_t *ids) {
  const JoinTable *table = self->condition.table;
  Candidates candidates = candidates_from_ids(&table->index, &self->arena, probe, ids,
                                              join_keeps_lone_probe_rows(self->spec->kind));
  if (table->range.rows != NULL) {
    candidates_narrow(&candidates, self->spec, table, &self->arena, probe);
  }
  self->condition.widest_pair = table->widest_row;
  if (candidates.ends != NULL) {
    Batch rows = {probe->columns, probe->column_count, candidates.count, candidates.probe_rows};
    self->condition.widest_pair += join_widest_row(&rows, self->used_columns);
  }
  return candidates;
}

/* A mask of the live probe rows that have a match in this table, up to the one that fails. */
static uint8_t *find_matches(Prober *self) {
  Batch probe = self->rows.batch;
  uint32_t count = probe.row_count;
  uint32_t *ids =
      join_index_find(&self->condition.table->index, &self->arena, self->rows.keys, count);
  uint8_t *mask = ARENA_NEW(&self->arena, uint8_t, count);
  if (self->condition.expr == NULL) {
    for (size_t i = 0; i < count; i++) {
      mask[i] = ids[i] != NO_ID;
    }
    return mask;
  }
  for (size_t i = 0; self->rows.matched != NULL && i < count; i++) {
    ids[i] |= -(uint32_t)self->rows.matched[i];
  }
  uint8_t *matched = probe.selection == NULL
                         ? memset(mask, 0, count)
                         : arena_allocate_zeroed(&self->arena, batch_extent(&probe));
  Candidates candidates = find_candidates(self, &probe, ids);
  SeracError error;
  uint32_t failed_row = match_probe_rows(&self->condition, self->output, &candidates,
                                         self->spec->probe->execution->batch_rows, matched, &error);
  if (failed_row != NO_ID) {
    fail_at(self, failed_row, error);
  }
  if (probe.selection != NULL) {
    values_gather(1, matched, probe.selection, count, mask);
  }
  return mask;
}

static Batch flag_probe_rows(Prober *self, const uint8_t *mask, uint32_t count) {
  const uint32_t *selection = self->rows.batch.selection;
  if (selection != NULL) {
    uint8_t *by_position = arena_allocate_zeroed(self->output, selection[count - 1] + 1);
    for (size_t i = 0; i < count; i++) {
      by_position[selection[i]] = mask[i];
    }
    mask = by_position;
  }
  return select_probe_rows(self, selection, count, mask);
}

static Batch keep_probe_rows(Prober *self, uint8_t *mask, uint32_t count) {
  const Vector *keys = self->rows.keys;
  if (self->spec->kind == JOIN_NULL_AWARE_ANTI && keys->nulls != NULL && self->has_build_rows) {
    for (uint32_t i = 0; i < count; i++) {
      mask[i] |= vector_is_null(keys, i);
    }
  }
  if (self->spec->kind != JOIN_PROBE_SEMI) {
    for (size_t i = 0; i < count; i++) {
      mask[i] ^= 1;
    }
  }
  uint32_t *rows = ARENA_NEW(self->output, uint32_t, count);
  return select_probe_rows(
      self, rows, selection_from_mask(mask, self->rows.batch.selection, count, rows), NULL);
}

static Batch filter_probe(Prober *self) {
  const Batch *probe = &self->rows.batch;
  uint8_t *mask = find_matches(self);
  uint32_t count = probe->row_count;
  while (count > 0 && batch_position(probe, count - 1) >= self->failed_row) {
    count--;
  }
  uint8_t *matched = self->rows.matched;
  for (size_t i = 0; matched != NULL && i < count; i++) {
    mask[i] = matched[i] |= mask[i];
  }
  if (count == 0 || self->rows.meets_more_tables) {
    return (Batch){0};
  }
  return self->spec->kind == JOIN_PROBE_EXISTENCE ? flag_probe_rows(self, mask, count)
                                                  : keep_probe_rows(self, mask, count);
}

Batch prober_start(Prober *prober, ProbeRows rows) {
  arena_reset(&prober->arena);
  prober->rows = rows;
  prober->failed_row = prober->answered_row = prober->paired_row = NO_ID;
  if (join_filters_probe(prober->spec->kind)) {
    return filter_probe(prober);
  }
  uint32_t *ids = join_index_find(&prober->condition.table->index, &prober->arena, rows.keys,
                                  rows.batch.row_count);
  if (prober->marks != NULL && prober->condition.expr == NULL) {
    build_marks_mark(prober->marks, ids, rows.batch.row_count);
    if (join_filters_build(prober->spec->kind)) {
      return (Batch){0};
    }
  }
  prober->candidates = find_candidates(prober, &rows.batch, ids);
  return (Batch){0};
}

/* A mask of the pairs that meet the condition. Ends them before one that fails. */
static const uint8_t *test_pairs(Prober *self, Pairs *pairs) {
  Evaluation evaluation;
  const uint8_t *passed = pairs_test(&self->condition, self->output, *pairs, false, &evaluation);
  uint32_t count = evaluation_good_rows(&evaluation);
  if (count < pairs->count) {
    fail_at(self, pairs->probe_rows[count],
            failure_error(self->output, batch_failure(&evaluation.rows, count)));
    pairs->count = count;
  }
  return passed;
}

/* Pairs each probe row with nothing where its pair does not meet the condition. */
static void blank_rejected_pairs(Prober *self, Pairs *pairs) {
  Arena *arena = self->output;
  uint32_t count = pairs->count;
  uint32_t *build_rows = pairs->build_rows;
  uint8_t *is_real = ARENA_NEW(arena, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    is_real[i] = build_rows[i] != NO_ID;
  }
  Pairs real = {ARENA_NEW(arena, uint32_t, count), ARENA_NEW(arena, uint32_t, count), 0};
  selection_from_mask(is_real, pairs->probe_rows, count, real.probe_rows);
  real.count = selection_from_mask(is_real, build_rows, count, real.build_rows);
  const uint8_t *passed = test_pairs(self, &real);
  if (self->failed_row != NO_ID) {
    count = 0;
    for (uint32_t left = real.count; left > 0 || !is_real[count]; count++) {
      left -= is_real[count];
    }
    pairs->count = count;
  }
  for (size_t i = 0, tested = 0; i < count; i++) {
    build_rows[i] |= -(uint32_t)(passed[tested] == 0);
    tested += is_real[i];
  }
}

/* Keeps the pairs that meet the condition, and the last pair of each probe row that has none. */
static void filter_outer_pairs(Prober *self, Pairs *pairs) {
  blank_rejected_pairs(self, pairs);
  const Candidates *rest = &self->candidates;
  uint32_t row_after = prober_has_pairs(self) ? rest->probe_rows[rest->done] : self->failed_row;
  uint8_t *keep = ARENA_NEW(self->output, uint8_t, pairs->count);
  uint32_t answered = self->answered_row;
  for (size_t i = 0; i < pairs->count; i++) {
    uint32_t row = pairs->probe_rows[i];
    uint32_t next_row = i + 1 < pairs->count ? pairs->probe_rows[i + 1] : row_after;
    bool kept = (pairs->build_rows[i] != NO_ID) | ((next_row != row) & (answered != row));
    answered = kept ? row : answered;
    keep[i] = kept;
  }
  self->answered_row = answered;
  pairs_keep(pairs, keep);
}

static void stop_at_second_match(Prober *self, Pairs *pairs) {
  const uint8_t *matched = self->rows.matched;
  for (uint32_t i = 0; i < pairs->count; i++) {
    uint32_t row = pairs->probe_rows[i];
    if (row == self->paired_row ||
        (matched != NULL && matched[row] && pairs->build_rows[i] != NO_ID)) {
      pairs->count = i;
      fail_at(self, row,
              context_value_error(self->join->context, self->spec->host_expression, NULL, 0));
      return;
    }
    self->paired_row = row;
  }
}

/* A probe row goes out alone only from the last of its tables, and only if none had a match. */
static void drop_undecided_pairs(Prober *self, Pairs *pairs) {
  uint8_t *matched = self->rows.matched;
  uint8_t *keep = ARENA_NEW(self->output, uint8_t, pairs->count);
  for (size_t i = 0; i < pairs->count; i++) {
    uint32_t row = pairs->probe_rows[i];
    bool is_real = pairs->build_rows[i] != NO_ID;
    keep[i] = is_real || !(self->rows.meets_more_tables || matched[row]);
    matched[row] |= is_real;
  }
  pairs_keep(pairs, keep);
}

/* Replaces each NO_ID by row 0, and returns a mask of where; NULL if there were none. */
static const uint8_t *find_missing(Arena *arena, Pairs pairs) {
  uint8_t *missing = ARENA_NEW(arena, uint8_t, pairs.count);
  for (size_t i = 0; i < pairs.count; i++) {
    uint32_t row = pairs.build_rows[i];
    missing[i] = row == NO_ID;
    pairs.build_rows[i] = row == NO_ID ? 0 : row;
  }
  return memchr(missing, 1, pairs.count) == NULL ? NULL : missing;
}

static Batch gather_pairs(Prober *self, Pairs pairs) {
  const JoinSpec *spec = self->spec;
  const JoinTable *table = self->condition.table;
  bool is_unique = table->index.starts == NULL;
  if (is_unique && !self->outputs_build_columns) {
    return select_probe_rows(self, pairs.probe_rows, pairs.count, NULL);
  }
  Arena *arena = self->output;
  bool is_prefix = is_unique && pairs.probe_rows[pairs.count - 1] == pairs.count - 1;
  const uint32_t *probe_rows = is_prefix ? NULL : pairs.probe_rows;
  const uint8_t *missing =
      join_keeps_lone_probe_rows(spec->kind) ? find_missing(arena, pairs) : NULL;
  Vector *columns = ARENA_NEW(arena, Vector, spec->output_count);
  for (uint32_t i = 0; i < spec->output_count; i++) {
    const Vector *probed = probe_column(self, spec->output[i]);
    columns[i] = probed != NULL
                     ? vector_take(arena, probed, probe_rows, pairs.count)
                     : join_table_take(table, arena, spec->output[i] - spec->probe->schema.count,
                                       pairs.build_rows, missing, pairs.count);
  }
  return (Batch){columns, spec->output_count, pairs.count, NULL};
}

static void mark_build_rows(Prober *self) {
  Pairs pairs = unmatched_pairs_next(&self->candidates, self->marks, &self->condition.table->index,
                                     self->output, self->most_rows);
  if (pairs.count == 0) {
    return;
  }
  uint32_t first_row = pairs.probe_rows[0];
  SeracError error;
  if (match_build_rows(&self->condition, self->output, pairs, self->marks->rows.data, &error) !=
      NO_ID) {
    fail_at(self, first_row, error);
  }
}

Batch prober_next_pairs(Prober *prober) {
  JoinKind kind = prober->spec->kind;
  if (join_filters_build(kind)) {
    mark_build_rows(prober);
    return (Batch){0};
  }
  Pairs pairs = candidates_next(&prober->candidates, &prober->condition.table->index,
                                prober->output, prober->most_rows);
  if (prober->condition.expr != NULL) {
    if (join_keeps_lone_probe_rows(kind)) {
      filter_outer_pairs(prober, &pairs);
    } else {
      pairs_keep(&pairs, test_pairs(prober, &pairs));
    }
    if (prober->marks != NULL) {
      build_marks_mark(prober->marks, pairs.build_rows, pairs.count);
    }
  }
  if (kind == JOIN_PROBE_SINGLE) {
    stop_at_second_match(prober, &pairs);
  }
  if (prober->rows.matched != NULL) {
    drop_undecided_pairs(prober, &pairs);
  }
  return pairs.count == 0 ? (Batch){0} : gather_pairs(prober, pairs);
}

void prober_release(Prober *prober) {
  arena_release(&prober->arena);
}
