/* Strict functions whose rows cost too much, or allocate too much, to be run beneath nulls.
 *
 * Such a function is a *row scalar*, `Outcome name(Row *, Result *)`, and a macro below that makes
 * its `prepare_name`. */
#ifndef SERAC_FUNCTIONS_TEXT_ROW_H
#define SERAC_FUNCTIONS_TEXT_ROW_H

#include "expr/kernel.h"
#include "functions/text/writer.h"

typedef enum {
  ROW_VALUE,
  ROW_NULL,
  ROW_FAILED /* raises under ANSI, and is a null otherwise */
} Outcome;

/* The row at hand, none of whose operands is null. */
typedef struct {
  const Invocation *invocation;
  const Call *call;
  Arena *arena;
  size_t index;
  Writer out;      /* empty at the start of each row */
  Writer scratch;  /* aligned, and empty at the start of each row */
  Writer elements; /* the views in all the arrays so far */
} Row;

/* Where an operand's value lies. */
ALWAYS_INLINE const void *row_operand(const Row *row, uint32_t operand, size_t width) {
  return (const uint8_t *)row->invocation->operands[operand].values +
         width * row->index * operand_step(row->invocation, operand);
}

/* An operand in STORAGE_STRING. */
ALWAYS_INLINE Text row_text(const Row *row, uint32_t operand) {
  return text_of(row_operand(row, operand, sizeof(StringView)));
}

/* A string operand as it is after becoming a Java string. */
ALWAYS_INLINE Text row_java_text(const Row *row, uint32_t operand) {
  return utf8_repair(row->arena, row_text(row, operand), REPAIR_AS_JAVA);
}

/* An operand in STORAGE_INT32. */
ALWAYS_INLINE int32_t row_int(const Row *row, uint32_t operand) {
  return OPERAND_INT32(row_operand(row, operand, sizeof(int32_t)));
}

/* An operand in STORAGE_INT64. */
ALWAYS_INLINE int64_t row_long(const Row *row, uint32_t operand) {
  return OPERAND_INT64(row_operand(row, operand, sizeof(int64_t)));
}

/* An operand in STORAGE_BOOL. */
ALWAYS_INLINE bool row_flag(const Row *row, uint32_t operand) {
  return OPERAND_BOOL(row_operand(row, operand, 1));
}

/* Gives what has been written as the result. */
ALWAYS_INLINE Outcome row_written(Row *row, StringView *result) {
  *result = writer_finish(&row->out);
  return ROW_VALUE;
}

/* Gives part of an operand as the result, without copying it. */
ALWAYS_INLINE Outcome row_viewed(Text text, StringView *result) {
  *result = text_view(text);
  return ROW_VALUE;
}

/* Appends to the row's array of strings. */
ALWAYS_INLINE void row_add_element(Row *row, StringView element) {
  memcpy(writer_extend(&row->elements, sizeof element), &element, sizeof element);
}

/* A row scalar with its result's type hidden. */
typedef Outcome (*RowScalar)(Row *row, void *result);

/* A row that is ready for the first index. */
Row row_start(const Invocation *invocation);

/* Runs a scalar on one row, unless that is null. */
ALWAYS_INLINE void run_row(Invocation *invocation, Row *row, RowScalar scalar, void *result) {
  if (invocation->result.nulls != NULL && invocation->result.nulls[row->index]) {
    return;
  }
  row->out.size = 0;
  row->scratch.size = 0;
  Outcome outcome = scalar(row, result);
  if (UNLIKELY(outcome == ROW_FAILED)) {
    invocation_fail(invocation, row->index);
  } else if (outcome == ROW_NULL) {
    invocation_set_null(invocation, row->index);
  }
}

/* Runs a scalar on each row that is not null. */
ALWAYS_INLINE void run_rows(Invocation *invocation, RowScalar scalar, Storage storage) {
  size_t width = storage_width(storage);
  uint8_t *results = memset(invocation_output(invocation, storage), 0, width * invocation->count);
  for (Row row = row_start(invocation); row.index < invocation->count; row.index++) {
    run_row(invocation, &row, scalar, results + width * row.index);
  }
}

/* The same for a scalar that adds elements, and leaves its result alone. */
void run_array_rows(Invocation *invocation, RowScalar scalar);

/* Checks the result's storage, and that of the first arguments, which become the operands. The
 * signature has a letter for each: b, i, l or s, for boolean, int, long or string. */
void require_signature(Call *call, const char *signature, Storage result);

/* The bytes of an argument, which must be a literal in STORAGE_STRING and not null. */
Text literal_text(const Call *call, uint32_t argument);

/* The value of an argument, which must be a literal int and not null. */
int32_t literal_int(const Call *call, uint32_t argument);

/* Defines `prepare_scalar`. RESULT is a storage without its prefix. */
#define ROW_FUNCTION(scalar, signature, RESULT)                                                    \
  ALWAYS_INLINE Outcome scalar##_row(Row *row, void *result) {                                     \
    return scalar(row, result);                                                                    \
  }                                                                                                \
  static void scalar##_kernel(Invocation *invocation) {                                            \
    run_rows(invocation, scalar##_row, STORAGE_##RESULT);                                          \
  }                                                                                                \
  static void prepare_##scalar(Call *call) {                                                       \
    require_signature(call, signature, STORAGE_##RESULT);                                          \
    call->kernel = scalar##_kernel;                                                                \
  }

/* The same for `Outcome scalar(Row *)`, whose result is an array of strings. */
#define ARRAY_ROW_FUNCTION(scalar, signature)                                                      \
  static Outcome scalar##_row(Row *row, UNUSED void *result) {                                     \
    return scalar(row);                                                                            \
  }                                                                                                \
  static void scalar##_kernel(Invocation *invocation) {                                            \
    run_array_rows(invocation, scalar##_row);                                                      \
  }                                                                                                \
  static void prepare_##scalar(Call *call) {                                                       \
    require_signature(call, signature, STORAGE_STRING);                                            \
    call_require(call, is_array_of_strings(call->expr.type));                                      \
    call->kernel = scalar##_kernel;                                                                \
  }

/* Whether a type is ARRAY<STRING>. */
static inline bool is_array_of_strings(Type type) {
  return type.kind == TYPE_ARRAY && type.children[0].kind == TYPE_STRING;
}

#endif
