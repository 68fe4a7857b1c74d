/* Adding a batch's integers to totals by group: the inner loop of counts and sums. */
#ifndef SERAC_EXEC_AGGREGATE_ADDITION_H
#define SERAC_EXEC_AGGREGATE_ADDITION_H

#include "vector/vector.h"

enum {
  FEW_GROUPS = 64,
  JOINT_ADDITIONS = 4
};

/* A batch's rows, by group. */
typedef struct {
  Arena *arena;
  const uint32_t *ids;
  uint32_t count;
  uint32_t group_count; /* above every id */
  bool prefetch;
  const Batch *input; /* if set, lazy arguments have yet to be evaluated on these rows */
  /* With few groups, additions wait here to be made together. */
  uint32_t waiting;
  const uint64_t *values[JOINT_ADDITIONS];
  uint64_t *totals[JOINT_ADDITIONS];
} Grouping;

/* Adds each row's value to its group's total, wrapping; with `values` NULL, adds ones. Neither
 * array may be touched until finish_additions. */
void add_by_group(Grouping *rows, const int64_t *values, int64_t *totals);

/* Makes the additions that still wait. */
void finish_additions(Grouping *rows);

#endif
