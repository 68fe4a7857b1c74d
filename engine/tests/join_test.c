#include "join_case.h"

static void random_cases_match_the_reference(void **state) {
  (void)state;
  for (uint32_t seed = 0; seed < 1800; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = (uint64_t)seed << 32;
    randomize_execution(fixture);
    JoinCase test = join_case_random(fixture, (JoinKind)(seed % (JOIN_PROBE_SINGLE + 1)));
    Operator *join = join_create(join_case_spec(fixture, &test));
    JoinAnswer actual = join_answer(fixture, join, false);
    JoinAnswer expected = join_case_expected(fixture, &test, join->schema, false);
    if (strcmp(actual.rows, expected.rows) != 0 || actual.fails != expected.fails) {
      fail_msg("wrong rows with seed %u", seed);
    }
    fixture_destroy(fixture);
  }
}

static void check_large_index(Fixture *fixture, Type type, Spread spread, JoinLayout layout) {
  enum {
    KEYS = 600000 /* enough for a partitioned build */
  };
  Vector pool = pool_create(fixture, type, KEYS, spread);
  DrawnRows build = {.row_count = KEYS};
  drawn_add_column(fixture, &build, pool, ORDER_RANDOM, false);
  Operator *source = drawn_source(fixture, &build);
  JoinTable *table =
      join_table_build(source, first_columns(fixture, source->schema, 1), (JoinBounds){0});
  const JoinIndex *index = &table->index;
  assert_int_equal(index->layout, layout);
  const uint32_t *ids = join_index_find(index, &fixture->arena, &pool, KEYS);
  uint32_t found = 0;
  for (int32_t key = 0; key < KEYS; key++) {
    uint32_t id = ids[key];
    for (uint32_t i = id == NO_ID ? 0 : index->starts[id]; id != NO_ID && i < index->starts[id + 1];
         i++) {
      assert_int_equal(build.draws[0][index->rows[i]], key);
      found++;
    }
  }
  assert_int_equal(found, KEYS);
  join_table_release(table);
}

/* Among this many strings, several share a hash. */
static void large_tables_find_every_row_in_each_layout(void **state) {
  check_large_index(*state, T_LONG, SPREAD_DENSE, JOIN_INDEX_DENSE);
  check_large_index(*state, T_INT, SPREAD_SPARSE, JOIN_INDEX_PACKED);
  check_large_index(*state, T_LONG, SPREAD_LIMITS, JOIN_INDEX_PACKED);
  check_large_index(*state, T_STRING, SPREAD_DENSE, JOIN_INDEX_GENERAL);
}

static void drain(void *source) {
  while (operator_next(source) != NULL) {
  }
}

/* Joins tables of a key and a number where 0 < 6 div the number on the side that is not kept. */
static Operator *join_dividing(Fixture *fixture, JoinKind kind, const char *kept,
                               const char *divisors) {
  static const uint32_t numbers[] = {1, 3};
  bool keeps_build = join_filters_build(kind);
  Operator *sides[2];
  sides[keeps_build] = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT, T_LONG), kept));
  sides[!keeps_build] =
      fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT, T_LONG), divisors));
  JoinSpec spec = join_on_first(fixture, kind, sides[0], sides[1], 1);
  Context *context = fixture->context;
  Expr *zero = expr_literal(context, T_LONG, (SeracBytes){(const uint8_t[8]){0}, 8});
  Expr *six = expr_literal(context, T_LONG, (SeracBytes){(const uint8_t[8]){6}, 8});
  Expr *divisor = expr_column(context, T_LONG, numbers[!keeps_build]);
  spec.condition = binary_call(fixture, "less", T_BOOLEAN, zero,
                               binary_call(fixture, "quotient", T_LONG, six, divisor));
  spec.output = &numbers[keeps_build];
  spec.output_count = 1;
  return join_create(spec);
}

static void pairs_after_a_match_never_raise(void **state) {
  Fixture *fixture = *state;
  for (JoinKind kind = JOIN_PROBE_SEMI; kind <= JOIN_BUILD_ANTI; kind++) {
    Operator *late = join_dividing(fixture, kind, "1|10;2|20", "1|-1;1|2;1|0;2|-1;1|0");
    assert_string_equal(fixture_drain(fixture, late, false),
                        kind == JOIN_PROBE_SEMI || kind == JOIN_BUILD_SEMI ? "10" : "20");
    Operator *early = join_dividing(fixture, kind, "1|10;2|20", "1|-1;1|0;1|2");
    assert_false(context_try(fixture->context, drain, early));
    assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_VALUE);
  }
}

static void a_second_match_fails_only_after_the_rows_before_it(void **state) {
  Fixture *fixture = *state;
  Operator *probe = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT), "1;3;2;1"));
  Operator *build = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT), "2;1;2"));
  JoinSpec spec = join_on_first(fixture, JOIN_PROBE_SINGLE, probe, build, 1);
  spec.output = (const uint32_t[]){0, 1};
  spec.output_count = 2;
  spec.host_expression = 7;
  Operator *join = join_create(spec);
  assert_string_equal(fixture_format(fixture, operator_next(join)), "1|1;3|null;2|2");
  assert_false(context_try(fixture->context, drain, join));
  assert_int_equal(context_error(fixture->context)->host_expression, 7);
}

static void an_empty_build_side_leaves_the_probe_side_unread(void **state) {
  Fixture *fixture = *state;
  const JoinKind kinds[] = {JOIN_INNER, JOIN_PROBE_SEMI, JOIN_BUILD_OUTER, JOIN_BUILD_ANTI};
  for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
    Operator *probe = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT), "1;2"));
    Operator *build = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT), ""));
    assert_null(operator_next(join_create(join_on_first(fixture, kinds[i], probe, build, 1))));
    assert_int_equal(probe->metrics->rows, 0);
  }
}

static void computed_keys_join_and_small_strings_stay_coded(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 2;
  Operator *probe = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT), "4;2;2;4"));
  Operator *build =
      fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_INT, T_STRING), "1|one;2|two"));
  JoinSpec spec = join_on_first(fixture, JOIN_INNER, probe, build, 1);
  Expr **key = &spec.build_keys.items[0];
  *key = binary_call(fixture, "add", T_INT, *key, *key);
  spec.output = (const uint32_t[]){0, 2};
  spec.output_count = 2;
  Operator *join = join_create(spec);
  const Batch *batch = operator_next(join);
  assert_string_equal(fixture_format(fixture, batch), "4|two;2|one");
  assert_ptr_equal(batch->columns[0].values, probe->batch.columns[0].values);
  assert_int_equal(batch->columns[1].form, VECTOR_DICTIONARY);
  uint64_t id = batch->columns[1].dictionary_id;
  assert_int_not_equal(id, 0);
  assert_int_equal(operator_next(join)->columns[1].dictionary_id, id);
}

static void run_each_kind(void *argument) {
  Fixture *fixture = argument;
  for (JoinKind kind = JOIN_INNER; kind <= JOIN_BUILD_EXISTENCE; kind++) {
    JoinCase test = join_case_random(fixture, kind);
    test.condition = test.condition == CONDITION_DIVIDING ? CONDITION_LESS : test.condition;
    drain(join_create(join_case_spec(fixture, &test)));
  }
}

static void every_failed_allocation_is_a_clean_error(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_each_kind);
}

static void a_finished_join_returns_its_memory(void **state) {
  Fixture *fixture = *state;
  JoinCase test = {.kind = JOIN_BUILD_ANTI, .key_count = 1, .output = {1}, .output_count = 1};
  test.probe.row_count = 1;
  test.build.row_count = 300000;
  join_case_add_column(fixture, &test, pool_create(fixture, T_LONG, 1000, SPREAD_SPARSE));
  Operator *join = join_create(join_case_spec(fixture, &test));
  int64_t before = context_used_bytes(fixture->context);
  drain(join);
  assert_true(context_peak_bytes(fixture->context) > before + (2 << 20));
  assert_true(context_used_bytes(fixture->context) < before + (64 << 10));
}

static void a_key_that_fails_does_so_after_the_rows_before_it(void **state) {
  Fixture *fixture = *state;
  for (size_t threshold = 0; threshold < 2; threshold++) {
    fixture->execution.spill_threshold = threshold;
    Operator *probe = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_LONG), "5;-2;7;0;3"));
    Operator *build = fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_LONG), "1"));
    JoinSpec spec = join_on_first(fixture, JOIN_INNER, probe, build, 1);
    Expr **key = &spec.probe_keys.items[0];
    *key = binary_call(fixture, "quotient", T_LONG, *key, *key);
    spec.output = (const uint32_t[]){0, 1};
    spec.output_count = 2;
    JoinAnswer answer = join_answer(fixture, join_create(spec), false);
    assert_string_equal(answer.rows, "5|1;-2|1;7|1");
    assert_true(answer.fails);
    assert_int_equal(fixture->spilled_bytes > 0, threshold);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_cases_match_the_reference),
      FIXTURE_TEST(large_tables_find_every_row_in_each_layout),
      FIXTURE_TEST(pairs_after_a_match_never_raise),
      FIXTURE_TEST(a_second_match_fails_only_after_the_rows_before_it),
      FIXTURE_TEST(an_empty_build_side_leaves_the_probe_side_unread),
      FIXTURE_TEST(computed_keys_join_and_small_strings_stay_coded),
      cmocka_unit_test(every_failed_allocation_is_a_clean_error),
      FIXTURE_TEST(a_finished_join_returns_its_memory),
      FIXTURE_TEST(a_key_that_fails_does_so_after_the_rows_before_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
