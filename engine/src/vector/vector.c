#include "vector/vector.h"

#include <stdatomic.h>

Vector vector_constant(Arena *arena, Type type, SeracBytes value) {
  uint8_t *stored = arena_allocate_zeroed(arena, sizeof(StringView));
  Vector vector = vector_flat(type, stored, NULL);
  vector.form = VECTOR_CONSTANT;
  if (value.data == NULL) {
    vector.nulls = memset(arena_allocate(arena, 1), 1, 1);
  } else if (vector.storage == STORAGE_STRING) {
    const uint8_t *bytes = memcpy(arena_allocate(arena, value.size), value.data, value.size);
    *(StringView *)stored = string_view(bytes, (uint32_t)value.size);
  } else if (type.kind == TYPE_DECIMAL && value.size == sizeof(Int128)) {
    Int128 unscaled = *(Int128 *)memcpy(stored, value.data, value.size);
    vector.storage = unscaled == (int64_t)unscaled ? STORAGE_INT64 : STORAGE_INT128;
  } else if (value.size == storage_width(vector.storage)) {
    memcpy(stored, value.data, value.size);
  } else {
    context_raise(arena->context, SERAC_ERROR_PLAN, "a value of type %d has %zu bytes",
                  (int)type.kind, value.size);
  }
  return vector;
}

uint64_t vector_new_dictionary_id(void) {
  static atomic_uint_fast64_t latest;
  return atomic_fetch_add_explicit(&latest, 1, memory_order_relaxed) + 1;
}

SeracBytes vector_value_bytes(const Vector *vector, uint32_t row) {
  if (vector_is_null(vector, row)) {
    return (SeracBytes){0};
  }
  const void *value = vector_value(vector, row);
  if (vector->storage == STORAGE_STRING) {
    const StringView *string = value;
    return (SeracBytes){string_data(string), string->size};
  }
  return (SeracBytes){value, storage_width(vector->storage)};
}

ALWAYS_INLINE void gather_of_width(size_t width, const uint8_t *restrict values,
                                   const uint32_t *restrict rows, uint32_t count,
                                   uint8_t *restrict destination) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    memcpy(destination + i * width, values + rows[i] * width, width);
  }
}

void values_gather(size_t width, const void *values, const uint32_t *rows, uint32_t count,
                   void *destination) {
  switch (width) {
  case 1:
    gather_of_width(1, values, rows, count, destination);
    break;
  case 4:
    gather_of_width(4, values, rows, count, destination);
    break;
  case 8:
    gather_of_width(8, values, rows, count, destination);
    break;
  default:
    gather_of_width(16, values, rows, count, destination);
  }
}

static void *gathered(Arena *arena, size_t width, const void *values, const uint32_t *rows,
                      uint32_t count) {
  void *result = arena_allocate(arena, width * count);
  values_gather(width, values, rows, count, result);
  return result;
}

Vector vector_take(Arena *arena, const Vector *vector, const uint32_t *rows, uint32_t count) {
  Vector result = *vector;
  if (rows == NULL || vector->form == VECTOR_CONSTANT) {
    return result;
  }
  if (vector->nulls != NULL) {
    result.nulls = gathered(arena, 1, vector->nulls, rows, count);
  }
  if (vector->form == VECTOR_DICTIONARY) {
    result.indices = gathered(arena, sizeof(uint32_t), vector->indices, rows, count);
  } else {
    result.values = gathered(arena, storage_width(vector->storage), vector->values, rows, count);
  }
  return result;
}

Vector vector_slice(const Vector *vector, uint32_t offset) {
  Vector result = *vector;
  if (vector->form == VECTOR_CONSTANT) {
    return result;
  }
  if (vector->nulls != NULL) {
    result.nulls += offset;
  }
  if (vector->form == VECTOR_DICTIONARY) {
    result.indices += offset;
  } else {
    result.values = vector_value(vector, offset);
  }
  return result;
}

Vector vector_entries(const Vector *dictionary) {
  return (Vector){.type = dictionary->type,
                  .storage = dictionary->storage,
                  .values = dictionary->values,
                  .children = dictionary->children};
}

Vector vector_repeat(Arena *arena, const Vector *vector, uint32_t row) {
  Vector from_row = vector_slice(vector, row);
  Vector constant = vector_flatten(arena, &from_row, 1);
  constant.form = VECTOR_CONSTANT;
  constant.nulls = vector_is_null(vector, row) ? constant.nulls : NULL;
  return constant;
}

Vector vector_flatten(Arena *arena, const Vector *vector, uint32_t count) {
  if (vector->form == VECTOR_FLAT) {
    return *vector;
  }
  Vector result = vector_entries(vector);
  const uint32_t *indices = vector->indices;
  if (vector->form == VECTOR_DICTIONARY) {
    result.nulls = vector->nulls;
  } else {
    indices = arena_allocate_zeroed(arena, sizeof(uint32_t) * count);
    if (vector_is_null(vector, 0)) {
      result.nulls = memset(arena_allocate(arena, count), 1, count);
    }
  }
  result.values = gathered(arena, storage_width(vector->storage), vector->values, indices, count);
  return result;
}

Vector vector_widen(Arena *arena, const Vector *vector, uint32_t count) {
  Vector result = vector_flatten(arena, vector, count);
  if (result.storage == STORAGE_INT64) {
    const int64_t *narrow = result.values;
    Int128 *wide = ARENA_NEW(arena, Int128, count);
    for (uint32_t i = 0; i < count; i++) {
      wide[i] = narrow[i];
    }
    result.values = wide;
    result.storage = STORAGE_INT128;
  }
  return result;
}

Batch batch_slice(Arena *arena, const Batch *batch, uint32_t offset, uint32_t count) {
  Batch result = *batch;
  result.row_count = count;
  if (batch->selection != NULL) {
    result.selection += offset;
  } else if (offset > 0) {
    Vector *columns = ARENA_NEW(arena, Vector, batch->column_count);
    for (uint32_t i = 0; i < batch->column_count; i++) {
      columns[i] = vector_slice(&batch->columns[i], offset);
    }
    result.columns = columns;
    result.evaluation = NULL; /* it knows rows by their positions */
  }
  return result;
}

Batch batch_select(Arena *arena, const Batch *batch, uint32_t offset, uint32_t count) {
  if (batch->selection != NULL || offset == 0) {
    return batch_slice(arena, batch, offset, count);
  }
  uint32_t *selection = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    selection[i] = offset + i;
  }
  return (Batch){batch->columns, batch->column_count, count, selection, batch->evaluation};
}
