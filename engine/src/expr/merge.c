#include "expr/merge.h"

#include "vector/nested.h"

enum {
  SMALL_CONSTANT_BYTES = 128
};

/* The step is zero to repeat one value. */
ALWAYS_INLINE void scatter_of_width(size_t width, const uint8_t *restrict values, size_t step,
                                    const uint32_t *restrict positions, uint32_t count,
                                    uint8_t *restrict destination) {
  for (size_t i = 0; i < count; i++) {
    memcpy(destination + positions[i] * width, values + i * step, width);
  }
}

static void scatter(size_t width, const void *values, bool repeat, const Subset *rows,
                    void *destination) {
  size_t step = repeat ? 0 : width;
  uint32_t count = rows->batch.row_count;
  switch (width) {
  case 1:
    scatter_of_width(1, values, step, rows->positions, count, destination);
    break;
  case 4:
    scatter_of_width(4, values, step, rows->positions, count, destination);
    break;
  case 8:
    scatter_of_width(8, values, step, rows->positions, count, destination);
    break;
  default:
    scatter_of_width(16, values, step, rows->positions, count, destination);
  }
}

/* Makes the result's arrays the merge's own, in the given storage or a wider one. */
static void prepare_result(Merge *merge, Storage storage) {
  Vector *result = &merge->result;
  if (result->values == NULL) {
    result->storage = storage;
    result->values = arena_allocate_zeroed(merge->arena, storage_width(storage) * merge->count);
  } else if (storage == STORAGE_INT128) {
    *result = vector_widen(merge->arena, result, merge->count);
  }
}

static const uint32_t *consecutive(Arena *arena, uint32_t first, uint32_t count) {
  uint32_t *positions = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    positions[i] = first + i;
  }
  return positions;
}

static bool is_cheap_to_unpack(const Vector *values) {
  return vector_is_columnar(values) ||
         (values->form == VECTOR_CONSTANT && values->storage == STORAGE_STRING &&
          ((const StringView *)values->values)->size <= SMALL_CONSTANT_BYTES);
}

/* Adds values to the result's children, and points their rows at them. */
static void add_columnar(Merge *merge, const Subset *rows, const Vector *values) {
  Vector *result = &merge->result;
  bool is_first = result->values == NULL;
  uint32_t counts[] = {is_first ? 0 : merge->count, rows->batch.row_count};
  uint32_t *places = ARENA_NEW(merge->arena, uint32_t, merge->count);
  for (uint32_t i = 0; i < merge->count; i++) {
    places[i] = is_first ? NO_ELEMENT : i;
  }
  for (uint32_t i = 0; i < counts[1]; i++) {
    places[rows->positions == NULL ? i : rows->positions[i]] = counts[0] + i;
  }
  Type type = result->type;
  Vector all =
      is_first ? *values
               : vectors_concatenate(merge->arena, type, (Vector[]){*result, *values}, counts, 2);
  *result = vector_pick(merge->arena, &all, places, merge->count);
  result->type = type;
}

void merge_add(Merge *merge, const Subset *rows, const Vector *values) {
  static const uint8_t not_null = 0;
  if (rows->batch.row_count == 0) {
    return;
  }
  merge->stays_packed |= !is_cheap_to_unpack(values);
  if (!merge->stays_packed && (vector_is_columnar(values) || vector_is_columnar(&merge->result))) {
    add_columnar(merge, rows, values);
    return;
  }
  if (vector_is_columnar(&merge->result)) {
    merge->result = vector_copy(merge->arena, &merge->result, merge->count);
  }
  bool repeat = values->form == VECTOR_CONSTANT;
  uint32_t stored = repeat ? 1 : rows->batch.row_count;
  Vector *result = &merge->result;
  Vector packed = vector_pack(merge->arena, values, stored);
  prepare_result(merge, packed.storage);
  Vector flat = result->storage == STORAGE_INT128 ? vector_widen(merge->arena, &packed, stored)
                                                  : vector_flatten(merge->arena, &packed, stored);
  Subset listed = *rows;
  if (listed.positions == NULL) {
    listed.positions = consecutive(merge->arena, 0, merge->count);
  }
  scatter(storage_width(flat.storage), flat.values, repeat, &listed, (void *)result->values);
  if (flat.nulls != NULL) {
    if (result->nulls == NULL) {
      result->nulls = mask_filled(merge->arena, false, merge->count);
    }
    scatter(1, flat.nulls, repeat, &listed, (void *)result->nulls);
  } else if (result->nulls != NULL) {
    scatter(1, &not_null, true, &listed, (void *)result->nulls);
  }
}

void merge_add_range(Merge *merge, uint32_t first, uint32_t count, const Vector *values) {
  merge_add(merge, &(Subset){{.row_count = count}, consecutive(merge->arena, first, count)},
            values);
}
