#include "expr/mask.h"

#include "vector/selection.h"

uint8_t *mask_filled(Arena *arena, bool value, uint32_t count) {
  return memset(ARENA_NEW(arena, uint8_t, count), value, count);
}

uint8_t *mask_not(Arena *arena, const uint8_t *mask, uint32_t count) {
  uint8_t *result = ARENA_NEW(arena, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    result[i] = mask[i] ^ 1;
  }
  return result;
}

const uint8_t *mask_or(Arena *arena, const uint8_t *left, const uint8_t *right, uint32_t count) {
  if (left == NULL || right == NULL) {
    return left == NULL ? right : left;
  }
  uint8_t *result = ARENA_NEW(arena, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    result[i] = left[i] | right[i];
  }
  return result;
}

const uint8_t *mask_except(Arena *arena, const uint8_t *mask, const uint8_t *except,
                           uint32_t count) {
  if (except == NULL) {
    return mask;
  }
  uint8_t *result = ARENA_NEW(arena, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    result[i] = mask[i] & (except[i] ^ 1);
  }
  return result;
}

const uint8_t *mask_of_nulls(Arena *arena, const Vector *vector, uint32_t count) {
  if (vector->form != VECTOR_CONSTANT) {
    return vector->nulls;
  }
  return vector_is_null(vector, 0) ? mask_filled(arena, true, count) : NULL;
}

const uint8_t *mask_of_value(Arena *arena, const Vector *vector, bool value, uint32_t count) {
  if (vector->form == VECTOR_CONSTANT) {
    bool matches = !vector_is_null(vector, 0) && *(const uint8_t *)vector->values == value;
    return mask_filled(arena, matches, count);
  }
  Vector flat = vector_flatten(arena, vector, count);
  const uint8_t *matches = value ? flat.values : mask_not(arena, flat.values, count);
  return mask_except(arena, matches, flat.nulls, count);
}

Subset subset_where(Arena *arena, const Subset *subset, const uint8_t *mask) {
  const Batch *batch = &subset->batch;
  uint32_t *positions = ARENA_NEW(arena, uint32_t, batch->row_count);
  uint32_t count = selection_from_mask(mask, subset->positions, batch->row_count, positions);
  if (count == batch->row_count) {
    return *subset;
  }
  uint32_t *selection = positions;
  if (batch->selection != subset->positions) {
    selection = ARENA_NEW(arena, uint32_t, batch->row_count);
    selection_from_mask(mask, batch->selection, batch->row_count, selection);
  }
  return (Subset){{batch->columns, batch->column_count, count, selection, batch->evaluation},
                  positions};
}

Subset subset_unless(Arena *arena, const Subset *subset, const uint8_t *mask) {
  return subset_where(arena, subset, mask_not(arena, mask, subset->batch.row_count));
}
