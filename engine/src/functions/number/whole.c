/* Functions that give whole numbers: bit operations, factorials and histogram buckets. */
#include "functions/number/integer.h"
#include "functions/number/real.h"
#include "functions/row.h"

static int64_t bits_of_first(const Call *call) {
  Type type = argument_type(call, 0);
  return type.kind == TYPE_LONG ? 64 : integer_bits(type);
}

static Outcome bit_and(Row *row, int64_t *result) {
  return row_gives(result, row_integer(row, 0) & row_integer(row, 1));
}

static Outcome bit_or(Row *row, int64_t *result) {
  return row_gives(result, row_integer(row, 0) | row_integer(row, 1));
}

static Outcome bit_xor(Row *row, int64_t *result) {
  return row_gives(result, row_integer(row, 0) ^ row_integer(row, 1));
}

/* Spark counts in a long, so a negative int has at least 33 bits set. */
static Outcome bit_count(Row *row, int64_t *result) {
  return row_gives(result, __builtin_popcountll((uint64_t)row_integer(row, 0)));
}

static Outcome bit_get(Row *row, int64_t *result) {
  *result = row_integer(row, 0) >> (row_integer(row, 1) & 63) & 1;
  return row_valid_if(row_integer(row, 1) >= 0 && row_integer(row, 1) < bits_of_first(row->call));
}

typedef enum {
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SHIFT_RIGHT_UNSIGNED,
} Shift;

/* Java takes the distance modulo the width. */
static Outcome shift(Row *row, int64_t *result) {
  bool is_long = row->call->expr.type.kind == TYPE_LONG;
  int64_t distance = row_integer(row, 1) & (is_long ? 63 : 31);
  uint64_t bits = is_long ? (uint64_t)row_integer(row, 0) : (uint32_t)row_integer(row, 0);
  if (row->call->variant == SHIFT_RIGHT) {
    return row_gives(result, row_integer(row, 0) >> distance);
  }
  bits = row->call->variant == SHIFT_LEFT ? bits << distance : bits >> distance;
  return row_gives(result, is_long ? (int64_t)bits : (int32_t)bits);
}

static Outcome factorial(Row *row, int64_t *result) {
  if (row_integer(row, 0) < 0 || row_integer(row, 0) > 20) {
    return ROW_NULL;
  }
  *result = 1;
  for (int64_t factor = 2; factor <= row_integer(row, 0); factor++) {
    *result *= factor;
  }
  return ROW_VALUE;
}

/* The operands are a value, where the first bucket starts, where the last ends, and how many. */
static Outcome width_bucket(Row *row, int64_t *result) {
  double value = row_real(row, 0);
  double start = row_real(row, 1);
  double end = row_real(row, 2);
  int64_t count = row_integer(row, 3);
  if (count <= 0 || count == INT64_MAX || isnan(value) || start == end || !isfinite(start) ||
      !isfinite(end)) {
    return ROW_NULL;
  }
  double sign = start < end ? 1 : -1;
  if (sign * value < sign * start || sign * value >= sign * end) {
    return row_gives(result, sign * value < sign * start ? 0 : count + 1);
  }
  int64_t before = real_as_long((double)count * (value - start) / (end - start));
  return row_gives(result, (int64_t)((uint64_t)before + 1));
}

KERNEL(bit_and, INTEGER, LIVE_ROWS)
KERNEL(bit_or, INTEGER, LIVE_ROWS)
KERNEL(bit_xor, INTEGER, LIVE_ROWS)
KERNEL(bit_count, INTEGER, LIVE_ROWS)
KERNEL(bit_get, INTEGER, LIVE_ROWS)
KERNEL(shift, INTEGER, LIVE_ROWS)
KERNEL(factorial, INTEGER, LIVE_ROWS)
KERNEL(width_bucket, INTEGER, LIVE_ROWS)

const Function whole_functions[] = {
    {"bit_and", 2, .signature = "nn:n", .kernel = bit_and_kernel},
    {"bit_or", 2, .signature = "nn:n", .kernel = bit_or_kernel},
    {"bit_xor", 2, .signature = "nn:n", .kernel = bit_xor_kernel},
    {"bit_count", 1, .signature = "n:n", .kernel = bit_count_kernel},
    {"bit_get", 2, .signature = "nn:n", .kernel = bit_get_kernel},
    {"shift_left", 2, .variant = SHIFT_LEFT, .signature = "nn:n", .kernel = shift_kernel},
    {"shift_right", 2, .variant = SHIFT_RIGHT, .signature = "nn:n", .kernel = shift_kernel},
    {"shift_right_unsigned", 2, .variant = SHIFT_RIGHT_UNSIGNED, .signature = "nn:n",
     .kernel = shift_kernel},
    {"factorial", 1, .signature = "n:n", .kernel = factorial_kernel},
    {"width_bucket", 4, .signature = "nnnn:n", .kernel = width_bucket_kernel},
    {0},
};
