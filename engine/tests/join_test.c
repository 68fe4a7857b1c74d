#include "drawn_rows.h"
#include "exec/join/join.h"

/* Each side has its keys, then a number for the condition, then a column to carry. */
typedef struct {
  JoinKind kind;
  uint32_t key_count;
  bool has_condition; /* the probe side's number is less than the build side's */
  bool shared;
  uint8_t matched_before; /* a bit for each of the first build rows */
  DrawnRows probe;
  DrawnRows build;
  uint32_t output[2 * DRAWN_COLUMNS];
  uint32_t output_count;
} Case;

static Expr *call(Fixture *fixture, const char *name, Type type, Expr *left, Expr *right) {
  return expr_call(fixture->context, name, type, (ExprList){(Expr *[]){left, right}, 2}, EVAL_ANSI,
                   0);
}

static JoinSpec join_on_first(Fixture *fixture, JoinKind kind, Operator *probe, Operator *build,
                              uint32_t key_count) {
  return (JoinSpec){.kind = kind,
                    .probe = probe,
                    .probe_keys = first_columns(fixture, probe->schema, key_count),
                    .build = build,
                    .build_keys = first_columns(fixture, build->schema, key_count)};
}

static Operator *join_case(Fixture *fixture, const Case *test) {
  JoinSpec spec = join_on_first(fixture, test->kind, drawn_source(fixture, &test->probe),
                                drawn_source(fixture, &test->build), test->key_count);
  spec.output = test->output;
  spec.output_count = test->output_count;
  spec.matched = (SeracBytes){&test->matched_before, 1};
  if (test->shared) {
    spec.shared = join_table_build(spec.build, (JoinTableSpec){spec.build_keys, NULL, true});
    spec.build = NULL;
  }
  if (test->has_condition) {
    Context *context = fixture->context;
    spec.condition = call(fixture, "less", T_BOOLEAN, expr_column(context, T_INT, test->key_count),
                          expr_column(context, T_INT, test->probe.column_count + test->key_count));
  }
  return join_create(spec);
}

static bool rows_match(const Case *test, uint32_t probe_row, uint32_t build_row) {
  for (uint32_t i = 0; i < test->key_count + test->has_condition; i++) {
    int32_t probe = test->probe.draws[i][probe_row];
    int32_t build = test->build.draws[i][build_row];
    if (probe == DRAWN_NULL || build == DRAWN_NULL) {
      return test->kind == JOIN_NULL_AWARE_ANTI;
    }
    if (i < test->key_count ? probe != build : probe >= build) {
      return false;
    }
  }
  return true;
}

static void append_row(RowStore *store, const Case *test, int64_t probe_row, int64_t build_row,
                       uint8_t flag) {
  Vector values[2 * DRAWN_COLUMNS];
  for (uint32_t i = 0; i < test->output_count; i++) {
    uint32_t column = test->output[i];
    values[i] = column == JOIN_FLAG_COLUMN ? vector_flat(T_BOOLEAN, &flag, NULL)
                : column < test->probe.column_count
                    ? drawn_value(&test->probe, column, probe_row)
                    : drawn_value(&test->build, column - test->probe.column_count, build_row);
  }
  row_store_append(store, &(Batch){values, test->output_count, 1, NULL});
}

/* Nested loops, which give the very order that the join must. */
static const char *naive_join(Fixture *fixture, const Case *test, Schema schema) {
  JoinKind kind = test->kind;
  RowStore store;
  row_store_init(&store, fixture->context, schema);
  bool *build_matched = CONTEXT_NEW(fixture->context, bool, test->build.row_count);
  for (uint32_t probe = 0; probe < test->probe.row_count; probe++) {
    bool matched = false;
    for (uint32_t build = 0; build < test->build.row_count; build++) {
      if (rows_match(test, probe, build)) {
        matched = true;
        build_matched[build] = true;
        if (kind <= JOIN_FULL_OUTER) {
          append_row(&store, test, probe, build, true);
        }
      }
    }
    bool is_outer = kind == JOIN_PROBE_OUTER || kind == JOIN_FULL_OUTER;
    if (kind == JOIN_PROBE_EXISTENCE ||
        ((is_outer || join_filters_probe(kind)) && matched == (kind == JOIN_PROBE_SEMI))) {
      append_row(&store, test, probe, -1, matched);
    }
  }
  for (uint32_t build = 0; join_marks_build(kind) && build < test->build.row_count; build++) {
    bool matched = build_matched[build] || (build < 8 && (test->matched_before >> build & 1));
    if (kind == JOIN_BUILD_EXISTENCE || matched == (kind == JOIN_BUILD_SEMI)) {
      append_row(&store, test, -1, build, matched);
    }
  }
  Batch rows = row_store_batch(&store);
  return fixture_format(fixture, &rows);
}

static void add_to_both(Fixture *fixture, Case *test, Vector pool) {
  DrawnRows *sides[] = {&test->probe, &test->build};
  for (uint32_t i = 0; i < 2; i++) {
    Order order = (Order)random_below(fixture, ORDER_COUNT);
    drawn_add_column(fixture, sides[i], pool, order, random_below(fixture, 3) == 0);
  }
}

/* Makes the first build key unique, though shuffled if asked. */
static void make_unique(Fixture *fixture, DrawnRows *build, bool shuffled) {
  build->row_count = MIN(build->row_count, build->pools[0].entry_count);
  for (uint32_t i = 0; i < build->row_count; i++) {
    uint32_t other = shuffled ? random_below(fixture, i + 1) : i;
    build->draws[0][i] = build->draws[0][other];
    build->draws[0][other] = (int32_t)(i * build->pools[0].entry_count / build->row_count);
  }
}

static Case random_case(Fixture *fixture, JoinKind kind) {
  static const uint32_t sizes[] = {0, 1, 9, 60, 60, 200, 200};
  static const uint32_t key_counts[] = {0, 1, 1, 1, 1, 1, 2, 2, 2, 3};
  bool null_aware = kind == JOIN_NULL_AWARE_ANTI;
  Case test = {.kind = kind,
               .key_count = null_aware ? 1 : key_counts[random_below(fixture, 10)],
               .has_condition = !null_aware && random_below(fixture, 2),
               .shared = random_below(fixture, 2),
               .matched_before = (uint8_t)random_below(fixture, 256)};
  test.probe.row_count = sizes[random_below(fixture, COUNT_OF(sizes))];
  test.build.row_count = sizes[random_below(fixture, COUNT_OF(sizes))];
  for (uint32_t i = 0; i < test.key_count; i++) {
    add_to_both(fixture, &test, pool_random(fixture, 1 + random_below(fixture, i == 0 ? 150 : 4)));
  }
  add_to_both(fixture, &test, pool_create(fixture, T_INT, 10, SPREAD_DENSE));
  add_to_both(fixture, &test, pool_random(fixture, 100));
  if (random_below(fixture, 3) == 0) {
    make_unique(fixture, &test.build, random_below(fixture, 2));
  }
  for (uint32_t i = 0; i < 2 * test.probe.column_count; i++) {
    bool hidden = i < test.probe.column_count ? join_filters_build(kind) : join_filters_probe(kind);
    if (!hidden && random_below(fixture, 2)) {
      test.output[test.output_count++] = i;
    }
  }
  if (join_has_flag(kind)) {
    test.output[test.output_count++] = JOIN_FLAG_COLUMN;
  }
  return test;
}

static void random_cases_match_the_reference(void **state) {
  (void)state;
  for (uint32_t seed = 0; seed < 1800; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = (uint64_t)seed << 32;
    randomize_execution(fixture);
    Case test = random_case(fixture, (JoinKind)(seed % (JOIN_BUILD_EXISTENCE + 1)));
    Operator *join = join_case(fixture, &test);
    const char *actual = fixture_drain(fixture, join, false);
    if (strcmp(actual, naive_join(fixture, &test, join->schema)) != 0) {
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
  JoinTable *table = join_table_build(
      source, (JoinTableSpec){first_columns(fixture, source->schema, 1), NULL, true});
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
  join_table_release(table, fixture->context);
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
  spec.condition =
      call(fixture, "less", T_BOOLEAN, zero, call(fixture, "quotient", T_LONG, six, divisor));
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
  spec.site = 7;
  Operator *join = join_create(spec);
  assert_string_equal(fixture_format(fixture, operator_next(join)), "1|1;3|null;2|2");
  assert_false(context_try(fixture->context, drain, join));
  assert_int_equal(context_error(fixture->context)->site, 7);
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
  *key = call(fixture, "add", T_INT, *key, *key);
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
    Case test = random_case(fixture, kind);
    drain(join_case(fixture, &test));
  }
}

static void every_failed_allocation_is_a_clean_error(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_each_kind);
}

static void memory_is_budgeted_and_returned(void **state) {
  Fixture *fixture = *state;
  Case test = {.kind = JOIN_BUILD_ANTI, .key_count = 1, .output = {1}, .output_count = 1};
  test.probe.row_count = 1;
  test.build.row_count = 300000;
  add_to_both(fixture, &test, pool_create(fixture, T_LONG, 1000, SPREAD_SPARSE));
  Operator *joins[] = {join_case(fixture, &test), join_case(fixture, &test)};
  int64_t before = context_used_bytes(fixture->context);
  drain(joins[0]);
  assert_true(context_used_bytes(fixture->context) < before + (64 << 10));
  context_charge(fixture->context, fixture->budget_bytes - before - (2 << 20));
  assert_false(context_try(fixture->context, drain, joins[1]));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_MEMORY);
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
      FIXTURE_TEST(memory_is_budgeted_and_returned),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
