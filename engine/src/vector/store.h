/* Stores keep copies of rows beyond the batch that brought them. */
#ifndef SERAC_VECTOR_STORE_H
#define SERAC_VECTOR_STORE_H

#include "base/buffer.h"
#include "vector/vector.h"

/* The most rows in one store, which leaves the top bit of a row number free. */
static const uint32_t STORE_MAX_ROWS = INT32_MAX;

/* One growing column. A decimal column stays 64 bits wide until a value needs more. */
typedef struct {
  Type type;
  Storage storage;
  uint32_t row_count;
  Buffer values;
  Buffer nulls; /* empty until the first null */
  Arena strings;
} ColumnStore;

/* Starts an empty column. */
void column_store_init(ColumnStore *store, Context *context, Type type);

/* Appends the given rows of a vector of any form; with `rows` NULL, its first `count`. */
void column_store_append(ColumnStore *store, const Vector *vector, const uint32_t *rows,
                         uint32_t count);

/* All rows as a flat vector, until the store next changes. */
Vector column_store_vector(const ColumnStore *store);

/* Drops the rows and keeps the memory. */
void column_store_clear(ColumnStore *store);

/* Drops the rows and frees the memory. The store can be used again. */
void column_store_release(ColumnStore *store);

/* Growing columns of equal length. */
typedef struct {
  Context *context;
  ColumnStore *columns;
  Vector *vectors; /* scratch for row_store_batch */
  uint32_t column_count;
  uint32_t row_count;
} RowStore;

/* Starts an empty store. */
void row_store_init(RowStore *store, Context *context, Schema schema);

/* Appends a batch's live rows. Here the selection may be in any order. */
void row_store_append(RowStore *store, const Batch *batch);

/* Appends rows whose columns are those of `left`, then those of `right`. Each has its own
 * selection. */
void row_store_append_beside(RowStore *store, const Batch *left, const Batch *right);

/* All rows as one batch of flat vectors, until the store next changes. */
Batch row_store_batch(RowStore *store);

/* About how many bytes the rows take. */
size_t row_store_bytes(const RowStore *store);

/* About how many bytes releasing would free. */
size_t row_store_footprint(const RowStore *store);

/* Drops the rows and keeps the memory. */
void row_store_clear(RowStore *store);

/* Drops the rows and frees their memory. The store can be used again. */
void row_store_release(RowStore *store);

#endif
