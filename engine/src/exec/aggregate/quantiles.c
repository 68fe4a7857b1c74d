/* QUANTILES: Greenwald and Khanna's sketch. It is compressed at the same moments as Spark's and by
 * the same thresholds, since those decide which values it keeps. Spark's buffer is a threshold, the
 * relative error, the number of values, and the number of samples, which follow. */
#include <stdlib.h>

#include "base/gnu.h"
#include "exec/aggregate/holistic.h"

enum {
  SKETCHES, /* Sketch */
  MOST_PENDING = 50000,
  HEADER_BYTES = 24
};

/* Only Spark reads it. */
static const int32_t COMPRESS_THRESHOLD = 10000;

typedef struct {
  double value;
  int64_t gap;  /* its least rank, less that of the sample before */
  int64_t span; /* its greatest rank, less its least */
} Sample;

typedef struct {
  List pending;  /* double */
  List samples;  /* Sample */
  int64_t total; /* the values that the samples stand for */
} Sketch;

static double tolerance(const Accumulator *self, int64_t total) {
  return 2 * self->aggregate->relative_error * (double)total;
}

static void store_samples(Accumulator *self, Sketch *sketch, const Sample *samples, size_t count) {
  list_reserve(&sketch->samples, self, sizeof *samples, count);
  memcpy(sketch->samples.items, samples, sizeof *samples * count);
  sketch->samples.count = (uint32_t)count;
}

/* Folds samples into their successors where the tolerance allows, and stores those that are left.
 * The first is dropped if it is not below the rest, which takes a NaN. */
static void store_compressed(Accumulator *self, Sketch *sketch, Sample *samples, size_t count) {
  double most = tolerance(self, sketch->total);
  size_t kept = count - 1;
  for (size_t i = kept; i-- > 1;) {
    if ((double)(samples[i].gap + samples[kept].gap + samples[kept].span) < most) {
      samples[kept].gap += samples[i].gap;
    } else {
      samples[--kept] = samples[i];
    }
  }
  if (count > 1 && samples[0].value <= samples[kept].value) {
    samples[--kept] = samples[0];
  }
  store_samples(self, sketch, samples + kept, count - kept);
}

static int compare_doubles(const void *left, const void *right) {
  return java_compare(*(const double *)left, *(const double *)right);
}

static void insert_pending(Accumulator *self, Arena *arena, Sketch *sketch) {
  double *pending = sketch->pending.items;
  size_t pending_count = sketch->pending.count;
  if (pending_count == 0) {
    return;
  }
  qsort(pending, pending_count, sizeof *pending, compare_doubles);
  const Sample *old = sketch->samples.items;
  size_t old_count = sketch->samples.count;
  Sample *samples = ARENA_NEW(arena, Sample, old_count + pending_count);
  size_t count = 0;
  size_t taken = 0;
  for (size_t i = 0; i < pending_count; i++) {
    while (taken < old_count && old[taken].value <= pending[i]) {
      samples[count++] = old[taken++];
    }
    sketch->total++;
    bool is_extreme = count == 0 || (taken == old_count && i + 1 == pending_count);
    int64_t span = is_extreme ? 0 : (int64_t)tolerance(self, sketch->total);
    samples[count++] = (Sample){pending[i], 1, span};
  }
  while (taken < old_count) {
    samples[count++] = old[taken++];
  }
  sketch->pending.count = 0;
  store_compressed(self, sketch, samples, count);
}

/* Where the two overlap, each sample takes on the other sketch's uncertainty. */
static void merge_sketch(Accumulator *self, Arena *arena, Sketch *sketch, const Sketch *other) {
  const Sample *left = sketch->samples.items;
  const Sample *right = other->samples.items;
  size_t left_count = sketch->samples.count;
  size_t right_count = other->samples.count;
  int64_t left_doubt = (int64_t)tolerance(self, sketch->total);
  int64_t right_doubt = (int64_t)tolerance(self, other->total);
  sketch->total += other->total;
  if (left_count == 0) {
    store_samples(self, sketch, right, right_count);
    return;
  }
  Sample *samples = ARENA_NEW(arena, Sample, left_count + right_count);
  for (size_t i = 0, j = 0; i < left_count || j < right_count;) {
    Sample *sample = &samples[i + j];
    if (j == right_count || (i < left_count && left[i].value < right[j].value)) {
      *sample = left[i++];
      sample->span += j > 0 && j < right_count ? right_doubt : 0;
    } else {
      *sample = right[j++];
      sample->span += i > 0 && i < left_count ? left_doubt : 0;
    }
  }
  store_compressed(self, sketch, samples, left_count + right_count);
}

static Sketch read_buffer(const Accumulator *self, Arena *arena, const StringView *buffer) {
  Sketch sketch = {0};
  uint32_t *count = &sketch.samples.count;
  holistic_require(self, buffer->size >= HEADER_BYTES);
  const uint8_t *next = string_data(buffer) + sizeof COMPRESS_THRESHOLD + sizeof(double);
  next = get_big_endian(next, &sketch.total, sizeof sketch.total);
  next = get_big_endian(next, count, sizeof *count);
  holistic_require(self, buffer->size == HEADER_BYTES + sizeof(Sample) * *count);
  uint8_t *samples = arena_allocate(arena, sizeof(Sample) * *count);
  for (size_t done = 0; done < sizeof(Sample) * *count; done += sizeof(int64_t)) {
    next = get_big_endian(next, samples + done, sizeof(int64_t));
  }
  sketch.samples.items = samples;
  return sketch;
}

static StringView write_buffer(const Accumulator *self, Arena *arena, const Sketch *sketch) {
  size_t sample_bytes = sizeof(Sample) * sketch->samples.count;
  uint8_t *start = holistic_allocate(arena, HEADER_BYTES + sample_bytes);
  uint8_t *next = put_big_endian(start, &COMPRESS_THRESHOLD, sizeof COMPRESS_THRESHOLD);
  next = put_big_endian(next, &self->aggregate->relative_error, sizeof(double));
  next = put_big_endian(next, &sketch->total, sizeof sketch->total);
  next = put_big_endian(next, &sketch->samples.count, sizeof sketch->samples.count);
  for (size_t done = 0; done < sample_bytes; done += sizeof(int64_t)) {
    next = put_big_endian(next, (const uint8_t *)sketch->samples.items + done, sizeof(int64_t));
  }
  return string_view(start, (uint32_t)(next - start));
}

/* A merge or an insertion takes scratch for all of a group's samples: too much to add up over a
 * batch, and long enough to check for cancellation. */
static Arena *renew(Arena *scratch) {
  context_check_cancelled(scratch->context);
  arena_reset(scratch);
  return scratch;
}

static void merge_buffers(Accumulator *self, const Grouping *rows, const Vector *buffers,
                          Arena *scratch) {
  Sketch *sketches = GROUP_ARRAY(&self->arrays[SKETCHES], Sketch, rows->group_count);
  for (uint32_t i = 0; i < rows->count; i++) {
    Sketch other = read_buffer(self, renew(scratch), vector_value(buffers, i));
    if (other.samples.count > 0) {
      merge_sketch(self, scratch, &sketches[rows->ids[i]], &other);
    }
  }
}

static void add_values(Accumulator *self, const Grouping *rows, const Vector *argument,
                       Arena *scratch) {
  Sketch *sketches = GROUP_ARRAY(&self->arrays[SKETCHES], Sketch, rows->group_count);
  const double *values = holistic_doubles(self->aggregate, rows->arena, argument, rows->count);
  for (uint32_t i = 0; i < rows->count; i++) {
    List *pending = &sketches[rows->ids[i]].pending;
    if (!vector_is_null(argument, i)) {
      list_reserve(pending, self, sizeof(double), pending->count + 1);
      ((double *)pending->items)[pending->count++] = values[i];
    }
    if (pending->count == MOST_PENDING) {
      insert_pending(self, renew(scratch), &sketches[rows->ids[i]]);
    }
  }
}

static void quantile_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  Arena scratch = {.context = rows->arena->context};
  if (self->aggregate->merges) {
    merge_buffers(self, rows, argument, &scratch);
  } else {
    add_values(self, rows, argument, &scratch);
  }
  arena_release(&scratch);
}

/* Answers the shares in ascending `order`. One that is within the relative error of an end gets
 * that end's value. Each other search goes on from where the last one ended. */
static void query(const Sketch *sketch, const AggregateCall *aggregate, const uint32_t *order,
                  double *results) {
  const Sample *samples = sketch->samples.items;
  int64_t widest = 0;
  for (size_t i = 0; i < sketch->samples.count; i++) {
    widest = MAX(widest, samples[i].gap + samples[i].span);
  }
  int64_t error = widest / 2;
  size_t last = sketch->samples.count - 1;
  size_t index = 0;
  int64_t least = samples[0].gap;
  for (size_t i = 0; i < aggregate->parameter_count; i++) {
    double share = aggregate->parameters[order[i]];
    if (share <= aggregate->relative_error || share >= 1 - aggregate->relative_error) {
      results[order[i]] = samples[share <= aggregate->relative_error ? 0 : last].value;
      continue;
    }
    int64_t rank = (int64_t)ceil(share * (double)sketch->total);
    while (index < last && (least + samples[index].span - error > rank || rank > least + error)) {
      least += samples[++index].gap;
    }
    results[order[i]] = samples[index].value;
  }
}

static int compare_shares(const void *left, const void *right, void *shares) {
  return java_compare(((double *)shares)[load32(left)], ((double *)shares)[load32(right)]);
}

static Vector quantiles_of(const AggregateCall *aggregate, GroupRange groups,
                           const Sketch *sketches) {
  uint32_t each = aggregate->parameter_count;
  uint32_t *order = ARENA_NEW(groups.arena, uint32_t, each);
  for (uint32_t i = 0; i < each; i++) {
    order[i] = i;
  }
  qsort_r(order, each, sizeof *order, compare_shares, (void *)aggregate->parameters);
  double *results = arena_allocate_zeroed(groups.arena, sizeof(double) * each * groups.count);
  uint8_t *nulls = ARENA_NEW(groups.arena, uint8_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    nulls[i] = sketches[i].samples.count == 0;
    if (!nulls[i]) {
      query(&sketches[i], aggregate, order, results + i * each);
    }
  }
  return holistic_percentiles(aggregate, groups, results, each, nulls);
}

static Vector quantile_result(Accumulator *self, GroupRange groups) {
  Sketch *sketches =
      GROUP_ARRAY(&self->arrays[SKETCHES], Sketch, groups.first + groups.count) + groups.first;
  for (size_t i = 0; i < groups.count; i++) {
    insert_pending(self, groups.arena, &sketches[i]);
  }
  if (self->aggregate->finishes) {
    return quantiles_of(self->aggregate, groups, sketches);
  }
  StringView *buffers = ARENA_NEW(groups.arena, StringView, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    buffers[i] = write_buffer(self, groups.arena, &sketches[i]);
  }
  return vector_flat(self->aggregate->type, buffers, NULL);
}

static void quantile_visit(Accumulator *self, uint32_t group, Visitor *visitor) {
  Sketch *sketch = GROUP_ARRAY(&self->arrays[SKETCHES], Sketch, group + 1) + group;
  list_visit(&sketch->pending, sizeof(double), visitor);
  list_visit(&sketch->samples, sizeof(Sample), visitor);
}

const AccumulatorFunctions QUANTILE_FUNCTIONS = {
    .add = quantile_add, .result = quantile_result, .visit = quantile_visit};
