/* MOMENTS and CO_MOMENTS by group. */
#include "exec/aggregate/moments.h"

#include "exec/aggregate/accumulator.h"

enum {
  STATES /* state_size doubles */
};

static size_t state_size(const AggregateCall *aggregate) {
  return aggregate->function == AGGREGATE_MOMENTS ? aggregate_columns(aggregate) : MOST_MOMENTS;
}

static double *states_of(Accumulator *self, uint32_t group_count) {
  return group_array(&self->arrays[STATES], sizeof(double) * state_size(self->aggregate),
                     group_count);
}

static void merge_rows(Accumulator *self, const Grouping *rows, const Vector *columns) {
  double *states = states_of(self, rows->group_count);
  size_t size = state_size(self->aggregate);
  uint32_t column_count = aggregate_columns(self->aggregate);
  double other[MOST_MOMENTS] = {0};
  for (uint32_t i = 0; i < rows->count; i++) {
    for (uint32_t column = 0; column < column_count; column++) {
      other[column] = *(const double *)vector_value(&columns[column], i);
    }
    if (self->aggregate->function == AGGREGATE_MOMENTS) {
      moments_merge(states + rows->ids[i] * size, column_count, other);
    } else {
      co_moments_merge(states + rows->ids[i] * size, other);
    }
  }
}

static void moment_add(Accumulator *self, Grouping *rows, const Vector *arguments) {
  if (self->aggregate->merges) {
    merge_rows(self, rows, arguments);
    return;
  }
  double *states = states_of(self, rows->group_count);
  size_t size = state_size(self->aggregate);
  bool of_pairs = self->aggregate->function == AGGREGATE_CO_MOMENTS;
  Vector x = vector_flatten(rows->arena, &arguments[0], rows->count);
  Vector y = of_pairs ? vector_flatten(rows->arena, &arguments[1], rows->count) : x;
  for (uint32_t i = 0; i < rows->count; i++) {
    if (vector_is_null(&x, i) || vector_is_null(&y, i)) {
      continue;
    }
    double *state = states + rows->ids[i] * size;
    if (of_pairs) {
      co_moments_add(state, ((const double *)x.values)[i], ((const double *)y.values)[i]);
    } else {
      moments_add(state, (uint32_t)size, ((const double *)x.values)[i]);
    }
  }
}

static Vector moment_result(Accumulator *self, GroupRange groups) {
  size_t size = state_size(self->aggregate);
  const double *states = states_of(self, groups.first + groups.count) + groups.first * size;
  double *values = ARENA_NEW(groups.arena, double, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    values[i] = states[i * size + groups.column];
  }
  return vector_flat(self->aggregate->type, values, NULL);
}

const AccumulatorFunctions MOMENT_FUNCTIONS = {.add = moment_add, .result = moment_result};
