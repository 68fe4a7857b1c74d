/* Sums. Integers and decimals are added in 64 bits with no check at all, for as long as a bound
 * that is kept per batch (its largest magnitude times its rows) proves that none can overflow. */
#include "base/cpu_kernel.h"
#include "exec/aggregate/accumulator.h"
#include "vector/integers.h"

enum {
  SUMS,      /* int64_t or double; of a decimal, the part added since the last fold */
  WIDE_SUMS, /* Int128, the rest of a decimal; empty until it is needed */
  CARRIES,   /* int64_t, if checked at the end: the wide sum's wraps upwards less downwards */
  FAILED,    /* uint8_t, of a checked sum: 1 once it has overflowed */
  FOLDED_GROUPS_PER_ROW = 4 /* folding more groups than this may cost more than it saves */
};

/* The wide sum of a group that has passed its precision. */
#define OVERFLOWED ((Int128)((UInt128)1 << 127))

/* Returns the values with zeros for nulls. */
static const int64_t *zero_nulls(Arena *arena, Integers integers, uint32_t count) {
  if (integers.nulls == NULL) {
    return integers.values;
  }
  int64_t *values = ARENA_NEW(arena, int64_t, count);
  for (size_t i = 0; i < count; i++) {
    values[i] = integers.values[i] & ((int64_t)integers.nulls[i] - 1);
  }
  return values;
}

/* At least the sum of the magnitudes, and under twice the largest times the count. */
ALWAYS_INLINE UInt128 bound_of_body(const int64_t *values, uint32_t count) {
  int64_t bits = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    bits |= values[i];
  }
  if (bits < 0) {
    bits = 0;
    for (size_t i = 0; i < count; i++) {
      bits |= values[i] ^ -(int64_t)(values[i] < 0);
    }
  }
  return ((UInt128)bits + 1) * count;
}
CPU_KERNEL(UInt128, bound_of, (const int64_t *values, uint32_t count), (values, count))

static void add_longs_checked(Accumulator *self, const Grouping *rows, const int64_t *values,
                              int64_t *sums) {
  for (size_t i = 0; i < rows->count; i++) {
    int64_t *sum = &sums[rows->ids[i]];
    int64_t next = 0;
    if (UNLIKELY(__builtin_add_overflow(*sum, values[i], &next))) {
      SeracBytes operands[] = {{(const uint8_t *)sum, sizeof *sum},
                               {(const uint8_t *)&values[i], sizeof *values}};
      context_raise_value(rows->arena->context, self->aggregate->host_expression, operands, 2);
    }
    *sum = next;
  }
}

static void long_sum_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  Integers integers = vector_integers(rows->arena, argument, rows->count);
  const int64_t *values = zero_nulls(rows->arena, integers, rows->count);
  int64_t *sums = GROUP_ARRAY(&self->arrays[SUMS], int64_t, rows->group_count);
  if (self->aggregate->mode == EVAL_ANSI && self->total_bound <= INT64_MAX) {
    self->total_bound += bound_of(values, rows->count);
  }
  if (self->total_bound <= INT64_MAX) {
    add_by_group(rows, values, sums);
  } else {
    add_longs_checked(self, rows, values, sums);
  }
}

static Vector plain_result(Accumulator *self, GroupRange groups) {
  const int64_t *sums = GROUP_ARRAY(&self->arrays[SUMS], int64_t, groups.first + groups.count);
  return vector_flat(self->aggregate->type, sums + groups.first, NULL);
}

const AccumulatorFunctions LONG_SUM_FUNCTIONS = {.add = long_sum_add, .result = plain_result};

/* For the sums that are too rare to need a bound: those of ints, and those under TRY. */
static void checked_sum_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  Integers integers = vector_integers(rows->arena, argument, rows->count);
  const int64_t *values = zero_nulls(rows->arena, integers, rows->count);
  int64_t *sums = GROUP_ARRAY(&self->arrays[SUMS], int64_t, rows->group_count);
  uint8_t *failed = GROUP_ARRAY(&self->arrays[FAILED], uint8_t, rows->group_count);
  size_t width = storage_width(type_storage(self->aggregate->type));
  for (size_t i = 0; i < rows->count; i++) {
    int64_t *sum = &sums[rows->ids[i]];
    int64_t next = 0;
    bool fails = __builtin_add_overflow(*sum, values[i], &next) ||
                 (width == sizeof(int32_t) && next != (int32_t)next);
    if (UNLIKELY(fails && self->aggregate->mode == EVAL_ANSI)) {
      SeracBytes operands[] = {{(const uint8_t *)sum, width}, {(const uint8_t *)&values[i], width}};
      context_raise_value(rows->arena->context, self->aggregate->host_expression, operands, 2);
    }
    failed[rows->ids[i]] |= fails;
    *sum = next;
  }
}

static Vector checked_sum_result(Accumulator *self, GroupRange groups) {
  uint32_t end = groups.first + groups.count;
  const int64_t *sums = GROUP_ARRAY(&self->arrays[SUMS], int64_t, end) + groups.first;
  const uint8_t *failed = GROUP_ARRAY(&self->arrays[FAILED], uint8_t, end) + groups.first;
  return narrowed_integers(groups.arena, self->aggregate->type, sums, failed, groups.count);
}

const AccumulatorFunctions CHECKED_SUM_FUNCTIONS = {.add = checked_sum_add,
                                                    .result = checked_sum_result};

/* Adds in the order of the rows, as Spark does: any other could cancel differently. A sum starts
 * at +0.0 and so is never -0.0, which makes adding +0.0 for a null harmless. */
static void double_sum_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  Integers bits = vector_integers(rows->arena, argument, rows->count);
  const double *values = (const double *)zero_nulls(rows->arena, bits, rows->count);
  double *sums = GROUP_ARRAY(&self->arrays[SUMS], double, rows->group_count);
  if (rows->group_count == 1) {
    double sum = sums[0];
    for (size_t i = 0; i < rows->count; i++) {
      sum += values[i];
    }
    sums[0] = sum;
    return;
  }
  for (size_t i = 0; i < rows->count; i++) {
    sums[rows->ids[i]] += values[i];
  }
}

const AccumulatorFunctions DOUBLE_SUM_FUNCTIONS = {.add = double_sum_add, .result = plain_result};

/* Moves the 64-bit parts into the wide sums. */
static void fold(Accumulator *self, uint32_t group_count) {
  int64_t *sums = GROUP_ARRAY(&self->arrays[SUMS], int64_t, group_count);
  Int128 *wide_sums = GROUP_ARRAY(&self->arrays[WIDE_SUMS], Int128, group_count);
  for (size_t i = 0; self->recent_bound > 0 && i < group_count; i++) {
    wide_sums[i] += sums[i];
    sums[i] = 0;
  }
  self->recent_bound = 0;
}

/* Adds in 64 bits if that is provably safe, and returns whether it was. */
static bool add_decimals_unchecked(Accumulator *self, Grouping *rows, const Vector *argument) {
  UInt128 limit = (UInt128)power_of_ten(self->aggregate->type.precision);
  if (self->total_bound >= limit) {
    return false;
  }
  Integers integers = vector_integers(rows->arena, argument, rows->count);
  const int64_t *values = zero_nulls(rows->arena, integers, rows->count);
  UInt128 bound = integers.lossy ? limit : bound_of(values, rows->count);
  self->total_bound += bound;
  if (self->total_bound >= limit || bound > INT64_MAX) {
    return false;
  }
  if (self->recent_bound + bound > INT64_MAX) {
    if (rows->group_count / FOLDED_GROUPS_PER_ROW > rows->count) {
      return false;
    }
    fold(self, rows->group_count);
  }
  self->recent_bound += (uint64_t)bound;
  add_by_group(rows, values, GROUP_ARRAY(&self->arrays[SUMS], int64_t, rows->group_count));
  return true;
}

static void add_decimals_checked(Accumulator *self, const Grouping *rows, const Vector *wide) {
  Int128 *sums = (Int128 *)self->arrays[WIDE_SUMS].bytes.data;
  const Int128 *values = wide->values;
  Int128 limit = power_of_ten(self->aggregate->type.precision);
  for (size_t i = 0; i < rows->count; i++) {
    Int128 *sum = &sums[rows->ids[i]];
    if (*sum != OVERFLOWED && !vector_is_null(wide, (uint32_t)i) &&
        (__builtin_add_overflow(*sum, values[i], sum) || *sum >= limit || *sum <= -limit)) {
      *sum = OVERFLOWED;
    }
  }
}

static void add_decimals_with_carry(Accumulator *self, const Grouping *rows, const Vector *wide) {
  int64_t *carries = GROUP_ARRAY(&self->arrays[CARRIES], int64_t, rows->group_count);
  Int128 *sums = (Int128 *)self->arrays[WIDE_SUMS].bytes.data;
  const Int128 *values = wide->values;
  for (uint32_t i = 0; i < rows->count; i++) {
    Int128 *sum = &sums[rows->ids[i]];
    if (!vector_is_null(wide, i) && __builtin_add_overflow(*sum, values[i], sum)) {
      carries[rows->ids[i]] += values[i] < 0 ? -1 : 1;
    }
  }
}

static void decimal_sum_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  if (add_decimals_unchecked(self, rows, argument)) {
    return;
  }
  if (rows->group_count / FOLDED_GROUPS_PER_ROW > rows->count) {
    /* Giving up the 64-bit parts for good makes this the last fold. */
    self->total_bound = (UInt128)power_of_ten(DECIMAL_MAX_PRECISION);
  }
  fold(self, rows->group_count);
  Vector wide = vector_widen(rows->arena, argument, rows->count);
  if (self->has_keys && !self->aggregate->checks_at_end) {
    add_decimals_checked(self, rows, &wide);
  } else {
    add_decimals_with_carry(self, rows, &wide);
  }
}

void decimal_sum_overflowed(Context *context, const AggregateCall *aggregate, Int128 sum,
                            int64_t carries) {
  if (aggregate->mode == EVAL_ANSI) {
    Int128 shown = carries == 0 ? sum : (carries < 0 ? OVERFLOWED : ~OVERFLOWED);
    context_raise_value(context, aggregate->host_expression,
                        &(SeracBytes){(const uint8_t *)&shown, sizeof shown}, 1);
  }
}

static Vector decimal_sum_result(Accumulator *self, GroupRange groups) {
  Vector narrow = plain_result(self, groups);
  if (self->arrays[WIDE_SUMS].bytes.size == 0) {
    return narrow;
  }
  const Int128 *wide_sums =
      GROUP_ARRAY(&self->arrays[WIDE_SUMS], Int128, groups.first + groups.count) + groups.first;
  const int64_t *carries = NULL;
  if (self->arrays[CARRIES].bytes.size > 0) {
    carries =
        GROUP_ARRAY(&self->arrays[CARRIES], int64_t, groups.first + groups.count) + groups.first;
  }
  Int128 limit = power_of_ten(narrow.type.precision);
  Int128 *sums = ARENA_NEW(groups.arena, Int128, groups.count);
  uint8_t *nulls = ARENA_NEW(groups.arena, uint8_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    Int128 sum = wide_sums[i] + ((const int64_t *)narrow.values)[i];
    nulls[i] = (carries != NULL && carries[i] != 0) || sum >= limit || sum <= -limit;
    sums[i] = nulls[i] ? 0 : sum;
    if (nulls[i] && carries != NULL) {
      decimal_sum_overflowed(groups.arena->context, self->aggregate, sum, carries[i]);
    }
  }
  bool any_null = memchr(nulls, 1, groups.count) != NULL;
  return narrowest_decimals(groups.arena, narrow.type, sums, any_null ? nulls : NULL, groups.count);
}

const AccumulatorFunctions DECIMAL_SUM_FUNCTIONS = {.add = decimal_sum_add,
                                                    .result = decimal_sum_result};
