#include "exec/sort/sort_buffer.h"

#include "exec/sort/radix_sort.h"
#include "vector/batch_bytes.h"

/* A smaller workspace can be had at any time. */
enum {
  LEAST_RESERVED_BYTES = 4 << 20
};

void sort_buffer_init(SortBuffer *self, const Execution *execution, Schema schema, SortKeys keys) {
  Context *context = execution->context;
  uint32_t most_rows = schema_rows_within(schema, execution->batch_rows);
  *self = (SortBuffer){.keys = keys,
                       .workspace.context = context,
                       .key_values = CONTEXT_NEW(context, Vector, keys.expressions.count),
                       .most_rows = most_rows,
                       .expected_rows = most_rows};
  row_store_init(&self->rows, context, schema);
  row_store_init(&self->spare, context, schema);
}

void sort_buffer_append(SortBuffer *self, const Batch *left, const Batch *right) {
  row_store_append_beside(&self->rows, left, right);
  size_t needed = (size_t)RADIX_WORKSPACE_BYTES * self->rows.row_count;
  if (needed >= LEAST_RESERVED_BYTES) {
    buffer_reserve(&self->workspace, needed);
  }
}

Vector *sort_buffer_keys(SortBuffer *self) {
  ExprList keys = self->keys.expressions;
  for (uint32_t i = 0; i < keys.count; i++) {
    self->key_values[i] = column_store_vector(&self->rows.columns[keys.items[i]->column]);
  }
  return self->key_values;
}

void sort_buffer_order(SortBuffer *self, uint64_t wanted) {
  uint32_t count = self->rows.row_count;
  self->ordered_count = (uint32_t)MIN(count, wanted);
  self->order =
      radix_sort(&self->workspace, &self->keys, sort_buffer_keys(self), count, self->ordered_count);
}

void sort_buffer_trim(SortBuffer *self, uint32_t column_count) {
  row_store_release(&self->spare);
  buffer_release(&self->workspace);
  for (uint32_t i = column_count; i < self->rows.column_count; i++) {
    column_store_release(&self->rows.columns[i]);
  }
}

/* Rows are measured once they are gathered, and in the cache. Those that do not fit are gathered
 * again next time. */
bool sort_buffer_next(SortBuffer *self, Arena *arena, uint32_t column_count, Batch *batch) {
  uint32_t count = MIN(self->ordered_count - self->returned_count, self->expected_rows);
  if (count == 0) {
    return false;
  }
  const Vector *held = row_store_batch(&self->rows).columns;
  Vector *columns = ARENA_NEW(arena, Vector, column_count);
  for (uint32_t i = 0; i < column_count; i++) {
    columns[i] = vector_take(arena, &held[i], self->order + self->returned_count, count);
  }
  *batch = (Batch){columns, column_count, count, NULL};
  batch->row_count = batch_rows_within(batch, 0, count, BATCH_MAX_BYTES);
  uint32_t fitting = batch->row_count < count ? batch->row_count : self->expected_rows;
  self->expected_rows = MIN(2 * fitting, self->most_rows);
  self->returned_count += batch->row_count;
  return true;
}

static void forget_order(SortBuffer *self) {
  context_free(self->rows.context, self->order);
  self->order = NULL;
  self->ordered_count = 0;
  self->returned_count = 0;
}

void sort_buffer_keep(SortBuffer *self, uint32_t first, uint32_t count) {
  Batch kept = row_store_batch(&self->rows);
  kept.selection = self->order + first;
  kept.row_count = count;
  row_store_append(&self->spare, &kept);
  row_store_clear(&self->rows);
  RowStore emptied = self->rows;
  self->rows = self->spare;
  self->spare = emptied;
  forget_order(self);
}

size_t sort_buffer_bytes(const SortBuffer *self) {
  return row_store_footprint(&self->rows) + row_store_footprint(&self->spare) +
         self->workspace.capacity +
         (self->order == NULL ? 0 : sizeof *self->order * self->rows.row_count);
}

void sort_buffer_release(SortBuffer *self) {
  row_store_release(&self->rows);
  row_store_release(&self->spare);
  buffer_release(&self->workspace);
  forget_order(self);
}
