/* Turns columnar vectors into packed ones. */
#include "vector/nested.h"

/* Packs each row of a flat columnar vector. */
static Vector pack_rows(Arena *arena, const Vector *flat, uint32_t count) {
  Type type = flat->type;
  if (type.kind == TYPE_ARRAY) {
    return pack_arrays(arena, type, array_elements(arena, flat, count), flat->nulls, count);
  }
  if (type.kind == TYPE_MAP) {
    Vector values;
    Elements keys = map_entries(arena, flat, count, &values);
    return pack_maps(arena, type, keys, &values, flat->nulls, count);
  }
  Vector *fields = ARENA_NEW(arena, Vector, type.child_count);
  for (uint32_t i = 0; i < type.child_count; i++) {
    fields[i] = struct_field(arena, flat, count, i);
  }
  return pack_structs(arena, type, fields, flat->nulls, count);
}

/* Gives a columnar vector's rows their packed values. */
static Vector with_views(Vector vector, const StringView *views) {
  vector.storage = STORAGE_STRING;
  vector.form = vector.form == VECTOR_CONSTANT ? VECTOR_CONSTANT : VECTOR_FLAT;
  vector.values = views;
  vector.children = NULL;
  return vector;
}

Vector vector_pack(Arena *arena, const Vector *vector, uint32_t count) {
  if (!vector_is_columnar(vector)) {
    return *vector;
  }
  Runs runs = nested_runs(arena, vector, vector->form == VECTOR_CONSTANT ? 1 : count);
  Vector packed = pack_rows(arena, &runs.values, runs.count);
  return with_views(*vector, vector_take(arena, &packed, runs.indices, count).values);
}

/* Rows that are not live get empty views. */
static Vector pack_live_rows(Arena *arena, const Batch *batch, uint32_t column) {
  Vector live = batch_column(arena, batch, column);
  Vector packed = vector_pack(arena, &live, batch->row_count);
  if (batch->selection == NULL || packed.form == VECTOR_CONSTANT) {
    return packed;
  }
  size_t extent = (size_t)batch->selection[batch->row_count - 1] + 1;
  StringView *views = arena_allocate_zeroed(arena, sizeof(StringView) * extent);
  for (size_t i = 0; i < batch->row_count; i++) {
    views[batch->selection[i]] = ((const StringView *)packed.values)[i];
  }
  return with_views(batch->columns[column], views);
}

Batch batch_pack(Arena *arena, const Batch *batch) {
  Batch result = *batch;
  Vector *columns = NULL;
  for (uint32_t i = 0; i < batch->column_count; i++) {
    if (!vector_is_columnar(&batch->columns[i])) {
      continue;
    }
    if (columns == NULL) {
      columns = ARENA_NEW(arena, Vector, batch->column_count);
      result.columns = memcpy(columns, batch->columns, sizeof(Vector) * batch->column_count);
    }
    columns[i] = pack_live_rows(arena, batch, i);
  }
  return result;
}

static const void *copy_of(Arena *arena, const void *bytes, size_t size) {
  return bytes == NULL ? NULL : memcpy(ARENA_NEW(arena, uint8_t, size), bytes, size);
}

Vector vector_copy(Arena *arena, const Vector *vector, uint32_t count) {
  Vector packed = vector_pack(arena, vector, count);
  Vector copy = vector_flatten(arena, &packed, count);
  copy.nulls = copy_of(arena, copy.nulls, count);
  copy.values = copy_of(arena, copy.values, storage_width(copy.storage) * count);
  if (copy.storage != STORAGE_STRING) {
    return copy;
  }
  StringView *views = (StringView *)copy.values;
  if (copy.nulls != NULL) {
    strings_empty_nulls(views, copy.nulls, count);
  }
  StringView latest = {0};
  const uint8_t *latest_copy = NULL;
  for (size_t i = 0; i < count; i++) {
    if (views[i].size > STRING_INLINE_BYTES) {
      if (views[i].pointer != latest.pointer || views[i].size != latest.size) {
        latest = views[i];
        latest_copy = memcpy(arena_allocate(arena, latest.size), latest.pointer, latest.size);
      }
      views[i].pointer = latest_copy;
    }
  }
  return copy;
}
