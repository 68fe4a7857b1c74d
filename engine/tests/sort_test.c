#include "varied_rows.h"

#include "exec/sort/sort.h"

static SortKeys one_key(Fixture *fixture, Expr *key, SortOrder order) {
  Expr **items = ARENA_NEW(&fixture->arena, Expr *, 1);
  SortOrder *orders = ARENA_NEW(&fixture->arena, SortOrder, 1);
  items[0] = key;
  orders[0] = order;
  return (SortKeys){{items, 1}, orders};
}

static const char *sorted_text(Fixture *fixture, Schema schema, const char *table,
                               SortOrder order) {
  Operator *source = fixture_source(fixture, fixture_batch(fixture, schema, table));
  SortKeys keys = one_key(fixture, expr_column(fixture->context, schema.types[0], 0), order);
  return fixture_drain(fixture, sort_create(source, keys, SORT_NO_LIMIT), false);
}

static void nan_is_greatest_and_zeros_tie(void **state) {
  const char *table = "nan|1;0|2;null|3;inf|4;-0|5;-inf|6;0|7";
  assert_string_equal(sorted_text(*state, SCHEMA(T_DOUBLE, T_INT), table, (SortOrder){0}),
                      "-inf|6;0|2;-0|5;0|7;inf|4;nan|1;null|3");
  assert_string_equal(
      sorted_text(*state, SCHEMA(T_FLOAT, T_INT), table, (SortOrder){true, true, false}),
      "null|3;nan|1;inf|4;0|2;-0|5;0|7;-inf|6");
}

static void random_rows_sort_as_a_naive_stable_sort_does(void **state) {
  (void)state;
  static const uint32_t batch_rows[] = {1, 7, 300, 4096};
  static const uint64_t limits[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, 1, 10, 400, 1U << 31};
  for (uint32_t seed = 0; seed < 400; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    fixture->execution.batch_rows = batch_rows[seed % COUNT_OF(batch_rows)];
    uint32_t count = varied_below(fixture, seed % 4 == 0 ? 400 : 2500);
    Batch rows = varied_rows(fixture, varied_schema(), count);
    SortKeys keys = varied_keys(fixture, varied_schema());
    uint64_t limit = limits[varied_below(fixture, COUNT_OF(limits))];
    Batch expected = varied_sorted(fixture, &keys, rows);
    expected.row_count = (uint32_t)MIN(count, limit);
    varied_assert_equal(varied_collect(sort_create(varied_source(fixture, rows), keys, limit)),
                        expected);
    fixture_destroy(fixture);
  }
}

/* Rows of one long column that counts down to 1. */
static Batch countdown(Fixture *fixture, uint32_t count) {
  int64_t *values = ARENA_NEW(&fixture->arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = count - i;
  }
  Vector *column = ARENA_NEW(&fixture->arena, Vector, 1);
  *column = vector_flat(T_LONG, values, NULL);
  return (Batch){column, 1, count, NULL};
}

static void computed_keys_stay_with_their_rows(void **state) {
  Fixture *fixture = *state;
  Expr *column = expr_column(fixture->context, T_LONG, 0);
  const int64_t pivot = 1500;
  Expr *operands[] = {column,
                      expr_literal(fixture->context, T_LONG, (SeracBytes){(void *)&pivot, 8})};
  Expr *items[] = {
      expr_call(fixture->context, "less", T_BOOLEAN, (ExprList){operands, 2}, EVAL_LEGACY, 0),
      column};
  SortKeys keys = {{items, 2}, (SortOrder[2]){{0}}};
  Operator *top = sort_create(varied_source(fixture, countdown(fixture, 5000)), keys, 3);
  assert_string_equal(fixture_drain(fixture, top, false), "1500;1501;1502");
}

static void rows_without_keys_or_columns_keep_their_count(void **state) {
  Fixture *fixture = *state;
  Batch rows = {.row_count = 3000};
  SortKeys none = {0};
  Operator *all = sort_create(varied_source(fixture, rows), none, SORT_NO_LIMIT);
  assert_int_equal(varied_collect(all).row_count, 3000);
  assert_int_equal(varied_collect(sort_create(varied_source(fixture, rows), none, 5)).row_count, 5);
}

static void strings_that_differ_only_after_a_megabyte(void **state) {
  Fixture *fixture = *state;
  const uint32_t size = 1 << 20;
  const uint8_t *zeros = arena_allocate_zeroed(&fixture->arena, size);
  StringView *strings = ARENA_NEW(&fixture->arena, StringView, 4);
  for (uint32_t i = 0; i < 4; i++) {
    strings[i] = string_view(zeros, size - i);
  }
  Vector column = vector_flat(T_STRING, strings, NULL);
  SortKeys keys = one_key(fixture, expr_column(fixture->context, T_STRING, 0), (SortOrder){0});
  Operator *source = fixture_source(fixture, (Batch){&column, 1, 4, NULL});
  varied_assert_equal(varied_collect(sort_create(source, keys, SORT_NO_LIMIT)),
                      (Batch){&column, 1, 4, (uint32_t[]){3, 2, 1, 0}});
}

static void top_rows_need_little_memory_even_if_each_beats_the_last(void **state) {
  Fixture *fixture = *state;
  Operator *source = fixture_source(fixture, countdown(fixture, 500000));
  SortKeys keys = one_key(fixture, expr_column(fixture->context, T_LONG, 0), (SortOrder){0});
  int64_t before = context_peak_bytes(fixture->context);
  assert_string_equal(fixture_drain(fixture, sort_create(source, keys, 3), false), "1;2;3");
  assert_in_range(context_peak_bytes(fixture->context) - before, 0, 256 << 10);
}

static void a_finished_sort_has_freed_its_rows(void **state) {
  Fixture *fixture = *state;
  Operator *source = fixture_source(fixture, countdown(fixture, 100000));
  SortKeys keys = one_key(fixture, expr_column(fixture->context, T_LONG, 0), (SortOrder){0});
  int64_t before = context_used_bytes(fixture->context);
  Operator *sort = sort_create(source, keys, SORT_NO_LIMIT);
  while (operator_next(sort) != NULL) {
  }
  assert_int_equal(sort->metrics->rows, 100000);
  assert_in_range(context_used_bytes(fixture->context) - before, 0, 64 << 10);
}

static void run_top_rows(void *argument) {
  Fixture *fixture = argument;
  Schema schema = SCHEMA(T_STRING, T_DECIMAL(38, 0));
  Operator *source = varied_source(fixture, varied_rows(fixture, schema, 900));
  Operator *top = sort_create(source, varied_keys(fixture, schema), 40);
  assert_int_equal(varied_collect(top).row_count, 40);
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_top_rows);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(nan_is_greatest_and_zeros_tie),
      cmocka_unit_test(random_rows_sort_as_a_naive_stable_sort_does),
      FIXTURE_TEST(computed_keys_stay_with_their_rows),
      FIXTURE_TEST(rows_without_keys_or_columns_keep_their_count),
      FIXTURE_TEST(strings_that_differ_only_after_a_megabyte),
      FIXTURE_TEST(top_rows_need_little_memory_even_if_each_beats_the_last),
      FIXTURE_TEST(a_finished_sort_has_freed_its_rows),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
