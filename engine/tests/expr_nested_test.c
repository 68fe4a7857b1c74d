/* Arrays are made from three columns of strings, and shown by joining them. */
#include "expr_support.h"

static const Type STRING = {.kind = TYPE_STRING};
static const Type STRINGS = {.kind = TYPE_ARRAY, .child_count = 1, .children = &STRING};
static const Type GRID = {.kind = TYPE_ARRAY, .child_count = 1, .children = &STRINGS};
static const Type ENTRY[] = {{.kind = TYPE_STRING}, {.kind = TYPE_STRING}};
static const Type LOOKUP = {.kind = TYPE_MAP, .child_count = 2, .children = ENTRY};
static const Type PAIR = {.kind = TYPE_STRUCT, .child_count = 2, .children = ENTRY};

#define WORD(index) COLUMN(T_STRING, index)
#define WORDS CALL("array", STRINGS, WORD(0), WORD(1), WORD(2))
#define ONLY(word) CALL("array", STRINGS, word)
#define NUMBER(text) LITERAL(T_INT, text)

static void check(Fixture *fixture, Expr *expr, const char *expected) {
  if (expr->type.kind == TYPE_ARRAY) {
    expr = CALL("array_join", T_STRING, expr, LITERAL(T_STRING, ","), LITERAL(T_STRING, "?"));
  }
  check_values(fixture, expr, SCHEMA(T_STRING, T_STRING, T_STRING),
               "b|a|b;null|longer than twelve|null;c|c|c", expected);
}

static void looks_into_values(void **state) {
  Fixture *fixture = *state;
  check(fixture, CALL("field", T_STRING, CALL("struct", PAIR, WORD(0), WORD(1)), NUMBER("0")),
        "b;null;c");
  check(fixture, CALL("element_at", T_STRING, WORDS, NUMBER("-2")), "a;longer than twelve;c");
  check(fixture, CALL("element", T_STRING, WORDS, NUMBER("3")), "null;null;null");
  check(fixture, CALL("array_position", T_LONG, WORDS, WORD(1)), "2;2;1");
  check(fixture, CALL("array_contains", T_BOOLEAN, WORDS, LITERAL(T_STRING, "a")), "1;null;0");
  Expr *map = CALL("map_from_arrays", LOOKUP, ONLY(WORD(1)), ONLY(WORD(0)));
  check(fixture, CALL("map_value", T_STRING, map, LITERAL(T_STRING, "a")), "b;null;null");
}

static void rearranges_elements(void **state) {
  Fixture *fixture = *state;
  check(fixture, CALL("array_slice", STRINGS, WORDS, NUMBER("-2"), NUMBER("5")),
        "a,b;longer than twelve,?;c,c");
  check(fixture, CALL("array_remove", STRINGS, WORDS, WORD(1)), "b,b;?,?;");
  check(fixture, CALL("array_repeat", STRINGS, WORD(0), NUMBER("2")), "b,b;?,?;c,c");
  check(fixture, CALL("array_flatten", STRINGS, CALL("array", GRID, ONLY(WORD(2)), ONLY(WORD(0)))),
        "b,b;?,?;c,c");
  check(fixture, CALL("array_reverse", STRINGS, CALL("array_sort", STRINGS, WORDS)),
        "b,b,a;longer than twelve,?,?;c,c,c");
}

static void treats_arrays_as_sets(void **state) {
  Fixture *fixture = *state;
  check(fixture, CALL("array_distinct", STRINGS, WORDS), "b,a;?,longer than twelve;c");
  check(fixture, CALL("array_except", STRINGS, WORDS, ONLY(WORD(1))), "b;?;");
  check(fixture, CALL("array_intersect", STRINGS, WORDS, ONLY(WORD(0))), "b;?;c");
  check(fixture, CALL("arrays_overlap", T_BOOLEAN, WORDS, ONLY(WORD(0))), "1;null;1");
  check(fixture, CALL("array_min", T_STRING, WORDS), "a;longer than twelve;c");
}

static void applies_lambdas(void **state) {
  Fixture *fixture = *state;
  Expr *after = expr_lambda(fixture->context, CALL("greater", T_BOOLEAN, WORD(0), WORD(2)));
  check(fixture, CALL("array_filter", STRINGS, WORDS, WORD(1), after), "b,b;;");
  check(fixture, CALL("array_exists", T_BOOLEAN, WORDS, WORD(1), after), "1;null;0");
  Expr *filled = expr_lambda(fixture->context, CALL("coalesce", T_STRING, WORD(0), WORD(2)));
  check(fixture, CALL("array_transform", STRINGS, ONLY(WORD(0)), WORD(1), filled),
        "b;longer than twelve;c");
}

static void defers_a_batch_with_odd_keys(void **state) {
  Fixture *fixture = *state;
  Expr *map = CALL_IN(EVAL_ANSI, "map_from_arrays", LOOKUP, WORDS, WORDS);
  Expr *keys = CALL("deferred", STRINGS, CALL("map_keys", STRINGS, map), ONLY(WORD(0)));
  check(fixture, keys, "b;?;c");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(looks_into_values),
      FIXTURE_TEST(rearranges_elements),
      FIXTURE_TEST(treats_arrays_as_sets),
      FIXTURE_TEST(applies_lambdas),
      FIXTURE_TEST(defers_a_batch_with_odd_keys),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
