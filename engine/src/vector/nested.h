/* Structs, arrays and maps, which a vector holds in one of two ways.
 *
 * A *columnar* vector has child vectors: one for each field, one for the elements, or one for the
 * keys and one for the values. Each value is a Span of the children's rows. So taking, slicing or
 * repeating rows never touches the children, and any number of rows can share one array. A child
 * may have any form, and may itself be columnar or packed. Beneath a null lies any span within the
 * children.
 *
 * A *packed* vector has each value as one run of bytes (see packed.h), which is how rows are
 * stored, shuffled and sent to the host. Code that knows nothing of children sees only these:
 * operator_next and expr_evaluate pack, and their `_columnar` twins are for callers that opt in.
 *
 * The functions below read both, in any form, and unpack no more than they are asked for. Their
 * results may have any form and be of either kind, and may point into their input. */
#ifndef SERAC_VECTOR_NESTED_H
#define SERAC_VECTOR_NESTED_H

#include "vector/packed.h"

/* The constructors return flat columnar vectors. Their `nulls` may be NULL. */

/* Values that are the given spans of a vector for each of the type's children. */
Vector nested_of_spans(Arena *arena, Type type, const Span *spans, const Vector *children,
                       const uint8_t *nulls);

/* Structs from a vector for each of the type's fields. */
Vector structs_of(Arena *arena, Type type, const Vector *fields, const uint8_t *nulls,
                  uint32_t count);

/* Arrays from their elements. */
Vector arrays_of(Arena *arena, Type type, Elements elements, const uint8_t *nulls, uint32_t count);

/* Maps from their keys, and the values that lie at the same offsets. */
Vector maps_of(Arena *arena, Type type, Elements keys, const Vector *values, const uint8_t *nulls,
               uint32_t count);

/* One field of each struct; null where the struct is. */
Vector struct_field(Arena *arena, const Vector *structs, uint32_t count, uint32_t field);

/* The keys (part 0) or the values (part 1) of each map, as arrays. Copies no element. */
Vector map_part(Arena *arena, const Vector *maps, uint32_t count, uint32_t part);

/* The number of elements in each array; zero for a null. */
const uint32_t *array_lengths(Arena *arena, const Vector *arrays, uint32_t count);

/* Element indices[i] of each array; null where it has no such element. */
Vector array_element(Arena *arena, const Vector *arrays, uint32_t count, const uint32_t *indices);

/* All elements of all arrays, with offsets from zero. Rows that share an array each get a copy. */
Elements array_elements(Arena *arena, const Vector *arrays, uint32_t count);

/* The same for the keys of maps. Sets `values` to those at the same offsets. */
Elements map_entries(Arena *arena, const Vector *maps, uint32_t count, Vector *values);

/* Arrays or maps as a flat columnar vector whose nulls have empty spans. Neighbours that share one
 * value, as a constant's rows do, still share it. */
Vector collections_unpack(Arena *arena, const Vector *collections, uint32_t count);

/* The first `count` rows of any vector, packed if they were not. A constant stays one, and
 * neighbours that share one value share its bytes. */
Vector vector_pack(Arena *arena, const Vector *vector, uint32_t count);

/* The same rows at the same positions, with every column packed. The selection must ascend. */
Batch batch_pack(Arena *arena, const Batch *batch);

/* The first `count` rows of any vector, flat, packed, and with all their bytes in the arena. */
Vector vector_copy(Arena *arena, const Vector *vector, uint32_t count);

/* The rows of a nested vector, with each run of neighbours that share one value kept once. */
typedef struct {
  Vector values; /* flat */
  uint32_t count;
  const uint32_t *indices; /* of each row's value; NULL if no two rows share one */
} Runs;

/* Finds the runs, by where values lie and not by what they hold. */
Runs nested_runs(Arena *arena, const Vector *vector, uint32_t count);

/* As vector_take, but NO_ELEMENT gives a null, and consecutive rows are not copied. */
Vector vector_pick(Arena *arena, const Vector *vector, const uint32_t *rows, uint32_t count);

/* Vectors of one type, which may be any, end to end. */
Vector vectors_concatenate(Arena *arena, Type type, const Vector *vectors, const uint32_t *counts,
                           uint32_t vector_count);

#endif
