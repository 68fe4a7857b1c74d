#include "aggregate_case.h"
#include "exec/aggregate/partitions.h"

static void check_random_case(Fixture *fixture, uint32_t row_count, uint32_t pool_size) {
  Case test = {.rows.row_count = row_count, .key_count = random_below(fixture, 6) % 4};
  for (uint32_t i = 0; i < test.key_count; i++) {
    add_random_column(fixture, &test, pool_random(fixture, i == 0 ? pool_size : 5));
  }
  bool merged = random_below(fixture, 2);
  if (test.key_count == 0 || random_below(fixture, 4) > 0) {
    add_random_aggregates(fixture, &test, merged);
  }
  Operator *aggregate = aggregate_case(fixture, &test, merged, random_below(fixture, 3) > 0);
  check_groups(fixture, &test, merged ? merge_partial(fixture, &test, aggregate) : aggregate);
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
  add_aggregate(fixture, &test, AGGREGATE_SUM, T_LONG);
  add_aggregate(fixture, &test, AGGREGATE_COUNT, T_LONG);
  return test;
}

/* Among this many keys, several share a hash. */
static void keys_with_one_hash_stay_apart(void **state) {
  Fixture *fixture = *state;
  Vector pool = pool_create(fixture, T_STRING, 400000, SPREAD_DENSE);
  Case test = many_groups(fixture, 500000, pool, ORDER_RANDOM);
  check_groups(fixture, &test, aggregate_case(fixture, &test, false, true));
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
  for (int32_t row = 0; row < 100000; row++) {
    test.rows.draws[0][row] = MIN(row, 60000);
  }
  assert_int_equal(count_rows(aggregate_case(fixture, &test, true, true)), 100000);
  assert_int_equal(count_rows(aggregate_case(fixture, &test, true, false)), 60001);
  check_groups(fixture, &test,
               merge_partial(fixture, &test, aggregate_case(fixture, &test, true, true)));
  check_groups(fixture, &test, aggregate_case(fixture, &test, false, true));
}

/* Groups the first batches in one table and the rest in partitions, and returns all groups. */
static Operator *partition_case(Fixture *fixture, const Case *test, size_t waiting_bytes) {
  Operator *source = drawn_source(fixture, &test->rows);
  AggregateSpec spec = {first_columns(fixture, source->schema, test->key_count), test->aggregates,
                        test->aggregate_count, false, false};
  Schema result = aggregate_create(source, spec)->schema;
  uint32_t first_rows = random_below(fixture, test->rows.row_count / 2);
  Type types[DRAWN_COLUMNS + MOST_AGGREGATES];
  Vector columns[DRAWN_COLUMNS + MOST_AGGREGATES];
  GroupTable origin;
  group_table_init(&origin, &fixture->execution, &spec, (Schema){result.types, test->key_count});
  Partitions *partitions = NULL;
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    for (uint32_t i = 0; i < result.count; i++) {
      Expr *expr =
          i < test->key_count ? spec.keys.items[i] : spec.aggregates[i - test->key_count].argument;
      columns[i] = expr_evaluate(expr, &fixture->arena, batch);
      types[i] = expr->type;
    }
    if (partitions != NULL) {
      partitions_add(partitions, columns, batch->row_count);
      continue;
    }
    group_table_add(&origin, &fixture->arena, columns, batch->row_count);
    if (source->metrics->rows >= first_rows) {
      partitions = partitions_create(&fixture->execution, &origin, (Schema){types, result.count},
                                     waiting_bytes);
    }
  }
  RowStore store;
  row_store_init(&store, fixture->context, result);
  for (GroupTable *table = partitions_next(partitions); table != NULL;
       table = partitions_next(partitions)) {
    if (group_table_count(table) > 0) {
      Batch groups = group_table_rows(table, &fixture->arena, 0, group_table_count(table));
      row_store_append(&store, &groups);
    }
  }
  return fixture_source(fixture, row_store_batch(&store));
}

static void partitions_go_on_from_any_state(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 24; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed << 36;
    randomize_execution(fixture);
    Case test = {.rows.row_count = seed < 2 ? 70000 : 3000, .key_count = 1 + seed % 3 / 2};
    for (uint32_t i = 0; i < test.key_count; i++) {
      add_random_column(fixture, &test, pool_random(fixture, 700));
    }
    add_random_aggregates(fixture, &test, false);
    test.aggregate_count--; /* the count without an argument */
    check_groups(fixture, &test, partition_case(fixture, &test, seed % 2 ? 50000 : SIZE_MAX));
    fixture_destroy(fixture);
  }
}

static void ascending_runs_may_interleave_and_repeat(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < 60; round++) {
    fixture->execution.batch_rows = 1 + random_below(fixture, 60);
    Vector pool = pool_random(fixture, 2000);
    Case test = many_groups(fixture, 1000, pool, ORDER_RANDOM);
    for (uint32_t row = 0, draw = 0; row < 1000; row++) {
      draw += random_below(fixture, random_below(fixture, 40) == 0 ? pool.entry_count : 3);
      test.rows.draws[0][row] = (int32_t)(draw % pool.entry_count);
    }
    check_groups(fixture, &test, aggregate_case(fixture, &test, false, true));
  }
}

/* Keys that do not come again for long make the operator partition them. */
static void many_late_repeats_are_grouped(void **state) {
  Fixture *fixture = *state;
  Vector pool = pool_create(fixture, T_LONG, 50000, SPREAD_SPARSE);
  Case test = many_groups(fixture, 100000, pool, ORDER_RANDOM);
  for (int32_t row = 0; row < 100000; row++) {
    test.rows.draws[0][row] = row * 7919 % 50000;
  }
  const char *orders[2];
  for (uint32_t partitioning = 0; partitioning < 2; partitioning++) {
    fixture->execution.tables.partitioning = partitioning;
    fixture->random = 1;
    orders[partitioning] =
        fixture_drain(fixture, aggregate_case(fixture, &test, false, true), false);
    check_groups(fixture, &test, aggregate_case(fixture, &test, false, true));
  }
  assert_true(strcmp(orders[0], orders[1]) != 0);
}

/* Aggregates the last column of a table by the others. */
static Operator *aggregate_table(Fixture *fixture, Schema schema, const char *table,
                                 AggregateCall aggregate) {
  uint32_t key_count = schema.count - 1;
  Operator *source = fixture_source(fixture, fixture_batch(fixture, schema, table));
  aggregate.argument = expr_column(fixture->context, schema.types[key_count], key_count);
  AggregateCall *kept = CONTEXT_NEW(fixture->context, AggregateCall, 1);
  *kept = aggregate;
  return aggregate_create(
      source, (AggregateSpec){first_columns(fixture, schema, key_count), kept, 1, false, true});
}

#define NINES "99999999999999999999999999999999999999"

static void only_a_sum_without_keys_recovers_from_overflow(void **state) {
  Fixture *fixture = *state;
  Type type = T_DECIMAL(38, 0);
  AggregateCall sum = {.function = AGGREGATE_SUM, .type = type};
  const char *recovers = NINES ";" NINES ";" NINES ";7;-" NINES ";-" NINES ";-" NINES;
  const char *wraps_into_range = NINES ";" NINES ";" NINES;
  const char *keyed = "1|" NINES ";1|1;1|-5;2|" NINES ";2|-5;2|5";
  assert_string_equal(
      fixture_drain(fixture, aggregate_table(fixture, SCHEMA(type), recovers, sum), true), "7");
  assert_string_equal(
      fixture_drain(fixture, aggregate_table(fixture, SCHEMA(type), wraps_into_range, sum), true),
      "null");
  assert_string_equal(
      fixture_drain(fixture, aggregate_table(fixture, SCHEMA(T_INT, type), keyed, sum), true),
      "1|null;2|" NINES);
}

static void drain(void *source) {
  count_rows(source);
}

static void an_ansi_sum_fails_with_its_operands(void **state) {
  Fixture *fixture = *state;
  AggregateCall sum = {
      .function = AGGREGATE_SUM, .type = T_LONG, .mode = EVAL_ANSI, .host_expression = 9};
  Schema schema = SCHEMA(T_INT, T_LONG);
  const char *fits = "1|9223372036854775800;2|8;1|7";
  assert_string_equal(fixture_drain(fixture, aggregate_table(fixture, schema, fits, sum), true),
                      "1|9223372036854775807;2|8");
  const char *overflows = "1|9223372036854775800;2|5;1|8;1|-100";
  assert_false(
      context_try(fixture->context, drain, aggregate_table(fixture, schema, overflows, sum)));
  const SeracError *error = context_error(fixture->context);
  assert_int_equal(error->kind, SERAC_ERROR_VALUE);
  assert_int_equal(error->host_expression, 9);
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
  add_random_aggregates(fixture, &test, false);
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
      cmocka_unit_test(partitions_go_on_from_any_state),
      FIXTURE_TEST(many_late_repeats_are_grouped),
      FIXTURE_TEST(ascending_runs_may_interleave_and_repeat),
      FIXTURE_TEST(only_a_sum_without_keys_recovers_from_overflow),
      FIXTURE_TEST(an_ansi_sum_fails_with_its_operands),
      cmocka_unit_test(every_failed_allocation_is_a_clean_error),
      FIXTURE_TEST(memory_is_budgeted_and_returned),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
