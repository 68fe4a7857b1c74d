#include "exec/window/sliding.h"

#include "exec/aggregate/accumulator.h"

/* Frames of up to this many rows are folded afresh. Doubles keep Spark's rounding for longer. */
enum {
  NARROW_ROWS = 4,
  NARROW_REAL_ROWS = 64
};

ALWAYS_INLINE bool is_narrow(FoldKind kind, uint32_t rows) {
  bool is_real = kind == FOLD_REAL || kind == FOLD_VARIANCE;
  return kind == FOLD_MOMENTS || rows <= (is_real ? NARROW_REAL_ROWS : NARROW_ROWS);
}

ALWAYS_INLINE void add_rows(FoldKind kind, const FoldInput *input, Fold *fold, Range rows) {
  for (uint32_t row = rows.start; row < rows.end; row++) {
    fold_add(kind, input, fold, row);
  }
}

ALWAYS_INLINE void fold_heads(FoldKind kind, const FoldInput *input, Buffer *buffer, Range rows) {
  size_t width = fold_width(kind);
  uint8_t *heads = buffer_reserve(buffer, width * (rows.end - rows.start));
  Fold after = {{0}};
  for (uint32_t row = rows.end; row-- > rows.start; heads += width) {
    Fold head = {{0}};
    fold_add(kind, input, &head, row);
    fold_merge(kind, input, &head, &after);
    memcpy(heads, &head, width);
    after = head;
  }
}

ALWAYS_INLINE Fold fold_frame(FoldKind kind, const FoldInput *input, Sliding *self, Range frame) {
  if (frame.start > self->pivot) {
    if (frame.start >= self->latest.end || is_narrow(kind, frame.end - frame.start)) {
      self->latest.end = frame.start;
    } else {
      Buffer heads = self->heads;
      fold_heads(kind, input, &heads, (Range){frame.start, self->latest.end});
      self->heads = heads;
    }
    self->pivot = self->latest.end;
    self->tail = (Fold){{0}};
  }
  add_rows(kind, input, &self->tail, (Range){self->latest.end, frame.end});
  self->latest = frame;
  if (frame.start == self->pivot) {
    return self->tail;
  }
  size_t width = fold_width(kind);
  Fold total = {{0}};
  memcpy(&total, self->heads.data + width * (self->pivot - 1 - frame.start), width);
  fold_merge(kind, input, &total, &self->tail);
  if (!fold_is_accurate(kind, &total)) {
    context_check_cancelled(self->heads.context);
    total = (Fold){{0}};
    add_rows(kind, input, &total, frame);
  }
  return total;
}

/* Returns the folds of the frames, each as wide as its kind. */
ALWAYS_INLINE void *fold_frames(FoldKind kind, Sliding *stored, const Measure *measure,
                                const Slice *slice, Ranges frames) {
  FoldInput input = {.function = measure->function, .columns = measure_columns(measure)};
  input.others = *slice_argument(slice, measure, measure->others.count);
  input.values = kind == FOLD_BEST ? input.others : *slice_argument(slice, measure, 0);
  Sliding self = slice->first == 0 ? (Sliding){.heads = stored->heads} : *stored;
  size_t width = fold_width(kind);
  uint8_t *totals = arena_allocate(slice->arena, width * slice->count);
  Fold total = {{0}};
  for (size_t i = 0; i < slice->count; i++) {
    Range frame = {frames.starts[i], frames.ends[i]};
    if (i == 0 || frame.start != self.latest.start || frame.end != self.latest.end) {
      if (kind == FOLD_MOMENTS) {
        context_check_cancelled(slice->arena->context);
      }
      total = fold_frame(kind, &input, &self, frame);
    }
    memcpy(totals + width * i, &total, width);
  }
  *stored = self;
  return totals;
}

static Vector exact_sums(const Slice *slice, const Measure *measure, const ExactFold *folds) {
  Type type = measure->type;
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
      decimal_sum_overflowed(slice->arena->context, measure, folds[i].sum, folds[i].carries);
    }
  }
  bool any_null = memchr(nulls, 1, slice->count) != NULL;
  return narrowest_decimals(slice->arena, type, sums, any_null ? nulls : NULL, slice->count);
}

/* Spark's error names no operands, so any that overflow will do. */
static Vector checked_sums(const Slice *slice, const Measure *measure, const CheckedFold *folds) {
  int64_t most = measure->type.kind == TYPE_LONG ? INT64_MAX : INT32_MAX;
  int64_t *sums = ARENA_NEW(slice->arena, int64_t, slice->count);
  uint8_t *nulls = ARENA_NEW(slice->arena, uint8_t, slice->count);
  for (size_t i = 0; i < slice->count; i++) {
    nulls[i] = folds[i].highest > most || folds[i].lowest < -most - 1;
    sums[i] = (int64_t)folds[i].sum;
  }
  bool any_null = memchr(nulls, 1, slice->count) != NULL;
  if (any_null && measure->mode == EVAL_ANSI) {
    SeracBytes operand = {(const uint8_t *)&most, storage_width(type_storage(measure->type))};
    context_raise_value(slice->arena->context, measure->site, (SeracBytes[]){operand, operand}, 2);
  }
  return narrowed_integers(slice->arena, measure->type, sums, any_null ? nulls : NULL,
                           slice->count);
}

/* Makes a column from each of the first doubles of the folds. */
static void spread_doubles(const Slice *slice, const Measure *measure, FoldKind kind,
                           const double *folds, Vector *results) {
  size_t size = fold_width(kind) / sizeof(double);
  for (uint32_t column = 0; column < measure_columns(measure); column++) {
    double *values = ARENA_NEW(slice->arena, double, slice->count);
    for (size_t i = 0; i < slice->count; i++) {
      values[i] = folds[i * size + column];
    }
    results[column] = vector_flat(measure->type, values, NULL);
  }
}

static Vector best_values(const Slice *slice, const Measure *measure, uint32_t *folds) {
  for (size_t i = 0; i < slice->count; i++) {
    folds[i] = folds[i] == 0 ? NO_ROW : folds[i] - 1;
  }
  return slice_take(slice, slice_argument(slice, measure, 0), folds);
}

static Vector bit_values(const Slice *slice, const Measure *measure, int64_t *folds) {
  for (size_t i = 0; i < slice->count; i++) {
    folds[i] = bits_convert(measure->function, folds[i]);
  }
  return narrowed_integers(slice->arena, measure->type, folds, NULL, slice->count);
}

static void evaluate_sum(Sliding *self, const Measure *measure, const Slice *slice, Ranges frames,
                         Vector *result) {
  if (measure->type.kind == TYPE_DOUBLE) {
    spread_doubles(slice, measure, FOLD_REAL, fold_frames(FOLD_REAL, self, measure, slice, frames),
                   result);
  } else if (measure->type.kind == TYPE_DECIMAL || measure->mode == EVAL_LEGACY) {
    *result = exact_sums(slice, measure, fold_frames(FOLD_EXACT, self, measure, slice, frames));
  } else {
    *result = checked_sums(slice, measure, fold_frames(FOLD_CHECKED, self, measure, slice, frames));
  }
}

void sliding_evaluate(Sliding *self, const Measure *measure, const Slice *slice, Ranges frames,
                      Vector *results) {
  if (measure->function == MEASURE_SUM) {
    evaluate_sum(self, measure, slice, frames, results);
  } else if (measure->function <= MEASURE_MAX_BY) {
    *results = best_values(slice, measure, fold_frames(FOLD_BEST, self, measure, slice, frames));
  } else if (measure->function <= MEASURE_BIT_XOR) {
    *results = bit_values(slice, measure, fold_frames(FOLD_BITS, self, measure, slice, frames));
  } else if (measure_columns(measure) == MOMENT_SQUARES + 1) {
    spread_doubles(slice, measure, FOLD_VARIANCE,
                   fold_frames(FOLD_VARIANCE, self, measure, slice, frames), results);
  } else {
    spread_doubles(slice, measure, FOLD_MOMENTS,
                   fold_frames(FOLD_MOMENTS, self, measure, slice, frames), results);
  }
}
