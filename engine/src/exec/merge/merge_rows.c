/* A batch is first divided among the clauses. Their outputs are then woven together, because a
 * batch for each clause would shuffle the rows of rewritten files, which compress best in their
 * old order. A column on which the clauses agree is passed on as it is. */
#include "exec/merge/merge_rows.h"

#include "exec/merge/row_id_set.h"
#include "expr/call.h"
#include "expr/merge.h"

typedef struct {
  Operator base;
  Operator *input;
  MergeSpec spec;
  RowIdSet *matched;
  const Batch *batch;
  Arena batch_arena;    /* lasts as long as `batch` */
  Subset *taken;        /* by clause */
  uint32_t next_output; /* zero when the batch is used up */
  uint32_t most_outputs;
} MergeRows;

/* One clause's share of an output batch. */
typedef struct {
  Subset rows;
  ExprList values;
} Share;

static void divide_by_sides(MergeRows *self, Subset by_sides[MERGE_SIDES_COUNT]) {
  Arena *arena = &self->batch_arena;
  Subset all = {*self->batch, NULL};
  uint32_t count = all.batch.row_count;
  const uint8_t *has_source = expr_test(self->spec.has_source, arena, &all.batch);
  const uint8_t *has_target = expr_test(self->spec.has_target, arena, &all.batch);
  const uint8_t *source_only = mask_except(arena, has_source, has_target, count);
  const uint8_t *target_only = mask_except(arena, has_target, has_source, count);
  const uint8_t *both = mask_except(arena, has_source, source_only, count);
  by_sides[MERGE_BOTH] = subset_where(arena, &all, both);
  by_sides[MERGE_SOURCE_ONLY] = subset_where(arena, &all, source_only);
  by_sides[MERGE_TARGET_ONLY] = subset_where(arena, &all, target_only);
}

static void require_distinct(const MergeRows *self, bool ids_are_distinct) {
  if (!ids_are_distinct) {
    context_raise_value(self->base.context, self->spec.host_expression, NULL, 0);
  }
}

static void require_first_matches(MergeRows *self, const Batch *matches) {
  Arena *arena = &self->base.scratch;
  Vector ids = expr_evaluate(self->spec.row_id, arena, matches);
  ids = vector_flatten(arena, &ids, matches->row_count);
  require_distinct(self, row_id_set_add(self->matched, arena, ids.values, matches->row_count));
}

static void divide_among_clauses(MergeRows *self) {
  Arena *arena = &self->batch_arena;
  arena_reset(arena);
  Subset remaining[MERGE_SIDES_COUNT];
  divide_by_sides(self, remaining);
  if (self->spec.row_id != NULL && remaining[MERGE_BOTH].batch.row_count > 0) {
    require_first_matches(self, &remaining[MERGE_BOTH].batch);
  }
  for (uint32_t i = 0; i < self->spec.clause_count; i++) {
    const MergeClause *clause = &self->spec.clauses[i];
    Subset *offered = &remaining[clause->sides];
    self->taken[i] = *offered;
    if (offered->batch.row_count > 0) {
      const uint8_t *met = expr_test(clause->condition, arena, &offered->batch);
      self->taken[i] = subset_where(arena, offered, met);
      *offered = subset_unless(arena, offered, met);
    }
    for (uint32_t counter = 0; counter < clause->counter_count; counter++) {
      clause->counters[counter]->rows += self->taken[i].batch.row_count;
    }
  }
}

/* The rows of two or more shares together. Their positions become positions among those. */
static Batch unite(Arena *arena, const Batch *batch, Share *shares, uint32_t share_count) {
  uint8_t *is_kept = mask_filled(arena, false, batch->row_count);
  for (const Share *share = shares; share < shares + share_count; share++) {
    for (size_t i = 0; i < share->rows.batch.row_count; i++) {
      is_kept[share->rows.positions[i]] = 1;
    }
  }
  Subset kept = subset_where(arena, &(Subset){*batch, NULL}, is_kept);
  if (kept.positions == NULL) {
    return kept.batch;
  }
  uint32_t *ranks = ARENA_NEW(arena, uint32_t, batch->row_count);
  for (uint32_t i = 0; i < kept.batch.row_count; i++) {
    ranks[kept.positions[i]] = i;
  }
  for (Share *share = shares; share < shares + share_count; share++) {
    uint32_t count = share->rows.batch.row_count;
    uint32_t *positions = ARENA_NEW(arena, uint32_t, count);
    values_gather(sizeof *ranks, ranks, share->rows.positions, count, positions);
    share->rows.positions = positions;
  }
  return kept.batch;
}

static bool are_same_leaf(const Expr *left, const Expr *right) {
  if (left->kind != right->kind || left->kind == EXPR_CALL) {
    return false;
  }
  if (left->kind == EXPR_COLUMN) {
    return left->column == right->column;
  }
  SeracBytes one = vector_value_bytes(&left->literal, 0);
  SeracBytes other = vector_value_bytes(&right->literal, 0);
  if (one.data == NULL || other.data == NULL) {
    return one.data == other.data;
  }
  return one.size == other.size && memcmp(one.data, other.data, one.size) == 0;
}

static Vector weave(Arena *arena, const Batch *rows, const Share *shares, uint32_t share_count,
                    uint32_t column) {
  Expr *first = shares[0].values.items[column];
  bool all_agree = true;
  for (uint32_t i = 1; i < share_count; i++) {
    all_agree &= are_same_leaf(first, shares[i].values.items[column]);
  }
  if (all_agree) {
    return expr_evaluate(first, arena, rows);
  }
  Merge merge = {arena, rows->row_count, {.type = first->type}};
  for (const Share *share = shares; share < shares + share_count; share++) {
    Vector values = expr_evaluate(share->values.items[column], arena, &share->rows.batch);
    merge_add(&merge, &share->rows, &values);
  }
  return merge.result;
}

static Batch compute_output(MergeRows *self, uint32_t output) {
  Arena *arena = &self->base.scratch;
  Share *shares = ARENA_NEW(arena, Share, self->spec.clause_count);
  uint32_t share_count = 0;
  Evaluation evaluation;
  evaluation_start(&evaluation, arena, self->batch);
  for (uint32_t i = 0; i < self->spec.clause_count; i++) {
    const MergeClause *clause = &self->spec.clauses[i];
    if (output < clause->output_count && self->taken[i].batch.row_count > 0) {
      shares[share_count] = (Share){self->taken[i], clause->outputs[output]};
      shares[share_count++].rows.batch.evaluation = &evaluation;
    }
  }
  if (share_count == 0) {
    return (Batch){0};
  }
  Batch rows =
      share_count == 1 ? shares[0].rows.batch : unite(arena, self->batch, shares, share_count);
  Schema schema = self->spec.schema;
  Vector *columns = ARENA_NEW(arena, Vector, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = weave(arena, &rows, shares, share_count, i);
    columns[i].type = schema.types[i];
  }
  evaluation_raise(&evaluation);
  return (Batch){columns, schema.count, rows.row_count, NULL};
}

static bool merge_rows_step(Operator *base, Batch *batch) {
  MergeRows *self = (MergeRows *)base;
  if (self->next_output == 0) {
    self->batch = operator_next(self->input);
    if (self->batch == NULL) {
      arena_release(&self->batch_arena);
      require_distinct(self, row_id_set_finish(self->matched));
      return false;
    }
    divide_among_clauses(self);
  }
  *batch = compute_output(self, self->next_output);
  self->next_output = (self->next_output + 1) % self->most_outputs;
  return true;
}

Operator *merge_rows_create(Operator *input, MergeSpec spec) {
  MergeRows *self = operator_create(input->execution, sizeof *self, spec.schema, merge_rows_step);
  self->input = input;
  self->spec = spec;
  self->matched = row_id_set_create(&self->base);
  self->batch_arena.context = input->context;
  self->taken = CONTEXT_NEW(input->context, Subset, spec.clause_count);
  self->most_outputs = 1;
  for (uint32_t i = 0; i < spec.clause_count; i++) {
    self->most_outputs = MAX(self->most_outputs, spec.clauses[i].output_count);
  }
  return &self->base;
}
