/* Comparison of vectors in Spark's order: NaN equals itself and is greatest, and zeros tie. */
#ifndef SERAC_FUNCTIONS_LOGIC_COMPARE_H
#define SERAC_FUNCTIONS_LOGIC_COMPARE_H

#include "vector/vector.h"

/* The other relations are these with the operands swapped or the answer negated. */
typedef enum {
  RELATION_EQUAL,
  RELATION_LESS
} Relation;

/* A mask of the rows where the relation holds, or where it does not if `negate` is set. The
 * vectors may be in any form. Their nulls are ignored. */
uint8_t *compare_vectors(Arena *arena, Relation relation, bool negate, const Vector *left,
                         const Vector *right, uint32_t count);

#endif
