/* A join's build side: its rows and their index. Once built it is read-only, and any number of
 * threads may probe it. */
#ifndef SERAC_EXEC_JOIN_JOIN_TABLE_H
#define SERAC_EXEC_JOIN_JOIN_TABLE_H

#include "exec/join/join_index.h"
#include "expr/expr.h"
#include "vector/store.h"

/* A table. Only the columns that were asked for have values. */
typedef struct JoinTable {
  Schema schema;
  Schema key_schema;
  uint32_t row_count;
  bool has_null_key;
  /* Flat, by column. Small columns of strings also have an entry count and a dictionary id. */
  Vector *columns;
  JoinIndex index;
  ColumnStore *stores; /* for each column, then for each key that is not a column */
} JoinTable;

/* What to keep of an input. */
typedef struct {
  ExprList keys;
  const bool *columns; /* whether each is wanted; NULL for all */
  bool needs_rows;     /* false if only the presence of a key matters */
} JoinTableSpec;

/* Drains an operator. */
JoinTable *join_table_build(Operator *input, JoinTableSpec spec);

/* Some rows of a column. A row whose entry in `missing`, which may be NULL, is 1 comes out as a
 * null; its number must still be that of a row, unless the table has none. */
Vector join_table_take(const JoinTable *table, Arena *arena, uint32_t column, const uint32_t *rows,
                       const uint8_t *missing, uint32_t count);

/* Frees the rows and the index. */
void join_table_release(JoinTable *table, Context *context);

#endif
