/* Random rows for testing hash tables. A column draws from a pool of distinct, ascending values,
 * so a reference needs to compare only the numbers of the draws. */
#ifndef SERAC_TESTS_DRAWN_ROWS_H
#define SERAC_TESTS_DRAWN_ROWS_H

#include "expr/expr.h"
#include "support.h"

enum {
  DRAWN_NULL = -1,
  DRAWN_COLUMNS = 8
};

/* How far apart a pool's numbers lie, or how long its strings are. */
typedef enum {
  SPREAD_DENSE,
  SPREAD_SPARSE,
  SPREAD_LIMITS, /* over the type's whole range */
  SPREAD_COUNT
} Spread;

/* How draws follow each other. */
typedef enum {
  ORDER_RANDOM,
  ORDER_SKEWED,
  ORDER_ASCENDING,
  ORDER_RUNS,
  ORDER_WIDENING, /* from ever more of the pool, with nulls only late */
  ORDER_COUNT
} Order;

/* Rows. */
typedef struct {
  uint32_t row_count;
  uint32_t column_count;
  Vector pools[DRAWN_COLUMNS];   /* flat, with their sizes as entry counts */
  int32_t *draws[DRAWN_COLUMNS]; /* positions in the pool, or DRAWN_NULL */
} DrawnRows;

/* A random number below a limit. */
static inline uint32_t random_below(Fixture *fixture, uint32_t limit) {
  return (uint32_t)(fixture_random(fixture) % limit);
}

/* A pool of up to `size` values. */
Vector pool_create(Fixture *fixture, Type type, uint32_t size, Spread spread);

/* A pool of a random type and spread. */
Vector pool_random(Fixture *fixture, uint32_t size);

/* A value of a pool of integers or decimals. */
Int128 pool_integer(const Vector *pool, int32_t draw);

/* Draws one more column. */
void drawn_add_column(Fixture *fixture, DrawnRows *rows, Vector pool, Order order, bool nulls);

/* One value as a constant vector; null if the row is negative. */
Vector drawn_value(const DrawnRows *rows, uint32_t column, int64_t row);

/* Returns the rows in batches of random sizes, forms, storages and selections. */
Operator *drawn_source(Fixture *fixture, const DrawnRows *rows);

/* References to the first columns of a schema. */
ExprList first_columns(Fixture *fixture, Schema schema, uint32_t count);

/* Picks a random batch size, table options and use of vector code. */
void randomize_execution(Fixture *fixture);

#endif
