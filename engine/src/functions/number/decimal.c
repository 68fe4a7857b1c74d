/* Decimal arithmetic, in three tiers. A batch is first tried in 64 bits, whatever its type says,
 * since most values are far smaller than their precision allows. If any row overflows, the batch is
 * done again in 128 bits, and rows that overflow those or need rounding are done in 256. */
#include "functions/number/decimal.h"

#include "functions/row.h"

typedef struct {
  Operation operation;
  uint32_t shifts[2]; /* the powers of ten that line up the operands */
  Int128 factors[2];  /* ten to those powers, for addition and subtraction */
  int exact_scale;    /* of the result before rounding */
  Int128 limit;       /* the least magnitude that does not fit the result's type */
  bool tries_int64;
} Arithmetic;

/* Divides and rounds half up. */
static bool round_quotient(bool negative, UInt256 dividend, UInt256 divisor, Int128 limit,
                           Int128 *result) {
  UInt256 quotient = uint256_divide(&dividend, divisor);
  bool up = !uint256_less(dividend, uint256_subtract(divisor, dividend));
  if (quotient.high != 0 || quotient.low >= (UInt128)limit - up) {
    return false;
  }
  Int128 magnitude = (Int128)quotient.low + up;
  *result = negative ? -magnitude : magnitude;
  return true;
}

bool decimal_round(bool negative, UInt256 magnitude, int scale, Type type, Int128 *result) {
  UInt256 divisor = {1, 0};
  if (scale <= type.scale) {
    if (!uint256_scale(&magnitude, (uint32_t)(type.scale - scale))) {
      return false;
    }
  } else if (!uint256_scale(&divisor, (uint32_t)(scale - type.scale))) {
    *result = 0;
    return true;
  }
  return round_quotient(negative, magnitude, divisor, power_of_ten(type.precision), result);
}

/* An operand with its sign apart. */
typedef struct {
  bool negative;
  UInt256 magnitude;
} Signed;

static Signed signed_add(Signed left, Signed right) {
  if (left.negative == right.negative) {
    return (Signed){left.negative, uint256_add(left.magnitude, right.magnitude)};
  }
  if (uint256_less(left.magnitude, right.magnitude)) {
    return (Signed){right.negative, uint256_subtract(right.magnitude, left.magnitude)};
  }
  return (Signed){left.negative, uint256_subtract(left.magnitude, right.magnitude)};
}

static Signed signed_remainder(Operation operation, Signed left, Signed right) {
  uint256_divide(&left.magnitude, right.magnitude);
  if (operation == OPERATION_PMOD && left.negative) {
    left = signed_add(left, right);
    uint256_divide(&left.magnitude, right.magnitude);
  }
  return left;
}

static bool compute_in_256_bits(const Call *call, Int128 left_value, Int128 right_value,
                                Int128 *result) {
  const Arithmetic *arithmetic = call->state;
  Signed left = {left_value < 0, {decimal_magnitude(left_value), 0}};
  Signed right = {right_value < 0, {decimal_magnitude(right_value), 0}};
  bool negative = left.negative != right.negative;
  /* Only a dividend can overflow here, and then no divisor brings it within 38 digits. */
  if ((call->divisor_first && right_value == 0) ||
      !uint256_scale(&left.magnitude, arithmetic->shifts[0]) ||
      !uint256_scale(&right.magnitude, arithmetic->shifts[1])) {
    return false;
  }
  Signed exact;
  switch (arithmetic->operation) {
  case OPERATION_ADD:
  case OPERATION_SUBTRACT:
    right.negative ^= arithmetic->operation == OPERATION_SUBTRACT;
    exact = signed_add(left, right);
    break;
  case OPERATION_MULTIPLY:
    exact = (Signed){negative, uint256_product(left.magnitude.low, right.magnitude.low)};
    break;
  case OPERATION_DIVIDE:
    return round_quotient(negative, left.magnitude, right.magnitude, arithmetic->limit, result);
  case OPERATION_QUOTIENT: {
    /* Spark checks for 38 digits, then keeps the low 64 bits. */
    UInt256 quotient = uint256_divide(&left.magnitude, right.magnitude);
    *result = (int64_t)(negative ? -quotient.low : quotient.low);
    return quotient.high == 0 && quotient.low < (UInt128)arithmetic->limit;
  }
  default:
    exact = signed_remainder(arithmetic->operation, left, right);
  }
  return decimal_round(exact.negative, exact.magnitude, arithmetic->exact_scale, call->expr.type,
                       result);
}

ALWAYS_INLINE bool compute_in_128_bits(const Arithmetic *arithmetic, Int128 left, Int128 right,
                                       Int128 *result) {
  if (arithmetic->operation == OPERATION_MULTIPLY) {
    return !__builtin_mul_overflow(left, right, result);
  }
  return !__builtin_mul_overflow(left, arithmetic->factors[0], &left) &&
         !__builtin_mul_overflow(right, arithmetic->factors[1], &right) &&
         !__builtin_add_overflow(left, right, result);
}

ALWAYS_INLINE Outcome compute_wide(Row *row, Int128 *result) {
  Int128 left = row_decimal(row, 0);
  Int128 right = row_decimal(row, 1);
  const Arithmetic *arithmetic = row->call->state;
  if (!row->call->divisor_first && arithmetic->exact_scale == row->call->expr.type.scale &&
      compute_in_128_bits(arithmetic, left, right, result)) {
    return row_valid_if(decimal_magnitude(*result) < (UInt128)arithmetic->limit);
  }
  return row_valid_if(compute_in_256_bits(row->call, left, right, result));
}

KERNEL(compute_wide, DECIMAL, EVERY_ROW)

/* The steps are 0 for a constant and 1 otherwise. Returns false at the first overflow. */
ALWAYS_INLINE bool multiply_rows(const int64_t *left, const int64_t *right, size_t right_step,
                                 size_t count, int64_t *results) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    int64_t product;
    if (UNLIKELY(__builtin_mul_overflow(left[i], right[i * right_step], &product))) {
      return false;
    }
    results[i] = product;
  }
  return true;
}

static bool multiply_in_64_bits(Invocation *invocation) {
  bool swap = operand_step(invocation, 0) == 0;
  const int64_t *left = invocation->operands[swap].values;
  const int64_t *right = invocation->operands[!swap].values;
  int64_t *results = invocation_output(invocation, STORAGE_INT64);
  if (operand_step(invocation, !swap) == 0) {
    return multiply_rows(left, right, 0, invocation->count, results);
  }
  return multiply_rows(left, right, 1, invocation->count, results);
}

ALWAYS_INLINE bool add_rows(const int64_t *left, int64_t left_factor, const int64_t *right,
                            int64_t right_factor, size_t right_step, size_t count,
                            int64_t *results) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    int64_t first;
    int64_t second;
    if (UNLIKELY(__builtin_mul_overflow(left[i], left_factor, &first) ||
                 __builtin_mul_overflow(right[i * right_step], right_factor, &second) ||
                 __builtin_add_overflow(first, second, &first))) {
      return false;
    }
    results[i] = first;
  }
  return true;
}

static bool add_in_64_bits(Invocation *invocation) {
  const Arithmetic *arithmetic = invocation->call->state;
  bool swap = operand_step(invocation, 0) == 0;
  const int64_t *left = invocation->operands[swap].values;
  const int64_t *right = invocation->operands[!swap].values;
  int64_t left_factor = (int64_t)arithmetic->factors[swap];
  int64_t right_factor = (int64_t)arithmetic->factors[!swap];
  int64_t *results = invocation_output(invocation, STORAGE_INT64);
  if (operand_step(invocation, !swap) == 1) {
    return add_rows(left, left_factor, right, right_factor, 1, invocation->count, results);
  }
  int64_t constant;
  return !__builtin_mul_overflow(*right, right_factor, &constant) &&
         add_rows(left, left_factor, &constant, 1, 0, invocation->count, results);
}

static void binary_kernel(Invocation *invocation) {
  const Arithmetic *arithmetic = invocation->call->state;
  if (arithmetic->tries_int64 && invocation->operands[0].storage == STORAGE_INT64 &&
      invocation->operands[1].storage == STORAGE_INT64 &&
      (arithmetic->operation == OPERATION_MULTIPLY ? multiply_in_64_bits(invocation)
                                                   : add_in_64_bits(invocation))) {
    return;
  }
  compute_wide_kernel(invocation);
}

ALWAYS_INLINE Outcome change_sign(Row *row, Int128 *result) {
  Int128 value = row_decimal(row, 0);
  *result = row->call->variant == OPERATION_ABS && value > 0 ? value : (Int128)(0 - (UInt128)value);
  return ROW_VALUE;
}

KERNEL(change_sign, DECIMAL, EVERY_ROW)

static void line_up(Arithmetic *arithmetic, Type left, Type right, Type result) {
  int common_scale = MAX(left.scale, right.scale);
  arithmetic->exact_scale = common_scale;
  if (arithmetic->operation == OPERATION_MULTIPLY) {
    arithmetic->exact_scale = left.scale + right.scale;
  } else if (arithmetic->operation == OPERATION_DIVIDE) {
    int shift = result.scale + right.scale - left.scale;
    arithmetic->shifts[shift < 0] = (uint32_t)(shift < 0 ? -shift : shift);
  } else {
    arithmetic->shifts[0] = (uint32_t)(common_scale - left.scale);
    arithmetic->shifts[1] = (uint32_t)(common_scale - right.scale);
    arithmetic->factors[0] = power_of_ten(arithmetic->shifts[0]);
    arithmetic->factors[1] = power_of_ten(arithmetic->shifts[1]);
    if (arithmetic->operation == OPERATION_SUBTRACT) {
      arithmetic->factors[1] = -arithmetic->factors[1];
    }
  }
}

/* Whether every sum, difference or product of the operands' types fits the result's. */
static bool always_fits(Operation operation, Type left, Type right, Type result) {
  int left_digits = left.precision - left.scale;
  int right_digits = right.precision - right.scale;
  int needed =
      operation == OPERATION_MULTIPLY ? left_digits + right_digits : MAX(left_digits, right_digits);
  return needed < result.precision - result.scale;
}

void decimal_prepare_arithmetic(Call *call) {
  Operation operation = (Operation)call->variant;
  Type result = call->expr.type;
  Type left = argument_type(call, 0);
  if (operation == OPERATION_NEGATE || operation == OPERATION_ABS) {
    call_require(call, types_match(left, result));
    call->kernel = change_sign_kernel;
    return;
  }
  Type right = argument_type(call, 1);
  bool quotient = operation == OPERATION_QUOTIENT;
  call_require(call,
               right.kind == TYPE_DECIMAL && result.kind == (quotient ? TYPE_LONG : TYPE_DECIMAL));
  Arithmetic *arithmetic = CONTEXT_NEW(call->context, Arithmetic, 1);
  arithmetic->operation = operation;
  arithmetic->limit = power_of_ten(quotient ? DECIMAL_MAX_PRECISION : result.precision);
  line_up(arithmetic, left, right, result);
  bool safe = !call->divisor_first && always_fits(operation, left, right, result);
  /* Every int64 fits a wide decimal, so either way only the machine's overflow needs a test. */
  arithmetic->tries_int64 =
      !call->divisor_first && (safe || type_is_wide_decimal(result)) &&
      arithmetic->exact_scale == result.scale &&
      MAX(arithmetic->shifts[0], arithmetic->shifts[1]) <= DECIMAL_INT64_PRECISION;
  call->state = arithmetic;
  call->kernel = binary_kernel;
}
