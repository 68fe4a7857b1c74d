#include "exec/join/kept_columns.h"

static bool is_key(ExprList keys, uint32_t column) {
  for (uint32_t i = 0; i < keys.count; i++) {
    if (keys.items[i]->kind == EXPR_COLUMN && keys.items[i]->column == column) {
      return true;
    }
  }
  return false;
}

static uint32_t place_of(const uint32_t *columns, uint32_t column) {
  uint32_t place = 0;
  while (columns[place] != column) {
    place++;
  }
  return place;
}

KeptColumns kept_columns_create(Context *context, Schema input, ExprList keys, const bool *used) {
  Type *types = CONTEXT_NEW(context, Type, input.count + keys.count);
  uint32_t *columns = CONTEXT_NEW(context, uint32_t, input.count);
  uint32_t *key_places = CONTEXT_NEW(context, uint32_t, keys.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < input.count; i++) {
    if (used == NULL || used[i] || is_key(keys, i)) {
      columns[count] = i;
      types[count++] = input.types[i];
    }
  }
  uint32_t column_count = count;
  for (uint32_t i = 0; i < keys.count; i++) {
    const Expr *key = keys.items[i];
    if (key->kind == EXPR_COLUMN) {
      key_places[i] = place_of(columns, key->column);
    } else {
      key_places[i] = count;
      types[count++] = key->type;
    }
  }
  return (KeptColumns){input, {types, count}, column_count, columns, keys.count, key_places};
}

Batch kept_columns_pick(const KeptColumns *kept, Arena *arena, const Batch *batch,
                        const Vector *keys) {
  Vector *vectors = ARENA_NEW(arena, Vector, kept->schema.count);
  bool computes_keys = kept->schema.count > kept->column_count;
  for (uint32_t i = 0; i < kept->column_count; i++) {
    uint32_t column = kept->columns[i];
    vectors[i] = computes_keys ? batch_column(arena, batch, column) : batch->columns[column];
  }
  for (uint32_t i = 0; i < kept->key_count; i++) {
    if (kept->key_places[i] >= kept->column_count) {
      vectors[kept->key_places[i]] = keys[i];
    }
  }
  return (Batch){vectors, kept->schema.count, batch->row_count,
                 computes_keys ? NULL : batch->selection};
}

void kept_columns_spread(const KeptColumns *kept, const Vector *vectors, Vector *columns) {
  for (uint32_t i = 0; i < kept->input.count; i++) {
    columns[i] = (Vector){.type = kept->input.types[i], .form = VECTOR_CONSTANT};
  }
  for (uint32_t i = 0; i < kept->column_count; i++) {
    columns[kept->columns[i]] = vectors[i];
  }
}

void kept_columns_keys(const KeptColumns *kept, const Vector *vectors, Vector *keys) {
  for (uint32_t i = 0; i < kept->key_count; i++) {
    keys[i] = vectors[kept->key_places[i]];
  }
}
