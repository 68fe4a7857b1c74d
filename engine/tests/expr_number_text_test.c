/* Numbers to and from text, against the C library and on garbage. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "expr_support.h"
#include "functions/cast/real_text.h"

enum {
  DRAWS = 5000
};

static const char *print(Fixture *fixture, char *text, double value, bool is_float) {
  uint8_t *end = real_to_text(fixture->context, (uint8_t *)text, value, is_float);
  assert_true(end - (uint8_t *)text < SERAC_REAL_TEXT_BYTES);
  *end = 0;
  return text;
}

static double parse(const char *text, bool as_float) {
  double value;
  const uint8_t *bytes = (const uint8_t *)text;
  assert_true(real_from_text((Reader){bytes, bytes + strlen(text)}, as_float, &value));
  return value;
}

static double draw_real(Fixture *fixture, bool is_float) {
  uint64_t bits = fixture_random(fixture);
  float narrow;
  double wide;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&wide, &bits, sizeof wide);
  double value = is_float ? narrow : wide;
  return fabs(value) > 0x1p-126 && fabs(value) < 0x1p24 ? fabs(value) : 1;
}

static void the_host_prints_where_javas_differ(void **state) {
  static const struct {
    double value;
    bool is_float;
    const char *text;
  } cases[] = {{2e23, false, "1.9999999999999998E23"},
               {0x1p-44, false, "5.6843418860808015E-14"},
               {0x1p-1074, false, "4.9406564584124654E-324"},
               {3e20F, true, "3.00000006E20"},
               {3e10F, true, "3.0000001E10"},
               {0x1p30, true, "1.07374182E9"},
               {-0.001, false, "-0.001"},
               {1200, false, "1200.0"},
               {1e7, false, "1.0E7"},
               {3e-300, false, "3.0E-300"},
               {0.1F, true, "0.1"}};
  char text[SERAC_REAL_TEXT_BYTES];
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_string_equal(print(*state, text, cases[i].value, cases[i].is_float), cases[i].text);
  }
}

/* The nearest number of two or more digits that reads back. */
static void shortest_by_trial(char *text, size_t size, double value, bool is_float) {
  for (int places = 1; places < 17; places++) {
    (void)snprintf(text, size, "%.*e", places, value);
    if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == value) {
      break;
    }
  }
}

static void printed_reals_read_back_and_are_shortest(void **state) {
  Fixture *fixture = *state;
  for (int i = 0; i < DRAWS; i++) {
    bool is_float = i % 2 == 0;
    double value = draw_real(fixture, is_float);
    char text[SERAC_REAL_TEXT_BYTES];
    char expected[SERAC_REAL_TEXT_BYTES];
    assert_true(parse(print(fixture, text, value, is_float), is_float) == value);
    shortest_by_trial(expected, sizeof expected, value, is_float);
    assert_true(strtold(text, NULL) == strtold(expected, NULL));
  }
}

static void digits_beyond_the_buffer_still_break_a_tie(void **state) {
  (void)state;
  char text[2000];
  for (int last = 0; last < 2; last++) {
    (void)snprintf(text, sizeof text, "9007199254740993.%01900d", last);
    assert_true(parse(text, false) == 0x1p53 + 2 * last);
  }
}

/* Whatever garbage is taken for a number prints as a text that gives the same number. */
static void garbage_is_refused_or_reads_back(void **state) {
  Fixture *fixture = *state;
  static const char alphabet[] = "0019999..+-eEpx f\xd9\xa3\xff";
  StringView *texts = ARENA_NEW(&fixture->arena, StringView, DRAWS);
  for (int i = 0; i < DRAWS; i++) {
    uint32_t size = fixture_random(fixture) % (i % 2 == 0 ? 6 : 50);
    uint8_t *bytes = ARENA_NEW(&fixture->arena, uint8_t, size);
    for (uint32_t k = 0; k < size; k++) {
      bytes[k] = alphabet[fixture_random(fixture) % (i % 4 == 1 ? 7 : sizeof alphabet)];
    }
    texts[i] = string_view(bytes, size);
  }
  Vector column = vector_flat(T_STRING, texts, NULL);
  Type types[] = {T_BYTE, T_LONG, T_FLOAT, T_DOUBLE, T_DECIMAL(38, 9), T_DECIMAL(5, 5)};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    Expr *number = CALL("text_to_number", types[i], COLUMN(T_STRING, 0));
    Expr *again = CALL("text_to_number", types[i], CALL("number_to_text", T_STRING, number));
    Batch same = {&column, 1, DRAWS, NULL};
    expr_filter(CALL("null_safe_equal", T_BOOLEAN, number, again), &fixture->arena, &same);
    assert_int_equal(same.row_count, DRAWS);
    expr_filter(CALL("is_not_null", T_BOOLEAN, number), &fixture->arena, &same);
    assert_in_range(same.row_count, 20, DRAWS - 20);
  }
}

static void results_do_not_depend_on_the_form_of_vectors(void **state) {
  Fixture *fixture = *state;
  check_function(fixture, "number_to_text", EVAL_LEGACY, T_STRING, SCHEMA(T_DECIMAL(38, 8)),
                 "0;-12;null;-99999999999999999999999999999999999999",
                 "0E-8;-1.2E-7;null;-999999999999999999999999999999.99999999");
  check_function(fixture, "greatest", EVAL_LEGACY, T_INT, SCHEMA(T_INT, T_INT),
                 "1|2;2|1;null|-3;-4|null;null|null", "2;2;-3;-4;null");
  check_function(fixture, "nanvl", EVAL_LEGACY, T_DOUBLE, SCHEMA(T_DOUBLE, T_DOUBLE),
                 "nan|2;1|null;null|3;nan|null", "2;1;null;null");
  check_function(fixture, "shift_left", EVAL_LEGACY, T_INT, SCHEMA(T_INT, T_INT),
                 "1|31;1|33;null|1;-1|-1", "-2147483648;2;null;-2147483648");
  Type wide = T_DECIMAL(38, 2);
  check_values(fixture,
               CALL("round_half_even", T_DECIMAL(37, 0), COLUMN(wide, 0), LITERAL(T_INT, "-1")),
               SCHEMA(wide), "1500;-2500;null;2501", "20;-20;null;30");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(the_host_prints_where_javas_differ),
      FIXTURE_TEST(printed_reals_read_back_and_are_shortest),
      FIXTURE_TEST(digits_beyond_the_buffer_still_break_a_tie),
      FIXTURE_TEST(garbage_is_refused_or_reads_back),
      FIXTURE_TEST(results_do_not_depend_on_the_form_of_vectors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
