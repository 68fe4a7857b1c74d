/* An accumulator keeps one measure's state for every group, in arrays by group id. A state of all
 * zeros is that of no rows. */
#ifndef SERAC_EXEC_AGGREGATE_ACCUMULATOR_H
#define SERAC_EXEC_AGGREGATE_ACCUMULATOR_H

#include "base/buffer.h"
#include "exec/aggregate/aggregate.h"

enum {
  ACCUMULATOR_ARRAYS = 3,
  /* With few groups, successive rows would wait for each other's stores to one total. So sums are
   * then taken in several lanes, which rows use in turn. */
  FEW_GROUPS = 32,
  LANES = 8
};

/* A batch's rows, by group. */
typedef struct {
  Arena *arena;
  const uint32_t *ids;
  uint32_t count;
  uint32_t group_count; /* above every id */
} Grouping;

/* The groups whose results are wanted. */
typedef struct {
  Arena *arena;
  uint32_t first;
  uint32_t count;
  const int64_t *row_counts; /* theirs, if any measure is a COUNT */
} GroupRange;

typedef struct Accumulator Accumulator;

/* What a kind of measure does. A result may point into the state. */
typedef struct {
  void (*add)(Accumulator *self, const Grouping *rows, const Vector *argument);
  Vector (*result)(Accumulator *self, GroupRange groups);
} AccumulatorFunctions;

struct Accumulator {
  const AccumulatorFunctions *functions;
  const Measure *measure;
  bool has_keys;
  Buffer arrays[ACCUMULATOR_ARRAYS]; /* each kind says what they hold; unused ones stay empty */
  Arena strings;
  UInt128 total_bound;   /* no sum has ever been larger in magnitude */
  uint64_t recent_bound; /* nor is any 64-bit part of one now */
};

extern const AccumulatorFunctions COUNT_FUNCTIONS;
extern const AccumulatorFunctions LONG_SUM_FUNCTIONS;
extern const AccumulatorFunctions DOUBLE_SUM_FUNCTIONS;
extern const AccumulatorFunctions DECIMAL_SUM_FUNCTIONS;
extern const AccumulatorFunctions EXTREME_FUNCTIONS;

/* Grows an array with zeros to hold at least `count` elements, and returns it. */
static inline void *group_array(Buffer *array, size_t width, size_t count) {
  if (width * count > array->size) {
    size_t added = width * count - array->size;
    memset(buffer_extend(array, added), 0, added);
  }
  return array->data;
}

/* group_array, by type. */
#define GROUP_ARRAY(array, type, count) ((type *)group_array(array, sizeof(type), count))

/* Adds each row's value to its group's total, wrapping. With `values` NULL, adds ones. */
void add_by_group(const Grouping *rows, const int64_t *values, int64_t *totals);

/* Decimals as a flat vector, 64 bits wide if they all fit. */
Vector narrowest_decimals(Arena *arena, Type type, const Int128 *values, const uint8_t *nulls,
                          uint32_t count);

#endif
