/* Grouping with no table, for one integer key that comes in long ascending runs, as it does from
 * sorted files and from shuffles of them. Groups are numbered as they come, so the keys of a run's
 * groups are sorted. A key that lies between the latest and the next known one is surely new, and
 * only a jump from one run to another needs a search. */
#ifndef SERAC_EXEC_AGGREGATE_SORTED_RUNS_H
#define SERAC_EXEC_AGGREGATE_SORTED_RUNS_H

#include "vector/store.h"

/* Start one as `(SortedRuns){.runs.context = context}`. Releasing `runs` clears it. */
typedef struct {
  Buffer runs;     /* ranges of groups, in the order of their keys */
  uint32_t open;   /* the run of the latest group */
  int64_t ceiling; /* the largest key that may extend it */
} SortedRuns;

/* Sets the group of each of `count` rows of `key`, whose `values` have no nulls, and appends new
 * groups' keys to `groups`. Returns false, perhaps after adding some, if the rows jump too often.
 * `new_rows` is scratch for `count` rows. */
bool sorted_runs_assign(SortedRuns *self, RowStore *groups, const Vector *key,
                        const int64_t *values, uint32_t count, uint32_t *ids, uint32_t *new_rows);

#endif
