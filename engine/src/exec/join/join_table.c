#include "exec/join/join_table.h"

#include "expr/mask.h"

enum {
  MOST_DICTIONARY_ENTRIES = 1 << 14
};

JoinTable *join_table_create(Context *context, KeptColumns kept, JoinBounds bounds) {
  JoinTable *table = CONTEXT_NEW(context, JoinTable, 1);
  table->kept = kept;
  table->bounds = bounds;
  table->columns = CONTEXT_NEW(context, Vector, kept.input.count);
  table->keys = CONTEXT_NEW(context, Vector, kept.key_count);
  row_store_init(&table->rows, context, kept.schema);
  return table;
}

static uint32_t longest_string(const Batch *batch, const Vector *column) {
  const StringView *strings = column->values;
  if (column->form == VECTOR_CONSTANT) {
    return strings->size;
  }
  const uint32_t *selection = batch->selection;
  const uint32_t *indices = column->form == VECTOR_DICTIONARY ? column->indices : NULL;
  uint32_t longest = 0;
  for (uint32_t i = 0; i < batch->row_count; i++) {
    uint32_t row = selection == NULL ? i : selection[i];
    longest = MAX(longest, strings[indices == NULL ? row : indices[row]].size);
  }
  return longest;
}

size_t join_widest_row(const Batch *batch, const bool *used) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < batch->column_count; i++) {
    const Vector *column = &batch->columns[i];
    if (used == NULL || used[i]) {
      bytes += storage_width(column->storage);
      bytes += column->storage == STORAGE_STRING ? longest_string(batch, column) : 0;
    }
  }
  return bytes;
}

void join_table_append(JoinTable *table, const Batch *rows) {
  row_store_append(&table->rows, rows);
  size_t widest = join_widest_row(rows, NULL);
  table->widest_row = MAX(table->widest_row, widest);
}

size_t join_table_plan(JoinTable *table, const Execution *execution) {
  Batch rows = row_store_batch(&table->rows);
  kept_columns_spread(&table->kept, rows.columns, table->columns);
  kept_columns_keys(&table->kept, rows.columns, table->keys);
  for (uint32_t i = 0; i < table->kept.input.count; i++) {
    if (table->columns[i].storage == STORAGE_STRING && rows.row_count <= MOST_DICTIONARY_ENTRIES) {
      table->columns[i].entry_count = rows.row_count;
      table->columns[i].dictionary_id = vector_new_dictionary_id();
    }
  }
  return range_index_bytes_for(&table->bounds, rows.row_count) +
         join_index_plan(&table->index, execution,
                         (Batch){table->keys, table->kept.key_count, rows.row_count, NULL});
}

void join_table_index(JoinTable *table, const Execution *execution, bool needs_rows) {
  join_index_fill(&table->index, execution, needs_rows);
  Batch rows = {table->columns, table->kept.input.count, table->rows.row_count, NULL};
  range_index_build(&table->range, execution->context, &table->index, &table->bounds, &rows);
}

JoinTable *join_table_build(Operator *input, ExprList keys, JoinBounds bounds) {
  Context *context = input->context;
  size_t threshold = input->execution->spill_threshold;
  JoinTable *table =
      join_table_create(context, kept_columns_create(context, input->schema, keys, NULL), bounds);
  Arena arena = {.context = context};
  for (const Batch *batch = operator_next(input); batch != NULL; batch = operator_next(input)) {
    arena_reset(&arena);
    Batch rows =
        kept_columns_pick(&table->kept, &arena, batch, expr_evaluate_list(keys, &arena, batch));
    join_table_append(table, &rows);
    if (threshold != 0 && join_table_bytes(table) >= threshold) {
      context_raise(context, SERAC_ERROR_MEMORY, "a shared table has reached the spill threshold");
    }
  }
  arena_release(&arena);
  join_table_plan(table, input->execution);
  join_table_index(table, input->execution, true);
  if (table->index.layout != JOIN_INDEX_GENERAL) { /* which alone reads the computed keys again */
    for (uint32_t i = table->kept.column_count; i < table->kept.schema.count; i++) {
      buffer_release(&table->rows.columns[i].values);
    }
  }
  return table;
}

size_t join_table_bytes(const JoinTable *table) {
  return row_store_footprint(&table->rows) + join_index_bytes(&table->index) +
         range_index_bytes(&table->range);
}

bool join_table_has_null_key(const JoinTable *table) {
  for (uint32_t i = 0; i < table->kept.key_count; i++) {
    if (table->rows.columns[table->kept.key_places[i]].nulls.size > 0) {
      return true;
    }
  }
  return false;
}

Vector join_table_take(const JoinTable *table, Arena *arena, uint32_t column, const uint32_t *rows,
                       const uint8_t *missing, uint32_t count) {
  Vector result = table->columns[column];
  if (table->rows.row_count == 0) {
    return vector_constant(arena, result.type, (SeracBytes){0});
  }
  if (result.dictionary_id == 0) {
    result = vector_take(arena, &result, rows, count);
  } else {
    result.form = VECTOR_DICTIONARY;
    result.indices = rows;
    if (result.nulls != NULL) {
      uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
      values_gather(1, result.nulls, rows, count, nulls);
      result.nulls = nulls;
    }
  }
  result.nulls = mask_or(arena, result.nulls, missing, count);
  return result;
}

void join_table_release_index(JoinTable *table) {
  join_index_release(&table->index, table->rows.context);
  range_index_release(&table->range, table->rows.context);
}

void join_table_release(JoinTable *table) {
  join_table_release_index(table);
  row_store_release(&table->rows);
  table->widest_row = 0;
}
