/* Logic, conditionals, which rows reach an argument, and the dictionary cache. */
#include "expr_support.h"

#define BOOLEANS SCHEMA(T_BOOLEAN, T_BOOLEAN)
#define LONGS SCHEMA(T_LONG, T_LONG)

/* 12 DIV the column, under ANSI. */
static Expr *twelve_over(Fixture *fixture, uint32_t column) {
  return CALL_IN(EVAL_ANSI, "quotient", T_LONG, LITERAL(T_LONG, "12"), COLUMN(T_LONG, column));
}

static Expr *positive(Fixture *fixture, Expr *value) {
  return CALL("greater", T_BOOLEAN, value, LITERAL(T_LONG, "0"));
}

static void logic_has_three_values(void **state) {
  Fixture *fixture = *state;
  const char *pairs = "0|0;0|1;0|null;1|0;1|1;1|null;null|0;null|1;null|null";
  check_function(fixture, "and", EVAL_LEGACY, T_BOOLEAN, BOOLEANS, pairs,
                 "0;0;0;0;1;null;0;null;null");
  check_function(fixture, "or", EVAL_LEGACY, T_BOOLEAN, BOOLEANS, pairs,
                 "0;1;null;1;1;1;null;1;null");
  Expr *left = COLUMN(T_BOOLEAN, 0);
  Expr *right = COLUMN(T_BOOLEAN, 1);
  Expr *different =
      CALL("or", T_BOOLEAN, CALL("and", T_BOOLEAN, left, CALL("not", T_BOOLEAN, right)),
           CALL("and", T_BOOLEAN, right, right, CALL("not", T_BOOLEAN, left)));
  check_values(fixture, different, BOOLEANS, pairs, "0;1;null;1;0;null;null;null;null");
}

static void decided_rows_do_not_raise(void **state) {
  Fixture *fixture = *state;
  Expr *first = positive(fixture, COLUMN(T_LONG, 0));
  Expr *risky = positive(fixture, twelve_over(fixture, 1));
  Expr *both = CALL("and", T_BOOLEAN, first, risky);
  Expr *either = CALL("or", T_BOOLEAN, first, risky);
  check_values(fixture, both, LONGS, "0|0;1|3;1|-3;null|3", "0;1;0;null");
  check_values(fixture, either, LONGS, "1|0;0|3;0|-3;null|-3", "1;1;0;null");
  assert_true(raises_on(fixture, both, LONGS, "null|0"));
  assert_true(raises_on(fixture, either, LONGS, "null|0"));
}

static void branches_see_only_their_rows(void **state) {
  Fixture *fixture = *state;
  Expr *choice =
      CALL("case", T_LONG, positive(fixture, COLUMN(T_LONG, 0)), twelve_over(fixture, 0),
           positive(fixture, twelve_over(fixture, 1)), COLUMN(T_LONG, 0), LITERAL(T_LONG, "9"));
  check_values(fixture, choice, LONGS, "4|0;0|1;null|1;0|-1;0|null;6|0", "3;0;null;9;9;2");
  assert_true(raises_on(fixture, choice, LONGS, "4|0;0|0"));
  Expr *first = CALL("coalesce", T_LONG, COLUMN(T_LONG, 0), twelve_over(fixture, 1));
  check_values(fixture, first, LONGS, "5|0;null|4;null|null", "5;3;null");
  assert_true(raises_on(fixture, first, LONGS, "5|1;null|0"));
}

static void branches_mix_decimal_widths(void **state) {
  Fixture *fixture = *state;
  Type wide = T_DECIMAL(38, 0);
  Expr *first = CALL("coalesce", wide, COLUMN(wide, 0), COLUMN(wide, 1), LITERAL(wide, "-7"));
  check_values(fixture, first, SCHEMA(wide, wide), "-1|2;null|-99999999999999999999;null|null",
               "-1;-99999999999999999999;-7");
}

static void operands_follow_sparks_order(void **state) {
  Fixture *fixture = *state;
  Expr *other = COLUMN(T_LONG, 0);
  Expr *risky = twelve_over(fixture, 1);
  check_values(fixture, CALL("add", T_LONG, other, risky), LONGS, "null|0;1|4", "null;4");
  assert_true(raises_on(fixture, CALL("add", T_LONG, risky, other), LONGS, "null|0"));
  check_values(fixture, CALL("remainder", T_LONG, risky, other), LONGS, "null|0;0|0;5|1",
               "null;null;2");
  assert_true(raises_on(fixture, CALL("remainder", T_LONG, other, risky), LONGS, "null|0"));
}

static void an_overflowed_sum_is_reported(void **state) {
  Fixture *fixture = *state;
  Expr *required = CALL_IN(EVAL_ANSI, "require_value", T_LONG, COLUMN(T_LONG, 0));
  check_values(fixture, required, SCHEMA(T_LONG), "1;2", "1;2");
  assert_true(raises_on(fixture, required, SCHEMA(T_LONG), "1;null"));
  assert_null(context_error(fixture->context)->operands[0].data);
}

static void cached_entries_may_change_nullness(void **state) {
  Fixture *fixture = *state;
  Expr *value = COLUMN(T_LONG, 0);
  Expr *ratio = CALL("quotient", T_LONG, LITERAL(T_LONG, "6"), value);
  check_values(fixture, ratio, SCHEMA(T_LONG), "2;0;null", "3;null;null");
  check_values(fixture, CALL("coalesce", T_LONG, ratio, LITERAL(T_LONG, "-1")), SCHEMA(T_LONG),
               "2;0;null", "3;-1;-1");
}

static void entries_are_computed_once_they_pay(void **state) {
  Fixture *fixture = *state;
  Expr *negated = CALL("negate", T_LONG, COLUMN(T_LONG, 0));
  Vector column = fixture_batch(fixture, SCHEMA(T_LONG), "1;2;3;4").columns[0];
  column.form = VECTOR_DICTIONARY;
  column.indices = (const uint32_t[]){3, 0};
  column.entry_count = 4;
  column.dictionary_id = vector_new_dictionary_id();
  Batch batch = {&column, 1, 2, NULL};
  assert_int_equal(expr_evaluate(negated, &fixture->arena, &batch).form, VECTOR_FLAT);
  Vector second = expr_evaluate(negated, &fixture->arena, &batch);
  assert_int_equal(second.form, VECTOR_DICTIONARY);
  assert_int_equal(expr_evaluate(negated, &fixture->arena, &batch).dictionary_id,
                   second.dictionary_id);

  /* Without an id, nothing may be kept. */
  column.dictionary_id = 0;
  column.indices = (const uint32_t[]){1, 0};
  column.entry_count = 2;
  const char *tables[][2] = {{"5;6", "-6;-5"}, {"7;8", "-8;-7"}};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    column.values = fixture_batch(fixture, SCHEMA(T_LONG), tables[i][0]).columns[0].values;
    Vector values = expr_evaluate(negated, &fixture->arena, &batch);
    assert_string_equal(fixture_format(fixture, &(Batch){&values, 1, 2, NULL}), tables[i][1]);
  }
}

static void call_unknown(void *argument) {
  Fixture *fixture = argument;
  CALL("no_such_function", T_DOUBLE, COLUMN(T_DOUBLE, 0));
}

static void call_with_too_few(void *argument) {
  Fixture *fixture = argument;
  CALL("add", T_INT, COLUMN(T_INT, 0));
}

static void call_with_mixed_types(void *argument) {
  Fixture *fixture = argument;
  CALL("less", T_BOOLEAN, COLUMN(T_INT, 0), COLUMN(T_STRING, 1));
}

static void call_without_a_kernel(void *argument) {
  Fixture *fixture = argument;
  CALL("add", T_STRING, COLUMN(T_STRING, 0), COLUMN(T_STRING, 1));
}

static void bad_calls_are_plan_errors(void **state) {
  Fixture *fixture = *state;
  void (*bodies[])(void *) = {call_unknown, call_with_too_few, call_with_mixed_types,
                              call_without_a_kernel};
  for (size_t i = 0; i < COUNT_OF(bodies); i++) {
    assert_false(context_try(fixture->context, bodies[i], fixture));
    assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_PLAN);
  }
}

static void evaluate_a_pattern(void *argument) {
  Fixture *fixture = argument;
  Expr *like =
      CALL("like", T_BOOLEAN, COLUMN(T_STRING, 0), LITERAL(T_STRING, "a%"), LITERAL(T_STRING, "!"));
  check_values(fixture, like, SCHEMA(T_STRING), "ab;null", "1;null");
}

static void allocations_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(evaluate_a_pattern);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(logic_has_three_values),
      FIXTURE_TEST(decided_rows_do_not_raise),
      FIXTURE_TEST(branches_see_only_their_rows),
      FIXTURE_TEST(branches_mix_decimal_widths),
      FIXTURE_TEST(operands_follow_sparks_order),
      FIXTURE_TEST(an_overflowed_sum_is_reported),
      FIXTURE_TEST(cached_entries_may_change_nullness),
      FIXTURE_TEST(entries_are_computed_once_they_pay),
      FIXTURE_TEST(bad_calls_are_plan_errors),
      cmocka_unit_test(allocations_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
