/* Functions that give whole numbers: bit operations, factorials and histogram buckets. */
#include "functions/number/integer.h"
#include "functions/number/integer_kernel.h"
#include "functions/number/real.h"

static int64_t bits_of_first(const Call *call) {
  Type type = argument_type(call, 0);
  return type.kind == TYPE_LONG ? 64 : integer_bits(type);
}

static RowOutcome bit_and(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, operands[0] & operands[1]);
}

static RowOutcome bit_or(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, operands[0] | operands[1]);
}

static RowOutcome bit_xor(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, operands[0] ^ operands[1]);
}

/* Spark counts in a long, so a negative int has at least 33 bits set. */
static RowOutcome bit_count(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  return row_gives(result, __builtin_popcountll((uint64_t)operands[0]));
}

static RowOutcome bit_get(const Call *call, const int64_t *operands, int64_t *result) {
  *result = operands[0] >> (operands[1] & 63) & 1;
  return row_fails_if(operands[1] < 0 || operands[1] >= bits_of_first(call));
}

typedef enum {
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SHIFT_RIGHT_UNSIGNED,
} Shift;

/* Java takes the distance modulo the width. */
static RowOutcome shift(const Call *call, const int64_t *operands, int64_t *result) {
  bool is_long = call->expr.type.kind == TYPE_LONG;
  int64_t distance = operands[1] & (is_long ? 63 : 31);
  uint64_t bits = is_long ? (uint64_t)operands[0] : (uint32_t)operands[0];
  if (call->variant == SHIFT_RIGHT) {
    return row_gives(result, operands[0] >> distance);
  }
  bits = call->variant == SHIFT_LEFT ? bits << distance : bits >> distance;
  return row_gives(result, is_long ? (int64_t)bits : (int32_t)bits);
}

static RowOutcome factorial(UNUSED const Call *call, const int64_t *operands, int64_t *result) {
  if (operands[0] < 0 || operands[0] > 20) {
    return ROW_IS_NULL;
  }
  *result = 1;
  for (int64_t factor = 2; factor <= operands[0]; factor++) {
    *result *= factor;
  }
  return ROW_HAS_VALUE;
}

/* The operands are a value, where the first bucket starts, where the last ends, and how many. */
static RowOutcome width_bucket(const Call *call, const int64_t *operands, int64_t *result) {
  double value = operand_as_real(call, operands, 0);
  double start = operand_as_real(call, operands, 1);
  double end = operand_as_real(call, operands, 2);
  int64_t count = operands[3];
  if (count <= 0 || count == INT64_MAX || isnan(value) || start == end || !isfinite(start) ||
      !isfinite(end)) {
    return ROW_IS_NULL;
  }
  double sign = start < end ? 1 : -1;
  if (sign * value < sign * start || sign * value >= sign * end) {
    return row_gives(result, sign * value < sign * start ? 0 : count + 1);
  }
  int64_t before = real_as_long((double)count * (value - start) / (end - start));
  return row_gives(result, (int64_t)((uint64_t)before + 1));
}

INTEGER_FUNCTION(bit_and, 2)
INTEGER_FUNCTION(bit_or, 2)
INTEGER_FUNCTION(bit_xor, 2)
INTEGER_FUNCTION(bit_count, 1)
INTEGER_FUNCTION(bit_get, 2)
INTEGER_FUNCTION(shift, 2)
INTEGER_FUNCTION(factorial, 1)
INTEGER_FUNCTION(width_bucket, 4)

const Function whole_functions[] = {
    {"bit_and", 2, prepare_bit_and, 0},
    {"bit_or", 2, prepare_bit_or, 0},
    {"bit_xor", 2, prepare_bit_xor, 0},
    {"bit_count", 1, prepare_bit_count, 0},
    {"bit_get", 2, prepare_bit_get, 0},
    {"shift_left", 2, prepare_shift, SHIFT_LEFT},
    {"shift_right", 2, prepare_shift, SHIFT_RIGHT},
    {"shift_right_unsigned", 2, prepare_shift, SHIFT_RIGHT_UNSIGNED},
    {"factorial", 1, prepare_factorial, 0},
    {"width_bucket", 4, prepare_width_bucket, 0},
    {0},
};
