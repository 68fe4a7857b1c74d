/* An accumulator keeps one measure's state for every group, in arrays by group id. A state of all
 * zeros is that of no rows. */
#ifndef SERAC_EXEC_AGGREGATE_ACCUMULATOR_H
#define SERAC_EXEC_AGGREGATE_ACCUMULATOR_H

#include "base/buffer.h"
#include "exec/aggregate/addition.h"
#include "exec/aggregate/measure.h"

enum {
  ACCUMULATOR_ARRAYS = 5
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
  uint32_t column;           /* which of the measure's */
} GroupRange;

typedef struct Accumulator Accumulator;

/* What a kind of measure does. A result may point into the state. */
typedef struct {
  void (*add)(Accumulator *self, Grouping *rows, const Vector *arguments);
  Vector (*result)(Accumulator *self, GroupRange groups);
} AccumulatorFunctions;

struct Accumulator {
  const AccumulatorFunctions *functions;
  const Measure *measure;
  bool has_keys;
  GroupArray arrays[ACCUMULATOR_ARRAYS]; /* each kind says what they hold; unused ones stay empty */
  Arena strings;                         /* and lists */
  UInt128 total_bound;                   /* no sum has ever been larger in magnitude */
  uint64_t recent_bound;                 /* nor is any 64-bit part of one now */
};

extern const AccumulatorFunctions COUNT_FUNCTIONS;
extern const AccumulatorFunctions LONG_SUM_FUNCTIONS;
extern const AccumulatorFunctions DOUBLE_SUM_FUNCTIONS;
extern const AccumulatorFunctions DECIMAL_SUM_FUNCTIONS;
extern const AccumulatorFunctions CHECKED_SUM_FUNCTIONS;
extern const AccumulatorFunctions EXTREME_FUNCTIONS;
extern const AccumulatorFunctions PICK_FUNCTIONS;
extern const AccumulatorFunctions BIT_FUNCTIONS;
extern const AccumulatorFunctions MOMENT_FUNCTIONS;
extern const AccumulatorFunctions COLLECT_FUNCTIONS;
extern const AccumulatorFunctions FREQUENCY_FUNCTIONS;
extern const AccumulatorFunctions QUANTILE_FUNCTIONS;
extern const AccumulatorFunctions CARDINALITY_FUNCTIONS;

/* Starts with no groups. The measure is not copied. */
void accumulator_init(Accumulator *self, Context *context, const Measure *measure, bool has_keys);

/* About how many bytes the groups take. */
size_t accumulator_bytes(const Accumulator *self);

/* Drops the groups and keeps the memory. */
void accumulator_clear(Accumulator *self);

/* Frees the memory. */
void accumulator_release(Accumulator *self);

/* Copies a long string into memory that `rooms` keeps for a group, and that the group's next
 * string reuses if it can. */
void accumulator_own_string(Accumulator *self, GroupArray *rooms, uint32_t group,
                            StringView *string);

/* The storage that holds every value of a type. */
static inline Storage widest_storage(Type type) {
  return type_is_wide_decimal(type) ? STORAGE_INT128 : type_storage(type);
}

/* The first `count` rows, flat and in the widest storage. */
static inline Vector widest_vector(Arena *arena, const Vector *vector, uint32_t count) {
  return type_is_wide_decimal(vector->type) ? vector_widen(arena, vector, count)
                                            : vector_flatten(arena, vector, count);
}

/* Integers as a flat vector of an integer type. */
Vector narrowed_integers(Arena *arena, Type type, const int64_t *values, const uint8_t *nulls,
                         uint32_t count);

/* Grows an array with zeros to hold at least `count` elements, and returns it. */
void *group_array(GroupArray *array, size_t width, size_t count);

/* group_array, by type. */
#define GROUP_ARRAY(array, type, count) ((type *)group_array(array, sizeof(type), count))

/* Raises if a decimal sum that is checked at the end, and has overflowed, is in ANSI mode. */
void decimal_sum_overflowed(Context *context, const Measure *measure, Int128 sum, int64_t carries);

/* Decimals as a flat vector, 64 bits wide if they all fit. */
Vector narrowest_decimals(Arena *arena, Type type, const Int128 *values, const uint8_t *nulls,
                          uint32_t count);

#endif
