/* A window holds whole partitions, and computes its functions for one slice of their rows after
 * another. Rows are numbered from the first that is held. */
#ifndef SERAC_EXEC_WINDOW_SLICE_H
#define SERAC_EXEC_WINDOW_SLICE_H

#include "exec/window/held_rows.h"
#include "exec/window/window.h"

/* For each row of a slice, the rows from its start to before its end. Neither ever decreases from
 * one held row to the next. */
typedef struct {
  const uint32_t *starts;
  const uint32_t *ends;
} Ranges;

/* One of those. */
typedef struct {
  uint32_t start;
  uint32_t end;
} Range;

/* One batch of output. */
typedef struct {
  Arena *arena;
  const Vector *columns; /* of its own rows, flat */
  uint32_t column_count; /* the input's, which the marks of partitions and peers follow */
  uint32_t first;        /* zero after the held rows have changed */
  uint32_t count;
  Ranges partitions;
  Ranges peers; /* unset if no function needs them */
} Slice;

/* Finds partitions, or groups of peers, from a held column that marks the first row of each. */
typedef struct {
  Range latest; /* of the row before the slice */
  Cursor *marks;
} RunSearch;

/* Finds the frames of one shape. */
typedef struct {
  Range latest;       /* of the row before the slice */
  Cursor *lower_keys; /* the order key, for a bound by value */
  Cursor *upper_keys;
} FrameSearch;

/* A row that is not held, and stands for a null. */
static const uint32_t NO_ROW = UINT32_MAX;

/* The range of a slice's last row. */
static inline Range slice_last(const Slice *slice, Ranges ranges) {
  return (Range){ranges.starts[slice->count - 1], ranges.ends[slice->count - 1]};
}

/* A new cursor on the held column that is one of an aggregate function's arguments. */
static inline Cursor *argument_cursor(HeldRows *held, const AggregateCall *aggregate,
                                      uint32_t index, uint32_t pages) {
  const Expr *argument = index == 0 ? aggregate->argument : aggregate->others.items[index - 1];
  return held_rows_cursor(held, argument->column, pages);
}

/* The values of a held column at a row, or NO_ROW, for each row of the slice. The rows must not
 * decrease. Changes `rows`. */
Vector slice_take(const Slice *slice, Cursor *column, uint32_t *rows);

/* The run of each row. */
Ranges slice_runs(const Slice *slice, const RunSearch *search);

/* Prepares to find a frame's rows. */
FrameSearch frame_search_start(HeldRows *held, const Frame *frame, const SortKeys *order);

/* The frame of each row. */
Ranges slice_frames(const Slice *slice, const Frame *frame, const SortKeys *order,
                    const FrameSearch *search);

/* A ranking of each row. `dense_rank` is that of the row before the slice. */
Vector slice_ranking(const Slice *slice, const WindowFunction *function, int32_t *dense_rank);

/* The type of a ranking. */
static inline Type ranking_type(Ranking ranking) {
  bool is_share = ranking == RANKING_PERCENT_RANK || ranking == RANKING_CUME_DIST;
  return (Type){.kind = is_share ? TYPE_DOUBLE : TYPE_INT};
}

#endif
