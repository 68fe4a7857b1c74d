#include "vector/arrow.h"

#include "vector/flag_bits.h"
#include "vector/nested.h"

/* The places of an array's buffers. */
enum {
  VALIDITY_BUFFER,
  VALUE_BUFFER, /* for strings, arrays and maps, the offsets */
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

static struct ArrowArray *export_vector(Arena *arena, const Vector *vector, uint32_t count);

static void export_children(Arena *arena, const Vector *children, uint32_t child_count,
                            uint32_t count, struct ArrowArray *array) {
  array->n_children = child_count;
  array->children = ARENA_NEW(arena, struct ArrowArray *, child_count);
  for (uint32_t i = 0; i < child_count; i++) {
    array->children[i] = export_vector(arena, &children[i], count);
  }
}

static struct ArrowArray *export_columns(Arena *arena, const Vector *columns, uint32_t column_count,
                                         uint32_t count) {
  struct ArrowArray *array = new_array(arena, count, VALIDITY_BUFFER + 1);
  export_children(arena, columns, column_count, count, array);
  return array;
}

static struct ArrowArray *export_structs(Arena *arena, const Vector *flat, uint32_t count) {
  Vector *fields = ARENA_NEW(arena, Vector, flat->type.child_count);
  for (uint32_t i = 0; i < flat->type.child_count; i++) {
    fields[i] = struct_field(arena, flat, count, i);
  }
  return export_columns(arena, fields, flat->type.child_count, count);
}

static struct ArrowArray *export_variants(Arena *arena, const Vector *flat, uint32_t count) {
  StringView *values = arena_allocate_zeroed(arena, sizeof(StringView) * count);
  StringView *metadata = arena_allocate_zeroed(arena, sizeof(StringView) * count);
  for (uint32_t i = 0; i < count; i++) {
    if (!vector_is_null(flat, i)) {
      Variant parts = packed_variant(vector_value(flat, i));
      values[i] = string_view(parts.value.data, (uint32_t)parts.value.size);
      metadata[i] = string_view(parts.metadata.data, (uint32_t)parts.metadata.size);
    }
  }
  Type binary = {.kind = TYPE_BINARY};
  Vector parts[] = {vector_flat(binary, values, NULL), vector_flat(binary, metadata, NULL)};
  return export_columns(arena, parts, COUNT_OF(parts), count);
}

static struct ArrowArray *export_arrays(Arena *arena, const Vector *flat, uint32_t count) {
  struct ArrowArray *array = new_array(arena, count, VALUE_BUFFER + 1);
  Elements elements = array_elements(arena, flat, count);
  array->buffers[VALUE_BUFFER] = elements.offsets;
  export_children(arena, &elements.values, 1, elements.offsets[count], array);
  return array;
}

static struct ArrowArray *export_maps(Arena *arena, const Vector *flat, uint32_t count) {
  struct ArrowArray *array = new_array(arena, count, VALUE_BUFFER + 1);
  Vector entries[2];
  const uint32_t *offsets = NULL;
  for (uint32_t part = 0; part < COUNT_OF(entries); part++) {
    Vector arrays = map_part(arena, flat, count, part);
    Elements elements = array_elements(arena, &arrays, count);
    offsets = elements.offsets;
    entries[part] = elements.values;
  }
  array->buffers[VALUE_BUFFER] = offsets;
  array->n_children = 1;
  array->children = ARENA_NEW(arena, struct ArrowArray *, 1);
  array->children[0] = export_columns(arena, entries, COUNT_OF(entries), offsets[count]);
  return array;
}

static struct ArrowArray *export_primitives(Arena *arena, const Vector *flat, uint32_t count) {
  struct ArrowArray *array = new_array(arena, count, VALUE_BUFFER + 1);
  if (flat->storage == STORAGE_STRING) {
    export_strings(arena, flat, array);
  } else {
    array->buffers[VALUE_BUFFER] = fixed_width_values(arena, flat, count);
  }
  return array;
}

static struct ArrowArray *export_vector(Arena *arena, const Vector *vector, uint32_t count) {
  TypeKind kind = vector->type.kind;
  if (kind == TYPE_NULL) {
    struct ArrowArray *array = new_array(arena, count, 0);
    array->null_count = count;
    return array;
  }
  Vector flat = vector_flatten(arena, vector, count);
  struct ArrowArray *array = kind == TYPE_STRUCT    ? export_structs(arena, &flat, count)
                             : kind == TYPE_ARRAY   ? export_arrays(arena, &flat, count)
                             : kind == TYPE_MAP     ? export_maps(arena, &flat, count)
                             : kind == TYPE_VARIANT ? export_variants(arena, &flat, count)
                                                    : export_primitives(arena, &flat, count);
  if (flat.nulls != NULL) {
    export_validity(arena, flat.nulls, array);
  }
  return array;
}

const struct ArrowArray *arrow_export(Arena *arena, const Batch *batch) {
  Vector *live = ARENA_NEW(arena, Vector, batch->column_count);
  for (uint32_t i = 0; i < batch->column_count; i++) {
    live[i] = batch_column(arena, batch, i);
  }
  return export_columns(arena, live, batch->column_count, batch->row_count);
}
