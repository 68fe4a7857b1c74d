/* Arithmetic on integers and floating-point numbers. A date counts as an int. */
#include <math.h>

#include "functions/number/decimal.h"
#include "functions/number/integer.h"
#include "functions/row.h"

/* Java's remainder, which does not trap on the least value and -1. The divisor is not zero. */
ALWAYS_INLINE int64_t integer_remainder(int64_t left, int64_t right) {
  return right == -1 ? 0 : left % right;
}

ALWAYS_INLINE Outcome int_arithmetic(Row *row, int32_t *result, Operation operation) {
  int64_t left = row_int(row, 0);
  int64_t right = row_int(row, 1);
  switch (operation) {
  case OPERATION_ADD:
    return row_valid_if(integer_narrow(row->call, left + right, result));
  case OPERATION_SUBTRACT:
    return row_valid_if(integer_narrow(row->call, left - right, result));
  case OPERATION_MULTIPLY:
    return row_valid_if(integer_narrow(row->call, left * right, result));
  default:
    if (right == 0) {
      return ROW_FAILED;
    }
    int64_t remainder = left % right;
    if (operation == OPERATION_PMOD && remainder < 0) {
      remainder = (int32_t)(remainder + right) % right; /* the sum wraps in Spark too */
    }
    *result = (int32_t)remainder;
    return ROW_VALUE;
  }
}

ALWAYS_INLINE Outcome long_arithmetic(Row *row, int64_t *result, Operation operation) {
  int64_t left = row_long(row, 0);
  int64_t right = row_long(row, 1);
  switch (operation) {
  case OPERATION_ADD:
    return row_valid_if(integer_accepts(row->call, __builtin_add_overflow(left, right, result)));
  case OPERATION_SUBTRACT:
    return row_valid_if(integer_accepts(row->call, __builtin_sub_overflow(left, right, result)));
  case OPERATION_MULTIPLY:
    return row_valid_if(integer_accepts(row->call, __builtin_mul_overflow(left, right, result)));
  case OPERATION_QUOTIENT:
    if (right == -1) {
      return row_valid_if(integer_accepts(row->call, __builtin_sub_overflow(0, left, result)));
    }
    *result = right == 0 ? 0 : left / right;
    return row_valid_if(right != 0);
  default:
    if (right == 0) {
      return ROW_FAILED;
    }
    *result = integer_remainder(left, right);
    if (operation == OPERATION_PMOD && *result < 0) {
      *result = integer_remainder((int64_t)((uint64_t)*result + (uint64_t)right), right);
    }
    return ROW_VALUE;
  }
}

ALWAYS_INLINE double real_result(Operation operation, double left, double right) {
  switch (operation) {
  case OPERATION_ADD:
    return left + right;
  case OPERATION_SUBTRACT:
    return left - right;
  case OPERATION_MULTIPLY:
    return left * right;
  case OPERATION_DIVIDE:
    return left / right;
  default:
    return fmod(left, right);
  }
}

ALWAYS_INLINE Outcome double_arithmetic(Row *row, double *result, Operation operation) {
  double right = row_double(row, 1);
  *result = real_result(operation, row_double(row, 0), right);
  if (operation == OPERATION_PMOD && *result < 0) {
    *result = fmod(*result + right, right);
  }
  return row_valid_if(operation < OPERATION_DIVIDE || right != 0);
}

/* A double has over twice a float's digits, so rounding twice gives what rounding once would. */
ALWAYS_INLINE Outcome float_arithmetic(Row *row, float *result, Operation operation) {
  float right = row_float(row, 1);
  *result = (float)real_result(operation, row_float(row, 0), right);
  if (operation == OPERATION_PMOD && *result < 0) {
    *result = fmodf(*result + right, right);
  }
  return row_valid_if(operation < OPERATION_DIVIDE || right != 0);
}

ALWAYS_INLINE Outcome int_sign(Row *row, int32_t *result) {
  int64_t value = row_int(row, 0);
  return row_valid_if(integer_narrow(
      row->call, row->call->variant == OPERATION_ABS && value > 0 ? value : -value, result));
}

ALWAYS_INLINE Outcome long_sign(Row *row, int64_t *result) {
  int64_t value = row_long(row, 0);
  if (row->call->variant == OPERATION_ABS && value > 0) {
    *result = value;
    return ROW_VALUE;
  }
  return row_valid_if(integer_accepts(row->call, __builtin_sub_overflow(0, value, result)));
}

ALWAYS_INLINE Outcome float_sign(Row *row, float *result) {
  float value = row_float(row, 0);
  *result = row->call->variant == OPERATION_ABS ? fabsf(value) : -value;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome double_sign(Row *row, double *result) {
  double value = row_double(row, 0);
  *result = row->call->variant == OPERATION_ABS ? fabs(value) : -value;
  return ROW_VALUE;
}

/* Adding zero turns -0.0 into 0.0. */
ALWAYS_INLINE Outcome float_normal(Row *row, float *result) {
  float value = row_float(row, 0);
  *result = isnan(value) ? NAN : value + 0.0F;
  return ROW_VALUE;
}

ALWAYS_INLINE Outcome double_normal(Row *row, double *result) {
  double value = row_double(row, 0);
  *result = isnan(value) ? NAN : value + 0.0;
  return ROW_VALUE;
}

#define OPERATOR_KERNELS(name, OPERATION)                                                          \
  KERNEL_WITH(name##_ints, int_arithmetic, INT32, EVERY_ROW, OPERATION_##OPERATION)                \
  KERNEL_WITH(name##_longs, long_arithmetic, INT64, EVERY_ROW, OPERATION_##OPERATION)              \
  KERNEL_WITH(name##_floats, float_arithmetic, FLOAT, EVERY_ROW, OPERATION_##OPERATION)            \
  KERNEL_WITH(name##_doubles, double_arithmetic, DOUBLE, EVERY_ROW, OPERATION_##OPERATION)

OPERATOR_KERNELS(add, ADD)
OPERATOR_KERNELS(subtract, SUBTRACT)
OPERATOR_KERNELS(multiply, MULTIPLY)
OPERATOR_KERNELS(remainder, REMAINDER)
OPERATOR_KERNELS(pmod, PMOD)
KERNEL_WITH(divide_doubles, double_arithmetic, DOUBLE, EVERY_ROW, OPERATION_DIVIDE)
KERNEL_WITH(quotient_longs, long_arithmetic, INT64, EVERY_ROW, OPERATION_QUOTIENT)
KERNEL_WITH(sign_ints, int_sign, INT32, EVERY_ROW)
KERNEL_WITH(sign_longs, long_sign, INT64, EVERY_ROW)
KERNEL_WITH(sign_floats, float_sign, FLOAT, EVERY_ROW)
KERNEL_WITH(sign_doubles, double_sign, DOUBLE, EVERY_ROW)
KERNEL(float_normal, FLOAT, EVERY_ROW)
KERNEL(double_normal, DOUBLE, EVERY_ROW)

#define BY_STORAGE(name)                                                                           \
  {                                                                                                \
    [STORAGE_INT32] = name##_ints, [STORAGE_INT64] = name##_longs,                                 \
    [STORAGE_FLOAT] = name##_floats, [STORAGE_DOUBLE] = name##_doubles                             \
  }

static const Kernel kernels[][STORAGE_STRING + 1] = {
    [OPERATION_ADD] = BY_STORAGE(add),
    [OPERATION_SUBTRACT] = BY_STORAGE(subtract),
    [OPERATION_MULTIPLY] = BY_STORAGE(multiply),
    [OPERATION_DIVIDE] = {[STORAGE_DOUBLE] = divide_doubles},
    [OPERATION_QUOTIENT] = {[STORAGE_INT64] = quotient_longs},
    [OPERATION_REMAINDER] = BY_STORAGE(remainder),
    [OPERATION_PMOD] = BY_STORAGE(pmod),
    [OPERATION_NEGATE] = BY_STORAGE(sign),
    [OPERATION_ABS] = BY_STORAGE(sign),
};

static void prepare_arithmetic(Call *call) {
  Operation operation = (Operation)call->variant;
  call->divisor_first = operation >= OPERATION_DIVIDE && operation <= OPERATION_PMOD;
  if (argument_type(call, 0).kind == TYPE_DECIMAL) {
    decimal_prepare_arithmetic(call);
    return;
  }
  Storage storage = type_storage(call->expr.type);
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    call_require(call, type_storage(argument_type(call, i)) == storage);
  }
  call->kernel = kernels[operation][storage];
}

static void prepare_normalize(Call *call) {
  TypeKind kind = call->expr.type.kind;
  call_require(call,
               (kind == TYPE_FLOAT || kind == TYPE_DOUBLE) && argument_type(call, 0).kind == kind);
  call->kernel = kind == TYPE_FLOAT ? float_normal_kernel : double_normal_kernel;
}

const Function arithmetic_functions[] = {
    {"add", 2, prepare_arithmetic, OPERATION_ADD, .meaning = MEANS_ADD},
    {"subtract", 2, prepare_arithmetic, OPERATION_SUBTRACT, .meaning = MEANS_SUBTRACT},
    {"multiply", 2, prepare_arithmetic, OPERATION_MULTIPLY, .meaning = MEANS_MULTIPLY},
    {"divide", 2, prepare_arithmetic, OPERATION_DIVIDE, .meaning = MEANS_DIVIDE},
    {"quotient", 2, prepare_arithmetic, OPERATION_QUOTIENT},
    {"remainder", 2, prepare_arithmetic, OPERATION_REMAINDER, .meaning = MEANS_REMAINDER},
    {"pmod", 2, prepare_arithmetic, OPERATION_PMOD},
    {"negate", 1, prepare_arithmetic, OPERATION_NEGATE, .meaning = MEANS_NEGATE},
    {"abs", 1, prepare_arithmetic, OPERATION_ABS},
    {"normalize", 1, prepare_normalize, .meaning = MEANS_NORMALIZE},
    {0},
};
