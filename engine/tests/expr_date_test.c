/* Date functions, against the C library's calendar. */
#include <time.h>

#include "expr_support.h"

enum {
  ROWS = 20000
};

static void parts_match_the_c_library(void **state) {
  Fixture *fixture = *state;
  int32_t *days = ARENA_NEW(&fixture->arena, int32_t, ROWS);
  for (int32_t i = 0; i < ROWS; i++) {
    days[i] = i % 2 == 0 ? i * 3 / 2 - 15000 : (int32_t)fixture_random(fixture);
  }
  days[0] = INT32_MIN;
  days[1] = INT32_MAX;
  Vector column = vector_flat(T_DATE, days, NULL);
  const char *names[] = {"year",        "quarter",     "month",  "day",
                         "day_of_year", "day_of_week", "weekday"};
  for (size_t part = 0; part < COUNT_OF(names); part++) {
    Expr *expr = CALL(names[part], T_INT, COLUMN(T_DATE, 0));
    Vector result = expr_evaluate(expr, &fixture->arena, &(Batch){&column, 1, ROWS, NULL});
    for (uint32_t i = 0; i < ROWS; i++) {
      struct tm date;
      assert_non_null(gmtime_r(&(time_t){(time_t)days[i] * 86400}, &date));
      int expected[] = {date.tm_year + 1900,   date.tm_mon / 3 + 1, date.tm_mon + 1,
                        date.tm_mday,          date.tm_yday + 1,    date.tm_wday + 1,
                        (date.tm_wday + 6) % 7};
      assert_int_equal(*(const int32_t *)vector_value(&result, i), expected[part]);
    }
  }
}

static void months_end_on_their_last_day(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_DATE, T_INT);
  /* Day 10987 is 2000-01-31, and day 11016 is 2000-02-29. */
  check_function(fixture, "add_months", EVAL_ANSI, T_DATE, schema,
                 "10987|1;11016|12;11016|1;10987|-1199;0|-1;null|1",
                 "11016;11381;11045;-25509;-31;null");
  Expr *sum = CALL_IN(EVAL_ANSI, "add_months", T_DATE, COLUMN(T_DATE, 0), COLUMN(T_INT, 1));
  assert_true(raises_on(fixture, sum, schema, "2147483647|1"));
  assert_true(raises_on(fixture, sum, schema, "-2147483648|-2147483648"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(parts_match_the_c_library),
      FIXTURE_TEST(months_end_on_their_last_day),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
