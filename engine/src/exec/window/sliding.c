#include "exec/window/sliding.h"

#include "exec/aggregate/accumulator.h"

/* Frames of up to this many rows are folded afresh. Doubles keep Spark's rounding for longer. */
enum {
  NARROW_ROWS = 4,
  NARROW_REAL_ROWS = 64
};

static const uint32_t HEAD_BLOCK_ROWS = 8192;

static bool picks_best(const AggregateCall *aggregate) {
  return aggregate->function >= AGGREGATE_MIN && aggregate->function <= AGGREGATE_MAX_BY;
}

Sliding sliding_start(Context *context, HeldRows *held, const AggregateCall *aggregate) {
  uint32_t folded = picks_best(aggregate) ? aggregate->others.count : 0;
  Sliding self = {
      .input = {.function = aggregate->function,
                .columns = aggregate_columns(aggregate),
                .values = argument_cursor(held, aggregate, folded, JUMPING_CURSOR_PAGES)},
      .heads = {.folds.context = context, .checkpoints.context = context}};
  if (picks_best(aggregate)) {
    self.picked = argument_cursor(held, aggregate, 0, STEADY_CURSOR_PAGES);
  } else if (aggregate->function == AGGREGATE_CO_MOMENTS) {
    self.input.others = argument_cursor(held, aggregate, 1, JUMPING_CURSOR_PAGES);
  }
  return self;
}

void sliding_release(Sliding *self) {
  buffer_release(&self->heads.folds);
  buffer_release(&self->heads.checkpoints);
}

ALWAYS_INLINE bool is_narrow(FoldKind kind, uint32_t rows) {
  bool is_real = kind == FOLD_REAL || kind == FOLD_VARIANCE;
  return kind == FOLD_MOMENTS || rows <= (is_real ? NARROW_REAL_ROWS : NARROW_ROWS);
}

ALWAYS_INLINE void add_rows(FoldKind kind, const FoldInput *input, Fold *fold, Range rows) {
  for (uint32_t row = rows.start; row < rows.end; row++) {
    fold_add(kind, input, fold, row);
  }
}

/* Makes the block of folds in which the one of these rows lies. They end at the pivot. */
ALWAYS_INLINE void fold_heads(FoldKind kind, const FoldInput *input, Heads *heads, Range rows) {
  size_t width = fold_width(kind);
  heads->block = (rows.end - 1 - rows.start) / HEAD_BLOCK_ROWS;
  uint32_t block = (uint32_t)MIN(heads->block, heads->checkpoints.size / sizeof(Fold));
  for (; block <= heads->block; block++) {
    Fold after = block == 0 ? (Fold){{0}} : ((const Fold *)heads->checkpoints.data)[block - 1];
    uint32_t end = rows.end - block * HEAD_BLOCK_ROWS;
    uint32_t count = MIN(end - rows.start, HEAD_BLOCK_ROWS);
    uint8_t *next = buffer_reserve(&heads->folds, width * count);
    for (uint32_t row = end; row-- > end - count; next += width) {
      Fold head = {{0}};
      fold_add(kind, input, &head, row);
      fold_merge(kind, input, &head, &after);
      memcpy(next, &head, width);
      after = head;
    }
    if (block < heads->block) {
      context_check_cancelled(heads->folds.context);
      *(Fold *)buffer_extend(&heads->checkpoints, sizeof after) = after;
    }
  }
}

ALWAYS_INLINE Fold fold_frame(FoldKind kind, const FoldInput *input, Pivoted *latest, Heads *heads,
                              Range frame) {
  if (frame.start > latest->pivot) {
    if (frame.start >= latest->rows.end || is_narrow(kind, frame.end - frame.start)) {
      latest->rows.end = frame.start;
    } else {
      heads->checkpoints.size = 0;
      heads->block = NO_ROW;
    }
    latest->pivot = latest->rows.end;
    latest->tail = (Fold){{0}};
  }
  add_rows(kind, input, &latest->tail, (Range){latest->rows.end, frame.end});
  latest->rows = frame;
  if (frame.start == latest->pivot) {
    return latest->tail;
  }
  uint32_t distance = latest->pivot - 1 - frame.start;
  if (distance / HEAD_BLOCK_ROWS != heads->block) {
    fold_heads(kind, input, heads, (Range){frame.start, latest->pivot});
  }
  size_t width = fold_width(kind);
  Fold total = {{0}};
  memcpy(&total, heads->folds.data + width * (distance % HEAD_BLOCK_ROWS), width);
  fold_merge(kind, input, &total, &latest->tail);
  if (!fold_is_accurate(kind, &total)) {
    context_check_cancelled(heads->folds.context);
    total = (Fold){{0}};
    add_rows(kind, input, &total, frame);
  }
  return total;
}

/* Returns the folds of the frames, each as wide as its kind. */
ALWAYS_INLINE void *fold_frames(FoldKind kind, Sliding *self, const Slice *slice, Ranges frames) {
  FoldInput input = self->input;
  Pivoted latest = slice->first == 0 ? (Pivoted){0} : self->latest;
  size_t width = fold_width(kind);
  uint8_t *totals = arena_allocate(slice->arena, width * slice->count);
  Fold total = {{0}};
  for (size_t i = 0; i < slice->count; i++) {
    Range frame = {frames.starts[i], frames.ends[i]};
    if (i == 0 || frame.start != latest.rows.start || frame.end != latest.rows.end) {
      if (kind == FOLD_MOMENTS) {
        context_check_cancelled(slice->arena->context);
      }
      total = fold_frame(kind, &input, &latest, &self->heads, frame);
    }
    memcpy(totals + width * i, &total, width);
  }
  self->latest = latest;
  return totals;
}

static Vector exact_sums(const Slice *slice, const AggregateCall *aggregate,
                         const ExactFold *folds) {
  Type type = aggregate->type;
  if (type.kind == TYPE_LONG) {
    int64_t *wrapped = ARENA_NEW(slice->arena, int64_t, slice->count);
    for (size_t i = 0; i < slice->count; i++) {
      wrapped[i] = (int64_t)folds[i].sum;
    }
    return vector_flat(type, wrapped, NULL);
  }
  Int128 limit = power_of_ten(type.precision);
  Int128 *sums = ARENA_NEW(slice->arena, Int128, slice->count);
  uint8_t *nulls = ARENA_NEW(slice->arena, uint8_t, slice->count);
  for (size_t i = 0; i < slice->count; i++) {
    nulls[i] = folds[i].carries != 0 || folds[i].sum >= limit || folds[i].sum <= -limit;
    sums[i] = nulls[i] ? 0 : folds[i].sum;
    if (nulls[i]) {
      decimal_sum_overflowed(slice->arena->context, aggregate, folds[i].sum, folds[i].carries);
    }
  }
  bool any_null = memchr(nulls, 1, slice->count) != NULL;
  return narrowest_decimals(slice->arena, type, sums, any_null ? nulls : NULL, slice->count);
}

/* Spark's error names no operands, so any that overflow will do. */
static Vector checked_sums(const Slice *slice, const AggregateCall *aggregate,
                           const CheckedFold *folds) {
  int64_t most = aggregate->type.kind == TYPE_LONG ? INT64_MAX : INT32_MAX;
  int64_t *sums = ARENA_NEW(slice->arena, int64_t, slice->count);
  uint8_t *nulls = ARENA_NEW(slice->arena, uint8_t, slice->count);
  for (size_t i = 0; i < slice->count; i++) {
    nulls[i] = folds[i].highest > most || folds[i].lowest < -most - 1;
    sums[i] = (int64_t)folds[i].sum;
  }
  bool any_null = memchr(nulls, 1, slice->count) != NULL;
  if (any_null && aggregate->mode == EVAL_ANSI) {
    SeracBytes operand = {(const uint8_t *)&most, storage_width(type_storage(aggregate->type))};
    context_raise_value(slice->arena->context, aggregate->host_expression,
                        (SeracBytes[]){operand, operand}, 2);
  }
  return narrowed_integers(slice->arena, aggregate->type, sums, any_null ? nulls : NULL,
                           slice->count);
}

/* Makes a column from each of the first doubles of the folds. */
static void spread_doubles(const Slice *slice, const AggregateCall *aggregate, FoldKind kind,
                           const double *folds, Vector *results) {
  size_t size = fold_width(kind) / sizeof(double);
  for (uint32_t column = 0; column < aggregate_columns(aggregate); column++) {
    double *values = ARENA_NEW(slice->arena, double, slice->count);
    for (size_t i = 0; i < slice->count; i++) {
      values[i] = folds[i * size + column];
    }
    results[column] = vector_flat(aggregate->type, values, NULL);
  }
}

static Vector best_values(const Slice *slice, Cursor *picked, uint32_t *folds) {
  for (size_t i = 0; i < slice->count; i++) {
    folds[i] = folds[i] == 0 ? NO_ROW : folds[i] - 1;
  }
  return slice_take(slice, picked, folds);
}

static Vector bit_values(const Slice *slice, const AggregateCall *aggregate, int64_t *folds) {
  for (size_t i = 0; i < slice->count; i++) {
    folds[i] = bits_convert(aggregate->function, folds[i]);
  }
  return narrowed_integers(slice->arena, aggregate->type, folds, NULL, slice->count);
}

static void evaluate_sum(Sliding *self, const AggregateCall *aggregate, const Slice *slice,
                         Ranges frames, Vector *result) {
  if (aggregate->type.kind == TYPE_DOUBLE) {
    spread_doubles(slice, aggregate, FOLD_REAL, fold_frames(FOLD_REAL, self, slice, frames),
                   result);
  } else if (aggregate->type.kind == TYPE_DECIMAL || aggregate->mode == EVAL_LEGACY) {
    *result = exact_sums(slice, aggregate, fold_frames(FOLD_EXACT, self, slice, frames));
  } else {
    *result = checked_sums(slice, aggregate, fold_frames(FOLD_CHECKED, self, slice, frames));
  }
}

void sliding_evaluate(Sliding *self, const AggregateCall *aggregate, const Slice *slice,
                      Ranges frames, Vector *results) {
  if (aggregate->function == AGGREGATE_SUM) {
    evaluate_sum(self, aggregate, slice, frames, results);
  } else if (picks_best(aggregate)) {
    *results = best_values(slice, self->picked, fold_frames(FOLD_BEST, self, slice, frames));
  } else if (aggregate->function <= AGGREGATE_BIT_XOR) {
    *results = bit_values(slice, aggregate, fold_frames(FOLD_BITS, self, slice, frames));
  } else if (aggregate_columns(aggregate) == MOMENT_SQUARES + 1) {
    spread_doubles(slice, aggregate, FOLD_VARIANCE, fold_frames(FOLD_VARIANCE, self, slice, frames),
                   results);
  } else {
    spread_doubles(slice, aggregate, FOLD_MOMENTS, fold_frames(FOLD_MOMENTS, self, slice, frames),
                   results);
  }
}
