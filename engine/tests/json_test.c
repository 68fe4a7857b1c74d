/* The reader of JSON, and the thinning of lines. Spark is the oracle for the functions. */
#include "base/cpu.h"
#include "functions/json/json_values.h"
#include "support.h"
#include "json/witnesses.h"

/* A copy after which lie bytes that would continue it. */
static Text padded(Fixture *fixture, const char *text, size_t size) {
  uint8_t *copy = ARENA_NEW(&fixture->arena, uint8_t, size);
  memset(copy + size, "\"1]\\"[size % 4], MEMORY_PADDING);
  return (Text){memcpy(copy, text, size), size};
}

static Text index_of(Fixture *fixture, Text text, unsigned dialect) {
  Writer index = writer_start(&fixture->arena, 0);
  Writer scratch = writer_start(&fixture->arena, 0);
  json_index(&index, &scratch, text, dialect);
  return writer_text(&index);
}

static JsonStatus status_of(Fixture *fixture, const char *json, size_t size, unsigned dialect) {
  Text text = padded(fixture, json, size);
  cpu_allow_simd(false);
  Text portable = index_of(fixture, text, dialect);
  cpu_allow_simd(true);
  assert_true(text_equal(index_of(fixture, text, dialect), portable));
  return json_open(text, portable, NULL).status;
}

static void no_prefix_of_a_document_is_fine(void **state) {
  static const char json[] = "{\"a string that is longer than any vector\": [12345678901234567890, "
                             "-1.5e-3, true, null, {}], \"\\u00e9\\n\xC3\xA9\":{\"b\":[[\"\"]]}}";
  assert_int_equal(status_of(*state, json, 0, 0), JSON_BLANK);
  for (size_t size = 1; size < strlen(json); size++) {
    assert_in_range(status_of(*state, json, size, 0), JSON_CUT, JSON_MALFORMED);
  }
  assert_int_equal(status_of(*state, json, strlen(json), 0), JSON_FINE);
}

static void the_dialect_decides(void **state) {
  static const struct {
    const char *json;
    JsonDialect dialect;
    JsonStatus without;
    JsonStatus with;
  } cases[] = {{"{'a':'\"'}", JSON_SINGLE_QUOTES, JSON_MALFORMED, JSON_FINE},
               {"[\"\t\"]", JSON_RAW_CONTROLS, JSON_MALFORMED, JSON_FINE},
               {"[NaN,-Infinity]", JSON_NON_NUMBERS, JSON_MALFORMED, JSON_FINE},
               {"[01]", JSON_MORE_SYNTAX, JSON_MALFORMED, JSON_UNUSUAL},
               {"[\"\xFF\"]", JSON_FROM_BYTES, JSON_FINE, JSON_UNUSUAL},
               {"[{\"a\":1,\"\\u0061\":2}]", JSON_UNIQUE_NAMES, JSON_FINE, JSON_UNUSUAL},
               {"{\"a\":{\"a\":1},\"b\":2}", JSON_UNIQUE_NAMES, JSON_FINE, JSON_FINE}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    size_t size = strlen(cases[i].json);
    assert_int_equal(status_of(*state, cases[i].json, size, 0), cases[i].without);
    assert_int_equal(status_of(*state, cases[i].json, size, cases[i].dialect), cases[i].with);
  }
}

static void a_document_past_a_limit_is_left_at_once(void **state) {
  Fixture *fixture = *state;
  size_t size = 17 << 20;
  uint8_t *brackets = memset(arena_allocate(&fixture->arena, size), '[', size);
  for (; size > 1000; size /= 100) {
    Text index = index_of(fixture, (Text){brackets, size}, 0);
    assert_int_equal(json_open((Text){brackets, size}, index, NULL).status, JSON_UNUSUAL);
    assert_in_range(index.size, 0, 5000);
  }
}

static void only_lines_that_may_change_the_schema_are_kept(void **state) {
  static const struct {
    const char *line;
    bool kept;
  } lines[] = {{"{\"a\":1,\"b\":[{\"c\":\"\"}]}", true},
               {"{\"b\":[{\"c\":null},{}],\"a\":-9223372036854775808}", false},
               {"{\"a\":9223372036854775808}", true},
               {"{\"a\":-9999999999999999999}", false},
               {"{\"b\":[{\"c\":\"x\"}]}", true},
               {"{\"b\":[{\"a\":1}]}", true},
               {"{\"a\":1,\"a\":1}", true},
               {"{\"a\":1,\"a\":1.5}", true},
               {"{\"a\":1.5}", true},
               {" ", false},
               {"{\"a\":", true},
               {"oops", false},
               {"[{\"a\":1}]", true},
               {"{\"a\":2}", false},
               {"{\"A\":2}", true},
               {"{\"a\":2}", true}};
  Fixture *fixture = *state;
  RecordParser *witnesses = json_witnesses_create(fixture->context, 0);
  for (size_t i = 0; i < COUNT_OF(lines); i++) {
    StringView *text = ARENA_NEW(&fixture->arena, StringView, 1);
    *text = text_view(padded(fixture, lines[i].line, strlen(lines[i].line)));
    Vector field;
    uint8_t verdict;
    witnesses->parse(witnesses, &fixture->arena, (Records){text, 1}, &field, &verdict);
    assert_int_equal(verdict, lines[i].kept ? RECORD_PARSED : RECORD_SKIPPED);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(no_prefix_of_a_document_is_fine),
      FIXTURE_TEST(the_dialect_decides),
      FIXTURE_TEST(a_document_past_a_limit_is_left_at_once),
      FIXTURE_TEST(only_lines_that_may_change_the_schema_are_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
