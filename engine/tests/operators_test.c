/* Filter, project, limit, union, sample and the row source. */
#include "support.h"

#include "exec/limit.h"
#include "exec/row_source.h"
#include "exec/row_wise.h"
#include "exec/sample.h"
#include "exec/union.h"

static Operator *longs(Fixture *fixture, const char *table) {
  return fixture_source(fixture, fixture_batch(fixture, SCHEMA(T_LONG), table));
}

/* 8 DIV the input's column, which fails as host expression 5. */
static Operator *eight_divided_by(Fixture *fixture, Operator *input) {
  Context *context = fixture->context;
  int64_t eight = 8;
  Expr *operands[] = {expr_literal(context, T_LONG, (SeracBytes){(uint8_t *)&eight, sizeof eight}),
                      expr_column(context, T_LONG, 0)};
  Expr **quotient = CONTEXT_NEW(context, Expr *, 1);
  *quotient = expr_call(context, "quotient", T_LONG, (ExprList){operands, 2}, EVAL_ANSI, 5);
  return project_create(input, (ExprList){quotient, 1});
}

static void pull(void *source) {
  operator_next(source);
}

static void a_failing_row_raises_only_when_it_is_reached(void **state) {
  Fixture *fixture = *state;
  Operator *limited = limit_create(eight_divided_by(fixture, longs(fixture, "1;2;0;4")), 0, 2);
  assert_string_equal(fixture_drain(fixture, limited, false), "8;4");

  Operator *all = eight_divided_by(fixture, longs(fixture, "1;0"));
  assert_string_equal(fixture_format(fixture, operator_next(all)), "8");
  assert_false(context_try(fixture->context, pull, all));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_VALUE);
  assert_int_equal(context_error(fixture->context)->host_expression, 5);
}

static void a_filter_drops_false_and_null_and_goes_on_past_empty_batches(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 2;
  Batch rows = fixture_batch(fixture, SCHEMA(T_BOOLEAN, T_INT), "0|1;null|2;1|3;0|4;1|5");
  Expr *condition = expr_column(fixture->context, T_BOOLEAN, 0);
  Operator *filter = filter_create(fixture_source(fixture, rows), (ExprList){&condition, 1});
  assert_string_equal(fixture_drain(fixture, filter, false), "1|3;1|5");
  assert_int_equal(filter->metrics->rows, 2);
}

static void an_offset_may_span_batches(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 2;
  Operator *limit = limit_create(longs(fixture, "1;2;3;4;5;6;7"), 3, 2);
  assert_string_equal(fixture_drain(fixture, limit, false), "4;5");
}

static void a_union_drains_only_the_named_branches(void **state) {
  Fixture *fixture = *state;
  Operator *branches[] = {longs(fixture, "1"), longs(fixture, "2"), longs(fixture, "3;4")};
  static const uint32_t named[] = {2, 0};
  for (size_t i = 0; i < COUNT_OF(named); i++) {
    fixture_add_chunk(fixture, 1, (SeracBytes){(const uint8_t *)&named[i], sizeof named[i]});
  }
  assert_string_equal(fixture_drain(fixture, union_create(branches, 3, 1), false), "3;4;1");
}

static void sample_twelve_rows(void *state) {
  Fixture *fixture = state;
  fixture->execution.batch_rows = 5;
  Operator *sample = sample_create(longs(fixture, "0;1;2;3;4;5;6;7;8;9;10;11"), 2);
  assert_string_equal(fixture_drain(fixture, sample, false), "0|4;4|4;8|4");
}

static void a_sample_is_even_and_survives_failed_allocations(void **state) {
  (void)state;
  fixture_fail_each_allocation(sample_twelve_rows);
}

static void unsafe_rows_become_columns(void **state) {
  Fixture *fixture = *state;
  const uint64_t rows[] = {
      48, 0, 0xFF, (uint64_t)32 << 32 | 2, (uint64_t)40 << 32 | 2, 0x6968, 0x38FF, 32, 7, 9, 9, 9};
  fixture_add_chunk(fixture, 0, (SeracBytes){(const uint8_t *)rows, sizeof rows});
  Schema schema = SCHEMA({.kind = TYPE_BYTE}, T_STRING, T_DECIMAL(30, 0));
  Operator *source = row_source_create(&fixture->execution, schema, 0);
  assert_string_equal(fixture_drain(fixture, source, false), "-1|hi|-200;null|null|null");
}

static void a_row_that_points_outside_itself_is_refused(void **state) {
  Fixture *fixture = *state;
  const uint64_t row[] = {16, 0, (uint64_t)16 << 32 | 100};
  fixture_add_chunk(fixture, 0, (SeracBytes){(const uint8_t *)row, sizeof row});
  Schema schema = SCHEMA(T_STRING);
  assert_false(
      context_try(fixture->context, pull, row_source_create(&fixture->execution, schema, 0)));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_PLAN);
}

static void run_simple_operators(void *state) {
  a_filter_drops_false_and_null_and_goes_on_past_empty_batches(&state);
  an_offset_may_span_batches(&state);
  a_union_drains_only_the_named_branches(&state);
  unsafe_rows_become_columns(&state);
  Operator *replayed = limit_create(eight_divided_by(state, longs(state, "2;0")), 0, 1);
  assert_string_equal(fixture_drain(state, replayed, false), "4");
}

static void each_allocation_and_read_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_simple_operators);
  fixture_fail_each_call(run_simple_operators);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(a_failing_row_raises_only_when_it_is_reached),
      FIXTURE_TEST(a_filter_drops_false_and_null_and_goes_on_past_empty_batches),
      FIXTURE_TEST(an_offset_may_span_batches),
      FIXTURE_TEST(a_union_drains_only_the_named_branches),
      cmocka_unit_test(a_sample_is_even_and_survives_failed_allocations),
      FIXTURE_TEST(unsafe_rows_become_columns),
      FIXTURE_TEST(a_row_that_points_outside_itself_is_refused),
      cmocka_unit_test(each_allocation_and_read_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
