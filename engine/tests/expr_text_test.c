/* Text functions on garbage, which must neither crash nor break the laws that tie them together.
 * Their values are compared with Spark's under tests/expressions/text. */
#include "expr_support.h"
#include "functions/variant/variant_writer.h"

enum {
  ROWS = 2000
};

static const Type STRING = {.kind = TYPE_STRING};
static const Type STRINGS = {.kind = TYPE_ARRAY, .child_count = 1, .children = &STRING};

#define TEXT(text) LITERAL(T_STRING, text)

/* Any bytes, which the tables' syntax could not hold. */
static Expr *bytes_literal(Fixture *fixture, const char *text) {
  return expr_literal(fixture->context, T_STRING,
                      (SeracBytes){(const uint8_t *)text, strlen(text)});
}

static Vector garbage(Fixture *fixture, const char *const *pieces, size_t count, size_t most) {
  StringView *views = ARENA_NEW(&fixture->arena, StringView, ROWS);
  for (size_t row = 0; row < ROWS; row++) {
    Writer writer = writer_start(&fixture->arena, 8 * most);
    for (size_t left = fixture_random(fixture) % (most + 1); left > 0; left--) {
      write_string(&writer, pieces[fixture_random(fixture) % count]);
    }
    views[row] = writer_finish(&writer);
  }
  return vector_flat(T_STRING, views, NULL);
}

/* Two columns of broken UTF-8, then one of small integers. */
static Batch broken_rows(Fixture *fixture) {
  static const char *const pieces[] = {"a",        "b",    " ",    "%",    "_",    "\\",
                                       "=",        "4",    "$1",   "é",    "Σ",    "😀",
                                       "\xE2\x82", "\xF0", "\xC3", "\x80", "\xFF", "\xED\xA0\x80"};
  Vector *columns = ARENA_NEW(&fixture->arena, Vector, 3);
  columns[0] = garbage(fixture, pieces, COUNT_OF(pieces), 20);
  columns[1] = garbage(fixture, pieces, COUNT_OF(pieces), 3);
  int32_t *numbers = ARENA_NEW(&fixture->arena, int32_t, ROWS);
  for (size_t row = 0; row < ROWS; row++) {
    numbers[row] = (int32_t)(fixture_random(fixture) % 24) - 6;
  }
  columns[2] = vector_flat(T_INT, numbers, NULL);
  return (Batch){columns, 3, ROWS, NULL};
}

static uint32_t count_where(Fixture *fixture, Expr *condition, Batch rows) {
  expr_filter(condition, &fixture->arena, &rows);
  return rows.row_count;
}

#define ALWAYS(condition) assert_int_equal(count_where(fixture, condition, rows), ROWS)
#define ALWAYS_SAME(left, right) ALWAYS(CALL("null_safe_equal", T_BOOLEAN, left, right))
#define ALWAYS_VALID(text) ALWAYS(CALL("is_valid_utf8", T_BOOLEAN, text))
#define STRING_OF(name, ...) CALL(name, T_STRING, __VA_ARGS__)

static void encodings_round_trip(void **state) {
  Fixture *fixture = *state;
  Batch rows = broken_rows(fixture);
  Expr *text = COLUMN(T_STRING, 0);
  Expr *yes = LITERAL(T_BOOLEAN, "1");
  Expr *repaired = STRING_OF("repair_utf8_as_java", text);
  ALWAYS_SAME(STRING_OF("unhex", STRING_OF("hex", text)), text);
  ALWAYS_SAME(STRING_OF("unbase64", STRING_OF("base64", text, yes), yes), text);
  ALWAYS_SAME(STRING_OF("url_decode", STRING_OF("url_encode", text), yes), repaired);
  ALWAYS_SAME(STRING_OF("reverse_string", STRING_OF("reverse_string", repaired)), repaired);
  ALWAYS_VALID(STRING_OF("repair_utf8", text));
  ALWAYS_VALID(STRING_OF("coalesce", STRING_OF("url_decode", text, yes), TEXT("")));
  ALWAYS_VALID(STRING_OF("translate", text, COLUMN(T_STRING, 1), text));
  ALWAYS_VALID(STRING_OF("initcap", text, TEXT(""), TEXT(""), TEXT(""), TEXT("")));
  Expr *decoded = STRING_OF("unbase64", text, LITERAL(T_BOOLEAN, "0"));
  ALWAYS_SAME(STRING_OF("unbase64", STRING_OF("base64", decoded, yes), yes), decoded);
}

static void parts_lie_within_their_strings(void **state) {
  Fixture *fixture = *state;
  Batch rows = broken_rows(fixture);
  Expr *text = COLUMN(T_STRING, 0);
  Expr *part = COLUMN(T_STRING, 1);
  Expr *number = COLUMN(T_INT, 2);
  ALWAYS(CALL("contains", T_BOOLEAN, text, STRING_OF("trim_characters", text, part)));
  ALWAYS(CALL("contains", T_BOOLEAN, text, STRING_OF("substring_index", text, part, number)));
  ALWAYS(CALL("contains", T_BOOLEAN, STRING_OF("overlay", text, part, number, number), part));
  ALWAYS(CALL("starts_with", T_BOOLEAN,
              STRING_OF("concat", text, STRING_OF("repeat", part, number)),
              STRING_OF("rpad", text, number, part)));
  ALWAYS(CALL("less_equal", T_BOOLEAN, CALL("locate", T_INT, part, text, number),
              CALL("length", T_INT, STRING_OF("concat", TEXT("a"), text))));
  ALWAYS_SAME(STRING_OF("replace", text, part, part), text);
  ALWAYS_SAME(STRING_OF("concat_ws", TEXT(""), CALL("split_characters", STRINGS, text, number)),
              text);
  ALWAYS_SAME(CALL("levenshtein", T_INT, text, part, number),
              CALL("levenshtein", T_INT, part, text, number));
  ALWAYS(CALL("like_any_pattern", T_BOOLEAN, text, text, TEXT("!")));
}

static void regular_expressions_agree_with_plain_searches(void **state) {
  Fixture *fixture = *state;
  Batch rows = broken_rows(fixture);
  Expr *text = COLUMN(T_STRING, 0);
  Expr *limit = COLUMN(T_INT, 2);
  Expr *first = LITERAL(T_INT, "1");
  Expr *repaired = STRING_OF("repair_utf8_as_java", text);
  ALWAYS_SAME(
      STRING_OF("concat_ws", TEXT("/"),
                CALL("regexp_split", STRINGS, text, limit, TEXT("é"), TEXT(""))),
      STRING_OF("concat_ws", TEXT("/"), CALL("split_at_text", STRINGS, text, TEXT("é"), limit)));
  ALWAYS_SAME(STRING_OF("regexp_replace", text, TEXT("$1"), first, TEXT("(.?)"), TEXT("")),
              repaired);
  Expr *replaced =
      STRING_OF("regexp_replace", text, COLUMN(T_STRING, 1), first, TEXT("a"), TEXT(""));
  ALWAYS_VALID(STRING_OF("coalesce", replaced, TEXT("")));
}

static void undecided_searches_fail(void **state) {
  Fixture *fixture = *state;
  Expr *text = COLUMN(T_STRING, 0);
  Expr *search = CALL_IN(EVAL_ANSI, "rlike", T_BOOLEAN, text, TEXT("^(a+)+$"), TEXT("é"));
  check_values(fixture, search, SCHEMA(T_STRING), "aaa;aab;è;null", "1;0;0;null");
  assert_true(raises_on(fixture, search, SCHEMA(T_STRING), "aé"));
  assert_true(
      raises_on(fixture, search, SCHEMA(T_STRING), "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"));
}

/* The subject is too long for the stack of PCRE2's machine code. */
static void match_deeply(void *argument) {
  Fixture *fixture = argument;
  Expr *subject = STRING_OF("repeat", TEXT("ab"), LITERAL(T_INT, "20000"));
  Expr *search = CALL("rlike", T_BOOLEAN, subject, bytes_literal(fixture, "^(a|b)*$"), TEXT(""));
  int64_t before = context_used_bytes(fixture->context);
  assert_int_equal(count_where(fixture, search, (Batch){.row_count = 1}), 1);
  assert_true(context_used_bytes(fixture->context) > before + (1 << 20));
}

static void regular_expressions_use_the_context(void **state) {
  match_deeply(*state);
  fixture_fail_each_allocation(match_deeply);
}

#define INDEXED(text) text, CALL("json_index", T_BINARY, text, LITERAL(T_INT, "3"))

static void extracted_json_reads_back(void **state) {
  static const char *const pieces[] = {
      "[",  "[",  "]",   "]",   "[]",    "{'a':", "}",    ",",  "1",
      "-0", ".5", "e99", "'é'", "'\xF0", "\"",    "\\u0", "\\", "null"};
  Fixture *fixture = *state;
  Vector column = garbage(fixture, pieces, COUNT_OF(pieces), 6);
  Batch rows = {&column, 1, ROWS, NULL};
  Expr *nested = STRING_OF("concat", TEXT("["), COLUMN(T_STRING, 0), TEXT("]"));
  Expr *copy = STRING_OF("get_json_object", INDEXED(nested));
  assert_in_range(count_where(fixture, CALL("is_not_null", T_BOOLEAN, copy), rows), 100, ROWS / 2);
  ALWAYS_SAME(STRING_OF("get_json_object", INDEXED(copy)), copy);
  ALWAYS_SAME(CALL("json_array_length", T_INT, INDEXED(copy)),
              CALL("json_array_length", T_INT, INDEXED(nested)));
  Expr *every = LITERAL(T_INT, "-1");
  ALWAYS_SAME(STRING_OF("get_json_object", INDEXED(copy), every, every, every),
              STRING_OF("get_json_object", INDEXED(nested), every, every, every));
  Expr *deep = STRING_OF("repeat", TEXT("["), LITERAL(T_INT, "1000000"));
  assert_true(raises_on(fixture, CALL_IN(EVAL_ANSI, "json_array_length", T_INT, INDEXED(deep)),
                        SCHEMA(T_INT), "1"));
}

/* A packed variant as JSON, or NULL if it cannot be read. */
static const char *json_of(Fixture *fixture, Text packed) {
  VariantReader reader;
  VariantValue value = variant_open(&reader, packed);
  Writer out = writer_start(&fixture->arena, 256);
  variant_write_json(&out, &reader, &value);
  write_byte(&out, 0);
  return reader.failed ? NULL : (const char *)out.data;
}

static void damaged_variants_fail_or_copy_faithfully(void **state) {
  static const char whole[] = "\x18\0\0\0"           /* the value's size */
                              "\2\2\1\0\0\x0E\x11"   /* an object */
                              "\3\3\0\6\7\x08"       /* an array */
                              "\x20\1\x0F\0\0\0\4\0" /* 1.5, true, null */
                              "\x09hi"               /* a short string */
                              "\1\2\0\1\2ba";        /* the names */
  Fixture *fixture = *state;
  size_t copies = 0;
  for (size_t round = 0; round < 20000; round++) {
    arena_reset(&fixture->arena);
    size_t size = round % 8 == 7 ? fixture_random(fixture) % sizeof whole : sizeof whole;
    uint8_t *bytes = memcpy(arena_allocate(&fixture->arena, size), whole, sizeof whole);
    for (size_t i = 0; i < round % 4; i++) {
      bytes[fixture_random(fixture) % sizeof whole] = (uint8_t)fixture_random(fixture);
    }
    const char *json = json_of(fixture, (Text){bytes, size});
    if (round == 0) {
      assert_string_equal(json, "{\"a\":[1.5,true,null],\"b\":\"hi\"}");
    }
    VariantReader reader;
    VariantValue value = variant_open(&reader, (Text){bytes, size});
    Writer copy = writer_start(&fixture->arena, 256);
    variant_write_copy(&copy, &reader, &value);
    if (json != NULL && !reader.failed) {
      assert_string_equal(json_of(fixture, writer_text(&copy)), json);
      copies++;
    }
  }
  assert_in_range(copies, 6000, 15000);
}

/* Each array's two elements are the same next one, so there would be 2^60 values. */
static void overlapping_variants_fail_at_once(void **state) {
  Fixture *fixture = *state;
  Writer value = writer_start(&fixture->arena, 512);
  for (size_t i = 0; i < 60; i++) {
    write_text(&value, (Text){(const uint8_t[]){BASIC_ARRAY, 2, 0, 0, 0}, 5});
  }
  write_byte(&value, 0);
  StringView packed =
      pack_variant(&fixture->arena,
                   (Variant){writer_text(&value), {(const uint8_t[]){VARIANT_VERSION, 0, 0}, 3}});
  assert_null(json_of(fixture, text_of(&packed)));
}

/* The hashes are those of the Iceberg specification's appendix, without their sign bits. */
static void buckets_follow_the_specification(void **state) {
  Fixture *fixture = *state;
  const struct {
    Type type;
    const char *value;
    const char *bucket;
  } cases[] = {{T_INT, "34;null", "2017239379;null"},
               {T_LONG, "34", "2017239379"},
               {T_DECIMAL(30, 2), "1420", "1646729059"},
               {T_STRING, "iceberg", "1210000089"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Expr *bucket =
        CALL("iceberg_bucket", T_INT, COLUMN(cases[i].type, 0), LITERAL(T_INT, "2147483647"));
    check_values(fixture, bucket, SCHEMA(cases[i].type), cases[i].value, cases[i].bucket);
  }
}

static void every_form_of_input_gives_the_same(void **state) {
  Fixture *fixture = *state;
  check_function(fixture, "lpad", EVAL_ANSI, T_STRING, SCHEMA(T_STRING, T_INT, T_STRING),
                 "a|16|xé;abc|2|x;a|null|x;null|3|x", "xéxéxéxéxéxéxéxa;ab;null;null");
  check_function(fixture, "concat_ws", EVAL_LEGACY, T_STRING, SCHEMA(T_STRING, T_STRING, T_STRING),
                 "-|abcdefghijklm|n;-|null|n;null|a|b", "abcdefghijklm-n;n;null");
  check_function(fixture, "elt", EVAL_LEGACY, T_STRING, SCHEMA(T_INT, T_STRING, T_STRING),
                 "1|a|b;2|a|b;3|a|b;2|a|null", "a;b;null;null");
  check_function(fixture, "null_if_empty", EVAL_LEGACY, T_STRING, SCHEMA(T_STRING), ";a", "null;a");
  Schema sized = SCHEMA(T_STRING, T_INT);
  check_function(fixture, "read_char", EVAL_LEGACY, T_STRING, sized, "é|2;abc|2", "é ;abc");
  check_function(fixture, "write_char", EVAL_ANSI, T_STRING, sized, "é|2;a   |2", "é ;a ");
  check_function(fixture, "write_varchar", EVAL_ANSI, T_STRING, sized, "é|2;ab  |2", "é;ab");
  check_failure(fixture, "write_varchar", T_STRING, sized, "abc |2", "null");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(encodings_round_trip),
      FIXTURE_TEST(parts_lie_within_their_strings),
      FIXTURE_TEST(regular_expressions_agree_with_plain_searches),
      FIXTURE_TEST(undecided_searches_fail),
      FIXTURE_TEST(regular_expressions_use_the_context),
      FIXTURE_TEST(extracted_json_reads_back),
      FIXTURE_TEST(damaged_variants_fail_or_copy_faithfully),
      FIXTURE_TEST(overlapping_variants_fail_at_once),
      FIXTURE_TEST(buckets_follow_the_specification),
      FIXTURE_TEST(every_form_of_input_gives_the_same),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
