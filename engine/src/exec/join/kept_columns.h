/* What a join keeps of one side's rows, in memory or on disk: the columns that it uses, and the
 * values of the keys that are not columns. So no key is evaluated twice. */
#ifndef SERAC_EXEC_JOIN_KEPT_COLUMNS_H
#define SERAC_EXEC_JOIN_KEPT_COLUMNS_H

#include "expr/expr.h"

/* A choice of columns. */
typedef struct {
  Schema input;
  Schema schema; /* `column_count` of the input's columns, then the computed keys */
  uint32_t column_count;
  const uint32_t *columns; /* their numbers in the input */
  uint32_t key_count;
  const uint32_t *key_places; /* in `schema` */
} KeptColumns;

/* Keeps the keys, and each column whose entry in `used` is set; with `used` NULL, all. */
KeptColumns kept_columns_create(Context *context, Schema input, ExprList keys, const bool *used);

/* What is kept of a batch, given the values of its keys. */
Batch kept_columns_pick(const KeptColumns *kept, Arena *arena, const Batch *batch,
                        const Vector *keys);

/* Puts kept vectors where the input had them. The other columns have a type but no values. */
void kept_columns_spread(const KeptColumns *kept, const Vector *vectors, Vector *columns);

/* Finds the keys among kept vectors. */
void kept_columns_keys(const KeptColumns *kept, const Vector *vectors, Vector *keys);

#endif
