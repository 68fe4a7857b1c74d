/* Takes packed values apart. */
#include "vector/packed.h"
#include "vector/packed_layout.h"

uint32_t packed_length(const StringView *array) {
  return array->size == 0 ? 0 : layout_length(string_data(array));
}

Variant packed_variant(const StringView *variant) {
  const uint8_t *value = string_data(variant) + VARIANT_HEADER_BYTES;
  size_t size = load32(string_data(variant));
  return (Variant){{value, size}, {value + size, variant->size - VARIANT_HEADER_BYTES - size}};
}

/* A vector being filled from slots. */
typedef struct {
  Type type;
  Storage storage;
  uint8_t *values;
  uint8_t *nulls;
} Column;

static Column column_start(Arena *arena, Type type, uint32_t count) {
  Storage storage = type_is_wide_decimal(type) ? STORAGE_INT128 : type_storage(type);
  return (Column){type, storage, ARENA_NEW(arena, uint8_t, storage_width(storage) * count),
                  ARENA_NEW(arena, uint8_t, count)};
}

static Vector column_finish(const Column *column, uint32_t count) {
  return (Vector){.type = column->type,
                  .storage = column->storage,
                  .values = column->values,
                  .nulls = memchr(column->nulls, 1, count) == NULL ? NULL : column->nulls};
}

static Int128 from_big_endian(SeracBytes bytes) {
  UInt128 value = bytes.size > 0 && bytes.data[0] >= 128 ? ~(UInt128)0 : 0;
  for (size_t i = 0; i < bytes.size; i++) {
    value = value << 8 | bytes.data[i];
  }
  return (Int128)value;
}

ALWAYS_INLINE StringView view_of(SeracBytes bytes) {
  return string_view(bytes.data, (uint32_t)bytes.size);
}

/* Sets a row from a slot of the value at `owner`, or to null if there is no slot. */
ALWAYS_INLINE void column_set(const Column *column, size_t row, const uint8_t *owner,
                              const uint8_t *slot) {
  static const uint8_t nothing[2 * sizeof(StringView)];
  column->nulls[row] = slot == NULL;
  owner = slot == NULL ? nothing : owner;
  uint64_t word = load64(slot == NULL ? nothing : slot);
  switch (column->storage) {
  case STORAGE_STRING:
    ((StringView *)column->values)[row] = view_of(long_slot_bytes(owner, word));
    break;
  case STORAGE_INT128:
    ((Int128 *)column->values)[row] = from_big_endian(long_slot_bytes(owner, word));
    break;
  case STORAGE_BOOL:
    column->values[row] = (uint8_t)word != 0;
    break;
  case STORAGE_INT32:
  case STORAGE_FLOAT:
    ((int32_t *)column->values)[row] = column->type.kind == TYPE_BYTE    ? (int8_t)word
                                       : column->type.kind == TYPE_SHORT ? (int16_t)word
                                                                         : (int32_t)word;
    break;
  default:
    ((uint64_t *)column->values)[row] = word;
  }
}

/* The slot of a field or an element, or NULL for a null. */
ALWAYS_INLINE const uint8_t *slot_of(Layout layout, const uint8_t *owner, size_t index) {
  return layout_is_null(layout, owner, index) ? NULL : owner + layout_slot(layout, index);
}

/* A row's bytes, or NULL for a null. */
ALWAYS_INLINE const uint8_t *bytes_of(const Vector *vector, uint32_t row) {
  const StringView *view = vector_value(vector, row);
  return view->size == 0 || vector_is_null(vector, row) ? NULL : string_data(view);
}

Vector unpack_field(Arena *arena, const Vector *structs, uint32_t count, uint32_t field) {
  Column column = column_start(arena, structs->type.children[field], count);
  Layout layout = struct_layout(structs->type.child_count);
  for (uint32_t i = 0; i < count; i++) {
    const uint8_t *owner = bytes_of(structs, i);
    column_set(&column, i, owner, owner == NULL ? NULL : slot_of(layout, owner, field));
  }
  return column_finish(&column, count);
}

void check_element_count(Arena *arena, uint64_t count) {
  if (count > INT32_MAX) {
    arena_expect(arena, count);
    context_raise(arena->context, SERAC_ERROR_MEMORY, "a batch's arrays have over %d elements",
                  INT32_MAX);
  }
}

static const uint32_t *element_offsets(Arena *arena, const Vector *arrays, uint32_t count) {
  uint32_t *offsets = ARENA_NEW(arena, uint32_t, (size_t)count + 1);
  uint64_t total = offsets[0] = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint8_t *array = bytes_of(arrays, i);
    total += array == NULL ? 0 : layout_length(array);
    offsets[i + 1] = (uint32_t)total;
  }
  check_element_count(arena, total);
  return offsets;
}

Elements unpack_elements(Arena *arena, const Vector *arrays, uint32_t count) {
  const uint32_t *offsets = element_offsets(arena, arrays, count);
  Column column = column_start(arena, arrays->type.children[0], offsets[count]);
  size_t width = slot_width(column.type);
  bool copies = slots_are_values(column.type);
  for (uint32_t row = 0; row < count; row++) {
    const uint8_t *array = bytes_of(arrays, row);
    size_t first = offsets[row];
    uint32_t length = offsets[row + 1] - offsets[row];
    Layout layout = array_layout(length, width);
    if (copies && length > 0) {
      memcpy(column.values + width * first, array + layout.slots, width * length);
    }
    for (uint32_t i = 0; i < length; i++) {
      if (copies) {
        column.nulls[first + i] = layout_is_null(layout, array, i);
      } else {
        column_set(&column, first + i, array, slot_of(layout, array, i));
      }
    }
  }
  return (Elements){offsets, column_finish(&column, offsets[count])};
}

Vector unpack_element(Arena *arena, const Vector *arrays, uint32_t count, const uint32_t *indices) {
  Column column = column_start(arena, arrays->type.children[0], count);
  size_t width = slot_width(column.type);
  for (uint32_t i = 0; i < count; i++) {
    const uint8_t *array = bytes_of(arrays, i);
    uint32_t length = array == NULL ? 0 : layout_length(array);
    column_set(&column, i, array,
               indices[i] < length ? slot_of(array_layout(length, width), array, indices[i])
                                   : NULL);
  }
  return column_finish(&column, count);
}

Vector unpack_map(Arena *arena, const Vector *maps, uint32_t count, uint32_t part) {
  Column column = column_start(arena, map_part_type(maps->type, part), count);
  for (uint32_t i = 0; i < count; i++) {
    SeracBytes map = {bytes_of(maps, i), ((const StringView *)vector_value(maps, i))->size};
    column.nulls[i] = map.data == NULL;
    ((StringView *)column.values)[i] =
        map.data == NULL ? (StringView){0} : view_of(layout_map_part(map, part));
  }
  return column_finish(&column, count);
}
