/* An accumulator keeps one measure's state for every group, in arrays by group id. A state of all
 * zeros is that of no rows. */
#ifndef SERAC_EXEC_AGGREGATE_ACCUMULATOR_H
#define SERAC_EXEC_AGGREGATE_ACCUMULATOR_H

#include "base/buffer.h"
#include "exec/aggregate/addition.h"
#include "exec/aggregate/aggregate.h"

enum {
  ACCUMULATOR_ARRAYS = 3
};

/* An element per group. It may stop short of the last groups, whose elements are then zeros. */
typedef struct {
  Buffer bytes;
  size_t width;
} GroupArray;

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
  void (*add)(Accumulator *self, Grouping *rows, const Vector *argument);
  Vector (*result)(Accumulator *self, GroupRange groups);
} AccumulatorFunctions;

struct Accumulator {
  const AccumulatorFunctions *functions;
  const Measure *measure;
  bool has_keys;
  GroupArray arrays[ACCUMULATOR_ARRAYS]; /* each kind says what they hold; unused ones stay empty */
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
void *group_array(GroupArray *array, size_t width, size_t count);

/* group_array, by type. */
#define GROUP_ARRAY(array, type, count) ((type *)group_array(array, sizeof(type), count))

/* Decimals as a flat vector, 64 bits wide if they all fit. */
Vector narrowest_decimals(Arena *arena, Type type, const Int128 *values, const uint8_t *nulls,
                          uint32_t count);

#endif
