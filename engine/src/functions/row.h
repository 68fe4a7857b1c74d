/* How a strict function is written: as a *scalar*, `Outcome name(Row *, Result *)`, which computes
 * one row from operands that are not null. KERNEL supplies the loop, and the function's entry in
 * its family's table gives the kernel and its signature.
 *
 * A Row that never leaves inlined code costs nothing: the loop is what one would write by hand. A
 * function that gains from seeing whole columns, as comparisons do, is a plain Kernel instead. */
#ifndef SERAC_FUNCTIONS_ROW_H
#define SERAC_FUNCTIONS_ROW_H

#include "expr/kernel.h"
#include "functions/text/writer.h"

/* What a scalar made of a row. */
typedef enum {
  ROW_FAILED, /* an error under ANSI, and a null otherwise */
  ROW_VALUE,
  ROW_NULL
} Outcome;

/* What a scalar's `result` points to. Each of the first is the Storage of that name. */
typedef enum {
  RESULT_BOOL = STORAGE_BOOL,
  RESULT_INT32 = STORAGE_INT32,
  RESULT_INT64 = STORAGE_INT64,
  RESULT_FLOAT = STORAGE_FLOAT,
  RESULT_DOUBLE = STORAGE_DOUBLE,
  RESULT_STRING = STORAGE_STRING,
  RESULT_DECIMAL, /* an Int128 */
  RESULT_INTEGER, /* an int64_t, which fails if the call's type is too narrow for it */
  RESULT_STRINGS  /* nothing: the scalar makes an array with row_add_element */
} ResultKind;

/* Which rows a scalar is run on. */
typedef enum {
  LIVE_ROWS, /* and its result starts as zero */
  EVERY_ROW  /* null ones too, which spares a branch: for cheap scalars that are safe on any bits */
} RowChoice;

/* One operand's values. */
typedef struct {
  const uint8_t *values;
  size_t step; /* in values: zero for a constant */
  Storage storage;
} RowOperand;

/* The row at hand. */
typedef struct {
  Invocation *invocation;
  const Call *call;
  Arena *arena;
  size_t index;
  const uint8_t *skipped; /* may be NULL */
  RowOperand operands[KERNEL_OPERANDS];
  Writer out;      /* empty at the start of each row */
  Writer scratch;  /* aligned, and empty at the start of each row */
  Writer elements; /* the views in all the arrays so far */
} Row;

/* Where an operand's value lies. */
ALWAYS_INLINE const void *row_operand(const Row *row, uint32_t operand, size_t width) {
  return row->operands[operand].values + row->index * (width * row->operands[operand].step);
}

/* A boolean operand. */
ALWAYS_INLINE bool row_flag(const Row *row, uint32_t operand) {
  return OPERAND_BOOL(row_operand(row, operand, 1));
}

/* An operand in STORAGE_INT32. */
ALWAYS_INLINE int32_t row_int(const Row *row, uint32_t operand) {
  return OPERAND_INT32(row_operand(row, operand, sizeof(int32_t)));
}

/* An operand in STORAGE_INT64. */
ALWAYS_INLINE int64_t row_long(const Row *row, uint32_t operand) {
  return OPERAND_INT64(row_operand(row, operand, sizeof(int64_t)));
}

/* A float operand. */
ALWAYS_INLINE float row_float(const Row *row, uint32_t operand) {
  return OPERAND_FLOAT(row_operand(row, operand, sizeof(float)));
}

/* A double operand. */
ALWAYS_INLINE double row_double(const Row *row, uint32_t operand) {
  return OPERAND_DOUBLE(row_operand(row, operand, sizeof(double)));
}

/* An operand in STORAGE_STRING. It comes by address, since its bytes may lie in the view. */
ALWAYS_INLINE const StringView *row_view(const Row *row, uint32_t operand) {
  return row_operand(row, operand, sizeof(StringView));
}

/* The bytes of such an operand. */
ALWAYS_INLINE Text row_text(const Row *row, uint32_t operand) {
  return text_of(row_view(row, operand));
}

/* A string operand as it is after becoming a Java string. */
ALWAYS_INLINE Text row_java_text(const Row *row, uint32_t operand) {
  return utf8_repair(row->arena, row_text(row, operand), REPAIR_AS_JAVA);
}

/* An operand that is known to be stored as a boolean, an int or a long. */
ALWAYS_INLINE int64_t row_integer_in(const Row *row, uint32_t operand, Storage storage) {
  if (storage == STORAGE_INT64) {
    return row_long(row, operand);
  }
  return storage == STORAGE_INT32 ? row_int(row, operand)
                                  : OPERAND_BOOL(row_operand(row, operand, 1));
}

/* An operand that is stored in any of those ways. */
ALWAYS_INLINE int64_t row_integer(const Row *row, uint32_t operand) {
  return row_integer_in(row, operand, row->operands[operand].storage);
}

/* A decimal operand, without its point. */
ALWAYS_INLINE Int128 row_decimal(const Row *row, uint32_t operand) {
  if (row->operands[operand].storage == STORAGE_INT128) {
    return OPERAND_INT128(row_operand(row, operand, sizeof(Int128)));
  }
  return row_long(row, operand);
}

/* The number that a float, a double or an integer stands for. */
ALWAYS_INLINE double row_real(const Row *row, uint32_t operand) {
  Storage storage = row->operands[operand].storage;
  if (storage == STORAGE_DOUBLE) {
    return row_double(row, operand);
  }
  return storage == STORAGE_FLOAT ? row_float(row, operand) : (double)row_integer(row, operand);
}

/* The outcome of a computation that can fail. */
ALWAYS_INLINE Outcome row_valid_if(bool condition) {
  return condition ? ROW_VALUE : ROW_FAILED;
}

/* Gives a number as the result, unless a long cannot hold it. */
ALWAYS_INLINE Outcome row_gives(int64_t *result, Int128 value) {
  *result = (int64_t)value;
  return row_valid_if(*result == value);
}

/* Gives what has been written to `out` as the result. */
ALWAYS_INLINE Outcome row_written(Row *row, StringView *result) {
  *result = writer_finish(&row->out);
  return ROW_VALUE;
}

/* The same, but only up to `end`, for a scalar that has extended `out` by the most it could need.
 */
ALWAYS_INLINE Outcome row_written_to(Row *row, const uint8_t *end, StringView *result) {
  row->out.size = (size_t)(end - row->out.data);
  return row_written(row, result);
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

/* The bytes of an argument, which must be a literal in STORAGE_STRING and not null. */
Text literal_text(const Call *call, uint32_t argument);

/* The value of an argument, which must be a literal int and not null. */
int32_t literal_int(const Call *call, uint32_t argument);

/* Whether a type is ARRAY<STRING>. */
static inline bool is_array_of_strings(Type type) {
  return type.kind == TYPE_ARRAY && type.children[0].kind == TYPE_STRING;
}

/* Defines `<scalar>_kernel`. RESULT is a ResultKind without its prefix, and `rows` a RowChoice. */
#define KERNEL(scalar, RESULT, rows) KERNEL_WITH(scalar##_kernel, scalar, RESULT, rows)

/* Defines one of several kernels from a scalar, which takes the constants after its result. */
#define KERNEL_WITH(name, scalar, RESULT, rows, ...)                                               \
  ALWAYS_INLINE Outcome name##_row(Row *row, void *result) {                                       \
    return scalar(row, result, ##__VA_ARGS__);                                                     \
  }                                                                                                \
  static void name(Invocation *invocation) {                                                       \
    run_rows(invocation, name##_row, RESULT_##RESULT, rows);                                       \
  }

/* The rest is the loop behind those macros. */

/* A scalar with its result's type hidden. */
typedef Outcome (*RowScalar)(Row *row, void *result);

/* Makes a row ready for the first index. */
ALWAYS_INLINE void row_start(Row *row, Invocation *invocation, RowChoice rows) {
  Arena *arena = invocation->arena;
  row->invocation = invocation;
  row->call = invocation->call;
  row->arena = arena;
  row->index = 0;
  row->skipped = rows == LIVE_ROWS ? invocation->result.nulls : NULL;
#pragma GCC unroll 8
  for (uint32_t i = 0; i < KERNEL_OPERANDS; i++) {
    const Vector *operand = &invocation->operands[i];
    row->operands[i] = (RowOperand){operand->values, operand_step(invocation, i), operand->storage};
  }
  row->out = writer_start(arena, 64);
  row->scratch = writer_start(arena, 64);
  row->elements = writer_start(arena, sizeof(StringView));
}

/* Clears a row's result, and applies an outcome that is not ROW_VALUE. */
void row_lacks_value(Invocation *invocation, size_t index, Outcome outcome);

/* Runs a scalar on one row, unless that is skipped. The invocation must have its output. */
ALWAYS_INLINE void run_row(Row *row, RowScalar scalar, void *result) {
  if (row->skipped != NULL && row->skipped[row->index]) {
    return;
  }
  row->out.size = 0;
  row->scratch.size = 0;
  Outcome outcome = scalar(row, result);
  if (UNLIKELY(outcome != ROW_VALUE)) {
    row_lacks_value(row->invocation, row->index, outcome);
  }
}

/* Runs a scalar whose result is RESULT_STRINGS. */
void run_array_rows(Invocation *invocation, RowScalar scalar);

/* Puts results of RESULT_INTEGER in the storage of the call's type. */
void narrow_integer_results(Invocation *invocation);

/* Runs a scalar on the chosen rows. */
ALWAYS_INLINE void run_rows(Invocation *invocation, RowScalar scalar, ResultKind kind,
                            RowChoice rows) {
  if (kind == RESULT_STRINGS) {
    run_array_rows(invocation, scalar);
    return;
  }
  Storage storage = kind == RESULT_DECIMAL   ? STORAGE_INT128
                    : kind == RESULT_INTEGER ? STORAGE_INT64
                                             : (Storage)kind;
  size_t width = storage_width(storage);
  size_t count = invocation->count;
  uint8_t *results = invocation_output(invocation, storage);
  Row row;
  row_start(&row, invocation, rows);
  const Call call = *invocation->call; /* a copy, which the loop's stores cannot alias */
  row.call = &call;
  for (size_t i = 0; i < count; i++) {
    row.index = i;
    if (rows == LIVE_ROWS) {
      memset(results + width * i, 0, width);
    }
    run_row(&row, scalar, results + width * i);
  }
  if (kind == RESULT_DECIMAL) {
    invocation_narrow(invocation);
  } else if (kind == RESULT_INTEGER) {
    narrow_integer_results(invocation);
  }
}

#endif
