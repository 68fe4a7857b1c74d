/* Zones, and the parsers and printers of timestamps. Here no row can be left to Spark. */
#include "expr_support.h"

#define T_TIMESTAMP ((Type){.kind = TYPE_TIMESTAMP})

enum {
  DRAWS = 4000
};

/* Pairs of a letter and a width, or of a quote and a byte: yyyy-MM-dd HH:mm:ss.SSSSSSXXX. */
static const char PATTERN[] = "y\4'-M\2'-d\2' H\2':m\2':s\2'.S\6X\3";

static Expr *binary(Fixture *fixture, const void *bytes, size_t size) {
  return expr_literal(fixture->context, T_BINARY, (SeracBytes){bytes, size});
}

/* An hour ahead of UTC until 1970, and then with summer time from the last Sunday of March to that
 * of October, changing at 01:00 UTC. */
static Expr *zone(Fixture *fixture) {
  static const int32_t rules[] = {1,    2,    3600, 0,  0,  3600, 3,    -1,   7,
                                  3600, 3600, 7200, 10, -1, 7,    3600, 7200, 3600};
  return binary(fixture, rules, sizeof rules);
}

static Expr *print(Fixture *fixture, Expr *timestamp, const char *pattern) {
  return CALL("format_time", T_STRING, timestamp, binary(fixture, pattern, strlen(pattern)),
              zone(fixture));
}

static Expr *cast(Fixture *fixture, Expr *text) {
  return CALL_IN(EVAL_ANSI, "text_to_timestamp_or_null", T_TIMESTAMP, text, zone(fixture));
}

static Expr *parse(Fixture *fixture, EvalMode mode, Expr *text) {
  return CALL_IN(mode, "parse_time_or_null", T_TIMESTAMP, text,
                 binary(fixture, PATTERN, strlen(PATTERN)), zone(fixture));
}

static uint32_t count_where(Fixture *fixture, Expr *condition, Vector column) {
  Batch batch = {&column, 1, DRAWS, NULL};
  expr_filter(condition, &fixture->arena, &batch);
  return batch.row_count;
}

static void gaps_move_on_and_overlaps_take_the_first(void **state) {
  Fixture *fixture = *state;
  check_values(fixture, print(fixture, cast(fixture, COLUMN(T_STRING, 0)), "H\2':m\2X\3"),
               SCHEMA(T_STRING),
               "2024-03-31 01:59;2024-03-31 02:30;2024-10-27 02:30;2024-10-27 03:00;1969-07;"
               "9000-07;2024-10-27 01:30:00Z;2024-02-30;null",
               "01:59+01:00;03:30+02:00;02:30+02:00;03:00+01:00;00:00+01:00;00:00+02:00;"
               "02:30+01:00;null;null");
}

static void only_odd_texts_are_left_to_spark(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_STRING);
  Expr *by_cast = cast(fixture, COLUMN(T_STRING, 0));
  assert_true(raises_on(fixture, by_cast, schema, "12:30"));
  assert_true(raises_on(fixture, by_cast, schema, "2024-01-01 00:00:00 CET"));
  check_values(fixture, by_cast, schema, "Today;1970-1-1T0:0:1.5 -0100", "null;3601500000");
  Expr *by_pattern = parse(fixture, EVAL_ANSI, COLUMN(T_STRING, 0));
  assert_true(raises_on(fixture, by_pattern, schema, "+12024-01-01 00:00:00.0Z"));
  check_values(fixture, by_pattern, schema, "1970-01-01;1970-01-01 00:00:01.5Z", "null;1500000");
}

static void printed_timestamps_read_back(void **state) {
  Fixture *fixture = *state;
  int64_t *micros = ARENA_NEW(&fixture->arena, int64_t, DRAWS);
  for (int i = 0; i < DRAWS; i++) {
    micros[i] = (int64_t)fixture_random(fixture);
  }
  micros[0] = INT64_MIN;
  micros[1] = INT64_MAX;
  Vector column = vector_flat(T_TIMESTAMP, micros, NULL);
  Expr *original = COLUMN(T_TIMESTAMP, 0);
  Expr *text = print(fixture, original, PATTERN);
  Expr *by_cast = CALL("equal", T_BOOLEAN, original, cast(fixture, text));
  assert_int_equal(count_where(fixture, by_cast, column), DRAWS);
  for (int i = 0; i < DRAWS; i++) {
    micros[i] /= 200; /* to years of four digits */
  }
  Expr *by_pattern = CALL("equal", T_BOOLEAN, original, parse(fixture, EVAL_ANSI, text));
  assert_int_equal(count_where(fixture, by_pattern, column), DRAWS);
}

static Vector damaged_texts(Fixture *fixture) {
  static const char whole[] = "2024-02-29 12:34:56.789012+01:30";
  StringView *texts = ARENA_NEW(&fixture->arena, StringView, DRAWS);
  for (int i = 0; i < DRAWS; i++) {
    uint8_t *bytes = memcpy(ARENA_NEW(&fixture->arena, uint8_t, sizeof whole), whole, sizeof whole);
    for (int k = 0; k < i % 5; k++) {
      uint64_t draw = fixture_random(fixture);
      bytes[draw % sizeof whole] =
          (uint8_t)(k == 3 ? draw >> 40 : (uint8_t)whole[(draw >> 32) % 32]);
    }
    texts[i] = string_view(bytes, i % 2 == 0 ? strlen(whole) : fixture_random(fixture) % 32);
  }
  return vector_flat(T_STRING, texts, NULL);
}

/* A cast accepts all that the pattern does. */
static void parsers_agree_on_damaged_texts(void **state) {
  Fixture *fixture = *state;
  Vector column = damaged_texts(fixture);
  Expr *text = COLUMN(T_STRING, 0);
  Expr *by_pattern = parse(fixture, EVAL_LEGACY, text);
  Expr *by_cast = CALL("text_to_timestamp", T_TIMESTAMP, text, zone(fixture));
  uint32_t accepted = count_where(fixture, CALL("is_not_null", T_BOOLEAN, by_pattern), column);
  assert_in_range(accepted, DRAWS / 10, DRAWS / 2);
  assert_int_equal(count_where(fixture, CALL("equal", T_BOOLEAN, by_pattern, by_cast), column),
                   accepted);
  Expr *is_date = CALL("is_not_null", T_BOOLEAN, CALL("text_to_date", T_DATE, text));
  assert_in_range(count_where(fixture, is_date, column), accepted, DRAWS - 1);
}

static void sums_fail_beyond_the_last_timestamp(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_TIMESTAMP, T_INT, T_INT, T_LONG);
  Expr *sum = CALL_IN(EVAL_ANSI, "add_interval", T_TIMESTAMP, COLUMN(T_TIMESTAMP, 0),
                      COLUMN(T_INT, 1), COLUMN(T_INT, 2), COLUMN(T_LONG, 3), zone(fixture));
  check_values(fixture, sum, schema, "0|1|-31|5;9223372036854775807|0|1|-86400000001;0|null|0|0",
               "5;9223372036854775806;null");
  assert_true(raises_on(fixture, sum, schema, "9223372036854775807|2147483647|2147483647|0"));
  assert_true(raises_on(fixture, sum, schema, "-9223372036854775808|-2147483648|-2147483648|0"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(gaps_move_on_and_overlaps_take_the_first),
      FIXTURE_TEST(only_odd_texts_are_left_to_spark),
      FIXTURE_TEST(printed_timestamps_read_back),
      FIXTURE_TEST(parsers_agree_on_damaged_texts),
      FIXTURE_TEST(sums_fail_beyond_the_last_timestamp),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
