/* What Spark makes of malformed CSV is tested against Spark itself, on the JVM. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "csv/numbers.h"
#include "csv/reader.h"
#include "lines_support.h"

static StringView padded(Fixture *fixture, const char *text) {
  size_t size = strlen(text);
  return string_view(memcpy(arena_allocate(&fixture->arena, size + 1), text, size + 1),
                     (uint32_t)size);
}

/* The fields of one record as a table, or its verdict. */
static const char *read_one(Fixture *fixture, const Serac__CsvFormat *format, Schema schema,
                            const char *record) {
  StringView *text = ARENA_NEW(&fixture->arena, StringView, 1);
  *text = padded(fixture, record);
  Vector *fields = ARENA_NEW(&fixture->arena, Vector, schema.count);
  uint8_t verdict = RECORD_PARSED;
  CsvReader *reader = csv_reader_create(fixture->context, format, schema);
  csv_read(reader, &fixture->arena, (Records){text, 1}, fields, &verdict);
  if (verdict != RECORD_PARSED) {
    return verdict == RECORD_SKIPPED ? "dropped" : "host";
  }
  return fixture_format(fixture, &(Batch){fields, schema.count, 1});
}

static void quotes_are_read_as_spark_reads_them(void *argument) {
  Fixture *fixture = argument;
  Serac__CsvFormat *format = csv_default_format(fixture, 2);
  Schema two = SCHEMA(T_STRING, T_STRING);
  assert_string_equal(read_one(fixture, format, two, "\"a,b\",\"\""), "a,b|null");
  assert_string_equal(read_one(fixture, format, two, "\"a\\\"\\\\\\b\",5\" disk"),
                      "a\"\\\\b|5\" disk");
  assert_string_equal(read_one(fixture, format, two, "\"a\"\"b,c\""), "\"a\"\"b|c\"");
  assert_string_equal(read_one(fixture, format, two, "\"a\" ,b,c"), "a|b");
  assert_string_equal(read_one(fixture, format, two, "a,\"never closed"), "host");
  format->syntax->escape = '"';
  format->syntax->trims_leading = true;
  assert_string_equal(read_one(fixture, format, two, "\"a\"\"b,c\",  \" d\""), "a\"b,c| d");
}

static void quotes_survive_each_failed_allocation(void **state) {
  (void)state;
  fixture_fail_each_allocation(quotes_are_read_as_spark_reads_them);
}

static void only_wanted_tokens_can_be_malformed(void **state) {
  Fixture *fixture = *state;
  Serac__CsvFormat *format = csv_default_format(fixture, 2);
  Schema schema = SCHEMA(T_INT, T_DATE);
  format->columns[1] = 2;
  assert_string_equal(read_one(fixture, format, schema, "2147483648,x,1970-01-03"), "null|2");
  format->malformed = SERAC__CSV_FORMAT__MALFORMED__DROPPED;
  assert_string_equal(read_one(fixture, format, schema, " 1,x,1970-01-03"), "dropped");
  assert_string_equal(read_one(fixture, format, schema, "-2147483648"), "-2147483648|null");
  assert_string_equal(read_one(fixture, format, schema, "\u0661,,"), "host");
  assert_string_equal(read_one(fixture, format, schema, "1,,1970-02-30"), "host");
  format->has_column_count = true;
  format->column_count = 3;
  assert_string_equal(read_one(fixture, format, schema, "1,,,"), "dropped");
}

static void decimals_are_rounded_and_bounded(void **state) {
  Fixture *fixture = *state;
  Serac__CsvFormat *format = csv_default_format(fixture, 2);
  Schema schema = SCHEMA(T_DECIMAL(6, 2), T_DECIMAL(38, 20));
  assert_string_equal(read_one(fixture, format, schema, "\"-1,234.565\",12."),
                      "-123457|1200000000000000000000");
  assert_string_equal(read_one(fixture, format, schema, "9999.995,1000000000000000000"),
                      "null|null");
  assert_string_equal(read_one(fixture, format, schema, "0009999.994,.000000000000000000005"),
                      "999999|1");
  assert_string_equal(read_one(fixture, format, schema, "1.2e2,15E-20"), "12000|15");
  assert_string_equal(read_one(fixture, format, schema, "1e-3,1"), "host");
}

static void reals_are_the_nearest(void **state) {
  Fixture *fixture = *state;
  for (int i = 0; i < 200000; i++) {
    uint64_t digits = fixture_random(fixture) >> fixture_random(fixture) % 40;
    digits = i % 3 == 0 ? (digits | 0x3FF) + i % 2 : digits; /* at and beside ties */
    int exponent = i % 5 == 0 ? 0 : (int)(fixture_random(fixture) % 61) - 30;
    char text[48];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
    assert_true(real_nearest(digits, exponent, false) == strtod(text, NULL));
    assert_true(real_nearest(digits, exponent, true) == strtof(text, NULL));
  }
}

static void plain_numbers_are_read_whole(void **state) {
  Fixture *fixture = *state;
  static const char alphabet[] = "0123456789012345678901234567890123456789...-+/:\xB0\xFF";
  uint8_t *bytes = CONTEXT_NEW(fixture->context, uint8_t, 20);
  for (int i = 0; i < 200000; i++) {
    char text[20] = {0};
    size_t size = fixture_random(fixture) % 16;
    for (size_t j = 0; j < sizeof text; j++) {
      bytes[j] = (uint8_t)alphabet[fixture_random(fixture) % (sizeof alphabet - 1)];
    }
    char *end;
    double expected = strtod(memcpy(text, bytes, size), &end);
    double value;
    bool is_valid = token_real((Text){bytes, size}, false, &value) == TOKEN_VALUE;
    assert_int_equal(is_valid, size > 0 && *end == 0);
    assert_true(!is_valid || value == expected);
    int64_t whole = strtoll(text, &end, 10);
    int64_t read;
    is_valid = token_integer((Text){bytes, size}, INT64_MAX, &read) == TOKEN_VALUE;
    assert_int_equal(is_valid, size > 0 && *end == 0);
    assert_true(!is_valid || read == whole);
  }
}

static const char *draw_record(Fixture *fixture, const char *escaped_quote) {
  const char *const inner[] = {"a", "a", "bcdefghijk", ",", " ", "\\\\", "\u00e9", escaped_quote};
  Buffer record = {.context = fixture->context};
  for (uint64_t left = 1 + fixture_random(fixture) % 30; left > 0; left--) {
    bool is_quoted = fixture_random(fixture) % 2 == 0;
    buffer_append(&record, "\"", is_quoted);
    for (uint64_t parts = fixture_random(fixture) % 6; parts > 0; parts--) {
      const char *part = inner[fixture_random(fixture) % (is_quoted ? COUNT_OF(inner) : 3)];
      buffer_append(&record, part, strlen(part));
    }
    buffer_append(&record, "\"", is_quoted);
    buffer_append(&record, left > 1 ? "," : "", 1);
  }
  return (const char *)record.data;
}

/* A last token with a stray quote sends a record the slow way. */
static void every_way_cuts_alike(void **state) {
  Fixture *fixture = *state;
  Type types[20];
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    types[i] = T_STRING;
  }
  for (int i = 0; i < 1000; i++) {
    Schema schema = {types, 1 + i % COUNT_OF(types)};
    Serac__CsvFormat *format = csv_default_format(fixture, schema.count);
    format->has_column_count = true; /* so that Spark would pass over no token */
    format->syntax->escape = i % 3 == 0 ? '"' : '\\';
    const char *record = draw_record(fixture, i % 3 == 0 ? "\"\"" : "\\\"");
    char irregular[4096];
    (void)snprintf(irregular, sizeof irregular, "%s,,,,,,,,,,,,,,,,,,,,5\"", record);
    const char *expected = read_one(fixture, format, schema, irregular);
    assert_string_not_equal(expected, "host");
    cpu_allow_simd(false);
    assert_string_equal(read_one(fixture, format, schema, record), expected);
    cpu_allow_simd(true);
    assert_string_equal(read_one(fixture, format, schema, record), expected);
  }
}

static void any_columns_of_a_wide_record_are_found(void **state) {
  Fixture *fixture = *state;
  char record[1000] = "0";
  for (int i = 1; i < 200; i++) {
    (void)snprintf(record + strlen(record), sizeof ",\"199\"", i == 150 ? ",\"%d\"" : ",%d", i);
  }
  for (int first = 0; first < 199; first++) {
    Serac__CsvFormat *format = csv_default_format(fixture, 3);
    format->columns[0] = first;
    format->columns[1] = first + 1 + (int)(fixture_random(fixture) % (uint64_t)(199 - first));
    format->columns[2] = first % 4 == 0 ? 200 + first : -1;
    char expected[40];
    (void)snprintf(expected, sizeof expected, "%d|%d|null", first, format->columns[1]);
    assert_string_equal(read_one(fixture, format, SCHEMA(T_INT, T_INT, T_INT), record), expected);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(quotes_survive_each_failed_allocation),
      FIXTURE_TEST(only_wanted_tokens_can_be_malformed),
      FIXTURE_TEST(decimals_are_rounded_and_bounded),
      FIXTURE_TEST(reals_are_the_nearest),
      FIXTURE_TEST(plain_numbers_are_read_whole),
      FIXTURE_TEST(every_way_cuts_alike),
      FIXTURE_TEST(any_columns_of_a_wide_record_are_found),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
