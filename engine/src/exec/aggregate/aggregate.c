/* The operator: it fills a GroupTable and drains it.
 *
 * It takes stock whenever the table has doubled beyond the size of the cache. The share of rows
 * that fell into groups of earlier batches estimates the share of all groups that the table holds.
 * While all of them would fit in LARGE_BYTES, it grows on. Otherwise a partial aggregate flushes,
 * and if it had hardly reduced its rows, passes the next ones through; any other partitions the
 * rest of its input. Partitioning a smaller table, whose groups have several rows each, was no
 * faster than prefetching: fresh memory for the rows costs as much as the cache misses. */
#include "exec/aggregate/aggregate.h"

#include "exec/aggregate/partitions.h"

enum {
  CACHED_BYTES = 1 << 20,
  MOST_MOVED_BYTES = 4 << 20, /* moving a larger table into partitions may never be repaid */
  LARGE_BYTES = 96 << 20,
  WAITING_BYTES = 256 << 20,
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
  GroupTable table;
  Partitions *partitions; /* if set, rows go here and not to the table */
  GroupTable *returning;  /* the table whose groups are going out, if any */
  uint32_t returned_groups;
  Progress progress;
  int64_t rows_to_pass;
  uint32_t trial_doublings; /* keys that come round in a long cycle show only in a long trial */
} Aggregate;

static Vector evaluate_argument(const Measure *measure, Arena *arena, const Batch *batch) {
  static const uint8_t padded_zero[MEMORY_PADDING];
  Expr *argument = measure->argument;
  if (measure->function != MEASURE_COUNT) {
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

/* The keys, then the arguments. */
static Vector *evaluate_columns(Aggregate *self, const Batch *batch) {
  const AggregateSpec *spec = &self->spec;
  Arena *arena = &self->base.scratch;
  Vector *columns = ARENA_NEW(arena, Vector, self->evaluated.count);
  for (uint32_t i = 0; i < spec->keys.count; i++) {
    columns[i] = expr_evaluate(spec->keys.items[i], arena, batch);
  }
  Vector *next = columns + spec->keys.count;
  for (uint32_t i = 0; i < spec->measure_count; i++) {
    const Measure *measure = &spec->measures[i];
    *next++ = evaluate_argument(measure, arena, batch);
    for (uint32_t other = 0; other < measure->others.count; other++) {
      *next++ = expr_evaluate(measure->others.items[other], arena, batch);
    }
  }
  return columns;
}

static void take_stock(Aggregate *self, size_t bytes) {
  Progress *progress = &self->progress;
  double share = ((double)progress->recent_returns + 1) / (double)progress->recent_rows;
  /* The table was on average half its size, or more, while those rows came. */
  bool is_large = bytes >= LARGE_BYTES || (double)bytes / 2 >= share * LARGE_BYTES;
  *progress = (Progress){progress->rows, 0, 0, bytes * 2};
  const Execution *execution = self->base.execution;
  if (is_large && self->spec.partial) {
    self->state = AGGREGATE_FLUSHING;
    if (self->spec.pass_through &&
        group_table_count(&self->table) > POOR_REDUCTION * (double)progress->rows) {
      self->rows_to_pass = (int64_t)progress->rows * PASSED_PER_GROUPED_ROW;
      self->trial_doublings = MIN(self->trial_doublings + 2, MOST_TRIAL_DOUBLINGS);
    }
  } else if (is_large && execution->tables.partitioning && bytes <= MOST_MOVED_BYTES &&
             self->table.grouper.index.layout != GROUPS_ASCENDING) {
    self->partitions = partitions_create(execution, &self->table, self->evaluated, WAITING_BYTES);
  } else if (self->spec.partial) {
    progress->next_stock_bytes = MIN(bytes * 2, LARGE_BYTES);
  }
}

static void note_progress(Aggregate *self, const uint32_t *ids, uint32_t count,
                          uint32_t earlier_groups) {
  uint32_t returns = count;
  if (group_table_count(&self->table) > earlier_groups) {
    /* Rows that go on with the last group say nothing of the others. */
    returns = 0;
    for (size_t i = 0; i < count; i++) {
      returns += ids[i] + 1 < earlier_groups;
    }
  }
  self->progress.rows += count;
  self->progress.recent_rows += count;
  self->progress.recent_returns += returns;
  size_t bytes = group_table_bytes(&self->table);
  if (bytes >= self->progress.next_stock_bytes) {
    take_stock(self, bytes);
  }
}

static void group_batch(Aggregate *self, const Batch *input) {
  const Vector *columns = evaluate_columns(self, input);
  if (self->partitions != NULL) {
    partitions_add(self->partitions, columns, input->row_count);
    return;
  }
  uint32_t earlier_groups = group_table_count(&self->table);
  const uint32_t *ids =
      group_table_add(&self->table, &self->base.scratch, columns, input->row_count);
  if (self->spec.keys.count > 0) {
    note_progress(self, ids, input->row_count, earlier_groups);
  }
}

static void group_input(Aggregate *self) {
  while (self->state == AGGREGATE_GROUPING) {
    arena_reset(&self->base.scratch);
    const Batch *input = operator_next(self->input);
    if (input == NULL) {
      self->state = AGGREGATE_DRAINING;
    } else {
      group_batch(self, input);
    }
  }
  group_index_seal(&self->table.grouper.index);
  self->returning = self->partitions == NULL ? &self->table : partitions_next(self->partitions);
}

static void pass_input(Aggregate *self, Batch *batch) {
  group_table_clear(&self->table);
  if (self->rows_to_pass <= 0) {
    self->state = AGGREGATE_GROUPING;
    return;
  }
  const Batch *input = operator_next(self->input);
  if (input == NULL) {
    self->state = AGGREGATE_DRAINING;
    return;
  }
  self->rows_to_pass -= input->row_count;
  *batch = group_table_pass(&self->table, &self->base.scratch, evaluate_columns(self, input),
                            input->row_count);
}

/* Returns false once all groups have gone. */
static bool return_groups(Aggregate *self, Batch *batch) {
  while (self->returning != NULL && self->returned_groups == group_table_count(self->returning)) {
    self->returned_groups = 0;
    self->returning = self->partitions == NULL ? NULL : partitions_next(self->partitions);
  }
  if (self->returning == NULL) {
    self->partitions = NULL;
    return false;
  }
  uint32_t left = group_table_count(self->returning) - self->returned_groups;
  uint32_t count = MIN(left, self->base.execution->batch_rows);
  *batch = group_table_rows(self->returning, &self->base.scratch, self->returned_groups, count);
  self->returned_groups += count;
  return true;
}

static bool aggregate_step(Operator *base, Batch *batch) {
  Aggregate *self = (Aggregate *)base;
  *batch = (Batch){0};
  switch (self->state) {
  case AGGREGATE_GROUPING:
    group_input(self);
    break;
  case AGGREGATE_PASSING:
    pass_input(self, batch);
    break;
  case AGGREGATE_FLUSHING:
    if (!return_groups(self, batch)) {
      self->progress = (Progress){.next_stock_bytes = CACHED_BYTES << self->trial_doublings};
      self->state = AGGREGATE_PASSING;
    }
    break;
  case AGGREGATE_DRAINING:
    if (!return_groups(self, batch)) {
      group_table_destroy(&self->table);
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

Operator *aggregate_create(Operator *input, AggregateSpec spec) {
  Buffer types = {.context = input->context};
  Buffer evaluated = {.context = input->context};
  for (uint32_t i = 0; i < spec.keys.count; i++) {
    append_type(&types, spec.keys.items[i]->type);
    append_type(&evaluated, spec.keys.items[i]->type);
  }
  for (uint32_t i = 0; i < spec.measure_count; i++) {
    const Measure *measure = &spec.measures[i];
    for (uint32_t column = 0; column < measure_columns(measure); column++) {
      append_type(&types, measure->type);
    }
    append_type(&evaluated,
                measure->function == MEASURE_COUNT ? COUNTED_TYPE : measure->argument->type);
    for (uint32_t other = 0; other < measure->others.count; other++) {
      append_type(&evaluated, measure->others.items[other]->type);
    }
  }
  Schema schema = schema_of(&types);
  Aggregate *self = operator_create(input->execution, sizeof *self, schema, aggregate_step);
  self->input = input;
  self->spec = spec;
  self->evaluated = schema_of(&evaluated);
  self->progress.next_stock_bytes = CACHED_BYTES;
  group_table_init(&self->table, input->execution, &self->spec,
                   (Schema){schema.types, spec.keys.count});
  return &self->base;
}
