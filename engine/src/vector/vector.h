/* Vectors and batches. A vector is a small read-only view that is passed and copied freely; it
 * does not know its length, and owns nothing. Its arrays lie in context or arena memory, so the
 * padding after them can be read. Functions that take an arena may return their input's arrays. */
#ifndef SERAC_VECTOR_VECTOR_H
#define SERAC_VECTOR_VECTOR_H

#include "base/arena.h"
#include "vector/string_view.h"
#include "vector/type.h"

typedef enum {
  VECTOR_FLAT,       /* row i is values[i] */
  VECTOR_CONSTANT,   /* every row is values[0], and null if nulls[0] is set */
  VECTOR_DICTIONARY, /* row i is values[indices[i]], and null if nulls[i] is set */
} VectorForm;

/* Some consecutive rows of a vector's children. A struct's has one. */
typedef struct {
  uint32_t start;
  uint32_t length;
} Span;

/* A column of values. Beneath a null lies any value at all, but one that is safe to read: an
 * index within the dictionary, a boolean of 0 or 1, a string view with its bytes. */
typedef struct Vector {
  Type type;
  Storage storage;
  VectorForm form;
  const uint8_t *nulls; /* a byte per row, 1 for null and 0 otherwise; NULL if there are none */
  const void *values;
  const uint32_t *indices;
  uint32_t entry_count; /* of a dictionary, at least 1; entries may repeat or be unused */
  /* Dictionaries with one id have the same entries, so work on them can be kept across batches.
   * Zero promises nothing. */
  uint64_t dictionary_id;
  const struct Vector *children; /* with STORAGE_SPAN, one for each of the type's: see nested.h */
} Vector;

typedef struct Evaluation Evaluation;

/* Rows that move between operators. */
typedef struct {
  const Vector *columns;
  uint32_t column_count;     /* may be zero */
  uint32_t row_count;        /* live rows */
  const uint32_t *selection; /* their ascending positions in the columns; NULL for 0, 1, 2... */
  Evaluation *evaluation;    /* see expr/evaluation.h; NULL between operators */
} Batch;

/* A flat vector in the type's narrowest storage. */
static inline Vector vector_flat(Type type, const void *values, const uint8_t *nulls) {
  return (Vector){.type = type, .storage = type_storage(type), .values = values, .nulls = nulls};
}

/* A constant with a copy of `value` (see plan.proto), or a null if its data is NULL. */
Vector vector_constant(Arena *arena, Type type, SeracBytes value);

/* A dictionary id that was never returned before. */
uint64_t vector_new_dictionary_id(void);

/* Whether a vector holds nested values as spans of its children. */
static inline bool vector_is_columnar(const Vector *vector) {
  return vector->storage == STORAGE_SPAN;
}

/* Whether a row is null, in any form. */
static inline bool vector_is_null(const Vector *vector, uint32_t row) {
  return vector->nulls != NULL && vector->nulls[vector->form == VECTOR_CONSTANT ? 0 : row];
}

/* Where a row's value lies, in any form. For single values; kernels loop over arrays. */
static inline const void *vector_value(const Vector *vector, uint32_t row) {
  if (vector->form != VECTOR_FLAT) {
    row = vector->form == VECTOR_CONSTANT ? 0 : vector->indices[row];
  }
  return (const uint8_t *)vector->values + storage_width(vector->storage) * row;
}

/* A row's value as plan.proto defines values; the data is NULL for a null. */
SeracBytes vector_value_bytes(const Vector *vector, uint32_t row);

/* The given rows, in that order and in the same form. With `rows` NULL, the vector itself. */
Vector vector_take(Arena *arena, const Vector *vector, const uint32_t *rows, uint32_t count);

/* The rows from `offset` on, without copying. */
Vector vector_slice(const Vector *vector, uint32_t offset);

/* One row as a constant. */
Vector vector_repeat(Arena *arena, const Vector *vector, uint32_t row);

/* The first `count` rows as a flat vector. */
Vector vector_flatten(Arena *arena, const Vector *vector, uint32_t count);

/* The first `count` rows of a decimal vector, flat and in STORAGE_INT128. */
Vector vector_widen(Arena *arena, const Vector *vector, uint32_t count);

/* A dictionary's entries as a flat vector without nulls. */
Vector vector_entries(const Vector *dictionary);

/* Copies values[rows[i]] to destination[i], for values of `width` bytes: 1, 4, 8 or 16. */
void values_gather(size_t width, const void *values, const uint32_t *rows, uint32_t count,
                   void *destination);

/* One column's live rows, with the selection applied. */
static inline Vector batch_column(Arena *arena, const Batch *batch, uint32_t column) {
  return vector_take(arena, &batch->columns[column], batch->selection, batch->row_count);
}

/* `count` of a batch's live rows from `offset` on. */
Batch batch_slice(Arena *arena, const Batch *batch, uint32_t offset, uint32_t count);

/* The same rows, which keep their positions in the same columns. */
Batch batch_select(Arena *arena, const Batch *batch, uint32_t offset, uint32_t count);

#endif
