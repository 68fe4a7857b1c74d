/* Arithmetic on integers and floating-point numbers. A date counts as an int. */
#include <math.h>

#include "expr/kernel.h"
#include "functions/number/decimal.h"
#include "functions/number/integer.h"

/* Java's remainder, which does not trap on the least value and -1. The divisor is not zero. */
ALWAYS_INLINE int64_t integer_remainder(int64_t left, int64_t right) {
  return right == -1 ? 0 : left % right;
}

ALWAYS_INLINE bool int_arithmetic(Operation operation, const Call *call, int64_t left,
                                  int64_t right, int32_t *result) {
  switch (operation) {
  case OPERATION_ADD:
    return integer_narrow(call, left + right, result);
  case OPERATION_SUBTRACT:
    return integer_narrow(call, left - right, result);
  case OPERATION_MULTIPLY:
    return integer_narrow(call, left * right, result);
  default:
    if (right == 0) {
      return false;
    }
    int64_t remainder = left % right;
    if (operation == OPERATION_PMOD && remainder < 0) {
      remainder = (int32_t)(remainder + right) % right; /* the sum wraps in Spark too */
    }
    *result = (int32_t)remainder;
    return true;
  }
}

ALWAYS_INLINE bool long_arithmetic(Operation operation, const Call *call, int64_t left,
                                   int64_t right, int64_t *result) {
  switch (operation) {
  case OPERATION_ADD:
    return integer_accepts(call, __builtin_add_overflow(left, right, result));
  case OPERATION_SUBTRACT:
    return integer_accepts(call, __builtin_sub_overflow(left, right, result));
  case OPERATION_MULTIPLY:
    return integer_accepts(call, __builtin_mul_overflow(left, right, result));
  case OPERATION_QUOTIENT:
    if (right == -1) {
      return integer_accepts(call, __builtin_sub_overflow(0, left, result));
    }
    *result = right == 0 ? 0 : left / right;
    return right != 0;
  default:
    if (right == 0) {
      return false;
    }
    *result = integer_remainder(left, right);
    if (operation == OPERATION_PMOD && *result < 0) {
      *result = integer_remainder((int64_t)((uint64_t)*result + (uint64_t)right), right);
    }
    return true;
  }
}

ALWAYS_INLINE bool double_arithmetic(Operation operation, UNUSED const Call *call, double left,
                                     double right, double *result) {
  switch (operation) {
  case OPERATION_ADD:
    *result = left + right;
    return true;
  case OPERATION_SUBTRACT:
    *result = left - right;
    return true;
  case OPERATION_MULTIPLY:
    *result = left * right;
    return true;
  case OPERATION_DIVIDE:
    *result = left / right;
    return right != 0;
  default:
    *result = fmod(left, right);
    if (operation == OPERATION_PMOD && *result < 0) {
      *result = fmod(*result + right, right);
    }
    return right != 0;
  }
}

/* A double has over twice a float's digits, so rounding twice gives what rounding once would. */
ALWAYS_INLINE bool float_arithmetic(Operation operation, const Call *call, float left, float right,
                                    float *result) {
  double exact;
  bool valid = double_arithmetic(operation == OPERATION_PMOD ? OPERATION_REMAINDER : operation,
                                 call, left, right, &exact);
  *result = (float)exact;
  if (operation == OPERATION_PMOD && *result < 0) {
    *result = fmodf(*result + right, right);
  }
  return valid;
}

ALWAYS_INLINE bool int_sign(const Call *call, int64_t value, int32_t *result) {
  return integer_narrow(call, call->variant == OPERATION_ABS && value > 0 ? value : -value, result);
}

ALWAYS_INLINE bool long_sign(const Call *call, int64_t value, int64_t *result) {
  if (call->variant == OPERATION_ABS && value > 0) {
    *result = value;
    return true;
  }
  return integer_accepts(call, __builtin_sub_overflow(0, value, result));
}

ALWAYS_INLINE bool float_sign(const Call *call, float value, float *result) {
  *result = call->variant == OPERATION_ABS ? fabsf(value) : -value;
  return true;
}

ALWAYS_INLINE bool double_sign(const Call *call, double value, double *result) {
  *result = call->variant == OPERATION_ABS ? fabs(value) : -value;
  return true;
}

/* Adding zero turns -0.0 into 0.0. */
ALWAYS_INLINE bool float_normal(UNUSED const Call *call, float value, float *result) {
  *result = isnan(value) ? NAN : value + 0.0F;
  return true;
}

ALWAYS_INLINE bool double_normal(UNUSED const Call *call, double value, double *result) {
  *result = isnan(value) ? NAN : value + 0.0;
  return true;
}

#define OPERATOR_KERNEL(name, scalar, OPERATION, STORAGE)                                          \
  DEFINE_KERNEL(name,                                                                              \
                scalar(OPERATION_##OPERATION, call, OPERAND_##STORAGE(first),                      \
                       OPERAND_##STORAGE(second), result),                                         \
                STORAGE, storage_width(STORAGE_##STORAGE), storage_width(STORAGE_##STORAGE), 0)
#define OPERATOR_KERNELS(name, OPERATION)                                                          \
  OPERATOR_KERNEL(name##_ints, int_arithmetic, OPERATION, INT32)                                   \
  OPERATOR_KERNEL(name##_longs, long_arithmetic, OPERATION, INT64)                                 \
  OPERATOR_KERNEL(name##_floats, float_arithmetic, OPERATION, FLOAT)                               \
  OPERATOR_KERNEL(name##_doubles, double_arithmetic, OPERATION, DOUBLE)

OPERATOR_KERNELS(add, ADD)
OPERATOR_KERNELS(subtract, SUBTRACT)
OPERATOR_KERNELS(multiply, MULTIPLY)
OPERATOR_KERNELS(remainder, REMAINDER)
OPERATOR_KERNELS(pmod, PMOD)
OPERATOR_KERNEL(divide_doubles, double_arithmetic, DIVIDE, DOUBLE)
OPERATOR_KERNEL(quotient_longs, long_arithmetic, QUOTIENT, INT64)
UNARY_KERNEL(sign_ints, int_sign, INT32, INT32)
UNARY_KERNEL(sign_longs, long_sign, INT64, INT64)
UNARY_KERNEL(sign_floats, float_sign, FLOAT, FLOAT)
UNARY_KERNEL(sign_doubles, double_sign, DOUBLE, DOUBLE)
UNARY_KERNEL(normalize_floats, float_normal, FLOAT, FLOAT)
UNARY_KERNEL(normalize_doubles, double_normal, DOUBLE, DOUBLE)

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
  call->kernel = kind == TYPE_FLOAT ? normalize_floats : normalize_doubles;
}

const Function arithmetic_functions[] = {
    {"add", 2, prepare_arithmetic, OPERATION_ADD},
    {"subtract", 2, prepare_arithmetic, OPERATION_SUBTRACT},
    {"multiply", 2, prepare_arithmetic, OPERATION_MULTIPLY},
    {"divide", 2, prepare_arithmetic, OPERATION_DIVIDE},
    {"quotient", 2, prepare_arithmetic, OPERATION_QUOTIENT},
    {"remainder", 2, prepare_arithmetic, OPERATION_REMAINDER},
    {"pmod", 2, prepare_arithmetic, OPERATION_PMOD},
    {"negate", 1, prepare_arithmetic, OPERATION_NEGATE},
    {"abs", 1, prepare_arithmetic, OPERATION_ABS},
    {"normalize", 1, prepare_normalize, 0},
    {0},
};
