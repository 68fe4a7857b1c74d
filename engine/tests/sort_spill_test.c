/* Sorts that spill: when they are told to, and when their budget runs out. */
#include "long_inputs.h"
#include "varied_rows.h"

#include "exec/sort/sort.h"

static void random_rows_sort_stably_through_any_number_of_passes(void **state) {
  (void)state;
  static const uint32_t batch_rows[] = {3, 40, 700};
  static const size_t thresholds[] = {1, 20 << 10};
  static const uint64_t limits[] = {UINT64_MAX, UINT64_MAX, 1, 300};
  for (uint32_t seed = 0; seed < 150; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    fixture->execution.batch_rows = batch_rows[seed % 3];
    fixture->execution.spill_threshold = thresholds[seed / 3 % 2];
    Batch rows = varied_rows(fixture, varied_schema(), 500 + varied_below(fixture, 700));
    SortKeys keys = varied_keys(fixture, varied_schema());
    uint64_t limit = limits[varied_below(fixture, COUNT_OF(limits))];
    Batch expected = varied_sorted(fixture, &keys, rows);
    expected.row_count = (uint32_t)MIN(rows.row_count, limit);
    Operator *sort = sort_create(varied_source(fixture, rows), keys, limit);
    varied_assert_equal(varied_collect(sort), expected);
    assert_int_equal(sort->metrics->spilled_bytes, fixture->spilled_bytes);
    assert_spilled_and_tidy(fixture);
    fixture_destroy(fixture);
  }
}

/* Has each of its batches spilled as a run, and then lets `width` runs be merged at once. */
typedef struct {
  Operator base;
  Operator *input;
  size_t width;
} RunMaker;

static bool run_maker_step(Operator *base, Batch *batch) {
  RunMaker *self = (RunMaker *)base;
  const Batch *rows = operator_next(self->input);
  base->execution->spill_threshold = rows != NULL ? 1 : (self->width * 2 + 1) << 20;
  if (rows != NULL) {
    *batch = *rows;
  }
  return rows != NULL;
}

static Operator *in_runs(Operator *input, size_t width) {
  RunMaker *self = operator_create(input->execution, sizeof *self, input->schema, run_maker_step);
  self->input = input;
  self->width = width;
  return &self->base;
}

static void wide_merges_give_their_memory_back_at_any_batch(void **state) {
  (void)state;
  for (uint32_t seed = 0; seed < 100; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    fixture->execution.batch_rows = 10 + varied_below(fixture, 50);
    Batch rows = varied_rows(fixture, varied_schema(), 1200);
    SortKeys keys = varied_keys(fixture, varied_schema());
    uint64_t limit = seed % 4 == 0 ? 700 : SORT_NO_LIMIT;
    Batch expected = varied_sorted(fixture, &keys, rows);
    expected.row_count = (uint32_t)MIN(rows.row_count, limit);
    Operator *input = in_runs(varied_source(fixture, rows), 3 + varied_below(fixture, 40));
    varied_assert_equal(
        collect_spilling_at(sort_create(input, keys, limit), 1 + varied_below(fixture, 20)),
        expected);
    assert_spilled_and_tidy(fixture);
    fixture_destroy(fixture);
  }
}

/* Rows whose number is below 2,000 come last, and the long input's key decides the rest. */
static SortKeys computed_then_plain(Fixture *fixture) {
  Context *context = fixture->context;
  const int64_t pivot = 2000;
  Expr *operands[] = {expr_column(context, T_LONG, LONG_INPUT_NUMBER),
                      expr_literal(context, T_LONG, (SeracBytes){(const uint8_t *)&pivot, 8})};
  Expr **items = CONTEXT_NEW(context, Expr *, 2);
  items[0] = expr_call(context, "less", T_BOOLEAN, (ExprList){operands, 2}, EVAL_LEGACY, 0);
  items[1] = expr_column(context, T_LONG, LONG_INPUT_KEY);
  return (SortKeys){{items, 2}, CONTEXT_NEW(context, SortOrder, 2)};
}

static Operator *sorted_input(Fixture *fixture, LongInput size, uint64_t limit) {
  return sort_create(long_input_source(fixture, size), computed_then_plain(fixture), limit);
}

/* Ascends in the stable order of those keys. */
static int64_t place_of(int64_t number) {
  return (int64_t)(number < 2000) << 62 | long_input_key(number) << 32 | number;
}

/* Checks the rows that are left, and returns the place of the last. */
static int64_t check_sorted(Operator *sort, LongInput size, uint64_t count) {
  int64_t latest = -1;
  for (const Batch *batch; (batch = next_bounded_batch(sort)) != NULL;) {
    assert_int_equal(batch->column_count, sort->schema.count);
    for (uint32_t i = 0; i < batch->row_count; i++) {
      int64_t place = place_of(long_input_check_row(batch, i, size));
      assert_true(place > latest);
      latest = place;
    }
  }
  assert_int_equal(sort->metrics->rows, count);
  return latest;
}

static void rows_of_any_shape_sort_within_a_budget(void **state) {
  (void)state;
  static const struct {
    LongInput size;
    int64_t budget_bytes;
  } cases[] = {{{1000000, 8, 0}, 6 << 20},
               {{200000, 300, 10}, 8 << 20},
               {{6000, 8, 2000}, 20 << 20},
               {{60, 3 << 20, 0}, 32 << 20}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Fixture *fixture = fixture_create();
    fixture->execution.batch_rows = 4096;
    limit_memory(fixture, cases[i].budget_bytes);
    LongInput size = cases[i].size;
    check_sorted(sorted_input(fixture, size, SORT_NO_LIMIT), size, size.row_count);
    assert_spilled_and_tidy(fixture);
    fixture_destroy(fixture);
  }
}

static void more_top_rows_than_fit_are_the_first_of_all(void **state) {
  Fixture *fixture = *state;
  const LongInput size = {400000, 200, 0};
  const uint64_t limit = 100000;
  limit_memory(fixture, 8 << 20);
  int64_t last = check_sorted(sorted_input(fixture, size, limit), size, limit);
  uint64_t not_after = 0;
  for (uint32_t number = 0; number < size.row_count; number++) {
    not_after += place_of(number) <= last;
  }
  assert_int_equal(not_after, limit);
  assert_spilled_and_tidy(fixture);
}

static void a_sort_that_is_returning_rows_frees_them_when_asked(void **state) {
  Fixture *fixture = *state;
  const LongInput size = {100000, 200, 0};
  Operator *sort = sorted_input(fixture, size, SORT_NO_LIMIT);
  operator_next(sort);
  assert_int_equal(fixture->spilled_bytes, 0);
  assert_true(context_used_bytes(fixture->context) > 20 << 20);
  fixture->execution.spill_threshold = 10 << 20;
  operator_next(sort);
  assert_in_range(context_used_bytes(fixture->context), 0, 2 << 20);
  check_sorted(sort, size, size.row_count);
  assert_spilled_and_tidy(fixture);
}

static void long_strings_leave_memory_in_small_batches(void **state) {
  Fixture *fixture = *state;
  const LongInput size = {300, 100 << 10, 0};
  check_sorted(sorted_input(fixture, size, SORT_NO_LIMIT), size, size.row_count);
  assert_int_equal(fixture->spilled_bytes, 0);
}

static void rows_without_columns_keep_their_count_on_disk(void **state) {
  Fixture *fixture = *state;
  Operator *input = varied_source(fixture, (Batch){.row_count = 3000});
  Batch rows = collect_spilling_at(sort_create(input, (SortKeys){0}, SORT_NO_LIMIT), 1);
  assert_int_equal(rows.row_count, 3000);
  assert_spilled_and_tidy(fixture);
}

/* Seven runs in two passes, and a merge that is moved to disk; then a buffer that is. */
static void spill_in_every_way(void *argument) {
  Fixture *fixture = argument;
  fixture->execution.batch_rows = 4;
  const LongInput size = {28, 20, 0};
  Operator *merged = sort_create(in_runs(long_input_source(fixture, size), 2),
                                 computed_then_plain(fixture), SORT_NO_LIMIT);
  Batch expected = collect_spilling_at(sorted_input(fixture, size, SORT_NO_LIMIT), 2);
  varied_assert_equal(collect_spilling_at(merged, 2), expected);
  assert_spilled_and_tidy(fixture);
}

static void each_allocation_read_and_write_may_fail_or_be_cancelled(void **state) {
  (void)state;
  fixture_fail_each_allocation(spill_in_every_way);
  fixture_fail_each_call(spill_in_every_way);
  cancel_at_each_spill_call(spill_in_every_way);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_rows_sort_stably_through_any_number_of_passes),
      cmocka_unit_test(wide_merges_give_their_memory_back_at_any_batch),
      cmocka_unit_test(rows_of_any_shape_sort_within_a_budget),
      FIXTURE_TEST(more_top_rows_than_fit_are_the_first_of_all),
      FIXTURE_TEST(a_sort_that_is_returning_rows_frees_them_when_asked),
      FIXTURE_TEST(long_strings_leave_memory_in_small_batches),
      FIXTURE_TEST(rows_without_columns_keep_their_count_on_disk),
      cmocka_unit_test(each_allocation_read_and_write_may_fail_or_be_cancelled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
