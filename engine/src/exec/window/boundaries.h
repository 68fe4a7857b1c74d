/* Finds where keys change from one row to the next. Nulls tie, as do both zeros and all NaNs. */
#ifndef SERAC_EXEC_WINDOW_BOUNDARIES_H
#define SERAC_EXEC_WINDOW_BOUNDARIES_H

#include "expr/expr.h"
#include "vector/store.h"

/* A search through successive batches. */
typedef struct {
  ExprList keys;
  RowStore latest; /* the keys of the row before the next batch */
} Boundaries;

/* Starts before the first row. */
void boundaries_init(Boundaries *self, Context *context, ExprList keys);

/* A byte for each live row of the next batch: 1 for the very first, where the keys change, and
 * where `outer`, which may be NULL, has a 1. */
uint8_t *boundaries_find(Boundaries *self, Arena *arena, const Batch *batch, const uint8_t *outer);

#endif
