/* What the functions of structs, arrays and maps share. They take columnar and packed values
 * alike, and make columnar ones. Most work out which elements go where, and take those. */
#ifndef SERAC_FUNCTIONS_NESTED_COLLECTIONS_H
#define SERAC_FUNCTIONS_NESTED_COLLECTIONS_H

#include "expr/kernel.h"
#include "vector/nested.h"

/* Longer arrays are left to Spark, which has limits and errors of its own. */
enum {
  LONGEST_MADE = 1 << 27
};

/* Elements chosen for the arrays of a result, row after row. */
typedef struct {
  uint32_t *offsets;
  uint32_t *picks; /* positions among some elements */
  uint32_t count;
} Choice;

/* Makes room for `most` picks in `rows` rows. Raises if that is more than a batch can hold. */
Choice choice_start(Arena *arena, uint32_t rows, uint64_t most);

/* Adds an element to the current row. */
static inline void choice_add(Choice *choice, uint32_t position) {
  choice->picks[choice->count++] = position;
}

/* Ends a row. Every row must be ended, in order. */
static inline void choice_end_row(Choice *choice, uint32_t row) {
  choice->offsets[row + 1] = choice->count;
}

/* The chosen ones of some values. */
Elements choice_take(Arena *arena, const Choice *choice, const Vector *values);

/* For each element, the row that it belongs to. */
const uint32_t *element_rows(Arena *arena, const uint32_t *offsets, uint32_t count);

/* Arrays that each hold one of the values. */
Vector singletons_of(Arena *arena, Type type, const Vector *values, uint32_t count);

/* The elements that a mask over them picks. */
Elements elements_where(Arena *arena, Elements elements, uint32_t count, const uint8_t *mask);

/* Offsets from the lengths of `count` rows. Raises if that is more than a batch can hold. */
const uint32_t *offsets_of_lengths(Arena *arena, const uint32_t *lengths, uint32_t count);

/* A call's first arguments. If all are constants, one row stands for the batch. */
typedef struct {
  const Vector *values;
  uint32_t row_count;
  bool are_constant;
} Arguments;

/* Evaluates the first `count` arguments, which may be columnar. */
Arguments arguments_evaluate(Call *call, uint32_t count, Arena *arena, const Batch *batch);

/* The batch's result, from that of the arguments' rows. */
static inline Vector arguments_result(Arena *arena, Arguments arguments, Vector result) {
  return arguments.are_constant ? vector_repeat(arena, &result, 0) : result;
}

/* The body of a call's last argument, or NULL if that is no lambda. */
static inline Expr *lambda_body(const Call *call) {
  const Expr *last = call->expr.arguments[call->expr.argument_count - 1];
  return last->kind == EXPR_CALL ? ((const Call *)last)->body : NULL;
}

/* Gives a call a kernel whose operands may be columnar. */
static inline void use_nested_kernel(Call *call, Kernel kernel) {
  call->kernel = kernel;
  call->reads_children = true;
}

/* The elements of several vectors of arrays, gathered row by row. */
Elements elements_of_all(Arena *arena, const Vector *arrays, uint32_t array_count, uint32_t count);

/* How a sort differs from an ascending one with nulls first, as bits. */
typedef enum {
  ASCENDING = 0,
  DESCENDING = 1,
  NULL_GREATEST = 2,
  DESCENDING_NULL_GREATEST = DESCENDING | NULL_GREATEST
} SortManner;

/* The positions of each row's elements in the order of their keys. Ties keep their order. */
const uint32_t *elements_sort(Arena *arena, Elements keys, SortManner manner, uint32_t count);

/* The elements of an operand that is an array. */
static inline Elements operand_elements(Invocation *invocation, uint32_t operand) {
  return array_elements(invocation->arena, &invocation->operands[operand], invocation->count);
}

/* An operand of 32 or 64 bits, at a row. */
static inline int64_t operand_integer(const Invocation *invocation, uint32_t operand,
                                      uint32_t row) {
  const Vector *vector = &invocation->operands[operand];
  const void *value = vector_value(vector, row);
  return vector->storage == STORAGE_INT32 ? OPERAND_INT32(value) : OPERAND_INT64(value);
}

/* Whether no operand of a row is null. */
static inline bool row_is_live(const Invocation *invocation, uint32_t row) {
  return invocation->result.nulls == NULL || !invocation->result.nulls[row];
}

/* Makes a vector the result, which stays null wherever it is already. */
void invocation_return(Invocation *invocation, Vector values);

/* Makes the result arrays of some elements. */
void invocation_return_arrays(Invocation *invocation, Elements elements);

/* Leaves the batch to the host, as call_defer does. */
static inline void invocation_defer(const Invocation *invocation) {
  call_defer(invocation->call, invocation->arena, invocation->batch);
}

/* Defers on a negative zero at any depth, which Spark's collections treat in differing ways. */
void defer_negative_zeros(const Invocation *invocation, const Vector *values, uint32_t count);

/* Raises SERAC_ERROR_PLAN unless an argument is of a kind. Returns its type. */
Type require_argument(const Call *call, uint32_t index, TypeKind kind);

/* Raises SERAC_ERROR_PLAN unless two types are stored alike, at every depth. */
void require_alike(const Call *call, Type left, Type right);

#endif
