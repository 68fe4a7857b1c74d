/* The layout of packed values, which is that of Spark's unsafe rows. Only this file knows where
 * their parts lie.
 *
 *   struct   null bits | an 8-byte slot per field | long values
 *   array    8-byte length | null bits | a slot per element, as narrow as its type | long values
 *   map      8-byte size of the keys | the keys, an array | the values, an array
 *   variant  4-byte size of the value | the value | the metadata
 *
 * Each part of the first three is padded with zeros to 8 bytes. A string, a wide decimal or a
 * packed value is a long value: its slot is its offset (high half) and its size. */
#ifndef SERAC_VECTOR_PACKED_LAYOUT_H
#define SERAC_VECTOR_PACKED_LAYOUT_H

#include "vector/vector.h"

enum {
  WORD_BYTES = 8,
  MAP_HEADER_BYTES = 8,
  VARIANT_HEADER_BYTES = 4
};

/* The bytes of a slot that a value of the type fills. In an array, that is the whole slot. */
static inline size_t slot_width(Type type) {
  switch (type.kind) {
  case TYPE_BOOLEAN:
  case TYPE_BYTE:
    return 1;
  case TYPE_SHORT:
    return 2;
  case TYPE_INT:
  case TYPE_DATE:
  case TYPE_FLOAT:
    return 4;
  default:
    return WORD_BYTES;
  }
}

/* Whether the type's slots hold an offset and a size. */
static inline bool is_long_value(Type type) {
  return type_storage(type) == STORAGE_STRING || type_is_wide_decimal(type);
}

/* Whether an array's slots are laid out as a vector's values are. */
static inline bool slots_are_values(Type type) {
  return !is_long_value(type) && slot_width(type) == storage_width(type_storage(type));
}

/* Where the parts of a struct or an array lie, in bytes from its start. */
typedef struct {
  size_t null_bits;
  size_t slots;
  size_t width; /* of a slot */
  size_t long_values;
} Layout;

/* The layout of a struct. */
ALWAYS_INLINE Layout struct_layout(size_t field_count) {
  size_t slots = round_up(field_count, 64) / 8;
  return (Layout){0, slots, WORD_BYTES, slots + WORD_BYTES * field_count};
}

/* The layout of an array. */
ALWAYS_INLINE Layout array_layout(size_t length, size_t width) {
  size_t slots = WORD_BYTES + round_up(length, 64) / 8;
  return (Layout){WORD_BYTES, slots, width, slots + round_up(width * length, WORD_BYTES)};
}

/* The number of elements in an array. */
ALWAYS_INLINE uint32_t layout_length(const uint8_t *array) {
  return load32(array);
}

/* Writes the length of an array, or the size of a map's keys. */
ALWAYS_INLINE void layout_set_header(uint8_t *value, uint64_t header) {
  memcpy(value, &header, sizeof header);
}

/* Whether a field or an element is null. */
ALWAYS_INLINE bool layout_is_null(Layout layout, const uint8_t *value, size_t index) {
  return value[layout.null_bits + index / 8] >> index % 8 & 1;
}

/* Makes a field or an element null. */
ALWAYS_INLINE void layout_set_null(Layout layout, uint8_t *value, size_t index) {
  value[layout.null_bits + index / 8] |= (uint8_t)(1 << index % 8);
}

/* Where the slot of a field or an element lies. */
ALWAYS_INLINE size_t layout_slot(Layout layout, size_t index) {
  return layout.slots + layout.width * index;
}

/* The slot of a long value. */
ALWAYS_INLINE uint64_t long_slot(size_t offset, size_t size) {
  return (uint64_t)offset << 32 | size;
}

/* Where the long value that a slot names ends. */
ALWAYS_INLINE uint64_t long_slot_end(uint64_t slot) {
  return (slot >> 32) + (uint32_t)slot;
}

/* The bytes that the slot of a long value names within `value`. */
ALWAYS_INLINE SeracBytes long_slot_bytes(const uint8_t *value, uint64_t slot) {
  return (SeracBytes){value + (slot >> 32), (uint32_t)slot};
}

/* The keys (part 0) or the values (part 1) of a map. */
ALWAYS_INLINE SeracBytes layout_map_part(SeracBytes map, uint32_t part) {
  size_t keys_end = MAP_HEADER_BYTES + load64(map.data);
  return part == 0 ? (SeracBytes){map.data + MAP_HEADER_BYTES, keys_end - MAP_HEADER_BYTES}
                   : (SeracBytes){map.data + keys_end, map.size - keys_end};
}

#endif
