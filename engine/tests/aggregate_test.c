#include <stdlib.h>

#include "drawn_rows.h"
#include "exec/aggregate/aggregate.h"
#include "vector/store.h"

enum {
  MOST_MEASURES = 12
};

/* Rows whose first columns are the keys, and measures of the others. */
typedef struct {
  DrawnRows rows;
  uint32_t key_count;
  Measure measures[MOST_MEASURES];
  uint32_t measure_count;
} Case;

static ExprList first_columns(Fixture *fixture, Schema schema, uint32_t count) {
  Expr **columns = CONTEXT_NEW(fixture->context, Expr *, count);
  for (uint32_t i = 0; i < count; i++) {
    columns[i] = expr_column(fixture->context, schema.types[i], i);
  }
  return (ExprList){columns, count};
}

static Operator *aggregate_case(Fixture *fixture, const Case *test, bool partial, bool may_pass) {
  Operator *source = drawn_source(fixture, &test->rows);
  return aggregate_create(source,
                          (AggregateSpec){first_columns(fixture, source->schema, test->key_count),
                                          test->measures, test->measure_count, partial, may_pass});
}

static Operator *merge(Fixture *fixture, const Case *test, Operator *partial) {
  Measure *measures = CONTEXT_NEW(fixture->context, Measure, test->measure_count);
  for (uint32_t i = 0; i < test->measure_count; i++) {
    measures[i] = test->measures[i];
    measures[i].function = MAX(measures[i].function, MEASURE_SUM);
    measures[i].argument = expr_column(fixture->context, measures[i].type, test->key_count + i);
  }
  return aggregate_create(partial,
                          (AggregateSpec){first_columns(fixture, partial->schema, test->key_count),
                                          measures, test->measure_count, false, true});
}

static void add_measure(Fixture *fixture, Case *test, MeasureFunction function, Type type) {
  uint32_t column = test->rows.column_count - 1;
  Expr *argument = expr_column(fixture->context, test->rows.pools[column].type, column);
  test->measures[test->measure_count++] = (Measure){function, type, argument, EVAL_LEGACY, 0};
}

static int compare_keys(const Case *test, uint32_t left, uint32_t right) {
  for (uint32_t i = 0; i < test->key_count; i++) {
    int difference = test->rows.draws[i][left] - test->rows.draws[i][right];
    if (difference != 0) {
      return difference;
    }
  }
  return 0;
}

static int compare_rows(const void *left, const void *right, void *test) {
  int order = compare_keys(test, load32(left), load32(right));
  return order != 0 ? order : (int)load32(left) - (int)load32(right);
}

static Vector naive_sum(Arena *arena, const Case *test, const Measure *measure,
                        const uint32_t *rows, uint32_t count) {
  const Vector *pool = &test->rows.pools[measure->argument->column];
  const int32_t *draws = test->rows.draws[measure->argument->column];
  Int128 limit = power_of_ten(measure->type.precision);
  Int128 sum = 0;
  double real = 0;
  bool overflowed = false;
  for (uint32_t i = 0; i < count; i++) {
    if (draws[rows[i]] != DRAWN_NULL && measure->type.kind == TYPE_DOUBLE) {
      real += ((const double *)pool->values)[draws[rows[i]]];
    } else if (draws[rows[i]] != DRAWN_NULL) {
      overflowed |= __builtin_add_overflow(sum, pool_integer(pool, draws[rows[i]]), &sum);
      overflowed |= (test->key_count > 0 || i + 1 == count) && (sum >= limit || sum <= -limit);
    }
  }
  SeracBytes bytes = {(const uint8_t *)&sum, sizeof(int64_t)};
  if (measure->type.kind == TYPE_DECIMAL) {
    bytes = overflowed || sum >= limit || sum <= -limit ? (SeracBytes){0}
                                                        : (SeracBytes){bytes.data, sizeof sum};
  } else if (measure->type.kind == TYPE_DOUBLE) {
    bytes.data = (const uint8_t *)&real;
  }
  return vector_constant(arena, measure->type, bytes);
}

static Vector naive_measure(Arena *arena, const Case *test, const Measure *measure,
                            const uint32_t *rows, uint32_t count) {
  if (measure->function == MEASURE_SUM) {
    return naive_sum(arena, test, measure, rows, count);
  }
  int64_t present = count;
  int64_t best = -1;
  for (uint32_t i = 0; measure->argument != NULL && i < count; i++) {
    const int32_t *draws = test->rows.draws[measure->argument->column];
    if (draws[rows[i]] == DRAWN_NULL) {
      present--;
    } else if (best < 0 || (draws[rows[i]] > draws[best]) == (measure->function == MEASURE_MAX)) {
      best = rows[i];
    }
  }
  if (measure->function == MEASURE_COUNT || measure->argument == NULL) {
    return vector_constant(arena, T_LONG, (SeracBytes){(const uint8_t *)&present, sizeof present});
  }
  return drawn_value(&test->rows, measure->argument->column, best);
}

static const char *naive_aggregate(Fixture *fixture, Case *test, Schema schema) {
  uint32_t row_count = test->rows.row_count;
  uint32_t *rows = ARENA_NEW(&fixture->arena, uint32_t, row_count);
  for (uint32_t i = 0; i < row_count; i++) {
    rows[i] = i;
  }
  qsort_r(rows, row_count, sizeof *rows, compare_rows, test);
  RowStore store;
  row_store_init(&store, fixture->context, schema);
  Vector values[DRAWN_COLUMNS + MOST_MEASURES];
  for (uint32_t start = 0; start < row_count || store.row_count + test->key_count == 0;) {
    uint32_t end = start;
    while (end < row_count && compare_keys(test, rows[start], rows[end]) == 0) {
      end++;
    }
    for (uint32_t i = 0; i < schema.count; i++) {
      values[i] = i < test->key_count
                      ? drawn_value(&test->rows, i, rows[start])
                      : naive_measure(&fixture->arena, test, &test->measures[i - test->key_count],
                                      rows + start, end - start);
    }
    row_store_append(&store, &(Batch){values, schema.count, 1, NULL});
    start = end;
  }
  return fixture_drain(fixture, fixture_source(fixture, row_store_batch(&store)), true);
}

static void check(Fixture *fixture, Case *test, Operator *aggregate) {
  const char *actual = fixture_drain(fixture, aggregate, true);
  if (strcmp(actual, naive_aggregate(fixture, test, aggregate->schema)) != 0) {
    fail_msg("wrong groups from %u rows with %u keys", test->rows.row_count, test->key_count);
  }
}

static void add_random_column(Fixture *fixture, Case *test, Vector pool) {
  Order order = (Order)random_below(fixture, ORDER_COUNT);
  drawn_add_column(fixture, &test->rows, pool, order, random_below(fixture, 3) == 0);
}

/* Whether a sum overflows depends on how it is split, so one that is merged stays small. */
static void add_random_measures(Fixture *fixture, Case *test, bool merged) {
  add_random_column(fixture, test, pool_random(fixture, 50));
  Type type = test->rows.pools[test->rows.column_count - 1].type;
  add_measure(fixture, test, MEASURE_COUNT, T_LONG);
  add_measure(fixture, test, MEASURE_MIN, type);
  add_measure(fixture, test, MEASURE_MAX, type);
  const Type sums[][2] = {
      {T_INT, T_LONG},
      {T_LONG, T_LONG},
      {T_DOUBLE, T_DOUBLE},
      {T_DECIMAL(5, 2), T_DECIMAL(merged ? 15 : 6, 2)},
      {T_DECIMAL(16, 2), T_DECIMAL(26, 2)},
      {T_DECIMAL(18, 2), T_DECIMAL(merged ? 28 : 19, 2)},
      {T_DECIMAL(28, 2), T_DECIMAL(38, 2)},
      {T_DECIMAL(merged || test->key_count == 0 ? 30 : 38, 0), T_DECIMAL(38, 0)}};
  for (uint32_t i = 0; i < 3; i++) {
    const Type *types = sums[random_below(fixture, COUNT_OF(sums))];
    uint32_t spread = random_below(fixture, types[0].kind == TYPE_DOUBLE ? 2 : SPREAD_COUNT);
    add_random_column(fixture, test, pool_create(fixture, types[0], 40, (Spread)spread));
    add_measure(fixture, test, MEASURE_SUM, types[1]);
  }
  test->measures[test->measure_count++] = (Measure){.function = MEASURE_COUNT, .type = T_LONG};
}

static void check_random_case(Fixture *fixture, uint32_t row_count, uint32_t pool_size) {
  Case test = {.rows.row_count = row_count, .key_count = random_below(fixture, 6) % 4};
  for (uint32_t i = 0; i < test.key_count; i++) {
    add_random_column(fixture, &test, pool_random(fixture, i == 0 ? pool_size : 5));
  }
  bool merged = random_below(fixture, 2);
  if (test.key_count == 0 || random_below(fixture, 4) > 0) {
    add_random_measures(fixture, &test, merged);
  }
  Operator *aggregate = aggregate_case(fixture, &test, merged, random_below(fixture, 3) > 0);
  check(fixture, &test, merged ? merge(fixture, &test, aggregate) : aggregate);
}

static void small_random_cases_match_the_reference(void **state) {
  (void)state;
  static const uint32_t row_counts[] = {0, 1, 40, 300, 1500};
  static const uint32_t pool_sizes[] = {1, 4, 30, 1000};
  for (uint64_t seed = 0; seed < 600; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed << 32;
    randomize_execution(fixture);
    check_random_case(fixture, row_counts[seed % 5], pool_sizes[seed % 4]);
    fixture_destroy(fixture);
  }
}

static void large_random_cases_match_the_reference(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 8; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed << 40;
    randomize_execution(fixture);
    fixture->execution.batch_rows = MAX(fixture->execution.batch_rows, 200);
    check_random_case(fixture, 40000, 100000);
    fixture_destroy(fixture);
  }
}

static Case many_groups(Fixture *fixture, uint32_t row_count, Vector pool, Order order) {
  Case test = {.rows.row_count = row_count, .key_count = 1};
  drawn_add_column(fixture, &test.rows, pool, order, false);
  drawn_add_column(fixture, &test.rows, pool_create(fixture, T_INT, 99, SPREAD_DENSE), ORDER_RANDOM,
                   true);
  add_measure(fixture, &test, MEASURE_SUM, T_LONG);
  add_measure(fixture, &test, MEASURE_COUNT, T_LONG);
  return test;
}

/* Among this many keys, several share a hash. */
static void keys_with_one_hash_stay_apart(void **state) {
  Fixture *fixture = *state;
  Vector pool = pool_create(fixture, T_STRING, 400000, SPREAD_DENSE);
  Case test = many_groups(fixture, 500000, pool, ORDER_RANDOM);
  check(fixture, &test, aggregate_case(fixture, &test, false, true));
}

static int64_t count_rows(Operator *source) {
  while (operator_next(source) != NULL) {
  }
  return source->metrics->rows;
}

static void a_partial_aggregate_reduces_what_it_can(void **state) {
  Fixture *fixture = *state;
  Vector pool = pool_create(fixture, T_LONG, 100000, SPREAD_SPARSE);
  Case shuffled = many_groups(fixture, 600000, pool, ORDER_RANDOM);
  assert_in_range(count_rows(aggregate_case(fixture, &shuffled, true, true)), 99000, 100000);
  Case sorted = many_groups(fixture, 400000, pool, ORDER_ASCENDING);
  Operator *partial = aggregate_case(fixture, &sorted, true, true);
  assert_non_null(operator_next(partial));
  assert_in_range(count_rows(partial), 100001, 100010); /* a flush may split a group */
}

static void only_a_partial_aggregate_passes_rows_through(void **state) {
  Fixture *fixture = *state;
  Vector pool = pool_create(fixture, T_LONG, 100000, SPREAD_SPARSE);
  Case test = many_groups(fixture, 100000, pool, ORDER_ASCENDING);
  for (uint32_t row = 60000; row < test.rows.row_count; row++) {
    test.rows.draws[0][row] = test.rows.draws[0][row - 1];
  }
  assert_in_range(count_rows(aggregate_case(fixture, &test, true, true)), 99000, 100000);
  assert_in_range(count_rows(aggregate_case(fixture, &test, true, false)), 59000, 60001);
  check(fixture, &test, merge(fixture, &test, aggregate_case(fixture, &test, true, true)));
  check(fixture, &test, aggregate_case(fixture, &test, false, true));
}

/* Aggregates the last column of a table by the others. */
static Operator *measure_table(Fixture *fixture, Schema schema, const char *table,
                               Measure measure) {
  uint32_t key_count = schema.count - 1;
  Operator *source = fixture_source(fixture, fixture_batch(fixture, schema, table));
  measure.argument = expr_column(fixture->context, schema.types[key_count], key_count);
  Measure *kept = CONTEXT_NEW(fixture->context, Measure, 1);
  *kept = measure;
  return aggregate_create(
      source, (AggregateSpec){first_columns(fixture, schema, key_count), kept, 1, false, true});
}

#define NINES "99999999999999999999999999999999999999"

static void only_a_sum_without_keys_recovers_from_overflow(void **state) {
  Fixture *fixture = *state;
  Type type = T_DECIMAL(38, 0);
  Measure sum = {.function = MEASURE_SUM, .type = type};
  const char *recovers = NINES ";" NINES ";" NINES ";7;-" NINES ";-" NINES ";-" NINES;
  const char *wraps_into_range = NINES ";" NINES ";" NINES;
  const char *keyed = "1|" NINES ";1|1;1|-5;2|" NINES ";2|-5;2|5";
  assert_string_equal(
      fixture_drain(fixture, measure_table(fixture, SCHEMA(type), recovers, sum), true), "7");
  assert_string_equal(
      fixture_drain(fixture, measure_table(fixture, SCHEMA(type), wraps_into_range, sum), true),
      "null");
  assert_string_equal(
      fixture_drain(fixture, measure_table(fixture, SCHEMA(T_INT, type), keyed, sum), true),
      "1|null;2|" NINES);
}

static void drain(void *source) {
  count_rows(source);
}

static void an_ansi_sum_fails_with_its_operands(void **state) {
  Fixture *fixture = *state;
  Measure sum = {.function = MEASURE_SUM, .type = T_LONG, .mode = EVAL_ANSI, .site = 9};
  Schema schema = SCHEMA(T_INT, T_LONG);
  const char *fits = "1|9223372036854775800;2|8;1|7";
  assert_string_equal(fixture_drain(fixture, measure_table(fixture, schema, fits, sum), true),
                      "1|9223372036854775807;2|8");
  const char *overflows = "1|9223372036854775800;2|5;1|8;1|-100";
  assert_false(
      context_try(fixture->context, drain, measure_table(fixture, schema, overflows, sum)));
  const SeracError *error = context_error(fixture->context);
  assert_int_equal(error->kind, SERAC_ERROR_VALUE);
  assert_int_equal(error->site, 9);
  assert_int_equal(load64(error->operands[0].data), 9223372036854775800);
  assert_int_equal(load64(error->operands[1].data), 8);
}

static void run_one_case(void *argument) {
  Fixture *fixture = argument;
  fixture->execution.batch_rows = 64;
  Case test = {.rows.row_count = 200, .key_count = 2};
  drawn_add_column(fixture, &test.rows, pool_create(fixture, T_DECIMAL(38, 0), 99, SPREAD_LIMITS),
                   ORDER_WIDENING, true);
  add_random_column(fixture, &test, pool_create(fixture, T_INT, 3, SPREAD_DENSE));
  add_random_measures(fixture, &test, false);
  assert_true(count_rows(aggregate_case(fixture, &test, false, true)) > 1);
}

static void every_failed_allocation_is_a_clean_error(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_one_case);
}

static void memory_is_budgeted_and_returned(void **state) {
  Fixture *fixture = *state;
  Vector pool = pool_create(fixture, T_LONG, 500000, SPREAD_SPARSE);
  Case test = many_groups(fixture, 500000, pool, ORDER_RANDOM);
  int64_t before = context_used_bytes(fixture->context);
  count_rows(aggregate_case(fixture, &test, false, true));
  assert_true(context_used_bytes(fixture->context) < before + (256 << 10));
  context_charge(fixture->context, fixture->budget_bytes - before - (2 << 20));
  assert_false(context_try(fixture->context, drain, aggregate_case(fixture, &test, false, true)));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_MEMORY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_random_cases_match_the_reference),
      cmocka_unit_test(large_random_cases_match_the_reference),
      FIXTURE_TEST(keys_with_one_hash_stay_apart),
      FIXTURE_TEST(a_partial_aggregate_reduces_what_it_can),
      FIXTURE_TEST(only_a_partial_aggregate_passes_rows_through),
      FIXTURE_TEST(only_a_sum_without_keys_recovers_from_overflow),
      FIXTURE_TEST(an_ansi_sum_fails_with_its_operands),
      cmocka_unit_test(every_failed_allocation_is_a_clean_error),
      FIXTURE_TEST(memory_is_budgeted_and_returned),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
