/* A leaf's values on their way from a vector to a page, and their plain encoding. */
#ifndef SERAC_PARQUET_WRITE_LEAF_VALUES_H
#define SERAC_PARQUET_WRITE_LEAF_VALUES_H

#include "parquet/write/layout.h"

/* Values of the leaf's physical type, none of them null. */
typedef struct {
  const uint8_t *values;     /* of the leaf's `value_bytes` each */
  const uint32_t *positions; /* of the ones that are meant; NULL for 0, 1, 2... */
  uint32_t count;
  uint32_t entry_count; /* if `values` is a dictionary, its size; else zero */
  uint64_t dictionary_id;
} LeafValues;

/* Plain values, end to end, with readable padding. A boolean is a whole byte. */
typedef struct {
  SeracBytes bytes;
  uint32_t count;
} PlainValues;

/* The given rows of a vector, or with `rows` NULL its first `count`. They stay where they are
 * unless the stored type differs from the vector's. Raises if one does not fit the leaf. */
LeafValues leaf_values_of(const Leaf *leaf, Arena *arena, const Vector *vector,
                          const uint32_t *rows, uint32_t count);

/* Where the nth value lies among `values`. */
ALWAYS_INLINE size_t leaf_values_position(const LeafValues *values, size_t index) {
  return values->positions == NULL ? index : values->positions[index];
}

/* The nth value of a leaf of byte arrays or fixed bytes. */
ALWAYS_INLINE const StringView *leaf_values_string(const LeafValues *values, size_t index) {
  return (const StringView *)values->values + leaf_values_position(values, index);
}

/* The bytes that the nth value takes when plain. */
ALWAYS_INLINE size_t leaf_values_size_of(const Leaf *leaf, const LeafValues *values, size_t index) {
  return leaf->width > 0 ? leaf->width : sizeof(uint32_t) + leaf_values_string(values, index)->size;
}

/* Takes `count` values from the front. */
LeafValues leaf_values_take(const Leaf *leaf, LeafValues *values, uint32_t count);

/* The bytes that all take when plain. */
size_t leaf_values_size(const Leaf *leaf, LeafValues values);

/* Writes them plain. The destination has writable padding. */
void leaf_values_write(const Leaf *leaf, LeafValues values, uint8_t *destination);

/* The same, in an arena. */
PlainValues leaf_values_plain(const Leaf *leaf, Arena *arena, LeafValues values);

/* The value at `next` among plain ones, without a byte array's size. Moves `next` past it. */
ALWAYS_INLINE SeracBytes plain_values_next(uint32_t width, const uint8_t **next) {
  SeracBytes value = {*next, width};
  if (width == 0) {
    value = (SeracBytes){*next + sizeof(uint32_t), load32(*next)};
  }
  *next = value.data + value.size;
  return value;
}

#endif
