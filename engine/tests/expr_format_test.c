/* Styled numbers, against the C library and at the limits of a style. */
#include <math.h>
#include <stdio.h>

#include "expr_support.h"

enum {
  DRAWS = 3000
};

static Expr *styled(Fixture *fixture, const char *function, Type type, const char *digits,
                    const char *group) {
  Expr *none = expr_literal(fixture->context, T_STRING, (SeracBytes){(const uint8_t *)"", 0});
  Expr *zero = LITERAL(T_INT, "0");
  Expr *places = LITERAL(T_INT, digits);
  return CALL(function, T_STRING, COLUMN(type, 0), none, LITERAL(T_STRING, "-"), none, none,
              LITERAL(T_INT, "1"), places, places, LITERAL(T_INT, group), zero, zero);
}

static const StringView *print_all(Fixture *fixture, Expr *call, const double *values) {
  Vector column = vector_flat(T_DOUBLE, values, NULL);
  return expr_evaluate(call, &fixture->arena, &(Batch){&column, 1, DRAWS, NULL}).values;
}

/* Within 15 digits, DecimalFormat rounds the value itself, as C does. */
static void near_ties_round_as_their_values_do(void **state) {
  Fixture *fixture = *state;
  double *values = ARENA_NEW(&fixture->arena, double, DRAWS);
  for (int i = 0; i < DRAWS; i++) {
    values[i] = ((double)(fixture_random(fixture) >> (24 + i % 36)) * 5 - 20) / 1000;
  }
  const StringView *texts =
      print_all(fixture, styled(fixture, "decimal_format", T_DOUBLE, "2", "0"), values);
  for (int i = 0; i < DRAWS; i++) {
    char expected[32];
    assert_int_equal(texts[i].size, snprintf(expected, sizeof expected, "%.2f", values[i]));
    assert_memory_equal(string_data(&texts[i]), expected, texts[i].size);
  }
}

static void the_longest_styles_have_room_for_every_double(void **state) {
  Fixture *fixture = *state;
  double *values = ARENA_NEW(&fixture->arena, double, DRAWS);
  for (int i = 0; i < DRAWS; i++) {
    values[i] = ldexp(-1.5, i % 2097 - 1073);
  }
  const StringView *fixed =
      print_all(fixture, styled(fixture, "printf_fixed", T_DOUBLE, "100", "1"), values);
  const StringView *scientific =
      print_all(fixture, styled(fixture, "printf_scientific", T_DOUBLE, "100", "0"), values);
  for (int i = 0; i < DRAWS; i++) {
    int whole = snprintf(NULL, 0, "%.0f", floor(-values[i]));
    assert_int_equal(fixed[i].size, 2 * whole + 101);
    assert_int_equal(scientific[i].size, snprintf(NULL, 0, "%.100e", values[i]));
  }
}

static void results_do_not_depend_on_the_form_of_vectors(void **state) {
  Fixture *fixture = *state;
  Type wide = T_DECIMAL(38, 3);
  check_values(fixture, styled(fixture, "decimal_format", wide, "2", "3"), SCHEMA(wide),
               "0;-5;null;1234015;99999999999999999999999999999999999999",
               "0.00;-0.00;null;1,234.02;100,000,000,000,000,000,000,000,000,000,000,000.00");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(near_ties_round_as_their_values_do),
      FIXTURE_TEST(the_longest_styles_have_room_for_every_double),
      FIXTURE_TEST(results_do_not_depend_on_the_form_of_vectors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
