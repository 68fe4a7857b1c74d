/* Arithmetic and casts at the limits of their types. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "expr_support.h"

#define INTS SCHEMA(T_INT, T_INT)
#define LONGS SCHEMA(T_LONG, T_LONG)
#define DOUBLES SCHEMA(T_DOUBLE, T_DOUBLE)
#define LEAST_LONG "-9223372036854775808"
#define GREATEST_LONG "9223372036854775807"

static void integers_reach_their_limits(void **state) {
  Fixture *fixture = *state;
  check_function(fixture, "add", EVAL_ANSI, T_INT, INTS, "2147483646|1;null|-1;-1|null",
                 "2147483647;null;null");
  check_function(fixture, "subtract", EVAL_ANSI, T_LONG, LONGS, "-1|" GREATEST_LONG ";null|1",
                 LEAST_LONG ";null");
  check_function(fixture, "quotient", EVAL_ANSI, T_LONG, LONGS, "-7|2;7|-1;null|0;null|-1",
                 "-3;-7;null;null");
  check_function(fixture, "remainder", EVAL_ANSI, T_LONG, LONGS, LEAST_LONG "|-1;-7|2", "0;-1");
  check_function(fixture, "remainder", EVAL_ANSI, T_INT, INTS, "-2147483648|-1;7|-2", "0;1");
  check_function(fixture, "pmod", EVAL_ANSI, T_INT, INTS, "-7|3;-7|-3;7|-3;-1|-2147483648",
                 "2;-1;1;2147483647");
  check_function(fixture, "abs", EVAL_ANSI, T_INT, SCHEMA(T_INT), "-3;3;null", "3;3;null");
}

static void integers_overflow_by_mode(void **state) {
  Fixture *fixture = *state;
  check_failure(fixture, "add", T_BYTE, SCHEMA(T_BYTE, T_BYTE), "127|1", "-128");
  check_failure(fixture, "multiply", T_SHORT, SCHEMA(T_SHORT, T_SHORT), "256|257", "256");
  check_failure(fixture, "subtract", T_INT, INTS, "-2147483648|1", "2147483647");
  check_failure(fixture, "add", T_LONG, LONGS, GREATEST_LONG "|1", LEAST_LONG);
  check_failure(fixture, "multiply", T_LONG, LONGS, "4294967296|4294967296", "0");
  check_failure(fixture, "quotient", T_LONG, LONGS, LEAST_LONG "|-1", LEAST_LONG);
  check_failure(fixture, "negate", T_LONG, SCHEMA(T_LONG), LEAST_LONG, LEAST_LONG);
  check_failure(fixture, "abs", T_BYTE, SCHEMA(T_BYTE), "-128", "-128");
}

static void zero_divisors_fail(void **state) {
  Fixture *fixture = *state;
  check_failure(fixture, "quotient", T_LONG, LONGS, "1|0", "null");
  check_failure(fixture, "remainder", T_INT, INTS, "1|0", "null");
  check_failure(fixture, "pmod", T_FLOAT, SCHEMA(T_FLOAT, T_FLOAT), "1|0", "null");
  check_failure(fixture, "divide", T_DOUBLE, DOUBLES, "1|-0", "null");
  check_failure(fixture, "divide", T_DECIMAL(20, 6), SCHEMA(T_DECIMAL(5, 2), T_DECIMAL(5, 2)),
                "1|0", "null");
}

static void reals_keep_their_signs(void **state) {
  Fixture *fixture = *state;
  check_function(fixture, "remainder", EVAL_ANSI, T_DOUBLE, DOUBLES, "-4|2;5.5|inf", "-0;5.5");
  check_function(fixture, "pmod", EVAL_ANSI, T_DOUBLE, DOUBLES, "-5.5|2;-1e-30|1", "0.5;0");
  check_function(fixture, "add", EVAL_ANSI, T_FLOAT, SCHEMA(T_FLOAT, T_FLOAT),
                 "16777216|1;3e38|3e38", "16777216;inf");
  check_function(fixture, "negate", EVAL_ANSI, T_DOUBLE, SCHEMA(T_DOUBLE), "0;-2", "-0;2");
  check_function(fixture, "normalize", EVAL_LEGACY, T_DOUBLE, SCHEMA(T_DOUBLE), "-0;-nan;-1",
                 "0;nan;-1");
}

static void check_cast(Fixture *fixture, Type from, Type to, const char *table,
                       const char *expected) {
  check_function(fixture, "cast", EVAL_ANSI, to, SCHEMA(from), table, expected);
}

static void casts_that_fit(void **state) {
  Fixture *fixture = *state;
  check_cast(fixture, T_LONG, T_SHORT, "-32768;32767;null", "-32768;32767;null");
  check_cast(fixture, T_LONG, T_FLOAT, "9007199791611905", "9007200328482816");
  check_cast(fixture, T_DOUBLE, T_INT, "-2147483648.9;2147483647.9", "-2147483648;2147483647");
  check_cast(fixture, T_DOUBLE, T_LONG, "9223372036854775808", GREATEST_LONG);
  check_cast(fixture, T_DOUBLE, T_BOOLEAN, "-0;nan;0.1", "0;1;1");
  check_cast(fixture, T_BOOLEAN, T_DECIMAL(3, 2), "1;0", "100;0");
  check_cast(fixture, T_DECIMAL(5, 2), T_BYTE, "-12899;12799", "-128;127");
  check_cast(fixture, T_DECIMAL(18, 2), T_DOUBLE, "-10;900719925474099301",
             "-0.10000000000000001;9007199254740994");
  check_cast(fixture, T_DECIMAL(38, 30), T_FLOAT, "16777217000000000000000000000000000001",
             "16777218");
  check_cast(fixture, T_DOUBLE, T_DECIMAL(5, 2), "1.005;-2.675;0.004999;1e-300;nan;-inf;null",
             "101;-268;0;0;null;null;null");
  check_cast(fixture, T_FLOAT, T_DECIMAL(38, 20), "0.1", "10000000149011612000");
}

static void casts_overflow_by_mode(void **state) {
  Fixture *fixture = *state;
  check_failure(fixture, "cast", T_BYTE, SCHEMA(T_INT), "128", "-128");
  check_failure(fixture, "cast", T_INT, SCHEMA(T_FLOAT), "2147483648", "2147483647");
  check_failure(fixture, "cast", T_SHORT, SCHEMA(T_DOUBLE), "1e10", "-1");
  check_failure(fixture, "cast", T_LONG, SCHEMA(T_DOUBLE), "nan", "0");
  check_failure(fixture, "cast", T_LONG, SCHEMA(T_DOUBLE), "-inf", LEAST_LONG);
  check_failure(fixture, "cast", T_LONG, SCHEMA(T_DECIMAL(30, 0)), "18446744073709551621", "5");
  check_failure(fixture, "cast", T_DECIMAL(3, 1), SCHEMA(T_INT), "100", "null");
  check_failure(fixture, "cast", T_DECIMAL(3, 1), SCHEMA(T_DOUBLE), "99.95", "null");
  check_failure(fixture, "cast", T_DECIMAL(38, 0), SCHEMA(T_DOUBLE), "1e300", "null");
  check_failure(fixture, "make_decimal", T_DECIMAL(3, 1), SCHEMA(T_LONG), "-1000", "null");
}

static void the_host_computes_rows_above_the_pole(void **state) {
  Fixture *fixture = *state;
  check_values(fixture,
               CALL("java_maths_of_two", T_DOUBLE, COLUMN(T_DOUBLE, 0), COLUMN(T_DOUBLE, 1),
                    LITERAL(T_INT, "0"), LITERAL(T_DOUBLE, "-1")),
               SCHEMA(T_DOUBLE, T_DOUBLE), "9|1;null|1;-1|1;5|0;3|-2;1|1;2|null",
               "7;null;null;5;null;-1;null");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(integers_reach_their_limits),
      FIXTURE_TEST(integers_overflow_by_mode),
      FIXTURE_TEST(zero_divisors_fail),
      FIXTURE_TEST(reals_keep_their_signs),
      FIXTURE_TEST(casts_that_fit),
      FIXTURE_TEST(casts_overflow_by_mode),
      FIXTURE_TEST(the_host_computes_rows_above_the_pole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
