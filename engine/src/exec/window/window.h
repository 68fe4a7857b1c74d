/* Window functions over sorted input. The Window message in aggregate.proto defines the terms. */
#ifndef SERAC_EXEC_WINDOW_WINDOW_H
#define SERAC_EXEC_WINDOW_WINDOW_H

#include "exec/aggregate/aggregate_call.h"
#include "exec/operator.h"
#include "exec/sort/sort_key.h"

/* Numbered as Window.Ranking. */
typedef enum {
  RANKING_NONE,
  RANKING_ROW_NUMBER,
  RANKING_RANK,
  RANKING_DENSE_RANK,
  RANKING_PERCENT_RANK,
  RANKING_CUME_DIST,
  RANKING_NTILE
} Ranking;

/* Numbered as Window.Bound.Kind. */
typedef enum {
  BOUND_UNBOUNDED,
  BOUND_ROWS,
  BOUND_PEERS,
  BOUND_VALUE
} BoundKind;

/* The first or the last row of a frame. */
typedef struct {
  BoundKind kind;
  int32_t rows;
  uint32_t column;
  Int128 shift;
  Expr *check; /* may be NULL */
} Bound;

/* The rows that an aggregate function sees. */
typedef struct {
  Bound lower;
  Bound upper;
} Frame;

/* A ranking, or with RANKING_NONE an aggregate function whose arguments are columns. */
typedef struct {
  Ranking ranking;
  AggregateCall aggregate;
  uint32_t frame;
  uint32_t number;
} WindowFunction;

/* What to compute. Its arrays are not copied. */
typedef struct {
  ExprList partition_keys;
  SortKeys order_keys;
  const Frame *frames;
  uint32_t frame_count;
  const WindowFunction *functions;
  uint32_t function_count;
} WindowSpec;

/* An operator that returns its input's columns, then those of the functions. Its partitions may
 * spill. Many rows may share one long result, which only a cut (cut.h) brings within bounds. */
Operator *window_create(Operator *input, WindowSpec spec);

/* An operator that keeps the rows whose row number, rank or dense rank is at most `limit`. It uses
 * the spec's keys and its one function, and holds no rows. */
Operator *group_limit_create(Operator *input, WindowSpec spec, uint32_t limit);

/* An operator that keeps at least those rows, of an input in any order. `order` is the one that a
 * group limit needs. */
Operator *partial_limit_create(Operator *input, SortKeys order, WindowSpec spec, uint32_t limit);

#endif
