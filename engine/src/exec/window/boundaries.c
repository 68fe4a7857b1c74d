#include "exec/window/boundaries.h"

#include "functions/logic/compare.h"

void boundaries_init(Boundaries *self, Context *context, ExprList keys) {
  Type *types = CONTEXT_NEW(context, Type, keys.count);
  for (uint32_t i = 0; i < keys.count; i++) {
    types[i] = keys.items[i]->type;
  }
  self->keys = keys;
  row_store_init(&self->latest, context, (Schema){types, keys.count});
}

static void mark_differences(Arena *arena, const Vector *left, const Vector *right, uint32_t count,
                             uint8_t *restrict marks) {
  const uint8_t *differs = compare_vectors(arena, RELATION_EQUAL, true, left, right, count);
  if (left->nulls == NULL && right->nulls == NULL) {
    for (size_t i = 0; i < count; i++) {
      marks[i] |= differs[i];
    }
    return;
  }
  const uint8_t *left_nulls = left->nulls ? left->nulls : arena_allocate_zeroed(arena, count);
  const uint8_t *right_nulls = right->nulls ? right->nulls : arena_allocate_zeroed(arena, count);
  for (size_t i = 0; i < count; i++) {
    marks[i] |= (left_nulls[i] ^ right_nulls[i]) | (differs[i] & (left_nulls[i] ^ 1));
  }
}

uint8_t *boundaries_find(Boundaries *self, Arena *arena, const Batch *batch, const uint8_t *outer) {
  uint32_t last = batch->row_count - 1;
  uint8_t *marks = arena_allocate_zeroed(arena, batch->row_count);
  if (outer != NULL) {
    memcpy(marks, outer, batch->row_count);
  }
  const Vector *keys = expr_evaluate_list(self->keys, arena, batch);
  Batch latest = row_store_batch(&self->latest);
  marks[0] |= latest.row_count == 0;
  for (uint32_t i = 0; i < self->keys.count; i++) {
    Vector key = vector_flatten(arena, &keys[i], batch->row_count);
    if (latest.row_count > 0) {
      mark_differences(arena, &latest.columns[i], &key, 1, marks);
    }
    if (last > 0) {
      Vector next = vector_slice(&key, 1);
      mark_differences(arena, &key, &next, last, marks + 1);
    }
  }
  row_store_clear(&self->latest);
  row_store_append(&self->latest, &(Batch){keys, self->keys.count, 1, &last});
  return marks;
}
