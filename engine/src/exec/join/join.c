/* The operator: it builds a table, looks up each probe batch, returns that batch's pairs in as many
 * batches as they need, and last returns the build rows that go out on their own.
 *
 * Between two batches of any of those steps it can give up its table. The rows go to a split on
 * disk, with their marks, and so does all that is left of both sides. Each part is then joined in
 * the same way, and may be split again. A part that no split would make smaller is built a chunk at
 * a time, and its probe rows are read once for each. */
#include "exec/join/join.h"

#include "exec/join/probe_order.h"
#include "exec/join/probe_source.h"
#include "exec/memory.h"
#include "exec/paced_keys.h"

enum {
  /* A chunk cannot spill, so it is kept small. Below the least, short memory does not count. */
  MOST_CHUNK_BYTES = 32 << 20,
  LEAST_TABLE_BYTES = 1 << 20,
  USUAL_INDEX_ROW_BYTES = 32,
  MOST_TABLE_ROWS = 1 << 30,
  SPILL_STEP_ROWS = 4096,
  SPILL_STEP_BYTES = 1 << 20
};

typedef enum {
  JOIN_BUILDING,
  JOIN_PROBING,
  JOIN_RETURNING_BUILD_ROWS,
  JOIN_CHANGING_TABLES,
  JOIN_FINISHED
} JoinState;

typedef struct {
  Operator base;
  JoinSpec spec;
  JoinState state;
  JoinTable *own_table; /* NULL if it is shared */
  const JoinTable *table;
  bool may_split;      /* false for a chunk */
  uint64_t build_rows; /* so far, in all tables */
  bool has_null_key;   /* the same */
  BuildMarks marks;
  JoinParts parts;
  ProbeSource source;
  Prober prober;
  Arena output_arena;
  Batch output;         /* may be too large for one batch */
  uint32_t output_done; /* its rows that have gone out */
} Join;

static bool reads_part(const Join *self) {
  return self->parts.sides[JOIN_BUILD_SIDE].run != NULL;
}

static bool returns_unmatched_probe_rows(JoinKind kind) {
  return join_keeps_lone_probe_rows(kind) || (join_filters_probe(kind) && kind != JOIN_PROBE_SEMI);
}

static void release_table(Join *self) {
  if (self->own_table != NULL) {
    join_table_release(self->own_table);
  }
  build_marks_release(&self->marks);
}

/* Adds to the split the table's rows that the join is not done with. */
static void spill_rows(Join *self, Arena *arena) {
  Batch all = row_store_batch(&self->own_table->rows);
  Vector marks = vector_flat(JOIN_FLAG_TYPE, self->marks.rows.data, NULL);
  for (uint32_t done = self->marks.next_row; done < all.row_count;) {
    arena_reset(arena);
    uint32_t count = batch_rows_within(&all, done, SPILL_STEP_ROWS, SPILL_STEP_BYTES);
    Batch rows = batch_slice(arena, &all, done, count);
    Vector tag = marks.values == NULL ? marks : vector_slice(&marks, done);
    join_parts_add(&self->parts, JOIN_BUILD_SIDE, arena, &rows, tag);
    done += count;
  }
}

static void split(void *state) {
  Join *self = state;
  build_marks_settle(&self->marks, &self->table->index);
  join_table_release_index(self->own_table);
  join_parts_split(&self->parts);
  Arena arena = {.context = self->base.context};
  spill_rows(self, &arena);
  arena_release(&arena);
  release_table(self);
  join_parts_flush(&self->parts, JOIN_BUILD_SIDE);
  if (self->state == JOIN_RETURNING_BUILD_ROWS) {
    self->state = JOIN_CHANGING_TABLES;
  }
}

static size_t held_bytes(void *state) {
  const Join *self = state;
  bool is_busy = prober_has_pairs(&self->prober) || self->output_done < self->output.row_count;
  if (!self->may_split || self->parts.is_splitting || is_busy ||
      self->state >= JOIN_CHANGING_TABLES) {
    return 0;
  }
  return join_table_bytes(self->table) + self->marks.rows.size;
}

static void index_or_split(Join *self) {
  Execution *execution = self->base.execution;
  size_t bytes = join_table_plan(self->own_table, execution);
  if (self->may_split && bytes + join_table_bytes(self->table) >= LEAST_TABLE_BYTES &&
      !memory_has_room(execution, bytes)) {
    split(self);
    return;
  }
  bool needs_rows = !join_filters_probe(self->spec.kind) || self->spec.condition != NULL;
  join_table_index(self->own_table, execution, needs_rows);
}

static void end_building(Join *self) {
  JoinKind kind = self->spec.kind;
  if ((self->build_rows == 0 && !returns_unmatched_probe_rows(kind)) ||
      (kind == JOIN_NULL_AWARE_ANTI && self->has_null_key)) {
    self->state = JOIN_FINISHED;
    return;
  }
  if (self->own_table != NULL && !self->parts.is_splitting) {
    index_or_split(self);
  }
  if (self->parts.is_splitting) {
    release_table(self);
    join_parts_flush(&self->parts, JOIN_BUILD_SIDE);
  } else {
    prober_use_table(&self->prober, self->table, join_marks_build(kind) ? &self->marks : NULL,
                     self->build_rows > 0);
  }
  self->state = JOIN_PROBING;
}

/* Takes note of the table's last `count` rows, which the join sees for the first time. */
static void count_build_rows(Join *self, uint32_t count) {
  if (join_marks_build(self->spec.kind)) {
    build_marks_add_bits(&self->marks, self->spec.matched, self->build_rows, count);
  }
  self->build_rows += count;
  self->has_null_key |= join_table_has_null_key(self->table);
}

static bool append_from_child(Join *self) {
  const Batch *batch = operator_next(self->spec.build);
  if (batch == NULL) {
    return false;
  }
  Arena *arena = &self->base.scratch;
  const Vector *keys = paced_keys_evaluate(self->spec.build, self->spec.build_keys, arena);
  Batch rows = kept_columns_pick(&self->table->kept, arena, batch, keys);
  join_table_append(self->own_table, &rows);
  count_build_rows(self, rows.row_count);
  return true;
}

static bool append_from_part(Join *self) {
  Batch rows;
  if (!join_parts_read(&self->parts, JOIN_BUILD_SIDE, &rows)) {
    return false;
  }
  join_table_append(self->own_table, &rows);
  if (join_marks_build(self->spec.kind)) {
    build_marks_add_flags(&self->marks, &rows.columns[rows.column_count], rows.row_count);
  }
  return true;
}

static bool is_chunk_full(const Join *self) {
  Execution *execution = self->base.execution;
  size_t index_bytes = (size_t)self->table->rows.row_count * USUAL_INDEX_ROW_BYTES +
                       range_index_bytes_for(&self->table->bounds, self->table->rows.row_count);
  size_t bytes = join_table_bytes(self->table) + index_bytes;
  return bytes >= MOST_CHUNK_BYTES ||
         (execution->spill_threshold != 0 && bytes >= execution->spill_threshold) ||
         (bytes >= LEAST_TABLE_BYTES && !memory_has_room(execution, index_bytes));
}

static void build(Join *self) {
  if (self->own_table == NULL) {
    count_build_rows(self, self->table->rows.row_count);
    end_building(self);
  } else if (!(reads_part(self) ? append_from_part : append_from_child)(self) ||
             (!self->may_split && is_chunk_full(self))) {
    end_building(self);
  } else if (self->parts.is_splitting) {
    spill_rows(self, &self->base.scratch);
    row_store_clear(&self->own_table->rows);
    self->marks.rows.size = 0;
  } else if (self->table->rows.row_count >= MOST_TABLE_ROWS) {
    split(self);
  }
}

/* After a failure, no build row can be known to have no match. */
static void end_probing(Join *self) {
  probe_source_end_pass(&self->source);
  self->state = JOIN_CHANGING_TABLES;
  if (join_marks_build(self->spec.kind) && !self->parts.is_splitting &&
      self->base.failure == NULL) {
    build_marks_settle(&self->marks, &self->table->index);
    if (self->own_table != NULL) {
      join_table_release_index(self->own_table);
    }
    self->state = JOIN_RETURNING_BUILD_ROWS;
  }
}

static void probe(Join *self) {
  Prober *prober = &self->prober;
  ProbeRows rows;
  if (prober_has_pairs(prober)) {
    self->output = prober_next_pairs(prober);
  } else if (!probe_source_next(&self->source, &rows)) {
    end_probing(self);
    return;
  } else if (self->parts.is_splitting) {
    probe_source_spill(&self->source, &rows);
    return;
  } else {
    self->output = prober_start(prober, rows);
  }
  if (prober->failed_row != NO_ID) {
    probe_source_fail(&self->source, &prober->rows, prober->failed_row);
  }
}

static void return_build_rows(Join *self) {
  self->output = build_marks_next_rows(&self->marks, &self->spec, self->table, &self->output_arena,
                                       self->prober.most_rows);
  if (self->marks.next_row == self->marks.rows.size) {
    self->state = JOIN_CHANGING_TABLES;
  }
}

static bool can_part_return_rows(const Join *self) {
  const PartSide *sides = self->parts.sides;
  bool has_build_rows = sides[JOIN_BUILD_SIDE].rows_left > 0;
  bool has_probe_rows = sides[JOIN_PROBE_SIDE].rows_left > 0;
  return (has_build_rows && (has_probe_rows || join_marks_build(self->spec.kind))) ||
         (has_probe_rows && returns_unmatched_probe_rows(self->spec.kind));
}

static void change_tables(Join *self) {
  release_table(self);
  self->state = JOIN_BUILDING;
  if (self->parts.sides[JOIN_BUILD_SIDE].rows_left > 0) {
    join_parts_rewind(&self->parts, JOIN_PROBE_SIDE);
    return;
  }
  while (join_parts_next(&self->parts)) {
    if (can_part_return_rows(self)) {
      self->may_split = join_parts_is_worth_splitting(&self->parts);
      return;
    }
  }
  self->state = JOIN_FINISHED;
}

static void finish(Join *self) {
  release_table(self);
  Operator *probed = self->spec.probe;
  while (self->spec.drains_probe && !probed->finished && self->base.failure == NULL) {
    operator_relay_columnar(&self->base, probed);
  }
  join_parts_release(&self->parts);
  prober_release(&self->prober);
  arena_release(&self->output_arena);
}

/* The rows are measured only if they can be too many. */
static Batch next_output(Join *self) {
  uint32_t count = self->output.row_count - self->output_done;
  size_t widest = MAX(self->prober.condition.widest_pair, self->table->widest_row);
  if (UNLIKELY(widest * count > BATCH_MAX_BYTES)) {
    count = batch_rows_within(&self->output, self->output_done, count, BATCH_MAX_BYTES);
  }
  self->output_done += count;
  return batch_slice(&self->base.scratch, &self->output, self->output_done - count, count);
}

static bool join_step(Operator *base, Batch *batch) {
  Join *self = (Join *)base;
  if (self->output_done == self->output.row_count) {
    self->output = (Batch){0};
    self->output_done = 0;
    arena_reset(&self->output_arena);
    switch (self->state) {
    case JOIN_BUILDING:
      build(self);
      break;
    case JOIN_PROBING:
      probe(self);
      break;
    case JOIN_RETURNING_BUILD_ROWS:
      return_build_rows(self);
      break;
    case JOIN_CHANGING_TABLES:
      change_tables(self);
      break;
    case JOIN_FINISHED:
      finish(self);
      return false;
    }
  }
  *batch = next_output(self);
  return true;
}

Schema join_pair_schema(const JoinSpec *spec) {
  Schema probed = spec->probe->schema;
  Schema built = spec->build != NULL ? spec->build->schema : spec->shared->kept.input;
  Type *types = CONTEXT_NEW(spec->probe->context, Type, probed.count + built.count);
  for (uint32_t i = 0; i < probed.count + built.count; i++) {
    types[i] = i < probed.count ? probed.types[i] : built.types[i - probed.count];
  }
  return (Schema){types, probed.count + built.count};
}

static Schema output_schema(const JoinSpec *spec, Schema pair) {
  Type *types = CONTEXT_NEW(spec->probe->context, Type, spec->output_count);
  for (uint32_t i = 0; i < spec->output_count; i++) {
    uint32_t column = spec->output[i];
    types[i] = column == JOIN_FLAG_COLUMN     ? JOIN_FLAG_TYPE
               : column == JOIN_NUMBER_COLUMN ? JOIN_NUMBER_TYPE
                                              : pair.types[column];
  }
  return (Schema){types, spec->output_count};
}

static void add_number_column(JoinSpec *spec) {
  uint32_t *output = CONTEXT_NEW(spec->probe->context, uint32_t, spec->output_count + 1);
  for (uint32_t i = 0; i < spec->output_count; i++) {
    output[i] = spec->output[i];
  }
  output[spec->output_count++] = JOIN_NUMBER_COLUMN;
  spec->output = output;
}

static void create_own_table(Join *self) {
  const JoinSpec *spec = &self->spec;
  Context *context = self->base.context;
  const bool *used = self->prober.used_columns + spec->probe->schema.count;
  self->own_table = join_table_create(
      context, kept_columns_create(context, spec->build->schema, spec->build_keys, used),
      spec->build_bounds);
  self->table = self->own_table;
  self->may_split = true;
  join_parts_describe(&self->parts, JOIN_BUILD_SIDE, &self->table->kept,
                      join_marks_build(spec->kind) ? &JOIN_FLAG_TYPE : NULL);
  if (spec->condition == NULL) {
    self->parts.sides[JOIN_BUILD_SIDE].only_keys_matter = join_filters_probe(spec->kind);
    self->parts.sides[JOIN_PROBE_SIDE].only_keys_matter =
        join_filters_build(spec->kind) && !self->source.numbers_rows;
  }
  memory_add_holder(self->base.execution, (Holder){self, &self->base, held_bytes, split});
}

Operator *join_create(JoinSpec spec) {
  Context *context = spec.probe->context;
  spec.keeps_order &= spec.build != NULL;
  if (spec.keeps_order) {
    add_number_column(&spec);
  }
  Schema pair = join_pair_schema(&spec);
  Join *self =
      operator_create(spec.probe->execution, sizeof *self, output_schema(&spec, pair), join_step);
  self->spec = spec;
  self->table = spec.shared;
  self->marks.rows.context = context;
  self->parts.owner = &self->base;
  self->output_arena.context = context;
  prober_init(&self->prober, &self->spec, self->base.schema, pair.count, &self->output_arena,
              &self->base);
  probe_source_init(&self->source, &self->spec, &self->parts, self->prober.used_columns);
  if (spec.build != NULL) {
    create_own_table(self);
  }
  return spec.keeps_order ? probe_order_create(&self->base, &self->source.failed_number)
                          : &self->base;
}
