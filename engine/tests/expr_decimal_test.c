/* Decimals of random types and sizes, against school arithmetic on arrays of digits. */
#include "expr_support.h"
#include "vector/store.h"

enum {
  DIGITS = 120,
  ROWS = 6
};

typedef struct {
  bool negative;
  int digits[DIGITS]; /* lowest first */
} Big;

/* The value times ten to `shift`. */
static Big big_of(Int128 value, int shift) {
  Big big = {.negative = value < 0};
  for (Int128 rest = value < 0 ? -value : value; rest != 0; rest /= 10) {
    big.digits[shift++] = (int)(rest % 10);
  }
  return big;
}

static bool smaller(const Big *left, const Big *right) {
  int place = DIGITS - 1;
  while (place > 0 && left->digits[place] == right->digits[place]) {
    place--;
  }
  return left->digits[place] < right->digits[place];
}

/* Adds a multiple of the other's magnitude, which must not make this one's negative. */
static void accumulate(Big *big, const Big *other, int multiple, int shift) {
  int carry = 0;
  for (int i = shift; i < DIGITS; i++) {
    int sum = big->digits[i] + other->digits[i - shift] * multiple + carry + 10;
    big->digits[i] = sum % 10;
    carry = sum / 10 - 1;
  }
}

static Big big_add(Big left, Big right) {
  bool swap = smaller(&left, &right);
  Big sum = swap ? right : left;
  accumulate(&sum, swap ? &left : &right, left.negative == right.negative ? 1 : -1, 0);
  return sum;
}

static Big big_multiply(Big left, Big right) {
  Big product = {.negative = left.negative != right.negative};
  for (int i = 0; i < DIGITS; i++) {
    if (right.digits[i] != 0) {
      accumulate(&product, &left, right.digits[i], i);
    }
  }
  return product;
}

static Big big_divide(Big left, Big right, Big *remainder) {
  Big quotient = {.negative = left.negative != right.negative};
  *remainder = (Big){.negative = left.negative};
  for (int i = DIGITS - 1; i >= 0; i--) {
    memmove(remainder->digits + 1, remainder->digits, sizeof(int) * (DIGITS - 1));
    remainder->digits[0] = left.digits[i];
    for (; !smaller(remainder, &right); quotient.digits[i]++) {
      accumulate(remainder, &right, -1, 0);
    }
  }
  return quotient;
}

/* Rounds half up from `scale` digits after the point. Returns false if the type is too small. */
static bool big_round(Big big, int scale, Type type, Int128 *result) {
  int dropped = scale - type.scale;
  Int128 value = 0;
  for (int i = DIGITS - 1; i >= MIN(dropped, DIGITS); i--) {
    int digit = i < 0 ? 0 : big.digits[i];
    if (digit != 0 && i - dropped >= type.precision) {
      return false;
    }
    value = value * 10 + digit;
  }
  value += dropped > 0 && big.digits[dropped - 1] >= 5;
  *result = big.negative ? -value : value;
  return value < power_of_ten(type.precision);
}

typedef enum {
  ADD,
  SUBTRACT,
  MULTIPLY,
  CAST,
  DIVIDE,
  REMAINDER,
  PMOD,
  FUNCTIONS
} Tested;

static const char *const names[] = {"add",    "subtract",  "multiply", "cast",
                                    "divide", "remainder", "pmod"};

/* The types are the operands', then the result's. Returns false for a null. */
static bool reference(Tested function, const Type *types, Int128 left_value, Int128 right_value,
                      Int128 *result) {
  int scale = MAX(types[0].scale, types[1].scale);
  Big left = big_of(left_value, scale - types[0].scale);
  Big right = big_of(function == SUBTRACT ? -right_value : right_value, scale - types[1].scale);
  Big remainder;
  if (function >= DIVIDE && right_value == 0) {
    return false;
  }
  switch (function) {
  case ADD:
  case SUBTRACT:
    return big_round(big_add(left, right), scale, types[2], result);
  case MULTIPLY:
    return big_round(big_multiply(left, right), 2 * scale, types[2], result);
  case CAST:
    return big_round(left, scale, types[2], result);
  case DIVIDE:
    left = big_of(left_value, scale - types[0].scale + types[2].scale + 1);
    return big_round(big_divide(left, right, &remainder), types[2].scale + 1, types[2], result);
  default:
    big_divide(left, right, &remainder);
    if (function == PMOD && left.negative) {
      big_divide(big_add(remainder, right), right, &remainder);
    }
    return big_round(remainder, scale, types[2], result);
  }
}

static uint32_t below(Fixture *fixture, uint32_t limit) {
  return (uint32_t)(fixture_random(fixture) % limit);
}

static Type random_type(Fixture *fixture) {
  uint8_t precision = below(fixture, 3) == 0 ? 38 : (uint8_t)(1 + below(fixture, 38));
  uint32_t most_scale = below(fixture, 2) ? precision : MIN(precision, 4);
  return T_DECIMAL(precision, (uint8_t)below(fixture, most_scale + 1));
}

/* Favours all nines, ties, and the edge of 64 bits. */
static Int128 random_value(Fixture *fixture, uint32_t most_digits) {
  Int128 limit = power_of_ten(1 + below(fixture, most_digits));
  Int128 bits = (Int128)(fixture_random(fixture) >> 1) << 64;
  bits |= fixture_random(fixture);
  Int128 choices[] = {limit - 1, limit / 2, ((Int128)1 << 63) % limit, bits % limit, bits % limit};
  Int128 value = choices[below(fixture, COUNT_OF(choices))];
  return below(fixture, 2) ? -value : value;
}

static Vector random_column(Fixture *fixture, Type type, Int128 *values) {
  uint32_t most_digits = below(fixture, 2) ? type.precision : MIN(type.precision, 10);
  bool constant = below(fixture, 4) == 0;
  ColumnStore store;
  column_store_init(&store, fixture->context, type);
  for (uint32_t i = 0; i < ROWS; i++) {
    values[i] = constant && i > 0 ? values[0] : random_value(fixture, most_digits);
    SeracBytes bytes = {(const uint8_t *)&values[i], sizeof(Int128)};
    Vector value = vector_constant(&fixture->arena, type, bytes);
    column_store_append(&store, &value, NULL, 1);
  }
  Vector column = column_store_vector(&store);
  column.form = constant ? VECTOR_CONSTANT : VECTOR_FLAT;
  return column;
}

static void check_random_batch(Fixture *fixture, Tested function) {
  Type types[3];
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    types[i] = random_type(fixture);
  }
  if (below(fixture, 2)) { /* a scale that needs no rounding */
    int exact = function == MULTIPLY ? types[0].scale + types[1].scale
                                     : MAX(types[0].scale, types[1].scale);
    types[2].scale = (uint8_t)MIN(exact, types[2].precision);
  }
  Int128 left[ROWS];
  Int128 right[ROWS];
  Vector columns[2];
  columns[0] = random_column(fixture, types[0], left);
  columns[1] = random_column(fixture, types[1], right);
  Expr *arguments[] = {COLUMN(types[0], 0), COLUMN(types[1], 1)};
  Expr *expr = expr_call(fixture->context, names[function], types[2],
                         (ExprList){arguments, function == CAST ? 1 : 2}, EVAL_TRY, 0);
  Vector result = expr_evaluate(expr, &fixture->arena, &(Batch){columns, 2, ROWS, NULL});
  assert_true(result.storage == STORAGE_INT64 || type_is_wide_decimal(types[2]));
  result = vector_widen(&fixture->arena, &result, ROWS);
  for (uint32_t i = 0; i < ROWS; i++) {
    Int128 expected = 0;
    bool valid = reference(function, types, left[i], right[i], &expected);
    assert_int_equal(vector_is_null(&result, i), !valid);
    assert_true(!valid || *(const Int128 *)vector_value(&result, i) == expected);
  }
}

static void results_are_exact(void **state) {
  for (int round = 0; round < 400 * FUNCTIONS; round++) {
    check_random_batch(*state, (Tested)(round % FUNCTIONS));
  }
}

static void wide_types_stay_in_64_bits_while_they_can(void **state) {
  Fixture *fixture = *state;
  Type price = T_DECIMAL(32, 4);
  Type rate = T_DECIMAL(16, 2);
  Expr *product =
      CALL_IN(EVAL_ANSI, "multiply", T_DECIMAL(38, 6), COLUMN(price, 0), COLUMN(rate, 1));
  Batch small = fixture_batch(fixture, SCHEMA(price, rate), "4611686018427387903|2");
  Batch large = fixture_batch(fixture, SCHEMA(price, rate), "4611686018427387904|2");
  assert_int_equal(expr_evaluate(product, &fixture->arena, &small).storage, STORAGE_INT64);
  assert_int_equal(expr_evaluate(product, &fixture->arena, &large).storage, STORAGE_INT128);
  check_values(fixture, product, SCHEMA(price, rate), "3|5;null|7;4611686018427387904|2",
               "15;null;9223372036854775808");
  check_failure(fixture, "multiply", T_DECIMAL(38, 6), SCHEMA(price, rate),
                "10000000000000000000000000000000|10000000", "null");
}

static void signs_and_quotients(void **state) {
  Fixture *fixture = *state;
  Type wide = T_DECIMAL(38, 1);
  check_function(fixture, "negate", EVAL_LEGACY, wide, SCHEMA(wide), "-9223372036854775808;5;null",
                 "9223372036854775808;-5;null");
  check_function(fixture, "abs", EVAL_LEGACY, wide, SCHEMA(wide), "-5;5", "5;5");
  check_function(fixture, "quotient", EVAL_ANSI, T_LONG, SCHEMA(wide, T_DECIMAL(3, 2)),
                 "-79|200;184467440737095516210|100", "-3;5");
  check_failure(fixture, "quotient", T_LONG, SCHEMA(wide, T_DECIMAL(3, 2)),
                "10000000000000000000000000000000000000|1", "null");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(results_are_exact),
      FIXTURE_TEST(wide_types_stay_in_64_bits_while_they_can),
      FIXTURE_TEST(signs_and_quotients),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
