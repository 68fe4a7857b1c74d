/* What packing and unpacking agree on. */
#ifndef SERAC_VECTOR_PACKED_LAYOUT_H
#define SERAC_VECTOR_PACKED_LAYOUT_H

#include "vector/packed.h"

enum {
  WORD_BYTES = 8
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

/* Where an array's slots start. */
static inline size_t array_header_bytes(size_t length) {
  return WORD_BYTES + packed_bitmap_bytes(length);
}

/* The type of a map's keys (part 0) or values (part 1), as an array. */
static inline Type map_part_type(Type map, uint32_t part) {
  return (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &map.children[part]};
}

#endif
