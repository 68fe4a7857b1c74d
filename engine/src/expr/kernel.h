/* The executor of strict functions, which are null wherever an operand is.
 *
 * It evaluates the operands, deals with nulls and dictionaries, and hands a kernel flat and
 * constant vectors. Most kernels are made by a macro below from a *scalar*, an inline function
 * that computes one row and returns false if that fails. A failure raises under ANSI and is a null
 * otherwise. Scalars also run on whatever lies beneath nulls, so they must be safe for any bits. */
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
  uint32_t count;
  Vector operands[KERNEL_OPERANDS]; /* flat, or constant and not null */
  uint32_t operand_count;
  Vector result;     /* flat; its nulls are already those of the operands */
  uint8_t *failures; /* the result's nulls, once a failure has made them writable */
};

/* Evaluates a call that has a kernel. */
Vector kernel_evaluate(Call *call, Arena *arena, const Batch *batch);

/* Allocates the result's values. */
void *invocation_output(Invocation *invocation, Storage storage);

/* Reports that a row failed: nothing if it is null, else an error under ANSI or a null. */
void invocation_fail(Invocation *invocation, size_t row) __attribute__((cold));

/* Makes a row of the result null, in any mode. */
void invocation_set_null(Invocation *invocation, size_t row);

/* A kernel that returns its first operand's values as they are. */
void kernel_identity(Invocation *invocation);

/* Puts a decimal operand in STORAGE_INT128. */
void invocation_widen(Invocation *invocation, uint32_t operand);

/* Puts a decimal result in STORAGE_INT64 if all its values fit. */
void invocation_narrow(Invocation *invocation);

/* How far apart an operand's values lie, counted in values: zero for a constant. */
ALWAYS_INLINE size_t operand_step(const Invocation *invocation, uint32_t operand) {
  return invocation->operands[operand].form == VECTOR_FLAT;
}

/* A scalar with its types hidden. */
typedef bool (*RowFunction)(const Call *call, const void *first, const void *second,
                            const void *third, void *result);

/* Runs a scalar on every row. The strides are in bytes, and zero for operands that it lacks. */
ALWAYS_INLINE void map_rows(Invocation *invocation, RowFunction function, Storage storage,
                            size_t first_stride, size_t second_stride, size_t third_stride) {
  const Call call = *invocation->call; /* a copy, which the loop's stores cannot alias */
  const uint8_t *first = invocation->operands[0].values;
  const uint8_t *second = second_stride == 0 ? first : invocation->operands[1].values;
  const uint8_t *third = third_stride == 0 ? first : invocation->operands[2].values;
  first_stride *= operand_step(invocation, 0);
  second_stride *= operand_step(invocation, 1);
  third_stride *= operand_step(invocation, 2);
  uint8_t *results = invocation_output(invocation, storage);
  for (size_t i = 0, count = invocation->count; i < count; i++) {
    if (UNLIKELY(!function(&call, first + i * first_stride, second + i * second_stride,
                           third + i * third_stride, results + i * storage_width(storage)))) {
      invocation_fail(invocation, i);
    }
  }
}

/* How a scalar receives an operand of each storage. A string comes by address, since its bytes may
 * lie in the view. */
#define OPERAND_BOOL(address) (*(const uint8_t *)(address))
#define OPERAND_INT32(address) (*(const int32_t *)(address))
#define OPERAND_INT64(address) (*(const int64_t *)(address))
#define OPERAND_INT128(address) (*(const Int128 *)(address))
#define OPERAND_FLOAT(address) (*(const float *)(address))
#define OPERAND_DOUBLE(address) (*(const double *)(address))
#define OPERAND_STRING(address) ((const StringView *)(address))

/* Behind the three macros below. */
#define DEFINE_KERNEL(name, scalar_call, RESULT, first_width, second_width, third_width)           \
  ALWAYS_INLINE bool name##_row(const Call *call, const void *first, const void *second,           \
                                const void *third, void *result) {                                 \
    (void)second, (void)third;                                                                     \
    return scalar_call;                                                                            \
  }                                                                                                \
  static void name(Invocation *invocation) {                                                       \
    map_rows(invocation, name##_row, STORAGE_##RESULT, first_width, second_width, third_width);    \
  }

/* Define the kernel `name` from `bool scalar(const Call *, operands..., Result *)`. The last
 * arguments are storages without their prefix: the operands', then the result's. */
#define UNARY_KERNEL(name, scalar, FIRST, RESULT)                                                  \
  DEFINE_KERNEL(name, scalar(call, OPERAND_##FIRST(first), result), RESULT,                        \
                storage_width(STORAGE_##FIRST), 0, 0)
#define BINARY_KERNEL(name, scalar, FIRST, SECOND, RESULT)                                         \
  DEFINE_KERNEL(name, scalar(call, OPERAND_##FIRST(first), OPERAND_##SECOND(second), result),      \
                RESULT, storage_width(STORAGE_##FIRST), storage_width(STORAGE_##SECOND), 0)
#define TERNARY_KERNEL(name, scalar, FIRST, SECOND, THIRD, RESULT)                                 \
  DEFINE_KERNEL(name,                                                                              \
                scalar(call, OPERAND_##FIRST(first), OPERAND_##SECOND(second),                     \
                       OPERAND_##THIRD(third), result),                                            \
                RESULT, storage_width(STORAGE_##FIRST), storage_width(STORAGE_##SECOND),           \
                storage_width(STORAGE_##THIRD))

/* Marks a parameter that a scalar has no use for. */
#define UNUSED __attribute__((unused))

#endif
