/* Functions of doubles. The engine computes those whose results IEEE 754 fixes. The last bit of the
 * others depends on the version of Java and on the CPU, so the host computes them, by the batch. */
#include "expr/kernel.h"
#include "functions/number/real.h"

static double signum(double x) {
  return x == 0 || isnan(x) ? x : copysign(1, x);
}

static void require_doubles(const Call *call, TypeKind result) {
  for (uint32_t i = 0; i < call->operand_count; i++) {
    call_require(call, argument_type(call, i).kind == TYPE_DOUBLE);
  }
  call_require(call, call->expr.type.kind == result);
}

/* Defines `prepare_<name>` from a formula in x. */
#define FORMULA(name, RESULT, TYPE, Result, formula)                                               \
  ALWAYS_INLINE bool name##_scalar(UNUSED const Call *call, double x, void *result) {              \
    *(Result *)result = (formula);                                                                 \
    return true;                                                                                   \
  }                                                                                                \
  UNARY_KERNEL(name##_kernel, name##_scalar, DOUBLE, RESULT)                                       \
  static void prepare_##name(Call *call) {                                                         \
    require_doubles(call, TYPE);                                                                   \
    call->kernel = name##_kernel;                                                                  \
  }

FORMULA(sqrt, DOUBLE, TYPE_DOUBLE, double, sqrt(x))
FORMULA(degrees, DOUBLE, TYPE_DOUBLE, double, 57.29577951308232 * x)
FORMULA(radians, DOUBLE, TYPE_DOUBLE, double, 0.017453292519943295 * x)
FORMULA(signum, DOUBLE, TYPE_DOUBLE, double, signum(x))
FORMULA(rint, DOUBLE, TYPE_DOUBLE, double, rint(x))
FORMULA(ceil, INT64, TYPE_LONG, int64_t, real_as_long(ceil(x)))
FORMULA(floor, INT64, TYPE_LONG, int64_t, real_as_long(floor(x)))
FORMULA(is_nan, BOOL, TYPE_BOOLEAN, uint8_t, isnan(x) != 0)

/* Gathers the rows that have a result, and lets the host compute those. */
static void java_maths(Invocation *invocation) {
  const Call *call = invocation->call;
  Expr *const *literals = call->expr.arguments + call->operand_count;
  double pole = *(const double *)literals[1]->literal.values;
  const double *left = invocation->operands[0].values;
  const double *right = invocation->operands[call->operand_count - 1].values;
  size_t left_step = operand_step(invocation, 0);
  size_t right_step = operand_step(invocation, call->operand_count - 1);
  double *results = invocation_output(invocation, STORAGE_DOUBLE);
  double *others = ARENA_NEW(invocation->arena, double, invocation->count);
  uint32_t count = 0;
  for (size_t i = 0; i < invocation->count; i++) {
    results[count] = left[i * left_step];
    others[count] = right[i * right_step];
    if (results[count] <= pole || others[count] <= pole) {
      invocation_set_null(invocation, i);
    }
    count += invocation->result.nulls == NULL || !invocation->result.nulls[i];
  }
  const SeracHost *host = context_host(call->context);
  if (!host->maths(host->state, load32(literals[0]->literal.values), results, others, count)) {
    context_raise(call->context, SERAC_ERROR_HOST, "the host could not compute a function");
  }
  for (size_t i = invocation->count; i > count; i--) {
    results[i - 1] = invocation->result.nulls[i - 1] ? 0 : results[--count];
  }
}

/* The arguments are one or two doubles, then two literals: the host's number for the function, and
 * a pole. The result is null where an operand is at or below that. */
static void prepare_java_maths(Call *call) {
  call->operand_count -= 2;
  require_doubles(call, TYPE_DOUBLE);
  Expr *const *literals = call->expr.arguments + call->operand_count;
  call_require(call, literals[0]->kind == EXPR_LITERAL && literals[0]->type.kind == TYPE_INT &&
                         literals[1]->kind == EXPR_LITERAL &&
                         literals[1]->type.kind == TYPE_DOUBLE);
  call->kernel = java_maths;
}

const Function maths_functions[] = {
    {"sqrt", 1, prepare_sqrt, 0},
    {"degrees", 1, prepare_degrees, 0},
    {"radians", 1, prepare_radians, 0},
    {"signum", 1, prepare_signum, 0},
    {"rint", 1, prepare_rint, 0},
    {"ceil", 1, prepare_ceil, 0},
    {"floor", 1, prepare_floor, 0},
    {"is_nan", 1, prepare_is_nan, 0},
    {"java_maths_of_one", 3, prepare_java_maths, 0},
    {"java_maths_of_two", 4, prepare_java_maths, 0},
    {0},
};
