/* String functions, substring search and LIKE. */
#include "base/cpu.h"
#include "expr_support.h"
#include "functions/text/search.h"

#define STRINGS SCHEMA(T_STRING, T_STRING)

static void characters_are_counted(void **state) {
  Fixture *fixture = *state;
  const char *texts = ";abcdefghijklmnopq;aé€😀;\xFF\x80z;a\xF0z;null";
  check_function(fixture, "length", EVAL_LEGACY, T_INT, SCHEMA(T_STRING), texts, "0;17;4;3;2;null");
  check_function(fixture, "length", EVAL_LEGACY, T_INT, SCHEMA(T_BINARY), texts,
                 "0;17;10;3;3;null");
  check_function(fixture, "octet_length", EVAL_LEGACY, T_INT, SCHEMA(T_STRING), "aé", "3");
}

static void substrings_clamp(void **state) {
  Fixture *fixture = *state;
  check_function(fixture, "substring", EVAL_LEGACY, T_STRING, SCHEMA(T_STRING, T_INT, T_INT),
                 "abcde|0|2;abcde|2|2147483647;abcde|-2|5;abcde|-7|3;abcde|6|1;abcde|2|-1;"
                 "abcde|-2147483648|2147483647;abcdefghijé€😀klmnopq|3|13;aé€😀|-2|1;a|null|1",
                 "ab;bcde;de;a;;;abcd;cdefghijé€😀kl;€;null");
  check_function(fixture, "substring", EVAL_LEGACY, T_BINARY, SCHEMA(T_BINARY, T_INT, T_INT),
                 "éab|3|1;éab|-3|9", "a;\xA9\x61\x62");
}

static void parts_are_found(void **state) {
  Fixture *fixture = *state;
  const char *pairs = "abc|;|a;abc|ab;abc|bc;abc|abcd;abcdefghijklmnop|abcdefghijklm;"
                      "abcdefghijklmnop|abcdx;abcdefghijklmnop|efg;null|a";
  check_function(fixture, "starts_with", EVAL_LEGACY, T_BOOLEAN, STRINGS, pairs,
                 "1;0;1;0;0;1;0;0;null");
  check_function(fixture, "ends_with", EVAL_LEGACY, T_BOOLEAN, STRINGS, pairs,
                 "1;0;0;1;0;0;0;0;null");
  check_function(fixture, "contains", EVAL_LEGACY, T_BOOLEAN, STRINGS, pairs,
                 "1;0;1;1;0;1;0;1;null");
}

static char *random_text(Fixture *fixture, const char *alphabet, size_t size) {
  char *text = arena_allocate_zeroed(&fixture->arena, size + 1);
  for (size_t i = 0; i < size; i++) {
    text[i] = alphabet[fixture_random(fixture) % strlen(alphabet)];
  }
  return text;
}

static void vector_search_matches_portable(void **state) {
  Fixture *fixture = *state;
  for (size_t round = 0; round < 5000; round++) {
    /* The text goes on past its size, where matches must be ignored. */
    const uint8_t *text = (const uint8_t *)random_text(fixture, "aaaab", 160);
    const uint8_t *needle = (const uint8_t *)random_text(fixture, "aaaab", round % 13);
    cpu_allow_simd(false);
    const uint8_t *expected = search_bytes(text, round % 149, needle, round % 13);
    cpu_allow_simd(true);
    assert_ptr_equal(search_bytes(text, round % 149, needle, round % 13), expected);
  }
}

static Expr *like(Fixture *fixture, const char *pattern, const char *escape) {
  return CALL("like", T_BOOLEAN, COLUMN(T_STRING, 0), LITERAL(T_STRING, pattern),
              LITERAL(T_STRING, escape));
}

static bool matches_by_backtracking(const char *text, const char *pattern) {
  if (*pattern == '%') {
    return matches_by_backtracking(text, pattern + 1) ||
           (*text != '\0' && matches_by_backtracking(text + 1, pattern));
  }
  if (*text == '\0' || *pattern == '\0') {
    return *text == *pattern;
  }
  return (*pattern == '_' || *pattern == *text) && matches_by_backtracking(text + 1, pattern + 1);
}

static void like_matches_backtracking(void **state) {
  Fixture *fixture = *state;
  for (size_t round = 0; round < 1000; round++) {
    const char *pattern = random_text(fixture, "aab%%_", round % 8);
    Expr *expr = like(fixture, pattern, "\\");
    for (size_t size = 0; size < 16; size++) {
      const char *text = random_text(fixture, "aab", size);
      SeracBytes bytes = {(const uint8_t *)text, size};
      Vector column = vector_constant(&fixture->arena, T_STRING, bytes);
      Batch batch = {&column, 1, 1, NULL};
      expr_filter(expr, &fixture->arena, &batch);
      assert_int_equal(batch.row_count, matches_by_backtracking(text, pattern));
    }
  }
}

static void like_knows_escapes_and_characters(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_STRING);
  check_values(fixture, like(fixture, "é%é_éé%", "é"), schema, "%_éz;a_é;%aé;null", "1;0;0;null");
  check_values(fixture, like(fixture, "a%%_", "%"), schema, "a%b;abb", "1;0");
  check_values(fixture, like(fixture, "%_z_", "\\"), schema, "😀z€;z€;éz€a;\nz\n", "1;0;0;1");
  check_values(fixture, like(fixture, "_z", "\\"), schema, "\xE2\x82z;\xF0z;\x80\x80z;\xE0\x80z",
               "1;1;0;0");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(characters_are_counted),    FIXTURE_TEST(substrings_clamp),
      FIXTURE_TEST(parts_are_found),           FIXTURE_TEST(vector_search_matches_portable),
      FIXTURE_TEST(like_matches_backtracking), FIXTURE_TEST(like_knows_escapes_and_characters),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
