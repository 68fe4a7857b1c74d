/* A window holds whole partitions, and computes its functions for one slice of their rows after
 * another. Rows are numbered from the first that is held. */
#ifndef SERAC_EXEC_WINDOW_SLICE_H
#define SERAC_EXEC_WINDOW_SLICE_H

#include "exec/window/window.h"

/* For each row of a slice, the rows from its start to before its end. Neither ever decreases from
 * one held row to the next. */
typedef struct {
  const uint32_t *starts;
  const uint32_t *ends;
} Ranges;

/* The range of the row before the slice. */
typedef struct {
  uint32_t start;
  uint32_t end;
} Range;

/* One batch of output. */
typedef struct {
  Arena *arena;
  Batch held;     /* flat */
  uint32_t first; /* zero after the held rows have changed */
  uint32_t count;
  Ranges partitions;
  Ranges peers; /* unset if no function needs them */
} Slice;

/* A row that is not held, and stands for a null. */
static const uint32_t NO_ROW = UINT32_MAX;

/* The held column that is one of a measure's arguments. */
static inline const Vector *slice_argument(const Slice *slice, const Measure *measure,
                                           uint32_t index) {
  const Expr *argument = index == 0 ? measure->argument : measure->others.items[index - 1];
  return &slice->held.columns[argument->column];
}

/* The values of a held column at a row, or NO_ROW, for each row of the slice. Changes `rows`. */
Vector slice_take(const Slice *slice, const Vector *column, uint32_t *rows);

/* The run of each row, given a mark for each held row that starts one. */
Ranges slice_runs(const Slice *slice, const uint8_t *marks, Range *latest);

/* The frame of each row. */
Ranges slice_frames(const Slice *slice, const Frame *frame, const SortKeys *order, Range *latest);

/* A ranking of each row. `dense_rank` is that of the row before the slice. */
Vector slice_ranking(const Slice *slice, const WindowFunction *function, int32_t *dense_rank);

/* The type of a ranking. */
static inline Type ranking_type(Ranking ranking) {
  bool is_share = ranking == RANKING_PERCENT_RANK || ranking == RANKING_CUME_DIST;
  return (Type){.kind = is_share ? TYPE_DOUBLE : TYPE_INT};
}

#endif
