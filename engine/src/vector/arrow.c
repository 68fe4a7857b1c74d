#include "vector/arrow.h"

#include "vector/flag_bits.h"

/* The places of an array's buffers. */
enum {
  VALIDITY_BUFFER,
  VALUE_BUFFER, /* for strings, the offsets */
  STRING_BUFFER,
  MAX_BUFFERS
};

static void mark_released(struct ArrowArray *array) {
  array->release = NULL;
}

static struct ArrowArray *new_array(Arena *arena, uint32_t length, uint32_t buffer_count) {
  struct ArrowArray *array = ARENA_NEW(arena, struct ArrowArray, 1);
  *array = (struct ArrowArray){.length = length,
                               .n_buffers = buffer_count,
                               .buffers =
                                   arena_allocate_zeroed(arena, sizeof(const void *) * MAX_BUFFERS),
                               .release = mark_released};
  return array;
}

static void export_validity(Arena *arena, const uint8_t *nulls, struct ArrowArray *array) {
  uint32_t count = (uint32_t)array->length;
  size_t size = flag_bits_size(count);
  uint8_t *bits = arena_allocate(arena, size);
  array->null_count = flag_bits_pack(nulls, count, bits);
  for (size_t i = 0; i < size; i++) {
    bits[i] = (uint8_t)~bits[i];
  }
  array->buffers[VALIDITY_BUFFER] = array->null_count > 0 ? bits : NULL;
}

static void export_strings(Arena *arena, const Vector *flat, struct ArrowArray *array) {
  const StringView *strings = flat->values;
  size_t count = (size_t)array->length;
  int64_t *offsets = ARENA_NEW(arena, int64_t, count + 1);
  offsets[0] = 0;
  for (size_t i = 0; i < count; i++) {
    offsets[i + 1] = offsets[i] + (flat->nulls != NULL && flat->nulls[i] ? 0 : strings[i].size);
  }
  uint8_t *bytes = ARENA_NEW(arena, uint8_t, offsets[count]);
  for (size_t i = 0; i < count; i++) {
    size_t size = (size_t)(offsets[i + 1] - offsets[i]);
    if (size <= STRING_INLINE_BYTES) {
      memcpy(bytes + offsets[i], strings[i].inline_bytes, STRING_INLINE_BYTES);
    } else {
      memcpy(bytes + offsets[i], strings[i].pointer, size);
    }
  }
  array->buffers[VALUE_BUFFER] = offsets;
  array->buffers[STRING_BUFFER] = bytes;
  array->n_buffers = MAX_BUFFERS;
}

ALWAYS_INLINE const void *narrowed(Arena *arena, const int32_t *values, uint32_t count,
                                   size_t width) {
  uint8_t *result = arena_allocate(arena, width * count);
  for (size_t i = 0; i < count; i++) {
    memcpy(result + i * width, &values[i], width);
  }
  return result;
}

static const void *fixed_width_values(Arena *arena, const Vector *flat, uint32_t count) {
  switch (flat->type.kind) {
  case TYPE_BOOLEAN: {
    uint8_t *bits = arena_allocate(arena, flag_bits_size(count));
    flag_bits_pack(flat->values, count, bits);
    return bits;
  }
  case TYPE_BYTE:
    return narrowed(arena, flat->values, count, sizeof(int8_t));
  case TYPE_SHORT:
    return narrowed(arena, flat->values, count, sizeof(int16_t));
  case TYPE_DECIMAL:
    return vector_widen(arena, flat, count).values;
  default:
    return flat->values;
  }
}

static struct ArrowArray *export_column(Arena *arena, const Batch *batch, uint32_t column) {
  uint32_t count = batch->row_count;
  if (batch->columns[column].type.kind == TYPE_NULL) {
    struct ArrowArray *array = new_array(arena, count, 0);
    array->null_count = count;
    return array;
  }
  Vector live = batch_column(arena, batch, column);
  Vector flat = vector_flatten(arena, &live, count);
  struct ArrowArray *array = new_array(arena, count, VALUE_BUFFER + 1);
  if (flat.nulls != NULL) {
    export_validity(arena, flat.nulls, array);
  }
  if (flat.storage == STORAGE_STRING) {
    export_strings(arena, &flat, array);
  } else {
    array->buffers[VALUE_BUFFER] = fixed_width_values(arena, &flat, count);
  }
  return array;
}

const struct ArrowArray *arrow_export(Arena *arena, const Batch *batch) {
  struct ArrowArray *array = new_array(arena, batch->row_count, VALIDITY_BUFFER + 1);
  array->n_children = batch->column_count;
  array->children = ARENA_NEW(arena, struct ArrowArray *, batch->column_count);
  for (uint32_t i = 0; i < batch->column_count; i++) {
    array->children[i] = export_column(arena, batch, i);
  }
  return array;
}
