/* MOMENTS and CO_MOMENTS by group. */
#include "exec/aggregate/moments.h"

#include "exec/aggregate/accumulator.h"

enum {
  STATES /* state_size doubles */
};

static size_t state_size(const Measure *measure) {
  return measure->function == MEASURE_MOMENTS ? measure_columns(measure) : MOST_MOMENTS;
}

static double *states_of(Accumulator *self, uint32_t group_count) {
  return group_array(&self->arrays[STATES], sizeof(double) * state_size(self->measure),
                     group_count);
}

static void merge_rows(Accumulator *self, const Grouping *rows, const Vector *columns) {
  double *states = states_of(self, rows->group_count);
  size_t size = state_size(self->measure);
  uint32_t column_count = measure_columns(self->measure);
  double other[MOST_MOMENTS] = {0};
  for (uint32_t i = 0; i < rows->count; i++) {
    for (uint32_t column = 0; column < column_count; column++) {
      other[column] = *(const double *)vector_value(&columns[column], i);
    }
    if (self->measure->function == MEASURE_MOMENTS) {
      moments_merge(states + rows->ids[i] * size, column_count, other);
    } else {
      co_moments_merge(states + rows->ids[i] * size, other);
    }
  }
}

static void moment_add(Accumulator *self, Grouping *rows, const Vector *arguments) {
  if (self->measure->merges) {
    merge_rows(self, rows, arguments);
    return;
  }
  double *states = states_of(self, rows->group_count);
  size_t size = state_size(self->measure);
  bool of_pairs = self->measure->function == MEASURE_CO_MOMENTS;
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
  size_t size = state_size(self->measure);
  const double *states = states_of(self, groups.first + groups.count) + groups.first * size;
  double *values = ARENA_NEW(groups.arena, double, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    values[i] = states[i * size + groups.column];
  }
  return vector_flat(self->measure->type, values, NULL);
}

const AccumulatorFunctions MOMENT_FUNCTIONS = {.add = moment_add, .result = moment_result};
