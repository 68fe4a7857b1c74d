/* Joins by bounds. The tests of all joins cover them too, but only with their pairs in order. */
#include "join_case.h"

static void random_cases_match_the_reference(void **state) {
  (void)state;
  uint32_t checked = 0;
  for (uint32_t seed = 0; seed < 2400; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = (uint64_t)seed << 32;
    randomize_execution(fixture);
    JoinCase test = join_case_random(fixture, (JoinKind)(seed % JOIN_PROBE_SINGLE));
    if (test.condition >= CONDITION_BOUNDED) {
      test.pairs_in_order = false;
      Operator *join = join_create(join_case_spec(fixture, &test));
      if (strcmp(join_answer(fixture, join, true).rows,
                 join_case_expected(fixture, &test, join->schema, true).rows) != 0) {
        fail_msg("wrong rows with seed %u", seed);
      }
      checked++;
    }
    fixture_destroy(fixture);
  }
  assert_true(checked > 500);
}

enum {
  INTERVALS = 100000,
  LONG_ONE_IN = 20000
};

/* Intervals of width 1 at each even number, and a few that cover everything. */
static Operator *intervals(Fixture *fixture) {
  int64_t *starts = CONTEXT_NEW(fixture->context, int64_t, INTERVALS);
  int64_t *ends = CONTEXT_NEW(fixture->context, int64_t, INTERVALS);
  for (int64_t i = 0; i < INTERVALS; i++) {
    bool is_long = i % LONG_ONE_IN == 0;
    starts[i] = is_long ? -i : 2 * i;
    ends[i] = is_long ? INT64_MAX : 2 * i + 1;
  }
  Vector *columns = CONTEXT_NEW(fixture->context, Vector, 2);
  columns[0] = vector_flat(T_LONG, starts, NULL);
  columns[1] = vector_flat(T_LONG, ends, NULL);
  return fixture_source(fixture, (Batch){columns, 2, INTERVALS, NULL});
}

static void long_intervals_cost_only_their_own_pairs(void **state) {
  Fixture *fixture = *state;
  Context *context = fixture->context;
  JoinBounds bounds = {{{expr_column(context, T_LONG, 0), NULL, false, false},
                        {expr_column(context, T_LONG, 1), NULL, true, false}},
                       2};
  JoinTable *table = join_table_build(intervals(fixture), (ExprList){0}, bounds);
  bounds.items[1].value = bounds.items[0].value;
  Batch points = fixture_batch(fixture, SCHEMA(T_LONG), "-1;3;199999;200000;null");
  const uint32_t expected[] = {4, 6, 6, 5, 0};
  BoundWords words = bounds_probe_words(&bounds, &fixture->arena, &points, table->range.ranked);
  uint32_t starts[COUNT_OF(expected)] = {0};
  uint32_t ends[] = {INTERVALS, INTERVALS, INTERVALS, INTERVALS, INTERVALS};
  range_index_narrow(&table->range, words, starts, ends, points.row_count);
  for (uint32_t i = 0; i < points.row_count; i++) {
    uint32_t positions[16];
    assert_int_equal(range_index_list(&table->range, &starts[i], ends[i], words.words[1][i],
                                      COUNT_OF(positions), positions),
                     expected[i]);
  }
  join_table_release(table);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_cases_match_the_reference),
      FIXTURE_TEST(long_intervals_cost_only_their_own_pairs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
