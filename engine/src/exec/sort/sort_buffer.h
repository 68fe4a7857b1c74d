/* Rows in memory that are put in order. The calls go round:
 *
 *   append*, order, next*, then keep or release.
 *
 * Only the rows' numbers are sorted, and batches are gathered in that order. */
#ifndef SERAC_EXEC_SORT_SORT_BUFFER_H
#define SERAC_EXEC_SORT_SORT_BUFFER_H

#include "exec/operator.h"
#include "exec/sort/sort_key.h"
#include "vector/store.h"

/* Its owner may read the fields, and lower `ordered_count`. */
typedef struct {
  SortKeys keys; /* each is a column */
  RowStore rows;
  RowStore spare;     /* receives the rows that are kept */
  Buffer workspace;   /* grows with the rows, so that they can be sorted when memory is short */
  Vector *key_values; /* scratch for sort_buffer_keys */
  uint32_t *order;
  uint32_t ordered_count;  /* how many of those are to be returned */
  uint32_t returned_count; /* and have been */
  uint32_t most_rows;      /* in any batch */
  uint32_t expected_rows;  /* in the next one */
} SortBuffer;

/* Starts with no rows. The schema's and the keys' arrays are not copied. */
void sort_buffer_init(SortBuffer *self, const Execution *execution, Schema schema, SortKeys keys);

/* Copies rows whose columns are those of `left`, then those of `right`. */
void sort_buffer_append(SortBuffer *self, const Batch *left, const Batch *right);

/* The keys' values for all rows, flat, until the next call. */
Vector *sort_buffer_keys(SortBuffer *self);

/* Finds the first `wanted` rows in the keys' stable order. */
void sort_buffer_order(SortBuffer *self, uint64_t wanted);

/* Frees all but what is needed to return the first columns of the ordered rows. */
void sort_buffer_trim(SortBuffer *self, uint32_t column_count);

/* Sets the first columns of the next ordered rows, or returns false after the last. */
bool sort_buffer_next(SortBuffer *self, Arena *arena, uint32_t column_count, Batch *batch);

/* Drops all rows but `count` from `first` on in the order, which then lie in that order. */
void sort_buffer_keep(SortBuffer *self, uint32_t first, uint32_t count);

/* The memory that releasing would free. */
size_t sort_buffer_bytes(const SortBuffer *self);

/* Drops the rows and frees the memory. The buffer can be used again. */
void sort_buffer_release(SortBuffer *self);

#endif
