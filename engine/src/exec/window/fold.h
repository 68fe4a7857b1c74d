/* A fold is an aggregate function's state for a range of rows. It can take the next row, or the
 * fold of the next range. All zeros is the fold of no rows. The kind is a constant wherever these
 * are used. */
#ifndef SERAC_EXEC_WINDOW_FOLD_H
#define SERAC_EXEC_WINDOW_FOLD_H

#include "exec/aggregate/bits.h"
#include "exec/aggregate/moments.h"
#include "exec/aggregate/pick.h"
#include "exec/window/held_rows.h"

typedef enum {
  FOLD_EXACT,    /* sums of decimals, and of longs that wrap */
  FOLD_CHECKED,  /* sums of integers that must not overflow at any step */
  FOLD_REAL,     /* sums of doubles */
  FOLD_BEST,     /* MIN, MAX, MIN_BY and MAX_BY */
  FOLD_BITS,     /* BIT_AND, BIT_OR and BIT_XOR */
  FOLD_VARIANCE, /* MOMENTS up to the squares */
  FOLD_MOMENTS   /* the rest of them, and CO_MOMENTS: these are never merged */
} FoldKind;

/* A sum of 192 bits. */
typedef struct {
  Int128 sum;
  int64_t carries; /* wraps upwards less downwards */
} ExactFold;

/* A sum, with the extremes that it has passed through. */
typedef struct {
  Int128 sum;
  Int128 lowest;
  Int128 highest;
} CheckedFold;

/* A sum, with that of the absolute values. */
typedef struct {
  double sum;
  double magnitude;
} RealFold;

/* A fold of any kind. */
typedef union {
  double moments[MOST_MOMENTS];
  ExactFold exact;
  CheckedFold checked;
  RealFold real;
  uint32_t best; /* a row, plus one */
  int64_t bits;
} Fold;

/* What is folded: held columns. Rows where either is null are skipped. */
typedef struct {
  AggregateFunction function;
  uint32_t columns;
  Cursor *values; /* for FOLD_BEST, the keys */
  Cursor *others; /* of CO_MOMENTS; else NULL */
} FoldInput;

/* The bytes that a kind uses. */
ALWAYS_INLINE size_t fold_width(FoldKind kind) {
  static const uint8_t widths[] = {sizeof(ExactFold), sizeof(CheckedFold),
                                   sizeof(RealFold),  sizeof(uint32_t),
                                   sizeof(int64_t),   sizeof(double) * (MOMENT_SQUARES + 1),
                                   sizeof(Fold)};
  return widths[kind];
}

/* For two values of a FOLD_BEST. */
ALWAYS_INLINE bool later_row_wins(const FoldInput *input, uint32_t earlier, uint32_t later) {
  const void *earlier_key = cursor_value(input->values, earlier - 1);
  const void *later_key = cursor_value(input->values, later - 1);
  return later_key_wins(input->function, input->values->page.values.storage, earlier_key,
                        later_key);
}

/* Takes the fold of the rows that follow. */
ALWAYS_INLINE void fold_merge(FoldKind kind, const FoldInput *input, Fold *fold, const Fold *next) {
  if (kind == FOLD_EXACT) {
    fold->exact.carries += next->exact.carries;
    if (UNLIKELY(__builtin_add_overflow(fold->exact.sum, next->exact.sum, &fold->exact.sum))) {
      fold->exact.carries += next->exact.sum < 0 ? -1 : 1;
    }
  } else if (kind == FOLD_CHECKED) {
    CheckedFold *checked = &fold->checked;
    checked->lowest = MIN(checked->lowest, checked->sum + next->checked.lowest);
    checked->highest = MAX(checked->highest, checked->sum + next->checked.highest);
    checked->sum += next->checked.sum;
  } else if (kind == FOLD_REAL) {
    fold->real.sum += next->real.sum;
    fold->real.magnitude += next->real.magnitude;
  } else if (kind == FOLD_BEST) {
    if (fold->best == 0 || (next->best != 0 && later_row_wins(input, fold->best, next->best))) {
      fold->best = next->best;
    }
  } else if (kind == FOLD_BITS) {
    fold->bits = bits_merge(input->function, fold->bits, next->bits);
  } else if (fold->moments[MOMENT_COUNT] == 0) {
    *fold = *next;
  } else if (next->moments[MOMENT_COUNT] > 0) {
    moments_merge(fold->moments, MOMENT_SQUARES + 1, next->moments);
  }
}

/* Takes the row that follows. */
ALWAYS_INLINE void fold_add(FoldKind kind, const FoldInput *input, Fold *fold, uint32_t row) {
  bool has_others = kind == FOLD_MOMENTS && input->others != NULL;
  if (cursor_is_null(input->values, row) || (has_others && cursor_is_null(input->others, row))) {
    return;
  }
  const Vector *values = &input->values->page.values;
  const double *reals = values->values;
  size_t position = row - input->values->page.first;
  if (has_others) {
    co_moments_add(fold->moments, reals[position],
                   *(const double *)cursor_value(input->others, row));
  } else if (kind >= FOLD_VARIANCE) {
    moments_add(fold->moments, kind == FOLD_VARIANCE ? MOMENT_SQUARES + 1 : input->columns,
                reals[position]);
  } else if (kind == FOLD_REAL) {
    fold_merge(kind, input, fold, &(Fold){.real = {reals[position], fabs(reals[position])}});
  } else if (kind == FOLD_BEST) {
    fold_merge(kind, input, fold, &(Fold){.best = row + 1});
  } else if (kind == FOLD_BITS) {
    int64_t bits = bits_convert(input->function, (int64_t)integer_at(values, position));
    fold_merge(kind, input, fold, &(Fold){.bits = bits});
  } else if (kind == FOLD_EXACT) {
    fold_merge(kind, input, fold, &(Fold){.exact = {integer_at(values, position), 0}});
  } else {
    Int128 value = integer_at(values, position);
    fold_merge(kind, input, fold, &(Fold){.checked = {value, value, value}});
  }
}

/* Whether a merged fold is as good as one of a row at a time. Doubles round differently, which is
 * harmless unless their leading digits have cancelled. A NaN comes out the same in any order. */
ALWAYS_INLINE bool fold_is_accurate(FoldKind kind, const Fold *fold) {
  const double least_share = 1e-5;
  if (kind == FOLD_REAL) {
    double magnitude = fold->real.magnitude;
    return !isinf(magnitude) && !(fabs(fold->real.sum) < magnitude * least_share);
  }
  if (kind == FOLD_VARIANCE) {
    double squares = fold->moments[MOMENT_SQUARES];
    double least_gap = fold->moments[MOMENT_MEAN] * least_share;
    return squares == 0 ||
           (isfinite(squares) && squares >= least_gap * least_gap * fold->moments[MOMENT_COUNT]);
  }
  return true;
}

#endif
