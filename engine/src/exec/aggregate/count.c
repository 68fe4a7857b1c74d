/* COUNT is the group's number of rows, which all counts share, less the argument's nulls. */
#include "exec/aggregate/accumulator.h"

enum {
  NULL_COUNTS /* int64_t; empty until the first null */
};

static void count_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  if (argument->nulls == NULL) {
    return;
  }
  bool is_constant = argument->form == VECTOR_CONSTANT;
  if (memchr(argument->nulls, 1, is_constant ? 1 : rows->count) == NULL) {
    return;
  }
  int64_t *nulls = NULL;
  if (!is_constant) {
    nulls = ARENA_NEW(rows->arena, int64_t, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
      nulls[i] = argument->nulls[i];
    }
  }
  add_by_group(rows, nulls, GROUP_ARRAY(&self->arrays[NULL_COUNTS], int64_t, rows->group_count));
}

static Vector count_result(Accumulator *self, GroupRange groups) {
  GroupArray *array = &self->arrays[NULL_COUNTS];
  if (array->bytes.size == 0) {
    return vector_flat(self->aggregate->type, groups.row_counts, NULL);
  }
  const int64_t *nulls = GROUP_ARRAY(array, int64_t, groups.first + groups.count) + groups.first;
  int64_t *counts = ARENA_NEW(groups.arena, int64_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    counts[i] = groups.row_counts[i] - nulls[i];
  }
  return vector_flat(self->aggregate->type, counts, NULL);
}

const AccumulatorFunctions COUNT_FUNCTIONS = {.add = count_add, .result = count_result};
