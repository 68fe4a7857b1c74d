/* Puts together one vector from the values that different subsets of its rows were given. */
#ifndef SERAC_EXPR_MERGE_H
#define SERAC_EXPR_MERGE_H

#include "expr/mask.h"

/* Start one as `(Merge){arena, count, {.type = type}}`. */
typedef struct {
  Arena *arena;
  uint32_t count;
  Vector result;     /* valid once each row has been given a value */
  bool stays_packed; /* it has been given packed values that would cost to unpack */
} Merge;

/* Gives the rows of a subset their values, which may be in any form, and columnar. A later value
 * replaces an earlier one. */
void merge_add(Merge *merge, const Subset *rows, const Vector *values);

/* The same for `count` consecutive rows from `first` on. */
void merge_add_range(Merge *merge, uint32_t first, uint32_t count, const Vector *values);

#endif
