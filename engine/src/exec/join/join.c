/* The operator: it builds its table, looks up each probe batch, returns that batch's pairs in as
 * many batches as they need, and last returns the build rows that go out on their own. */
#include "exec/join/join.h"

#include "exec/join/pairs.h"
#include "vector/selection.h"

typedef enum {
  JOIN_BUILDING,
  JOIN_PROBING,
  JOIN_PAIRING,
  JOIN_RETURNING_BUILD_ROWS,
  JOIN_FAILING, /* the rows before a second match have gone out */
  JOIN_FINISHED
} JoinState;

typedef struct {
  Operator base;
  JoinSpec spec;
  JoinState state;
  uint32_t probe_columns;
  bool outputs_build_columns;
  bool *used_build_columns;
  JoinTable *own_table; /* NULL if it is shared */
  const JoinTable *table;
  PairCondition condition; /* its expression may be NULL */
  const Batch *probe;
  Arena probe_arena; /* lasts as long as `probe` */
  Candidates candidates;
  uint32_t answered_row; /* outer joins: the latest row of `probe` that has gone out, or NO_ID */
  uint32_t paired_row;   /* the same, for JOIN_PROBE_SINGLE to find a second match by */
  uint8_t *matched;      /* by build row; by id until the end, if there is no condition */
  uint32_t next_build_row;
} Join;

static const Type FLAG_TYPE = {.kind = TYPE_BOOLEAN};

static bool keeps_absent_probe_rows(JoinKind kind) {
  return kind == JOIN_PROBE_OUTER || kind == JOIN_FULL_OUTER || kind == JOIN_PROBE_SINGLE;
}

static void build_table(Join *self) {
  const JoinSpec *spec = &self->spec;
  self->table = spec->shared;
  if (spec->build != NULL) {
    bool needs_rows = !join_filters_probe(spec->kind) || spec->condition != NULL;
    self->own_table = join_table_build(
        spec->build, (JoinTableSpec){spec->build_keys, self->used_build_columns, needs_rows});
    self->table = self->own_table;
  }
  self->condition.table = self->table;
  if (join_marks_build(spec->kind)) {
    self->matched = CONTEXT_NEW(self->base.context, uint8_t, self->table->row_count);
  }
  bool returns_lone_probe_rows = keeps_absent_probe_rows(spec->kind) ||
                                 (join_filters_probe(spec->kind) && spec->kind != JOIN_PROBE_SEMI);
  bool returns_nothing = (self->table->row_count == 0 && !returns_lone_probe_rows) ||
                         (spec->kind == JOIN_NULL_AWARE_ANTI && self->table->has_null_key);
  self->state = returns_nothing ? JOIN_FINISHED : JOIN_PROBING;
}

/* Some probe rows, ascending and each at most once, with no copying. */
static Batch select_probe_rows(Join *self, const uint32_t *rows, uint32_t count) {
  Vector *columns = ARENA_NEW(&self->base.scratch, Vector, self->spec.output_count);
  for (uint32_t i = 0; i < self->spec.output_count; i++) {
    columns[i] = self->probe->columns[self->spec.output[i]];
  }
  bool is_prefix = count == 0 || rows[count - 1] == count - 1;
  return (Batch){columns, self->spec.output_count, count, is_prefix ? NULL : rows};
}

/* Returns a mask that is 1 for each live probe row that has a match. */
static uint8_t *find_matches(Join *self, uint32_t *ids) {
  const Batch *probe = self->probe;
  uint32_t count = probe->row_count;
  uint8_t *mask = ARENA_NEW(&self->probe_arena, uint8_t, count);
  if (self->condition.expr == NULL) {
    for (size_t i = 0; i < count; i++) {
      mask[i] = ids[i] != NO_ID;
    }
    return mask;
  }
  uint32_t extent = probe->selection == NULL ? count : probe->selection[count - 1] + 1;
  uint8_t *matched = arena_allocate_zeroed(&self->probe_arena, extent);
  Candidates candidates =
      candidates_from_ids(&self->table->index, &self->probe_arena, probe, ids, false);
  match_probe_rows(&self->condition, &self->base.scratch, &candidates,
                   self->base.execution->batch_rows, matched);
  if (probe->selection == NULL) {
    return matched;
  }
  values_gather(1, matched, probe->selection, count, mask);
  return mask;
}

/* All live probe rows, with no copying. */
static Batch flag_probe_rows(Join *self, const uint8_t *mask) {
  const Batch *probe = self->probe;
  if (probe->selection != NULL) {
    uint8_t *by_position =
        arena_allocate_zeroed(&self->base.scratch, probe->selection[probe->row_count - 1] + 1);
    for (size_t i = 0; i < probe->row_count; i++) {
      by_position[probe->selection[i]] = mask[i];
    }
    mask = by_position;
  }
  Vector *columns = ARENA_NEW(&self->base.scratch, Vector, self->spec.output_count);
  for (uint32_t i = 0; i < self->spec.output_count; i++) {
    uint32_t column = self->spec.output[i];
    columns[i] =
        column == JOIN_FLAG_COLUMN ? vector_flat(FLAG_TYPE, mask, NULL) : probe->columns[column];
  }
  return (Batch){columns, self->spec.output_count, probe->row_count, probe->selection};
}

static Batch filter_probe(Join *self, const Vector *keys, uint32_t *ids) {
  uint32_t count = self->probe->row_count;
  uint8_t *mask = find_matches(self, ids);
  if (self->spec.kind == JOIN_PROBE_EXISTENCE) {
    return flag_probe_rows(self, mask);
  }
  if (self->spec.kind == JOIN_NULL_AWARE_ANTI && keys->nulls != NULL &&
      self->table->row_count > 0) {
    for (uint32_t i = 0; i < count; i++) {
      mask[i] |= vector_is_null(keys, i);
    }
  }
  if (self->spec.kind != JOIN_PROBE_SEMI) {
    for (size_t i = 0; i < count; i++) {
      mask[i] ^= 1;
    }
  }
  uint32_t *rows = ARENA_NEW(&self->base.scratch, uint32_t, count);
  return select_probe_rows(self, rows,
                           selection_from_mask(mask, self->probe->selection, count, rows));
}

/* Sets matched[i] for each of some numbers but NO_ID, which goes to the padding. */
static void mark(Join *self, const uint32_t *numbers, uint32_t count) {
  uint8_t *matched = self->matched;
  uint32_t padding = self->table->row_count;
  for (size_t i = 0; i < count; i++) {
    matched[MIN(numbers[i], padding)] = 1;
  }
}

static void turn_id_marks_to_rows(Join *self) {
  const JoinIndex *index = &self->table->index;
  if (index->starts == NULL && index->rows == NULL) {
    return;
  }
  uint8_t *by_row = CONTEXT_NEW(self->base.context, uint8_t, index->row_count);
  for (uint32_t id = 0; id < index->id_count; id++) {
    uint32_t start = index->starts == NULL ? id : index->starts[id];
    uint32_t end = index->starts == NULL ? id + 1 : index->starts[id + 1];
    for (uint32_t position = start; position < end; position++) {
      by_row[index->rows == NULL ? position : index->rows[position]] = self->matched[id];
    }
  }
  context_free(self->base.context, self->matched);
  self->matched = by_row;
}

static void end_probing(Join *self) {
  self->state = JOIN_FINISHED;
  if (self->matched != NULL) {
    if (self->condition.expr == NULL) {
      turn_id_marks_to_rows(self);
    }
    SeracBytes bits = self->spec.matched;
    for (size_t row = 0; row < MIN(bits.size * 8, self->table->row_count); row++) {
      self->matched[row] |= bits.data[row / 8] >> row % 8 & 1;
    }
    self->state = JOIN_RETURNING_BUILD_ROWS;
  }
}

static void probe_batch(Join *self, Batch *batch) {
  self->probe = operator_next(self->spec.probe);
  if (self->probe == NULL) {
    end_probing(self);
    return;
  }
  Arena *arena = &self->probe_arena;
  arena_reset(arena);
  self->condition.probe = self->probe;
  const JoinIndex *index = &self->table->index;
  const Vector *keys = expr_evaluate_list(self->spec.probe_keys, arena, self->probe);
  uint32_t *ids = join_index_find(index, arena, keys, self->probe->row_count);
  if (join_filters_probe(self->spec.kind)) {
    *batch = filter_probe(self, keys, ids);
    return;
  }
  if (self->matched != NULL && self->condition.expr == NULL) {
    mark(self, ids, self->probe->row_count);
    if (join_filters_build(self->spec.kind)) {
      return;
    }
  }
  self->candidates =
      candidates_from_ids(index, arena, self->probe, ids, keeps_absent_probe_rows(self->spec.kind));
  self->answered_row = NO_ID;
  self->paired_row = NO_ID;
  self->state = self->candidates.count > 0 ? JOIN_PAIRING : JOIN_PROBING;
}

/* Pairs each probe row with nothing where its pair fails the condition. */
static void blank_failed_pairs(Join *self, Pairs pairs) {
  Arena *arena = &self->base.scratch;
  uint8_t *is_real = ARENA_NEW(arena, uint8_t, pairs.count);
  for (size_t i = 0; i < pairs.count; i++) {
    is_real[i] = pairs.build_rows[i] != NO_ID;
  }
  Pairs real = {ARENA_NEW(arena, uint32_t, pairs.count), ARENA_NEW(arena, uint32_t, pairs.count),
                0};
  selection_from_mask(is_real, pairs.probe_rows, pairs.count, real.probe_rows);
  real.count = selection_from_mask(is_real, pairs.build_rows, pairs.count, real.build_rows);
  const uint8_t *passed = pairs_test(&self->condition, arena, real);
  for (size_t i = 0, tested = 0; i < pairs.count; i++) {
    pairs.build_rows[i] |= -(uint32_t)(passed[tested] == 0);
    tested += is_real[i];
  }
}

/* Keeps the pairs that meet the condition, and the last pair of each probe row that has none. */
static void filter_outer_pairs(Join *self, Pairs *pairs) {
  blank_failed_pairs(self, *pairs);
  const Candidates *rest = &self->candidates;
  uint32_t row_after = rest->done < rest->count ? rest->probe_rows[rest->done] : NO_ID;
  uint8_t *keep = ARENA_NEW(&self->base.scratch, uint8_t, pairs->count);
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

static Batch gather_pairs(Join *self, Pairs pairs) {
  bool is_unique = self->table->index.starts == NULL;
  if (pairs.count == 0 || (is_unique && !self->outputs_build_columns)) {
    return pairs.count == 0 ? (Batch){0} : select_probe_rows(self, pairs.probe_rows, pairs.count);
  }
  Arena *arena = &self->base.scratch;
  bool is_prefix = is_unique && pairs.probe_rows[pairs.count - 1] == pairs.count - 1;
  const uint32_t *probe_rows = is_prefix ? NULL : pairs.probe_rows;
  const uint8_t *missing =
      keeps_absent_probe_rows(self->spec.kind) ? find_missing(arena, pairs) : NULL;
  Vector *columns = ARENA_NEW(arena, Vector, self->spec.output_count);
  for (uint32_t i = 0; i < self->spec.output_count; i++) {
    uint32_t column = self->spec.output[i];
    columns[i] = column < self->probe_columns
                     ? vector_take(arena, &self->probe->columns[column], probe_rows, pairs.count)
                     : join_table_take(self->table, arena, column - self->probe_columns,
                                       pairs.build_rows, missing, pairs.count);
  }
  return (Batch){columns, self->spec.output_count, pairs.count, NULL};
}

/* The error waits for the next step, which a LIMIT may never take. */
static void stop_at_second_match(Join *self, Pairs *pairs) {
  for (uint32_t i = 0; i < pairs->count; i++) {
    if (pairs->probe_rows[i] == self->paired_row) {
      pairs->count = i;
      self->state = JOIN_FAILING;
      return;
    }
    self->paired_row = pairs->probe_rows[i];
  }
}

static void pair_rows(Join *self, Batch *batch) {
  Arena *arena = &self->base.scratch;
  Pairs pairs = candidates_next(&self->candidates, &self->table->index, arena,
                                self->base.execution->batch_rows);
  if (self->candidates.done == self->candidates.count) {
    self->state = JOIN_PROBING;
  }
  if (join_filters_build(self->spec.kind)) {
    match_build_rows(&self->condition, arena, pairs, self->matched);
    return;
  }
  if (self->condition.expr != NULL) {
    if (keeps_absent_probe_rows(self->spec.kind)) {
      filter_outer_pairs(self, &pairs);
    } else {
      pairs_keep(&pairs, pairs_test(&self->condition, arena, pairs));
    }
    if (self->matched != NULL) {
      mark(self, pairs.build_rows, pairs.count);
    }
  }
  if (self->spec.kind == JOIN_PROBE_SINGLE) {
    stop_at_second_match(self, &pairs);
  }
  *batch = gather_pairs(self, pairs);
}

static void return_build_rows(Join *self, Batch *batch) {
  Arena *arena = &self->base.scratch;
  uint32_t limit = self->base.execution->batch_rows;
  uint32_t *rows = ARENA_NEW(arena, uint32_t, limit);
  uint8_t wanted = self->spec.kind == JOIN_BUILD_SEMI;
  bool wants_all = self->spec.kind == JOIN_BUILD_EXISTENCE;
  const uint8_t *matched = self->matched;
  const uint8_t *flags = matched + self->next_build_row;
  uint32_t count = 0;
  uint32_t row = self->next_build_row;
  for (uint32_t end = self->table->row_count; row < end && count < limit; row++) {
    rows[count] = row;
    count += (matched[row] == wanted) | wants_all;
  }
  self->next_build_row = row;
  if (row == self->table->row_count) {
    self->state = JOIN_FINISHED;
  }
  Vector *columns = ARENA_NEW(arena, Vector, self->spec.output_count);
  for (uint32_t i = 0; i < self->spec.output_count; i++) {
    uint32_t column = self->spec.output[i];
    if (column == JOIN_FLAG_COLUMN) {
      columns[i] = vector_flat(FLAG_TYPE, flags, NULL);
    } else if (column < self->probe_columns) {
      columns[i] = vector_constant(arena, self->base.schema.types[i], (SeracBytes){0});
    } else {
      columns[i] =
          join_table_take(self->table, arena, column - self->probe_columns, rows, NULL, count);
    }
  }
  *batch = (Batch){columns, self->spec.output_count, count, NULL};
}

static void release(Join *self) {
  if (self->own_table != NULL) {
    join_table_release(self->own_table, self->base.context);
  }
  context_free(self->base.context, self->matched);
  arena_release(&self->probe_arena);
}

static bool join_step(Operator *base, Batch *batch) {
  Join *self = (Join *)base;
  *batch = (Batch){0};
  switch (self->state) {
  case JOIN_BUILDING:
    build_table(self);
    break;
  case JOIN_PROBING:
    probe_batch(self, batch);
    break;
  case JOIN_PAIRING:
    pair_rows(self, batch);
    break;
  case JOIN_RETURNING_BUILD_ROWS:
    return_build_rows(self, batch);
    break;
  case JOIN_FAILING:
    context_raise_value(base->context, self->spec.site, NULL, 0);
  case JOIN_FINISHED:
    release(self);
    return false;
  }
  return true;
}

Schema join_pair_schema(const JoinSpec *spec) {
  Schema probe = spec->probe->schema;
  Schema build = spec->build != NULL ? spec->build->schema : spec->shared->schema;
  Type *types = CONTEXT_NEW(spec->probe->context, Type, probe.count + build.count);
  for (uint32_t i = 0; i < probe.count + build.count; i++) {
    types[i] = i < probe.count ? probe.types[i] : build.types[i - probe.count];
  }
  return (Schema){types, probe.count + build.count};
}

static void find_columns(const Expr *expr, bool *columns) {
  if (expr->kind == EXPR_COLUMN) {
    columns[expr->column] = true;
  }
  for (uint32_t i = 0; expr->kind == EXPR_CALL && i < expr->argument_count; i++) {
    find_columns(expr->arguments[i], columns);
  }
}

Operator *join_create(JoinSpec spec) {
  Context *context = spec.probe->context;
  Schema pair = join_pair_schema(&spec);
  Type *types = CONTEXT_NEW(context, Type, spec.output_count);
  Join *self = operator_create(spec.probe->execution, sizeof *self,
                               (Schema){types, spec.output_count}, join_step);
  self->spec = spec;
  self->probe_columns = spec.probe->schema.count;
  self->probe_arena.context = context;
  bool *named = CONTEXT_NEW(context, bool, pair.count);
  bool *used = CONTEXT_NEW(context, bool, pair.count);
  if (spec.condition != NULL) {
    find_columns(spec.condition, named);
    find_columns(spec.condition, used);
  }
  for (uint32_t i = 0; i < spec.output_count; i++) {
    if (spec.output[i] == JOIN_FLAG_COLUMN) {
      types[i] = FLAG_TYPE;
      continue;
    }
    types[i] = pair.types[spec.output[i]];
    used[spec.output[i]] = true;
    self->outputs_build_columns |= spec.output[i] >= self->probe_columns;
  }
  self->condition = (PairCondition){.expr = spec.condition, .columns = named};
  self->used_build_columns = used + self->probe_columns;
  return &self->base;
}
