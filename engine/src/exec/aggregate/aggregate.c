/* The operator: it fills a GroupStore and drains it.
 *
 * It takes stock whenever the table has doubled beyond the size of the cache. The share of rows
 * that fell into groups of earlier batches estimates the share of all groups that the table holds.
 * While all of them would fit in LARGE_BYTES, it grows on. Otherwise a partial aggregate flushes,
 * and if it had hardly reduced its rows, passes the next ones through; any other partitions the
 * rest of its input. Partitioning a smaller table, whose groups have several rows each, was no
 * faster than prefetching: fresh memory for the rows costs as much as the cache misses.
 *
 * When memory is short, a partial aggregate flushes too, and any other spills. A partial one also
 * flushes when one group has grown large. */
#include "exec/aggregate/aggregate.h"

#include "exec/aggregate/group_store.h"
#include "exec/memory.h"

enum {
  CACHED_BYTES = 1 << 20,
  MOST_MOVED_BYTES = 4 << 20, /* moving a larger table into partitions may never be repaid */
  LARGE_BYTES = 96 << 20,
  LARGE_PARTIAL_LISTS_BYTES = 6 << 20, /* lists reduce nothing, so their memory is better reused */
  LONG_LIST_BYTES = 32 << 20,          /* one group's buffer is copied several times on its way */
  MOST_PARTITIONED_GROUP_BYTES = 1 << 10, /* small rows for larger groups hide what they need */
  MOST_TRIAL_DOUBLINGS = 4,
  PASSED_PER_GROUPED_ROW = 32 /* then grouping is tried again, since the input may change */
};

/* With more groups per row than this, grouping costs more than it saves. */
static const double POOR_REDUCTION = 0.8;

/* A count needs only its argument's nulls, so they come in the smallest type. */
static const Type COUNTED_TYPE = {.kind = TYPE_BOOLEAN};

typedef enum {
  AGGREGATE_GROUPING,
  AGGREGATE_PASSING,
  AGGREGATE_FLUSHING, /* more input follows */
  AGGREGATE_DRAINING
} AggregateState;

/* What has been seen since the last flush. */
typedef struct {
  uint64_t rows;
  uint64_t recent_rows;    /* since it last took stock */
  uint64_t recent_returns; /* those of them that fell into groups of earlier batches */
  size_t next_stock_bytes;
} Progress;

typedef struct {
  Operator base;
  Operator *input;
  AggregateSpec spec;
  AggregateState state;
  Schema evaluated; /* of the keys and the arguments */
  GroupStore groups;
  size_t large_bytes;
  bool flushes_for_memory;
  bool has_lazy_arguments; /* which a group that starts anew would evaluate on further rows */
  const Batch *rows;       /* the input's latest batch, while some of it is left */
  uint32_t used_rows;      /* of those */
  Progress progress;
  int64_t rows_to_pass;
  uint32_t trial_doublings; /* keys that come round in a long cycle show only in a long trial */
} Aggregate;

static Vector evaluate_argument(const AggregateCall *aggregate, Arena *arena, const Batch *batch) {
  static const uint8_t padded_zero[MEMORY_PADDING];
  Expr *argument = aggregate->argument;
  if (aggregate->function != AGGREGATE_COUNT) {
    return expr_evaluate(argument, arena, batch);
  }
  Vector nulls = {.type = COUNTED_TYPE, .form = VECTOR_CONSTANT, .values = padded_zero};
  if (argument == NULL ||
      (argument->kind == EXPR_COLUMN && batch->columns[argument->column].nulls == NULL)) {
    return nulls;
  }
  Vector value = expr_evaluate(argument, arena, batch);
  nulls.nulls = value.nulls;
  if (value.nulls != NULL && value.form != VECTOR_CONSTANT) {
    nulls.form = VECTOR_FLAT;
    nulls.values = value.nulls;
  }
  return nulls;
}

/* The keys, then the arguments, but for the lazy ones if the table will evaluate them. */
static Vector *evaluate_columns(Aggregate *self, const Evaluation *evaluation, bool leaves_lazy) {
  const Batch *batch = &evaluation->rows;
  const AggregateSpec *spec = &self->spec;
  Arena *arena = &self->base.scratch;
  Vector *columns = ARENA_NEW(arena, Vector, self->evaluated.count);
  for (uint32_t i = 0; i < spec->keys.count; i++) {
    columns[i] = expr_evaluate(spec->keys.items[i], arena, batch);
  }
  Vector *next = columns + spec->keys.count;
  for (uint32_t i = 0; i < spec->aggregate_count; i++) {
    const AggregateCall *aggregate = &spec->aggregates[i];
    *next++ = leaves_lazy && aggregate_is_lazy(aggregate)
                  ? (Vector){0}
                  : evaluate_argument(aggregate, arena, batch);
    for (uint32_t other = 0; other < aggregate->others.count; other++) {
      *next++ = expr_evaluate(aggregate->others.items[other], arena, batch);
    }
  }
  evaluation_raise(evaluation);
  return columns;
}

static void close_groups(Aggregate *self, AggregateState state) {
  self->state = state;
  group_store_close(&self->groups);
}

static void take_stock(Aggregate *self, size_t bytes) {
  Progress *progress = &self->progress;
  const GroupTable *table = &self->groups.table;
  double share = ((double)progress->recent_returns + 1) / (double)progress->recent_rows;
  /* The table was on average half its size, or more, while those rows came. */
  bool is_large =
      !self->has_lazy_arguments &&
      (bytes >= self->large_bytes || (double)bytes / 2 >= share * (double)self->large_bytes);
  *progress = (Progress){progress->rows, 0, 0, bytes * 2};
  if (is_large && self->spec.partial) {
    close_groups(self, AGGREGATE_FLUSHING);
    if (self->spec.pass_through &&
        group_table_count(table) > POOR_REDUCTION * (double)progress->rows) {
      self->rows_to_pass = (int64_t)progress->rows * PASSED_PER_GROUPED_ROW;
      self->trial_doublings = MIN(self->trial_doublings + 2, MOST_TRIAL_DOUBLINGS);
    }
  } else if (is_large && self->base.execution->tables.partitioning && bytes <= MOST_MOVED_BYTES &&
             bytes / MOST_PARTITIONED_GROUP_BYTES <= group_table_count(table) &&
             table->grouper.index.layout != GROUPS_ASCENDING) {
    group_store_partition(&self->groups);
  } else if (self->spec.partial && bytes < self->large_bytes) {
    progress->next_stock_bytes = MIN(bytes * 2, self->large_bytes);
  }
}

static void note_progress(Aggregate *self, const uint32_t *ids, uint32_t count,
                          uint32_t earlier_groups) {
  uint32_t returns = count;
  if (group_table_count(&self->groups.table) > earlier_groups) {
    /* Rows that go on with the last group say nothing of the others. */
    returns = 0;
    for (size_t i = 0; i < count; i++) {
      returns += ids[i] + 1 < earlier_groups;
    }
  }
  self->progress.rows += count;
  self->progress.recent_rows += count;
  self->progress.recent_returns += returns;
  size_t bytes = group_table_bytes(&self->groups.table);
  if (bytes >= self->progress.next_stock_bytes) {
    take_stock(self, bytes);
  }
}

static size_t held_bytes(void *state) {
  return group_store_spillable_bytes(&((const Aggregate *)state)->groups);
}

/* A flush frees memory only once its groups have been pulled. They go through the disk if the
 * overcommit cannot wait for that, as when the input is busy with work of its own. */
static void give_up_memory(void *state) {
  Aggregate *self = state;
  if (self->flushes_for_memory && group_table_count(&self->groups.table) > 0) {
    if (self->state == AGGREGATE_GROUPING) {
      close_groups(self, AGGREGATE_FLUSHING);
    }
    if (context_can_overcommit(self->base.context, 0)) {
      return;
    }
  }
  group_store_spill(&self->groups);
}

/* Sets the next rows, which stay so until `used_rows` passes them. Returns false if the state has
 * changed instead, as it may while the input is pulled. */
static bool next_rows(Aggregate *self, Evaluation *evaluation) {
  AggregateState state = self->state;
  if (self->rows == NULL || self->used_rows == self->rows->row_count) {
    self->rows = operator_next(self->input);
    self->used_rows = 0;
  }
  if (self->state != state) {
    return false;
  }
  if (self->rows == NULL) {
    close_groups(self, AGGREGATE_DRAINING);
    return false;
  }
  Batch rows = batch_slice(&self->base.scratch, self->rows, self->used_rows,
                           MIN(self->rows->row_count - self->used_rows, self->groups.step_rows));
  evaluation_start(evaluation, &self->base.scratch, &rows);
  return true;
}

static bool has_long_list(const GroupTable *table) {
  bool found = false;
  for (uint32_t i = 0; i < table->spec->aggregate_count; i++) {
    found |= table->accumulators[i].longest_list_bytes >= LONG_LIST_BYTES;
  }
  return found;
}

static void group_rows(Aggregate *self) {
  Evaluation evaluation;
  if (!next_rows(self, &evaluation)) {
    return;
  }
  Batch rows = evaluation.rows;
  bool uses_table = group_store_uses_table(&self->groups);
  const Vector *columns = evaluate_columns(self, &evaluation, uses_table);
  if (!uses_table) {
    self->used_rows += rows.row_count;
    group_store_set_aside(&self->groups, columns, rows.row_count);
    return;
  }
  GroupTable *table = &self->groups.table;
  uint32_t earlier_groups = group_table_count(table);
  const uint32_t *ids = group_table_add_lazily(table, &self->base.scratch, columns, &rows);
  evaluation_raise(&evaluation);
  if (ids == NULL) {
    give_up_memory(self);
    return;
  }
  self->used_rows += rows.row_count;
  if (self->spec.keys.count > 0) {
    note_progress(self, ids, rows.row_count, earlier_groups);
  }
  if (self->state == AGGREGATE_GROUPING && self->flushes_for_memory && !self->has_lazy_arguments &&
      has_long_list(table)) {
    close_groups(self, AGGREGATE_FLUSHING);
  }
}

void aggregate_add(Operator *aggregate, const Batch *rows) {
  Aggregate *self = (Aggregate *)aggregate;
  self->rows = rows;
  for (self->used_rows = 0; self->used_rows < rows->row_count;) {
    arena_reset(&aggregate->scratch);
    group_rows(self);
  }
  self->rows = NULL;
}

static void pass_rows(Aggregate *self, Batch *batch) {
  GroupTable *table = &self->groups.table;
  Evaluation evaluation;
  group_table_clear(table);
  if (self->rows_to_pass <= 0) {
    self->state = AGGREGATE_GROUPING;
  } else if (next_rows(self, &evaluation)) {
    uint32_t count = evaluation.rows.row_count;
    self->used_rows += count;
    self->rows_to_pass -= count;
    *batch = group_table_pass(table, &self->base.scratch,
                              evaluate_columns(self, &evaluation, false), count);
  }
}

static bool aggregate_step(Operator *base, Batch *batch) {
  Aggregate *self = (Aggregate *)base;
  *batch = (Batch){0};
  switch (self->state) {
  case AGGREGATE_GROUPING:
    group_rows(self);
    break;
  case AGGREGATE_PASSING:
    pass_rows(self, batch);
    break;
  case AGGREGATE_FLUSHING:
    if (!group_store_next(&self->groups, batch)) {
      self->progress = (Progress){.next_stock_bytes = CACHED_BYTES << self->trial_doublings};
      self->state = AGGREGATE_PASSING;
    }
    break;
  case AGGREGATE_DRAINING:
    if (!group_store_next(&self->groups, batch)) {
      group_table_release(&self->groups.table);
      return false;
    }
  }
  return true;
}

static void append_type(Buffer *types, Type type) {
  *(Type *)buffer_extend(types, sizeof type) = type;
}

static Schema schema_of(const Buffer *types) {
  return (Schema){(const Type *)types->data, (uint32_t)(types->size / sizeof(Type))};
}

bool aggregate_has_lazy_arguments(const AggregateSpec *spec) {
  bool found = false;
  for (uint32_t i = 0; i < spec->aggregate_count; i++) {
    found |= aggregate_is_lazy(&spec->aggregates[i]);
  }
  return found;
}

Operator *aggregate_create(Operator *input, AggregateSpec spec) {
  Buffer types = {.context = input->context};
  Buffer evaluated = {.context = input->context};
  for (uint32_t i = 0; i < spec.keys.count; i++) {
    append_type(&types, spec.keys.items[i]->type);
    append_type(&evaluated, spec.keys.items[i]->type);
  }
  bool has_lists = false;
  bool is_approximate = false; /* and so has an answer that depends on where it is flushed */
  for (uint32_t i = 0; i < spec.aggregate_count; i++) {
    const AggregateCall *aggregate = &spec.aggregates[i];
    has_lists |= aggregate->function == AGGREGATE_LIST;
    is_approximate |= aggregate->function == AGGREGATE_QUANTILES;
    for (uint32_t column = 0; column < aggregate_columns(aggregate); column++) {
      append_type(&types, aggregate->type);
    }
    append_type(&evaluated,
                aggregate->function == AGGREGATE_COUNT ? COUNTED_TYPE : aggregate->argument->type);
    for (uint32_t other = 0; other < aggregate->others.count; other++) {
      append_type(&evaluated, aggregate->others.items[other]->type);
    }
  }
  Schema schema = schema_of(&types);
  Aggregate *self = operator_create(input->execution, sizeof *self, schema, aggregate_step);
  self->input = input;
  self->has_lazy_arguments = aggregate_has_lazy_arguments(&spec);
  self->spec = spec;
  self->evaluated = schema_of(&evaluated);
  self->progress.next_stock_bytes = CACHED_BYTES;
  self->flushes_for_memory = spec.partial && !is_approximate;
  self->large_bytes =
      has_lists && self->flushes_for_memory ? LARGE_PARTIAL_LISTS_BYTES : LARGE_BYTES;
  group_store_init(&self->groups, &self->base, &self->spec, self->evaluated);
  if (spec.keys.count > 0) {
    memory_add_holder(input->execution, (Holder){self, &self->base, held_bytes, give_up_memory});
  }
  return &self->base;
}
