/* Masks, which hold a byte of 0 or 1 for each live row, and the subsets of rows that they pick. */
#ifndef SERAC_EXPR_MASK_H
#define SERAC_EXPR_MASK_H

#include "vector/vector.h"

/* A mask with one value throughout. */
uint8_t *mask_filled(Arena *arena, bool value, uint32_t count);

/* The opposite of a mask. */
uint8_t *mask_not(Arena *arena, const uint8_t *mask, uint32_t count);

/* Rows in either mask. NULL stands for a mask of zeros, in the result too. */
const uint8_t *mask_or(Arena *arena, const uint8_t *left, const uint8_t *right, uint32_t count);

/* Rows in the first mask and not in the second, which may be NULL. */
const uint8_t *mask_except(Arena *arena, const uint8_t *mask, const uint8_t *except,
                           uint32_t count);

/* Whether any row is in a mask, which may be NULL. */
static inline bool mask_any(const uint8_t *mask, uint32_t count) {
  return mask != NULL && memchr(mask, 1, count) != NULL;
}

/* The null rows of a vector of any form; NULL if it has none to show. */
const uint8_t *mask_of_nulls(Arena *arena, const Vector *vector, uint32_t count);

/* The rows where a boolean vector of any form is `value`, and not null. */
const uint8_t *mask_of_value(Arena *arena, const Vector *vector, bool value, uint32_t count);

/* Some of a batch's live rows. */
typedef struct {
  Batch batch;
  const uint32_t *positions; /* of each row among the whole's live rows; NULL for all of them */
} Subset;

/* The rows of a subset that a mask over it picks. */
Subset subset_where(Arena *arena, const Subset *subset, const uint8_t *mask);

/* The rows of a subset that a mask over it leaves. */
Subset subset_unless(Arena *arena, const Subset *subset, const uint8_t *mask);

#endif
