#include "functions/number/integer_kernel.h"

#include "functions/number/integer.h"
#include "vector/integers.h"

void integer_kernel_prepare(Call *call, Kernel kernel) {
  Storage storage = type_storage(call->expr.type);
  call_require(call,
               storage == STORAGE_INT32 || storage == STORAGE_INT64 || storage == STORAGE_DOUBLE);
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    call_require(call, !type_is_wide_decimal(argument_type(call, i)));
  }
  call->kernel = kernel;
}

IntegerRun integer_run_start(Invocation *invocation) {
  static const int64_t zero = 0;
  IntegerRun run = {.results = invocation_output(invocation, STORAGE_INT64), .greatest = INT64_MAX};
  for (uint32_t i = 0; i < invocation->operand_count; i++) {
    const Vector *operand = &invocation->operands[i];
    run.operands[i] = &zero;
    if (operand->storage != STORAGE_STRING) {
      run.steps[i] = operand_step(invocation, i);
      uint32_t count = run.steps[i] == 0 ? 1 : invocation->count;
      run.operands[i] = vector_integers(invocation->arena, operand, count).values;
    }
  }
  if (type_storage(invocation->result.type) == STORAGE_INT32) {
    run.greatest = ((int64_t)1 << (integer_bits(invocation->result.type) - 1)) - 1;
  }
  return run;
}

void integer_run_finish(Invocation *invocation) {
  const int64_t *wide = invocation->result.values;
  invocation->result.storage = type_storage(invocation->result.type);
  if (invocation->result.storage == STORAGE_INT32) {
    int32_t *narrow = invocation_output(invocation, STORAGE_INT32);
    for (size_t i = 0, count = invocation->count; i < count; i++) {
      narrow[i] = (int32_t)wide[i];
    }
  }
}

void row_lacks_value(Invocation *invocation, size_t row, RowOutcome outcome) {
  if (outcome == ROW_IS_NULL) {
    invocation_set_null(invocation, row);
  } else {
    invocation_fail(invocation, row);
  }
}

double operand_as_real(const Call *call, const int64_t *operands, uint32_t index) {
  switch (argument_type(call, index).kind) {
  case TYPE_FLOAT:
    return OPERAND_FLOAT(&operands[index]);
  case TYPE_DOUBLE:
    return OPERAND_DOUBLE(&operands[index]);
  default:
    return (double)operands[index];
  }
}
