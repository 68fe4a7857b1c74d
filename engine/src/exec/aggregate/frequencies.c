/* MODE and the exact percentiles. Spark's buffer has an unsafe row of each value and its count,
 * after the row's size, and ends with a size of -1. */
#include "exec/aggregate/bag.h"
#include "exec/aggregate/set_order.h"
#include "exec/aggregate/value_order.h"

static const int32_t END_SIZE = -1;

static Type row_type(const Accumulator *self, Type fields[2]) {
  fields[0] = self->aggregate->value_type;
  fields[1] = (Type){.kind = TYPE_LONG};
  return (Type){.kind = TYPE_STRUCT, .child_count = 2, .children = fields};
}

/* Returns the number of rows in a buffer, and views them unless `rows` is NULL. */
static uint32_t split_buffer(const Accumulator *self, const StringView *buffer, StringView *rows) {
  const uint8_t *next = string_data(buffer);
  const uint8_t *end = next + buffer->size;
  for (uint32_t count = 0;; count++) {
    int32_t size = 0;
    holistic_require(self, end - next >= (ptrdiff_t)sizeof size);
    next = get_big_endian(next, &size, sizeof size);
    if (size == END_SIZE) {
      return count;
    }
    holistic_require(self, size > 0 && size <= end - next);
    if (rows != NULL) {
      rows[count] = string_view(next, (uint32_t)size);
    }
    next += size;
  }
}

static void merge_buffers(Accumulator *self, const Grouping *rows, const Vector *buffers) {
  size_t total = 0;
  for (uint32_t i = 0; i < rows->count; i++) {
    total += split_buffer(self, vector_value(buffers, i), NULL);
  }
  StringView *views = ARENA_NEW(rows->arena, StringView, total);
  uint32_t *ids = ARENA_NEW(rows->arena, uint32_t, total);
  Grouping each = {.arena = rows->arena, .ids = ids, .group_count = rows->group_count};
  for (uint32_t i = 0; i < rows->count; i++) {
    uint32_t count = split_buffer(self, vector_value(buffers, i), views + each.count);
    while (count-- > 0) {
      ids[each.count++] = rows->ids[i];
    }
  }
  Type fields[2];
  Vector structs = vector_flat(row_type(self, fields), views, NULL);
  Vector values = unpack_field(rows->arena, &structs, each.count, 0);
  bags_add(self, &each, &values, unpack_field(rows->arena, &structs, each.count, 1).values);
}

static void frequency_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  if (self->aggregate->merges) {
    merge_buffers(self, rows, argument);
  } else {
    bags_add(self, rows, argument, NULL);
  }
}

static Vector buffers_of(const Accumulator *self, GroupRange groups, BagContents contents) {
  const uint32_t *offsets = contents.elements.offsets;
  Type fields[2];
  Type type = row_type(self, fields);
  Vector columns[] = {contents.elements.values, vector_flat(fields[1], contents.counts, NULL)};
  const StringView *rows =
      pack_structs(groups.arena, type, columns, NULL, offsets[groups.count]).values;
  StringView *buffers = ARENA_NEW(groups.arena, StringView, groups.count);
  for (size_t group = 0; group < groups.count; group++) {
    size_t size = sizeof END_SIZE;
    for (size_t i = offsets[group]; i < offsets[group + 1]; i++) {
      size += sizeof rows[i].size + rows[i].size;
    }
    uint8_t *start = holistic_allocate(groups.arena, size);
    uint8_t *next = start;
    for (size_t i = offsets[group]; i < offsets[group + 1]; i++) {
      next = put_big_endian(next, &rows[i].size, sizeof rows[i].size);
      next = mempcpy(next, string_data(&rows[i]), rows[i].size);
    }
    put_big_endian(next, &END_SIZE, sizeof END_SIZE);
    buffers[group] = string_view(start, (uint32_t)size);
  }
  return vector_flat(self->aggregate->type, buffers, NULL);
}

/* Whether a value is a better mode than one that comes before it. */
static bool is_better_mode(const AggregateCall *aggregate, const BagContents *contents,
                           const uint32_t *slots, uint32_t later, uint32_t earlier) {
  if (contents->counts[later] != contents->counts[earlier]) {
    return contents->counts[later] > contents->counts[earlier];
  }
  const Vector *values = &contents->elements.values;
  if (aggregate->ordered &&
      value_is_less(values->storage, vector_value(values, earlier), vector_value(values, later))) {
    return aggregate->descending;
  }
  return slots[later] < slots[earlier];
}

static Vector modes_of(const AggregateCall *aggregate, GroupRange groups, BagContents contents,
                       const uint8_t *nulls) {
  const uint32_t *offsets = contents.elements.offsets;
  if (offsets[groups.count] == 0) {
    return vector_flatten(
        groups.arena, (Vector[]){vector_constant(groups.arena, aggregate->type, (SeracBytes){0})},
        groups.count);
  }
  const uint32_t *slots = counting_slots(groups.arena, contents.elements, groups.count);
  uint32_t *bests = ARENA_NEW(groups.arena, uint32_t, groups.count);
  for (size_t group = 0; group < groups.count; group++) {
    uint32_t best = nulls[group] ? 0 : offsets[group];
    for (uint32_t i = offsets[group]; i < offsets[group + 1]; i++) {
      best = is_better_mode(aggregate, &contents, slots, i, best) ? i : best;
    }
    bests[group] = best;
  }
  Vector modes = vector_take(groups.arena, &contents.elements.values, bests, groups.count);
  modes.nulls = nulls;
  return modes;
}

/* One group's distinct values, ascending. */
typedef struct {
  const double *values;
  const int64_t *ends; /* of each value's rows, counted from the group's first */
  uint32_t count;
  bool descending;
} Distribution;

/* Which value the row at a position has. */
static uint32_t value_at(Distribution distribution, int64_t position) {
  if (distribution.descending) {
    position = distribution.ends[distribution.count - 1] - 1 - position;
  }
  uint32_t low = 0;
  for (uint32_t high = distribution.count - 1; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (distribution.ends[middle] <= position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static double percentile_of(Distribution distribution, bool is_discrete, double share) {
  const double *values = distribution.values;
  int64_t total = distribution.ends[distribution.count - 1];
  if (is_discrete) {
    return values[value_at(distribution, MAX((int64_t)ceil((double)total * share), 1) - 1)];
  }
  double position = (double)(total - 1) * share;
  uint32_t lower = value_at(distribution, (int64_t)floor(position));
  uint32_t higher = value_at(distribution, (int64_t)ceil(position));
  if (lower == higher || (values[lower] == 0 && values[higher] == 0)) {
    return values[lower];
  }
  return (ceil(position) - position) * values[lower] +
         (position - floor(position)) * values[higher];
}

/* The two zeros are counted apart but tie in Spark's sort, which leaves them in the order of its
 * map, in either direction. */
static void order_zeros(const AggregateCall *aggregate, GroupRange groups, Elements elements,
                        double *values, int64_t *counts) {
  const uint32_t *slots = NULL;
  for (size_t group = 0; group < groups.count; group++) {
    for (size_t i = elements.offsets[group] + 1; i < elements.offsets[group + 1]; i++) {
      if (values[i - 1] != 0 || values[i] != 0) {
        continue;
      }
      if (slots == NULL) {
        slots = counting_slots(groups.arena, elements, groups.count);
      }
      if ((slots[i] < slots[i - 1]) != aggregate->descending) {
        int64_t negative_count = counts[i - 1];
        counts[i - 1] = counts[i];
        counts[i] = negative_count;
        values[i - 1] = 0.0;
        values[i] = -0.0;
      }
    }
  }
}

static Vector percentiles_of(const AggregateCall *aggregate, GroupRange groups,
                             BagContents contents, const uint8_t *nulls) {
  const uint32_t *offsets = contents.elements.offsets;
  uint32_t total = offsets[groups.count];
  uint32_t each = aggregate->parameter_count;
  double *values = ARENA_NEW(groups.arena, double, total);
  memcpy(values, holistic_doubles(aggregate, groups.arena, &contents.elements.values, total),
         sizeof *values * total);
  int64_t *ends = ARENA_NEW(groups.arena, int64_t, total);
  memcpy(ends, contents.counts, sizeof *ends * total);
  order_zeros(aggregate, groups, contents.elements, values, ends);
  double *results = arena_allocate_zeroed(groups.arena, sizeof(double) * each * groups.count);
  for (size_t group = 0; group < groups.count; group++) {
    uint32_t first = offsets[group];
    for (size_t i = first + 1; i < offsets[group + 1]; i++) {
      ends[i] += ends[i - 1];
    }
    Distribution distribution = {values + first, ends + first, offsets[group + 1] - first,
                                 aggregate->descending};
    for (size_t i = 0; i < each && !nulls[group]; i++) {
      results[group * each + i] = percentile_of(
          distribution, aggregate->function == AGGREGATE_PERCENTILE_DISC, aggregate->parameters[i]);
    }
  }
  return holistic_percentiles(aggregate, groups, results, each, nulls);
}

static Vector frequency_result(Accumulator *self, GroupRange groups) {
  BagContents contents = bags_contents(self, groups);
  if (!self->aggregate->finishes) {
    return buffers_of(self, groups, contents);
  }
  uint8_t *nulls = ARENA_NEW(groups.arena, uint8_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    nulls[i] = contents.elements.offsets[i] == contents.elements.offsets[i + 1];
  }
  return self->aggregate->function == AGGREGATE_MODE
             ? modes_of(self->aggregate, groups, contents, nulls)
             : percentiles_of(self->aggregate, groups, contents, nulls);
}

const AccumulatorFunctions FREQUENCY_FUNCTIONS = {
    .add = frequency_add, .result = frequency_result, .visit = bags_visit};
