/* Nested values. Each is one self-contained run of bytes behind a StringView, so every operator
 * copies, hashes and shuffles it as it does a string. Vectors with child vectors would spare the
 * packing, but need a second path in each store, join, sort and block. Equal values have equal
 * bytes, floating-point zeros and NaNs aside.
 *
 * The layouts are those of Spark's unsafe rows, so values cross to the host unchanged:
 *
 *   struct   null bits | an 8-byte slot per field | long values
 *   array    8-byte length | null bits | a slot per element, as narrow as its type | long values
 *   map      8-byte size of the keys | the keys, an array | the values, an array
 *   variant  4-byte size of the value | the value | the metadata
 *
 * Each part of the first three is padded with zeros to 8 bytes. The slot of a string, a wide
 * decimal or a packed value is its offset (high half) and size. Beneath a null lies a whole value
 * of the type, or an empty view; functions here read an empty view as a null.
 *
 * They all take vectors of any form, and return flat ones that may point into their input. */
#ifndef SERAC_VECTOR_PACKED_H
#define SERAC_VECTOR_PACKED_H

#include "vector/vector.h"

/* The elements of many arrays, end to end. A null array has none. */
typedef struct {
  const uint32_t *offsets; /* row i has those from offsets[i] up to offsets[i + 1] */
  Vector values;
} Elements;

/* The two parts of a variant. */
typedef struct {
  SeracBytes value;
  SeracBytes metadata;
} Variant;

/* An index that picks no element. */
static const uint32_t NO_ELEMENT = UINT32_MAX;

/* The bytes of a struct's or an array's null bits. */
static inline size_t packed_bitmap_bytes(size_t count) {
  return round_up(count, 64) / 8;
}

/* The number of elements in an array. */
static inline uint32_t packed_length(const StringView *array) {
  return array->size == 0 ? 0 : load32(string_data(array));
}

/* The parts of a variant that is not empty. They may lie inside the view. */
static inline Variant packed_variant(const StringView *variant) {
  const uint8_t *value = string_data(variant) + sizeof(uint32_t);
  size_t size = load32(string_data(variant));
  return (Variant){{value, size}, {value + size, variant->size - sizeof(uint32_t) - size}};
}

/* One field of each struct; null where the struct is. */
Vector unpack_field(Arena *arena, const Vector *structs, uint32_t count, uint32_t field);

/* Raises if a batch's arrays have more elements than their offsets can count. */
void check_element_count(const Arena *arena, uint64_t count);

/* All elements of all arrays. */
Elements unpack_elements(Arena *arena, const Vector *arrays, uint32_t count);

/* Element indices[i] of each array; null where it has no such element. */
Vector unpack_element(Arena *arena, const Vector *arrays, uint32_t count, const uint32_t *indices);

/* The keys (part 0) or the values (part 1) of each map, as arrays. Copies nothing. */
Vector unpack_map(Arena *arena, const Vector *maps, uint32_t count, uint32_t part);

/* The packers' `nulls` may be NULL, and becomes the result's. A value holds less than 2 GiB. */

/* Structs from a vector for each of the type's fields. */
Vector pack_structs(Arena *arena, Type type, const Vector *fields, const uint8_t *nulls,
                    uint32_t count);

/* Arrays from their elements. The offsets need not start at zero. */
Vector pack_arrays(Arena *arena, Type type, Elements elements, const uint8_t *nulls,
                   uint32_t count);

/* Maps from their keys, and the values that lie at the same offsets. */
Vector pack_maps(Arena *arena, Type type, Elements keys, const Vector *values, const uint8_t *nulls,
                 uint32_t count);

/* One variant. */
StringView pack_variant(Arena *arena, Variant variant);

#endif
