/* Aggregate functions whose state grows, through a partial and a final aggregate, against sorted
 * values. With many groups, the partial one flushes and the final one moves its states between
 * tables. */
#include <math.h>
#include <stdlib.h>

#include "exec/aggregate/aggregate.h"
#include "varied_rows.h"
#include "vector/packed.h"

enum {
  LIST,
  SET,
  MODE,
  PERCENTILE,
  DISCRETE,
  QUANTILES,
  AGGREGATES
};

static const double SHARE = 0.3;
static const double RELATIVE_ERROR = 0.01;
static const Type LONG = {.kind = TYPE_LONG};

static Operator *aggregate_half(Fixture *fixture, Operator *input, bool is_final) {
  const Type array = {.kind = TYPE_ARRAY, .child_count = 1, .children = &LONG};
  const Type results[] = {array, array, LONG, T_DOUBLE, T_DOUBLE, LONG};
  AggregateCall *aggregates = CONTEXT_NEW(fixture->context, AggregateCall, AGGREGATES);
  for (uint32_t i = 0; i < AGGREGATES; i++) {
    uint32_t column = is_final ? 1 + i : 1;
    aggregates[i] = (AggregateCall){
        .function = (AggregateFunction)(AGGREGATE_LIST + i),
        .type = is_final ? results[i] : (Type){.kind = TYPE_BINARY},
        .argument = expr_column(fixture->context, input->schema.types[column], column),
        .merges = is_final,
        .finishes = is_final,
        .ordered = true,
        .value_type = LONG,
        .parameters = &SHARE,
        .parameter_count = 1,
        .relative_error = RELATIVE_ERROR};
  }
  Expr **key = CONTEXT_NEW(fixture->context, Expr *, 1);
  *key = expr_column(fixture->context, LONG, 0);
  return aggregate_create(input,
                          (AggregateSpec){{key, 1}, aggregates, AGGREGATES, !is_final, true});
}

static int compare_longs(const void *left, const void *right) {
  return (int)(*(const int64_t *)left - *(const int64_t *)right);
}

static void assert_array(Arena *arena, Vector array, const int64_t *values, uint32_t count) {
  Elements elements = unpack_elements(arena, &array, 1);
  assert_int_equal(elements.offsets[1], count);
  assert_memory_equal(elements.values.values, values, sizeof *values * count);
}

/* Leaves the distinct ones of some sorted values at their front, and returns the mode. */
static int64_t keep_distinct(int64_t *values, uint32_t *count) {
  int64_t mode = 0;
  uint32_t distinct = 0;
  for (uint32_t start = 0, end = 0, longest = 0; start < *count; start = end) {
    while (end < *count && values[end] == values[start]) {
      end++;
    }
    mode = end - start > longest ? values[start] : mode;
    longest = MAX(longest, end - start);
    values[distinct++] = values[start];
  }
  *count = distinct;
  return mode;
}

static void check_group(Arena *arena, const Vector *results, uint32_t row, int64_t *values,
                        uint32_t count) {
  assert_array(arena, vector_slice(&results[LIST], row), values, count);
  qsort(values, count, sizeof *values, compare_longs);
  double position = (count - 1) * SHARE;
  double lower = (double)values[(size_t)position];
  double between = lower + fmod(position, 1) * ((double)values[(size_t)ceil(position)] - lower);
  assert_true(fabs(*(const double *)vector_value(&results[PERCENTILE], row) - between) < 1e-6);
  int64_t rank = (int64_t)ceil(count * SHARE) - 1;
  assert_true(*(const double *)vector_value(&results[DISCRETE], row) == (double)values[rank]);
  int64_t slack = (int64_t)(count * RELATIVE_ERROR);
  assert_in_range(load64(vector_value(&results[QUANTILES], row)), values[rank - slack],
                  values[rank + slack]);
  assert_int_equal(load64(vector_value(&results[MODE], row)), keep_distinct(values, &count));
  Vector set = vector_slice(&results[SET], row);
  Elements members = unpack_elements(arena, &set, 1);
  assert_int_equal(members.offsets[1], count);
  qsort((void *)members.values.values, count, sizeof *values, compare_longs);
  assert_memory_equal(members.values.values, values, sizeof *values * count);
}

/* Row i belongs to group i modulo their number. */
static void check_results(Fixture *fixture, uint32_t groups, uint32_t each, uint32_t spread) {
  uint32_t count = groups * each;
  int64_t *keys = ARENA_NEW(&fixture->arena, int64_t, count);
  int64_t *values = ARENA_NEW(&fixture->arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    keys[i] = i % groups;
    values[i] = varied_below(fixture, spread);
  }
  Vector columns[] = {vector_flat(LONG, keys, NULL), vector_flat(LONG, values, NULL)};
  Operator *source = varied_source(fixture, (Batch){columns, 2, count, NULL});
  Batch results =
      varied_collect(aggregate_half(fixture, aggregate_half(fixture, source, false), true));
  assert_int_equal(results.row_count, groups);
  int64_t *own = ARENA_NEW(&fixture->arena, int64_t, each);
  for (uint32_t row = 0; row < groups; row++) {
    for (size_t i = 0; i < each; i++) {
      own[i] = values[load64(vector_value(&results.columns[0], row)) + i * groups];
    }
    check_group(&fixture->arena, results.columns + 1, row, own, each);
  }
}

static void one_large_group(void **state) {
  check_results(*state, 1, 110000, 30000);
}

/* Its bags are sorted in parts. */
static void one_group_of_many_distinct_values(void **state) {
  check_results(*state, 1, 160000, 1 << 24);
}

static void groups_of_few_values(void **state) {
  check_results(*state, 40, 500, 7);
}

static void many_small_groups(void **state) {
  check_results(*state, 20000, 3, 5);
}

static void a_long_list_leaves_a_partial_aggregate_in_pieces(void **state) {
  Fixture *fixture = *state;
  const int64_t count = 5000000;
  const Type array = {.kind = TYPE_ARRAY, .child_count = 1, .children = &LONG};
  int64_t *values = ARENA_NEW(&fixture->arena, int64_t, count);
  for (int64_t i = 0; i < count; i++) {
    values[i] = i;
  }
  AggregateCall partial = {.function = AGGREGATE_LIST,
                           .type.kind = TYPE_BINARY,
                           .argument = expr_column(fixture->context, LONG, 0),
                           .value_type = LONG};
  AggregateCall final = partial;
  final.type = array;
  final.argument = expr_column(fixture->context, partial.type, 0);
  final.merges = final.finishes = true;
  Vector column = vector_flat(LONG, values, NULL);
  Operator *source = varied_source(fixture, (Batch){&column, 1, (uint32_t)count, NULL});
  Batch buffers = varied_collect(aggregate_create(
      source, (AggregateSpec){.aggregates = &partial, .aggregate_count = 1, .partial = true}));
  assert_int_equal(buffers.row_count, 3);
  Batch list =
      varied_collect(aggregate_create(varied_source(fixture, buffers),
                                      (AggregateSpec){.aggregates = &final, .aggregate_count = 1}));
  assert_array(&fixture->arena, list.columns[0], values, (uint32_t)count);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(one_large_group), FIXTURE_TEST(one_group_of_many_distinct_values),
      FIXTURE_TEST(groups_of_few_values), FIXTURE_TEST(many_small_groups),
      FIXTURE_TEST(a_long_list_leaves_a_partial_aggregate_in_pieces)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
