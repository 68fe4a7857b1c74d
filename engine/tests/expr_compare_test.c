/* Comparisons and IN, on values whose order is known from their place in a list. */
#include "base/cpu.h"
#include "expr_support.h"

enum {
  ROWS = 301, /* some whole registers, and a tail */
  VALUES = 10
};

typedef struct {
  Type type;
  const char *ascending; /* VALUES of them */
} Ladder;

static const Ladder ladders[] = {
    {{.kind = TYPE_INT}, "-2147483648;-65536;-256;-1;0;1;255;256;65536;2147483647"},
    {{.kind = TYPE_LONG},
     "-9223372036854775807;-4294967296;-2147483649;-1;0;1;2147483648;4294967296;4294967297;"
     "9223372036854775807"},
    {{.kind = TYPE_DECIMAL, .precision = 38, .scale = 2},
     "-99999999999999999999999999999999999999;-18446744073709551616;-1;0;1;9223372036854775807;"
     "9223372036854775808;18446744073709551615;18446744073709551616;18446744073709551617"},
    {{.kind = TYPE_FLOAT}, "-inf;-3e38;-1;-1e-45;0;1e-45;1;3e38;inf;nan"},
    {{.kind = TYPE_DOUBLE}, "-inf;-1e308;-1;-5e-324;0;5e-324;1;1e308;inf;nan"},
    {{.kind = TYPE_STRING},
     ";a;abcd;abcde;abcdefghijkl;abcdefghijklm;abcdefghijkln;abcdefghijklnn;b;\xC3\xA9"},
};

static const struct {
  const char *name;
  bool answers[3]; /* for less, equal and greater */
} operators[] = {
    {"equal", {0, 1, 0}},   {"less", {1, 0, 0}},          {"less_equal", {1, 1, 0}},
    {"greater", {0, 0, 1}}, {"greater_equal", {0, 1, 1}}, {"null_safe_equal", {0, 1, 0}},
};

/* Picks rungs at random, or one rung as a constant. */
static Vector pick(Fixture *fixture, const Vector *rungs, bool constant, uint32_t *places) {
  for (uint32_t i = 0; i < ROWS; i++) {
    places[i] = constant && i > 0 ? places[0] : (uint32_t)(fixture_random(fixture) % VALUES);
  }
  if (constant) {
    return vector_constant(&fixture->arena, rungs->type, vector_value_bytes(rungs, places[0]));
  }
  return vector_take(&fixture->arena, rungs, places, ROWS);
}

static void check_operators(Fixture *fixture, const Vector *rungs, uint32_t constants) {
  uint32_t left[ROWS];
  uint32_t right[ROWS];
  Vector columns[2];
  columns[0] = pick(fixture, rungs, constants & 1, left);
  columns[1] = pick(fixture, rungs, constants & 2, right);
  for (size_t i = 0; i < COUNT_OF(operators); i++) {
    Expr *expr = CALL(operators[i].name, T_BOOLEAN, COLUMN(rungs->type, 0), COLUMN(rungs->type, 1));
    Vector result = expr_evaluate(expr, &fixture->arena, &(Batch){columns, 2, ROWS, NULL});
    for (uint32_t row = 0; row < ROWS; row++) {
      bool expected = operators[i].answers[(left[row] >= right[row]) + (left[row] > right[row])];
      assert_int_equal(*(const uint8_t *)vector_value(&result, row), expected);
    }
  }
}

static void both_paths_follow_the_order(void **state) {
  Fixture *fixture = *state;
  for (size_t i = 0; i < COUNT_OF(ladders); i++) {
    Batch rungs = fixture_batch(fixture, SCHEMA(ladders[i].type), ladders[i].ascending);
    assert_int_equal(rungs.row_count, VALUES);
    for (uint32_t round = 0; round < 64; round++) {
      cpu_allow_simd(round & 4);
      check_operators(fixture, rungs.columns, round % 4);
    }
  }
}

static void zeros_and_nans_tie(void **state) {
  Fixture *fixture = *state;
  Type types[] = {T_FLOAT, T_DOUBLE};
  uint32_t places[ROWS];
  for (uint32_t i = 0; i < ROWS; i++) {
    places[i] = i % 4;
  }
  for (uint32_t round = 0; round < 4; round++) {
    cpu_allow_simd(round & 2);
    Type type = types[round % 2];
    Batch ties = fixture_batch(fixture, SCHEMA(type, type), "0|-0;-0|0;nan|-nan;-nan|nan");
    Vector columns[] = {vector_take(&fixture->arena, &ties.columns[0], places, ROWS),
                        vector_take(&fixture->arena, &ties.columns[1], places, ROWS)};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
      Batch batch = {columns, 2, ROWS, NULL};
      expr_filter(CALL(operators[i].name, T_BOOLEAN, COLUMN(type, 0), COLUMN(type, 1)),
                  &fixture->arena, &batch);
      assert_int_equal(batch.row_count, operators[i].answers[1] ? ROWS : 0);
    }
  }
}

static void nulls_are_unknown(void **state) {
  Fixture *fixture = *state;
  Schema pair = SCHEMA(T_BOOLEAN, T_BOOLEAN);
  const char *table = "0|1;1|1;0|null;null|0;null|null";
  check_function(fixture, "less", EVAL_LEGACY, T_BOOLEAN, pair, table, "1;0;null;null;null");
  check_function(fixture, "null_safe_equal", EVAL_LEGACY, T_BOOLEAN, pair, table, "0;1;0;0;1");
  check_function(fixture, "is_null", EVAL_LEGACY, T_BOOLEAN, SCHEMA(T_INT), "1;null;2", "0;1;0");
  check_function(fixture, "is_not_null", EVAL_LEGACY, T_BOOLEAN, SCHEMA(T_INT), "1;null;2",
                 "1;0;1");
  check_function(fixture, "is_not_null", EVAL_LEGACY, T_BOOLEAN, SCHEMA(T_INT), "1;2", "1;1");
}

/* The list has `count` members, which go round the odd rungs, and perhaps a null. */
static Expr *in_odd_rungs(Fixture *fixture, const Vector *rungs, uint32_t count, bool with_null) {
  Expr **arguments = ARENA_NEW(&fixture->arena, Expr *, count + 2);
  arguments[0] = COLUMN(rungs->type, 0);
  for (uint32_t i = 0; i < count; i++) {
    SeracBytes value = vector_value_bytes(rungs, (2 * i + 1) % VALUES);
    arguments[i + 1] = expr_literal(fixture->context, rungs->type, value);
  }
  arguments[count + 1] = LITERAL(rungs->type, "null");
  return expr_call(fixture->context, "in", T_BOOLEAN, (ExprList){arguments, count + 1 + with_null},
                   EVAL_LEGACY, 0);
}

static void short_and_long_lists_agree(void **state) {
  Fixture *fixture = *state;
  for (size_t i = 0; i < COUNT_OF(ladders); i++) {
    Schema schema = SCHEMA(ladders[i].type);
    const Vector *rungs = fixture_batch(fixture, schema, ladders[i].ascending).columns;
    for (uint32_t count = 5; count <= 20; count += 15) {
      check_values(fixture, in_odd_rungs(fixture, rungs, count, false), schema,
                   ladders[i].ascending, "0;1;0;1;0;1;0;1;0;1");
      check_values(fixture, in_odd_rungs(fixture, rungs, count, true), schema, ladders[i].ascending,
                   "null;1;null;1;null;1;null;1;null;1");
    }
  }
  Batch odd = fixture_batch(fixture, SCHEMA(T_DOUBLE), "1;-0;1;-nan;1;2;1;3;1;4");
  check_values(fixture, in_odd_rungs(fixture, odd.columns, 20, false), SCHEMA(T_DOUBLE),
               "0;nan;1;null", "1;1;0;null");
  check_values(fixture, in_odd_rungs(fixture, odd.columns, 0, true), SCHEMA(T_DOUBLE), "0", "null");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(both_paths_follow_the_order),
      FIXTURE_TEST(zeros_and_nans_tie),
      FIXTURE_TEST(nulls_are_unknown),
      FIXTURE_TEST(short_and_long_lists_agree),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
