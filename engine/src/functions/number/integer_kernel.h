/* Kernels whose operands and result are all seen as 64-bit integers, so that one scalar serves
 * every integer, date, timestamp, interval and narrow decimal. A float or a double is its bits.
 * Unlike those of kernel.h, these scalars never see a null row. */
#ifndef SERAC_FUNCTIONS_NUMBER_INTEGER_KERNEL_H
#define SERAC_FUNCTIONS_NUMBER_INTEGER_KERNEL_H

#include "expr/kernel.h"

/* What a scalar made of a row. A value that the call's type cannot hold is a failure. */
typedef enum {
  ROW_FAILS,
  ROW_HAS_VALUE,
  ROW_IS_NULL, /* in any mode */
} RowOutcome;

typedef RowOutcome (*IntegerScalar)(const Call *call, const int64_t *operands, int64_t *result);

/* What a kernel's loop needs. Strings and binaries read as zero. */
typedef struct {
  const int64_t *operands[KERNEL_OPERANDS];
  size_t steps[KERNEL_OPERANDS];
  int64_t *results;
  int64_t greatest; /* that the result's type holds */
} IntegerRun;

/* Checks that a call's types suit such a kernel, and installs it. */
void integer_kernel_prepare(Call *call, Kernel kernel);

/* Widens the operands and allocates the results. */
IntegerRun integer_run_start(Invocation *invocation);

/* Puts the results in the storage of the call's type. */
void integer_run_finish(Invocation *invocation);

/* Applies the outcome of a row that has no value. */
void row_lacks_value(Invocation *invocation, size_t row, RowOutcome outcome);

/* The number that an operand stands for, if it is a float, a double or a plain integer. */
double operand_as_real(const Call *call, const int64_t *operands, uint32_t index);

/* The outcome of a computation that can only fail. */
ALWAYS_INLINE RowOutcome row_fails_if(bool condition) {
  return condition ? ROW_FAILS : ROW_HAS_VALUE;
}

/* Sets a scalar's result. */
ALWAYS_INLINE RowOutcome row_gives(int64_t *result, Int128 value) {
  *result = (int64_t)value;
  return row_fails_if(*result != value);
}

/* Runs a scalar on the first `arity` operands of every row. */
ALWAYS_INLINE void map_integers(Invocation *invocation, IntegerScalar scalar, uint32_t arity) {
  const IntegerRun run = integer_run_start(invocation);
  const Call *call = invocation->call;
  const uint8_t *nulls = invocation->result.nulls;
  for (size_t i = 0, count = invocation->count; i < count; i++) {
    int64_t result = 0;
    if (nulls == NULL || !nulls[i]) {
      int64_t operands[KERNEL_OPERANDS];
      for (uint32_t k = 0; k < arity; k++) {
        operands[k] = run.operands[k][i * run.steps[k]];
      }
      RowOutcome outcome = scalar(call, operands, &result);
      if (UNLIKELY(outcome != ROW_HAS_VALUE || result > run.greatest || result < ~run.greatest)) {
        row_lacks_value(invocation, i, outcome);
        result = 0;
      }
    }
    run.results[i] = result;
  }
  integer_run_finish(invocation);
}

/* Defines `prepare_<scalar>` for a family's table. `install` is integer_kernel_prepare, or a
 * function like it. */
#define INTEGER_FUNCTION_WITH(install, scalar, arity)                                              \
  static void scalar##_kernel(Invocation *invocation) {                                            \
    map_integers(invocation, scalar, arity);                                                       \
  }                                                                                                \
  static void prepare_##scalar(Call *call) {                                                       \
    install(call, scalar##_kernel);                                                                \
  }
#define INTEGER_FUNCTION(scalar, arity) INTEGER_FUNCTION_WITH(integer_kernel_prepare, scalar, arity)

#endif
