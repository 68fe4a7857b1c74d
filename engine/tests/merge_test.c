/* The clauses of a MERGE, its row ids, and the z-order key. */
#include "expr_support.h"

#include "exec/draw.h"
#include "exec/memory.h"
#include "exec/merge/merge_rows.h"
#include "exec/merge/row_id_set.h"
#include "exec/row_wise.h"

#define WIDE T_DECIMAL(30, 0)

enum {
  IS_LIVE,
  HAS_SOURCE,
  HAS_TARGET,
  ROW_ID,
  NUMBER,
  NAME,
  OLD_AMOUNT,
  NEW_AMOUNT
};

/* The joined rows that are live: batches with a selection. */
static Operator *joined(Fixture *fixture, const char *table) {
  const Schema schema =
      SCHEMA(T_BOOLEAN, T_BOOLEAN, T_BOOLEAN, T_LONG, T_INT, T_STRING, WIDE, WIDE);
  Expr **condition = CONTEXT_NEW(fixture->context, Expr *, 1);
  *condition = COLUMN(T_BOOLEAN, IS_LIVE);
  return filter_create(fixture_source(fixture, fixture_batch(fixture, schema, table)),
                       (ExprList){condition, 1});
}

static Expr *number_is(Fixture *fixture, const char *value) {
  return CALL("equal", T_BOOLEAN, COLUMN(T_INT, NUMBER), LITERAL(T_INT, value));
}

/* Fails for a number of zero. */
static Expr *remainder_of_ten(Fixture *fixture) {
  return CALL_IN(EVAL_ANSI, "remainder", T_INT, LITERAL(T_INT, "10"), COLUMN(T_INT, NUMBER));
}

static ExprList output(Fixture *fixture, Expr *action, uint32_t amount) {
  Expr **values = CONTEXT_NEW(fixture->context, Expr *, 3);
  values[0] = action;
  values[1] = COLUMN(T_STRING, NAME);
  values[2] = COLUMN(WIDE, amount);
  return (ExprList){values, 3};
}

typedef struct {
  const char *rows;
  int64_t counts[3];
} Result;

/* Matches numbered 0 are deleted, those numbered 1 are split, and the others updated. Rows of the
 * source are inserted, and rows of the target are copied if they are numbered 0. */
static Result merge(Fixture *fixture, const char *table) {
  SeracMetrics slots[3] = {0};
  SeracMetrics *counters[] = {&slots[0], &slots[1], &slots[2]};
  Expr *always = LITERAL(T_BOOLEAN, "1");
  const ExprList outputs[] = {output(fixture, LITERAL(T_INT, "-1"), OLD_AMOUNT),
                              output(fixture, LITERAL(T_INT, "-2"), NEW_AMOUNT),
                              output(fixture, remainder_of_ten(fixture), NEW_AMOUNT),
                              output(fixture, LITERAL(T_INT, "null"), NEW_AMOUNT),
                              output(fixture, LITERAL(T_INT, "-1"), OLD_AMOUNT)};
  const MergeClause clauses[] = {
      {number_is(fixture, "0"), MERGE_BOTH, 0, NULL, &counters[0], 1},
      {number_is(fixture, "1"), MERGE_BOTH, 2, &outputs[0], &counters[1], 2},
      {always, MERGE_BOTH, 1, &outputs[2], &counters[1], 1},
      {always, MERGE_SOURCE_ONLY, 1, &outputs[3], NULL, 0},
      {number_is(fixture, "0"), MERGE_TARGET_ONLY, 1, &outputs[4], NULL, 0}};
  MergeSpec spec = {.schema = SCHEMA(T_INT, T_STRING, WIDE),
                    .has_source = COLUMN(T_BOOLEAN, HAS_SOURCE),
                    .has_target = COLUMN(T_BOOLEAN, HAS_TARGET),
                    .clauses = clauses,
                    .clause_count = COUNT_OF(clauses),
                    .row_id = COLUMN(T_LONG, ROW_ID),
                    .host_expression = TEST_HOST_EXPRESSION + 1};
  const char *rows = fixture_drain(fixture, merge_rows_create(joined(fixture, table), spec), false);
  return (Result){rows, {slots[0].rows, slots[1].rows, slots[2].rows}};
}

static const char *const EVERY_KIND = "1|1|1|1|1|split|1|2;"
                                      "1|1|1|2|0|deleted|3|4;"
                                      "0|1|1|2|7|not live|5|6;"
                                      "1|0|1|3|0|copied, with a long name|7|8;"
                                      "1|1|null|null|0|inserted|null|9;"
                                      "1|0|1|4|5|meets no condition|1|1;"
                                      "1|0|0|null|0|has no side|1|1;"
                                      "1|1|1|5|7|updated|10|100000000000000000000";

static void check_one_batch(void *state) {
  Result result = merge(state, EVERY_KIND);
  assert_string_equal(result.rows, "-1|split|1;-1|copied, with a long name|7;null|inserted|9;"
                                   "3|updated|100000000000000000000;-2|split|2");
  assert_memory_equal(result.counts, ((int64_t[]){1, 2, 1}), sizeof result.counts);
}

static void rows_keep_their_order_and_meet_only_their_own_clause(void **state) {
  Fixture *fixture = *state;
  check_one_batch(fixture);
  fixture_fail_each_allocation(check_one_batch);
  fixture->execution.batch_rows = 1;
  assert_string_equal(merge(fixture, EVERY_KIND).rows,
                      "-1|split|1;-2|split|2;-1|copied, with a long name|7;null|inserted|9;"
                      "3|updated|100000000000000000000");
}

static void match_twice(void *fixture) {
  merge(fixture, "1|1|1|64|0|a|1|1;1|1|1|0|0|b|1|1;1|1|1|65|0|c|1|1;1|1|1|64|0|a|1|1");
}

static void a_second_match_fails_in_any_batch(void **state) {
  Fixture *fixture = *state;
  for (uint32_t rows = 1; rows <= 4; rows++) {
    fixture->execution.batch_rows = rows;
    assert_false(context_try(fixture->context, match_twice, fixture));
    assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_VALUE);
    assert_int_equal(context_error(fixture->context)->host_expression, TEST_HOST_EXPRESSION + 1);
  }
}

static void the_set_knows_scattered_ids_of_many_tasks(void **state) {
  Fixture *fixture = *state;
  enum {
    COUNT = 20000
  };
  uint64_t *ids = CONTEXT_NEW(fixture->context, uint64_t, COUNT);
  for (uint64_t i = 0; i < COUNT; i++) {
    ids[i] = (fixture_random(fixture) % 500) << 33 | i * 3;
  }
  RowIdSet *set = row_id_set_create(joined(fixture, EVERY_KIND));
  for (uint32_t start = 0; start < COUNT; start += 1000) {
    assert_true(row_id_set_add(set, &fixture->arena, ids + start, 1000));
  }
  for (uint32_t i = 0; i < COUNT; i += 97) {
    assert_false(row_id_set_add(set, &fixture->arena, ids + i, 1));
    assert_true(row_id_set_add(set, &fixture->arena, &(uint64_t){ids[i] + 1}, 1));
  }
  assert_true(row_id_set_finish(set));
}

/* Adds ids that share no word, then one more. Returns whether all were found to be distinct. */
static bool are_distinct(Fixture *fixture, uint64_t count, uint64_t last) {
  RowIdSet *set = row_id_set_create(joined(fixture, EVERY_KIND));
  Arena arena = {.context = fixture->context};
  uint64_t ids[100];
  for (uint64_t first = 0; first < count; first += COUNT_OF(ids)) {
    for (uint64_t i = 0; i < COUNT_OF(ids); i++) {
      ids[i] = (first + i) * 200;
    }
    arena_reset(&arena);
    assert_true(row_id_set_add(set, &arena, ids, COUNT_OF(ids)));
    memory_settle(&fixture->execution);
  }
  assert_true(row_id_set_add(set, &arena, &last, 1));
  return row_id_set_finish(set);
}

static void spill_a_few_ids(void *state) {
  Fixture *fixture = state;
  fixture->execution.spill_threshold = 1;
  assert_false(are_distinct(fixture, 200, 400));
}

/* So many ids that each of the first parts is too large, and is parted again. */
static void the_set_spills_and_still_finds_a_repeat(void **state) {
  Fixture *fixture = *state;
  fixture->execution.spill_threshold = 1 << 20;
  assert_true(are_distinct(fixture, 2200000, 201));
  assert_false(are_distinct(fixture, 2200000, 200));
  assert_in_range(context_peak_bytes(fixture->context), 0, 24 << 20);
  assert_null(fixture->spill_files);
  fixture_fail_each_allocation(spill_a_few_ids);
}

static void live_rows_are_numbered_from_the_first_id(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 3;
  const uint64_t first = (uint64_t)1 << 33;
  fixture_add_chunk(fixture, 0, (SeracBytes){(const uint8_t *)&first, sizeof first});
  Expr *condition = COLUMN(T_BOOLEAN, 0);
  Batch rows = fixture_batch(fixture, SCHEMA(T_BOOLEAN, T_STRING), "0|a;1|b;1|c;1|d");
  Operator *live = filter_create(fixture_source(fixture, rows), (ExprList){&condition, 1});
  assert_string_equal(fixture_drain(fixture, draw_create(live, DRAW_ROW_ID, 0), false),
                      "1|b|8589934592;1|c|8589934593;1|d|8589934594");
}

static Expr *z_order(Fixture *fixture, Type left, Type right, const char *text, const char *size) {
  return CALL("hex", T_STRING,
              CALL("iceberg_z_order", T_BINARY, COLUMN(left, 0), COLUMN(right, 1),
                   LITERAL(T_INT, text), LITERAL(T_INT, size)));
}

/* CompactionTest compares keys of every type with Iceberg's own. */
static void z_order_takes_bits_in_turn_until_a_column_runs_out(void **state) {
  Fixture *fixture = *state;
  check_values(fixture, z_order(fixture, T_INT, T_STRING, "1", "9"), SCHEMA(T_INT, T_STRING),
               "5|ab;-1|null;null|\xC3\xA9",
               "940100000000000005;2AAAFFFFFFFFFFFFFF;"
               "000000000000000000");
  check_values(fixture, z_order(fixture, T_DOUBLE, T_BOOLEAN, "8", "3"),
               SCHEMA(T_DOUBLE, T_BOOLEAN), "2|1;-2|0", "E00100;0AAAAA");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(rows_keep_their_order_and_meet_only_their_own_clause),
      FIXTURE_TEST(a_second_match_fails_in_any_batch),
      FIXTURE_TEST(the_set_knows_scattered_ids_of_many_tasks),
      FIXTURE_TEST(the_set_spills_and_still_finds_a_repeat),
      FIXTURE_TEST(live_rows_are_numbered_from_the_first_id),
      FIXTURE_TEST(z_order_takes_bits_in_turn_until_a_column_runs_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
