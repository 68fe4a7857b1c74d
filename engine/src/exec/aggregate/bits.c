/* BIT_AND, BIT_OR and BIT_XOR by group. */
#include "exec/aggregate/bits.h"

#include "exec/aggregate/accumulator.h"
#include "vector/integers.h"

enum {
  STATES /* int64_t */
};

static void bit_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  AggregateFunction function = self->aggregate->function;
  Integers integers = vector_integers(rows->arena, argument, rows->count);
  int64_t *states = GROUP_ARRAY(&self->arrays[STATES], int64_t, rows->group_count);
  for (size_t i = 0; i < rows->count; i++) {
    if (integers.nulls == NULL || !integers.nulls[i]) {
      int64_t *state = &states[rows->ids[i]];
      *state = bits_merge(function, *state, bits_convert(function, integers.values[i]));
    }
  }
}

static Vector bit_result(Accumulator *self, GroupRange groups) {
  const int64_t *states = GROUP_ARRAY(&self->arrays[STATES], int64_t, groups.first + groups.count);
  int64_t *values = ARENA_NEW(groups.arena, int64_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    values[i] = bits_convert(self->aggregate->function, states[groups.first + i]);
  }
  return narrowed_integers(groups.arena, self->aggregate->type, values, NULL, groups.count);
}

const AccumulatorFunctions BIT_FUNCTIONS = {.add = bit_add, .result = bit_result};
