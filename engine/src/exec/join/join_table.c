#include "exec/join/join_table.h"

#include "expr/mask.h"

enum {
  MOST_DICTIONARY_ENTRIES = 1 << 14
};

/* Where a key's values are stored. */
static uint32_t store_of_key(const JoinTable *table, ExprList keys, uint32_t key) {
  const Expr *expr = keys.items[key];
  return expr->kind == EXPR_COLUMN ? expr->column : table->schema.count + key;
}

static JoinTable *create_table(Context *context, Schema schema, ExprList keys) {
  JoinTable *table = CONTEXT_NEW(context, JoinTable, 1);
  Type *key_types = CONTEXT_NEW(context, Type, keys.count);
  table->schema = schema;
  table->key_schema = (Schema){key_types, keys.count};
  table->columns = CONTEXT_NEW(context, Vector, schema.count + keys.count);
  table->stores = CONTEXT_NEW(context, ColumnStore, schema.count + keys.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    column_store_init(&table->stores[i], context, schema.types[i]);
  }
  for (uint32_t i = 0; i < keys.count; i++) {
    key_types[i] = keys.items[i]->type;
    column_store_init(&table->stores[schema.count + i], context, key_types[i]);
  }
  return table;
}

static void store_batch(JoinTable *table, Arena *arena, const Batch *batch, const bool *stored,
                        ExprList keys) {
  if (batch->row_count > STORE_MAX_ROWS - table->row_count) {
    context_raise(arena->context, SERAC_ERROR_MEMORY, "a join cannot build on more than %u rows",
                  STORE_MAX_ROWS);
  }
  table->row_count += batch->row_count;
  for (uint32_t i = 0; i < table->schema.count; i++) {
    if (stored[i]) {
      column_store_append(&table->stores[i], &batch->columns[i], batch->selection,
                          batch->row_count);
    }
  }
  for (uint32_t i = 0; i < keys.count; i++) {
    if (stored[table->schema.count + i]) {
      Vector key = expr_evaluate(keys.items[i], arena, batch);
      column_store_append(&table->stores[table->schema.count + i], &key, NULL, batch->row_count);
    }
  }
}

static void store_input(JoinTable *table, Operator *input, JoinTableSpec spec) {
  bool *stored = CONTEXT_NEW(input->context, bool, table->schema.count + spec.keys.count);
  for (uint32_t i = 0; i < table->schema.count; i++) {
    stored[i] = spec.columns == NULL || spec.columns[i];
  }
  for (uint32_t i = 0; i < spec.keys.count; i++) {
    stored[store_of_key(table, spec.keys, i)] = true;
  }
  Arena arena = {.context = input->context};
  for (const Batch *batch = operator_next(input); batch != NULL; batch = operator_next(input)) {
    arena_reset(&arena);
    store_batch(table, &arena, batch, stored, spec.keys);
  }
  arena_release(&arena);
  context_free(input->context, stored);
}

JoinTable *join_table_build(Operator *input, JoinTableSpec spec) {
  JoinTable *table = create_table(input->context, input->schema, spec.keys);
  store_input(table, input, spec);
  uint32_t column_count = table->schema.count;
  for (uint32_t i = 0; i < column_count; i++) {
    table->columns[i] = column_store_vector(&table->stores[i]);
    if (table->columns[i].storage == STORAGE_STRING &&
        table->row_count <= MOST_DICTIONARY_ENTRIES) {
      table->columns[i].entry_count = table->row_count;
      table->columns[i].dictionary_id = vector_new_dictionary_id();
    }
  }
  Vector *keys = table->columns + column_count;
  for (uint32_t i = 0; i < spec.keys.count; i++) {
    keys[i] = column_store_vector(&table->stores[store_of_key(table, spec.keys, i)]);
    table->has_null_key |= keys[i].nulls != NULL;
  }
  join_index_build(&table->index, input->execution,
                   (Batch){keys, spec.keys.count, table->row_count, NULL}, spec.needs_rows);
  if (table->index.layout != JOIN_INDEX_GENERAL) {
    for (uint32_t i = 0; i < column_count + spec.keys.count; i++) {
      if (i >= column_count || (spec.columns != NULL && !spec.columns[i])) {
        column_store_release(&table->stores[i]);
      }
    }
  }
  return table;
}

Vector join_table_take(const JoinTable *table, Arena *arena, uint32_t column, const uint32_t *rows,
                       const uint8_t *missing, uint32_t count) {
  Vector result = table->columns[column];
  if (table->row_count == 0) {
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

void join_table_release(JoinTable *table, Context *context) {
  join_index_release(&table->index, context);
  for (uint32_t i = 0; i < table->schema.count + table->key_schema.count; i++) {
    column_store_release(&table->stores[i]);
  }
}
