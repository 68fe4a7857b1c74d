/* Functions of doubles. The engine computes those whose results IEEE 754 fixes. The last bit of the
 * others depends on the version of Java and on the CPU, so the host computes them, by the batch. */
#include "functions/number/real.h"
#include "functions/row.h"

static Outcome square_root(Row *row, double *result) {
  *result = sqrt(row_double(row, 0));
  return ROW_VALUE;
}

static Outcome degrees(Row *row, double *result) {
  *result = 57.29577951308232 * row_double(row, 0);
  return ROW_VALUE;
}

static Outcome radians(Row *row, double *result) {
  *result = 0.017453292519943295 * row_double(row, 0);
  return ROW_VALUE;
}

static Outcome nearest_whole(Row *row, double *result) {
  *result = rint(row_double(row, 0));
  return ROW_VALUE;
}

static Outcome ceiling(Row *row, int64_t *result) {
  *result = real_as_long(ceil(row_double(row, 0)));
  return ROW_VALUE;
}

static Outcome flooring(Row *row, int64_t *result) {
  *result = real_as_long(floor(row_double(row, 0)));
  return ROW_VALUE;
}

static Outcome is_nan(Row *row, uint8_t *result) {
  *result = isnan(row_double(row, 0)) != 0;
  return ROW_VALUE;
}

static Outcome signum(Row *row, double *result) {
  double x = row_double(row, 0);
  *result = x == 0 || isnan(x) ? x : copysign(1, x);
  return ROW_VALUE;
}

KERNEL(square_root, DOUBLE, EVERY_ROW)
KERNEL(degrees, DOUBLE, EVERY_ROW)
KERNEL(radians, DOUBLE, EVERY_ROW)
KERNEL(nearest_whole, DOUBLE, EVERY_ROW)
KERNEL(ceiling, INT64, EVERY_ROW)
KERNEL(flooring, INT64, EVERY_ROW)
KERNEL(is_nan, BOOL, EVERY_ROW)
KERNEL(signum, DOUBLE, EVERY_ROW)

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
  const uint8_t *nulls = invocation->result.nulls;
  for (size_t i = invocation->count; nulls != NULL && i > count; i--) {
    results[i - 1] = nulls[i - 1] ? 0 : results[--count];
  }
}

/* The arguments are one or two doubles, then two literals: the host's number for the function, and
 * a pole. The result is null where an operand is at or below that. */
static void prepare_java_maths(Call *call) {
  Expr *const *literals = call->expr.arguments + call->operand_count;
  call_require(call, literals[0]->kind == EXPR_LITERAL && literals[0]->type.kind == TYPE_INT &&
                         literals[1]->kind == EXPR_LITERAL &&
                         literals[1]->type.kind == TYPE_DOUBLE);
}

const Function maths_functions[] = {
    {"sqrt", 1, .signature = "d:d", .kernel = square_root_kernel},
    {"degrees", 1, .signature = "d:d", .kernel = degrees_kernel},
    {"radians", 1, .signature = "d:d", .kernel = radians_kernel},
    {"signum", 1, .signature = "d:d", .kernel = signum_kernel},
    {"rint", 1, .signature = "d:d", .kernel = nearest_whole_kernel},
    {"ceil", 1, .signature = "d:l", .kernel = ceiling_kernel},
    {"floor", 1, .signature = "d:l", .kernel = flooring_kernel},
    {"is_nan", 1, .signature = "d:b", .kernel = is_nan_kernel},
    {"java_maths_of_one", 3, prepare_java_maths, .signature = "d:d", .kernel = java_maths},
    {"java_maths_of_two", 4, prepare_java_maths, .signature = "dd:d", .kernel = java_maths},
    {0},
};
