/* A join's build side, or a part of it: rows and their index. The calls go round:
 *
 *   append*, plan, index, then take*, and release.
 *
 * Once indexed it is read-only, and any number of threads may probe it. */
#ifndef SERAC_EXEC_JOIN_JOIN_TABLE_H
#define SERAC_EXEC_JOIN_JOIN_TABLE_H

#include "exec/join/join_index.h"
#include "exec/join/kept_columns.h"
#include "exec/join/range_index.h"
#include "vector/store.h"

/* A table. */
typedef struct JoinTable {
  KeptColumns kept;
  RowStore rows;
  size_t widest_row; /* no row has more flat bytes */
  /* Flat, by the input's columns. Small ones of strings have an entry count and a dictionary id. */
  Vector *columns;
  Vector *keys;
  JoinIndex index;
  JoinBounds bounds; /* evaluated only while it is indexed */
  RangeIndex range;
} JoinTable;

/* An empty table. */
JoinTable *join_table_create(Context *context, KeptColumns kept, JoinBounds bounds);

/* Copies rows of the kept columns. */
void join_table_append(JoinTable *table, const Batch *rows);

/* Chooses the index's layout, and returns the most bytes that building it will take. */
size_t join_table_plan(JoinTable *table, const Execution *execution);

/* Builds the index. Without `needs_rows`, it tells only whether a key is present. */
void join_table_index(JoinTable *table, const Execution *execution, bool needs_rows);

/* Drains an operator into an indexed table of all its columns, for tasks to share. It cannot spill,
 * so it raises SERAC_ERROR_MEMORY at the spill threshold as it does at the end of the budget. */
JoinTable *join_table_build(Operator *input, ExprList keys, JoinBounds bounds);

/* About how many bytes the rows and the index take. */
size_t join_table_bytes(const JoinTable *table);

/* Whether any row has a null in a key. */
bool join_table_has_null_key(const JoinTable *table);

/* Some rows of a column. A row whose entry in `missing`, which may be NULL, is 1 comes out as a
 * null; its number must still be that of a row, unless the table has none. */
Vector join_table_take(const JoinTable *table, Arena *arena, uint32_t column, const uint32_t *rows,
                       const uint8_t *missing, uint32_t count);

/* Frees the index alone. */
void join_table_release_index(JoinTable *table);

/* Frees the rows and the index. The table can be used again. */
void join_table_release(JoinTable *table);

/* No live row of a batch has more flat bytes than this in the `used` columns; with NULL, in all. */
size_t join_widest_row(const Batch *batch, const bool *used);

#endif
