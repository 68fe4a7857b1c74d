#include "exec/sort/run_merge.h"

static const Type NUMBER_TYPE = {.kind = TYPE_INT};
static const uint32_t NOT_POOLED = UINT32_MAX;

struct MergeInput {
  SpillReader reader;
  uint64_t unread_rows;
  uint32_t latest_row; /* where the last one read lies in the pool, or NOT_POOLED */
};

void run_merge_init(RunMerge *self, const Execution *execution, Schema schema, SortKeys keys) {
  Context *context = execution->context;
  Type *types = CONTEXT_NEW(context, Type, schema.count + 1);
  for (uint32_t i = 0; i < schema.count; i++) {
    types[i] = schema.types[i];
  }
  types[schema.count] = NUMBER_TYPE;
  uint32_t key_count = keys.expressions.count;
  Expr **columns = CONTEXT_NEW(context, Expr *, key_count + 1);
  SortOrder *orders = CONTEXT_NEW(context, SortOrder, key_count + 1);
  for (uint32_t i = 0; i < key_count; i++) {
    columns[i] = keys.expressions.items[i];
    orders[i] = keys.orders[i];
  }
  columns[key_count] = expr_column(context, NUMBER_TYPE, schema.count);
  *self = (RunMerge){0};
  sort_buffer_init(&self->pool, execution, (Schema){types, schema.count + 1},
                   (SortKeys){{columns, key_count + 1}, orders});
}

void run_merge_start(RunMerge *self, const SpillRun *runs, uint32_t count, uint64_t limit) {
  self->inputs = CONTEXT_NEW(self->pool.rows.context, MergeInput, count);
  self->input_count = count;
  self->wanted_rows = limit;
  for (uint32_t i = 0; i < count; i++) {
    self->inputs[i] = (MergeInput){spill_reader_start(&runs[i]), runs[i].row_count, NOT_POOLED};
  }
}

/* The input whose unread rows may sort first; NULL if all have been read. */
static MergeInput *find_hindmost(RunMerge *self) {
  const Vector *keys = sort_buffer_keys(&self->pool);
  MergeInput *hindmost = NULL;
  for (MergeInput *input = self->inputs; input < self->inputs + self->input_count; input++) {
    if (input->unread_rows == 0) {
      continue;
    }
    if (input->latest_row == NOT_POOLED) {
      return input;
    }
    if (hindmost == NULL || sort_key_compare(&self->pool.keys, keys, input->latest_row, keys,
                                             hindmost->latest_row) < 0) {
      hindmost = input;
    }
  }
  return hindmost;
}

static void pool_block(RunMerge *self, MergeInput *input) {
  Batch block = {0};
  spill_reader_next(&input->reader, &block);
  int32_t number = (int32_t)(input - self->inputs);
  Vector numbers = vector_flat(NUMBER_TYPE, &number, NULL);
  numbers.form = VECTOR_CONSTANT;
  sort_buffer_append(&self->pool, &block, &(Batch){&numbers, 1, block.row_count, NULL});
  spill_reader_release(&input->reader);
  input->unread_rows -= block.row_count;
  input->latest_row = self->pool.rows.row_count - 1;
}

static void drop_returned_rows(RunMerge *self) {
  SortBuffer *pool = &self->pool;
  sort_buffer_keep(pool, pool->ordered_count, pool->rows.row_count - pool->ordered_count);
  for (uint32_t i = 0; i < self->input_count; i++) {
    self->inputs[i].latest_row = NOT_POOLED;
  }
  const int32_t *numbers = sort_buffer_keys(pool)[pool->keys.expressions.count - 1].values;
  for (uint32_t row = 0; row < pool->rows.row_count; row++) {
    self->inputs[numbers[row]].latest_row = row;
  }
}

/* Each input has rows in the pool before any is read twice, so a block for each is enough. */
static void start_round(RunMerge *self) {
  SortBuffer *pool = &self->pool;
  if (pool->order != NULL) {
    drop_returned_rows(self);
  }
  MergeInput *hindmost = find_hindmost(self);
  for (uint32_t read = 0; hindmost != NULL && read < self->input_count; read++) {
    pool_block(self, hindmost);
    hindmost = find_hindmost(self);
  }
  sort_buffer_order(pool, UINT64_MAX);
  while (hindmost != NULL && pool->order[pool->ordered_count - 1] != hindmost->latest_row) {
    pool->ordered_count--;
  }
}

static bool next_rows(RunMerge *self, Arena *arena, uint32_t column_count, Batch *batch) {
  SortBuffer *pool = &self->pool;
  if (self->input_count == 1) {
    bool found = spill_reader_next(&self->inputs->reader, batch);
    batch->column_count = column_count;
    return found;
  }
  if (pool->returned_count == pool->ordered_count) {
    start_round(self);
  }
  return sort_buffer_next(pool, arena, column_count, batch);
}

bool run_merge_next(RunMerge *self, Arena *arena, uint32_t column_count, Batch *batch) {
  if (self->wanted_rows > 0 && next_rows(self, arena, column_count, batch)) {
    batch->row_count = (uint32_t)MIN(batch->row_count, self->wanted_rows);
    self->wanted_rows -= batch->row_count;
    return true;
  }
  for (uint32_t i = 0; i < self->input_count; i++) {
    spill_reader_release(&self->inputs[i].reader);
  }
  context_free(self->pool.rows.context, self->inputs);
  sort_buffer_release(&self->pool);
  *self = (RunMerge){.pool = self->pool};
  return false;
}
