/* Puts packed values together: sizes first, then one zeroed allocation, then the contents. */
#include "vector/decimal_bytes.h"
#include "vector/nested.h"
#include "vector/packed_layout.h"

/* A packed value being written. */
typedef struct {
  uint8_t *start;
  size_t end; /* of the long values so far */
} Packing;

ALWAYS_INLINE bool is_present(const uint8_t *nulls, size_t row) {
  return nulls == NULL || !nulls[row];
}

static Vector flat_values(Arena *arena, Type type, const Vector *vector, uint32_t count) {
  Vector packed = vector_pack(arena, vector, count);
  return type_is_wide_decimal(type) ? vector_widen(arena, &packed, count)
                                    : vector_flatten(arena, &packed, count);
}

/* The bytes of a string, a packed value or a wide decimal. They may lie within `storage`. */
ALWAYS_INLINE SeracBytes long_value(const Vector *flat, size_t row, uint64_t storage[2]) {
  if (flat->storage != STORAGE_STRING) {
    return shortest_big_endian(((const Int128 *)flat->values)[row], storage);
  }
  const StringView *string = (const StringView *)flat->values + row;
  return (SeracBytes){string_data(string), string->size};
}

/* The padded size of a long value. */
ALWAYS_INLINE size_t long_bytes(const Vector *flat, size_t row) {
  uint64_t storage[2];
  return is_present(flat->nulls, row) ? round_up(long_value(flat, row, storage).size, WORD_BYTES)
                                      : 0;
}

/* Appends a long value and returns its slot. */
ALWAYS_INLINE uint64_t append_long(Packing *packing, const Vector *flat, size_t row) {
  uint64_t storage[2];
  SeracBytes value = long_value(flat, row, storage);
  uint8_t *destination = packing->start + packing->end;
  if (flat->storage != STORAGE_STRING || value.size > STRING_INLINE_BYTES) {
    memcpy(destination, value.data, value.size);
  } else if (value.size > WORD_BYTES) { /* a short string comes with its zeros */
    memcpy(destination, value.data, STRING_INLINE_BYTES);
  } else if (value.size > 0) {
    memcpy(destination, value.data, WORD_BYTES);
  }
  uint64_t slot = long_slot(packing->end, value.size);
  packing->end += round_up(value.size, WORD_BYTES);
  return slot;
}

/* The slot of a value that lies in it, with zeros above its width. */
ALWAYS_INLINE uint64_t short_slot(const Vector *flat, size_t row, size_t width) {
  uint64_t word = load64((const uint8_t *)flat->values + storage_width(flat->storage) * row);
  return word & UINT64_MAX >> 8 * (WORD_BYTES - width);
}

static void check_size(Arena *arena, size_t size) {
  if (size > INT32_MAX) {
    context_raise(arena->context, SERAC_ERROR_MEMORY, "a nested value cannot hold over %d bytes",
                  INT32_MAX);
  }
}

/* Takes each value's size in `end`, and gives it zeroed memory. */
static void allocate_values(Arena *arena, Packing *packings, uint32_t count, size_t first_end) {
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    check_size(arena, packings[i].end);
    total += packings[i].end;
  }
  uint8_t *next = arena_allocate_zeroed(arena, total);
  for (uint32_t i = 0; i < count; i++) {
    size_t size = packings[i].end;
    packings[i] = (Packing){next, size == 0 ? 0 : first_end};
    next += size;
  }
}

static Vector view_values(Arena *arena, Type type, const Packing *packings, const uint8_t *nulls,
                          uint32_t count) {
  StringView *views = ARENA_NEW(arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    views[i] = string_view(packings[i].start, (uint32_t)packings[i].end);
  }
  return vector_flat(type, views, nulls);
}

/* A struct keeps 16 bytes for each wide decimal, even a null one. */
static void write_field(Type type, uint32_t field, const Vector *flat, Packing *packings,
                        uint32_t count) {
  Layout layout = struct_layout(type.child_count);
  size_t width = slot_width(type.children[field]);
  bool is_long = is_long_value(type.children[field]);
  bool is_wide = type_is_wide_decimal(type.children[field]);
  for (uint32_t i = 0; i < count; i++) {
    Packing *packing = &packings[i];
    size_t end = packing->end;
    if (end == 0) {
      continue;
    }
    uint64_t slot = is_wide ? long_slot(end, 0) : 0;
    if (is_present(flat->nulls, i)) {
      slot = is_long ? append_long(packing, flat, i) : short_slot(flat, i, width);
    } else {
      layout_set_null(layout, packing->start, field);
    }
    memcpy(packing->start + layout_slot(layout, field), &slot, sizeof slot);
    packing->end = is_wide ? end + sizeof(Int128) : packing->end;
  }
}

Vector pack_structs(Arena *arena, Type type, const Vector *fields, const uint8_t *nulls,
                    uint32_t count) {
  size_t slots_end = struct_layout(type.child_count).long_values;
  size_t least = slots_end;
  Vector *flat = ARENA_NEW(arena, Vector, type.child_count);
  Packing *packings = arena_allocate_zeroed(arena, sizeof(Packing) * count);
  for (uint32_t field = 0; field < type.child_count; field++) {
    flat[field] = flat_values(arena, type.children[field], &fields[field], count);
    least += type_is_wide_decimal(type.children[field]) ? sizeof(Int128) : 0;
    for (uint32_t i = 0; flat[field].storage == STORAGE_STRING && i < count; i++) {
      packings[i].end += long_bytes(&flat[field], i);
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    packings[i].end = is_present(nulls, i) ? packings[i].end + least : 0;
  }
  allocate_values(arena, packings, count, slots_end);
  for (uint32_t field = 0; field < type.child_count; field++) {
    write_field(type, field, &flat[field], packings, count);
  }
  return view_values(arena, type, packings, nulls, count);
}

/* The elements of many arrays, ready to be written. */
typedef struct {
  const uint32_t *offsets;
  Vector flat;
  size_t width;
  bool is_long;
  bool copies; /* whole runs of values can be copied into slots */
} ArraySource;

static ArraySource array_source(Arena *arena, Type element, const uint32_t *offsets,
                                const Vector *values, uint32_t count) {
  Vector flat = flat_values(arena, element, values, offsets[count]);
  bool copies =
      slots_are_values(element) && flat.storage == type_storage(element) && flat.nulls == NULL;
  return (ArraySource){offsets, flat, slot_width(element), is_long_value(element), copies};
}

static size_t array_bytes(const ArraySource *source, uint32_t row) {
  size_t size =
      array_layout(source->offsets[row + 1] - source->offsets[row], source->width).long_values;
  for (size_t i = source->offsets[row]; source->is_long && i < source->offsets[row + 1]; i++) {
    size += long_bytes(&source->flat, i);
  }
  return size;
}

/* Returns the array's size. */
static size_t write_array(const ArraySource *source, uint32_t row, uint8_t *start) {
  size_t first = source->offsets[row];
  uint64_t length = source->offsets[row + 1] - first;
  size_t width = source->width;
  Layout layout = array_layout(length, width);
  uint8_t *slots = start + layout.slots;
  Packing packing = {start, layout.long_values};
  layout_set_header(start, length);
  if (source->copies && length > 0) {
    memcpy(slots, (const uint8_t *)source->flat.values + width * first, width * length);
    return packing.end;
  }
  for (size_t i = 0; i < length; i++) {
    if (!is_present(source->flat.nulls, first + i)) {
      layout_set_null(layout, start, i);
    } else if (source->is_long) {
      uint64_t slot = append_long(&packing, &source->flat, first + i);
      memcpy(slots + sizeof slot * i, &slot, sizeof slot);
    } else {
      uint64_t slot = short_slot(&source->flat, first + i, width);
      memcpy(slots + width * i, &slot, sizeof slot); /* its zeros fall on what is not yet written */
    }
  }
  return packing.end;
}

Vector pack_arrays(Arena *arena, Type type, Elements elements, const uint8_t *nulls,
                   uint32_t count) {
  ArraySource source =
      array_source(arena, type.children[0], elements.offsets, &elements.values, count);
  Packing *packings = ARENA_NEW(arena, Packing, count);
  for (uint32_t i = 0; i < count; i++) {
    packings[i].end = is_present(nulls, i) ? array_bytes(&source, i) : 0;
  }
  allocate_values(arena, packings, count, 0);
  for (uint32_t i = 0; i < count; i++) {
    packings[i].end = is_present(nulls, i) ? write_array(&source, i, packings[i].start) : 0;
  }
  return view_values(arena, type, packings, nulls, count);
}

Vector pack_maps(Arena *arena, Type type, Elements keys, const Vector *values, const uint8_t *nulls,
                 uint32_t count) {
  ArraySource first = array_source(arena, type.children[0], keys.offsets, &keys.values, count);
  ArraySource second = array_source(arena, type.children[1], keys.offsets, values, count);
  Packing *packings = ARENA_NEW(arena, Packing, count);
  for (uint32_t i = 0; i < count; i++) {
    packings[i].end = is_present(nulls, i)
                          ? MAP_HEADER_BYTES + array_bytes(&first, i) + array_bytes(&second, i)
                          : 0;
  }
  allocate_values(arena, packings, count, MAP_HEADER_BYTES);
  for (uint32_t i = 0; i < count; i++) {
    Packing *map = &packings[i];
    if (is_present(nulls, i)) {
      uint64_t key_bytes = write_array(&first, i, map->start + map->end);
      layout_set_header(map->start, key_bytes);
      map->end += key_bytes;
      map->end += write_array(&second, i, map->start + map->end);
    }
  }
  return view_values(arena, type, packings, nulls, count);
}

StringView pack_variant(Arena *arena, Variant variant) {
  uint32_t value_size = (uint32_t)variant.value.size;
  size_t size = VARIANT_HEADER_BYTES + variant.value.size + variant.metadata.size;
  check_size(arena, size);
  uint8_t *bytes = arena_allocate(arena, size);
  memcpy(bytes, &value_size, VARIANT_HEADER_BYTES);
  memcpy(bytes + VARIANT_HEADER_BYTES, variant.value.data, value_size);
  memcpy(bytes + VARIANT_HEADER_BYTES + value_size, variant.metadata.data, variant.metadata.size);
  return string_view(bytes, (uint32_t)size);
}
