/* The executor of strict functions, which are null wherever an operand is.
 *
 * It evaluates the operands, deals with nulls and dictionaries, and hands a kernel flat and
 * constant vectors. Most kernels are made from a function of one row: see functions/row.h. */
#ifndef SERAC_EXPR_KERNEL_H
#define SERAC_EXPR_KERNEL_H

#include "expr/call.h"

enum {
  KERNEL_OPERANDS = SERAC_MAX_OPERANDS
};

/* One run of a kernel. */
struct Invocation {
  const Call *call;
  Arena *arena;
  const Batch *batch;
  uint32_t count; /* its rows, or one for them all if every operand is a constant */
  Vector operands[KERNEL_OPERANDS]; /* flat, or constant and not null */
  uint32_t operand_count;
  Vector result;               /* flat; its nulls are already those of the operands */
  uint8_t *failures;           /* the result's nulls, once a failure has made them writable */
  const Vector *kept_operands; /* a copy that outlasts the run, once a row has failed */
};

/* Evaluates a call that has a kernel. */
Vector kernel_evaluate(Call *call, Arena *arena, const Batch *batch);

/* Allocates the result's values. */
void *invocation_output(Invocation *invocation, Storage storage);

/* Reports that a row failed: nothing if it is null, else a null, and under ANSI a mark. */
void invocation_fail(Invocation *invocation, size_t row) __attribute__((cold));

/* Makes a row of the result null, in any mode. */
void invocation_set_null(Invocation *invocation, size_t row);

/* A kernel that returns its first operand's values as they are. */
void kernel_identity(Invocation *invocation);

/* Puts a decimal result in STORAGE_INT64 if all its values fit. */
void invocation_narrow(Invocation *invocation);

/* How far apart an operand's values lie, counted in values: zero for a constant. */
ALWAYS_INLINE size_t operand_step(const Invocation *invocation, uint32_t operand) {
  return invocation->operands[operand].form == VECTOR_FLAT;
}

/* The value at an address, for each storage. A string comes by address, since its bytes may
 * lie in the view. */
#define OPERAND_BOOL(address) (*(const uint8_t *)(address))
#define OPERAND_INT32(address) (*(const int32_t *)(address))
#define OPERAND_INT64(address) (*(const int64_t *)(address))
#define OPERAND_INT128(address) (*(const Int128 *)(address))
#define OPERAND_FLOAT(address) (*(const float *)(address))
#define OPERAND_DOUBLE(address) (*(const double *)(address))
#define OPERAND_STRING(address) ((const StringView *)(address))

/* Marks a parameter that a scalar has no use for. */
#define UNUSED __attribute__((unused))

#endif
