/* Nested values as they are stored, shuffled and sent to the host. Each is one self-contained run
 * of bytes (see packed_layout.h) behind a StringView, so stores, joins, sorts and blocks treat it
 * as a string. Equal values have equal bytes, floating-point zeros and NaNs aside. Beneath a null
 * lies a whole value of the type, or an empty view; functions here read an empty view as a null.
 *
 * They all take vectors of any form, and return flat ones that may point into their input. Those
 * that unpack take only packed vectors: nested.h has their counterparts for any. */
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

/* The number of elements in an array. */
uint32_t packed_length(const StringView *array);

/* The parts of a variant that is not empty. They may lie inside the view. */
Variant packed_variant(const StringView *variant);

/* One field of each struct; null where the struct is. */
Vector unpack_field(Arena *arena, const Vector *structs, uint32_t count, uint32_t field);

/* Raises if a batch's arrays have more elements than their offsets can count. */
void check_element_count(Arena *arena, uint64_t count);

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
