/* Lets the engine's expressions read binary rows, and write to them. */
#ifndef SERAC_STREAM_ROW_COLUMNS_H
#define SERAC_STREAM_ROW_COLUMNS_H

#include "stream/operator.h"

/* A field of an input, or of the rows nested in one. */
typedef struct {
  uint32_t input;
  uint32_t depth;   /* steps after the first */
  Shape *shapes;    /* one for each step */
  uint32_t *fields; /* likewise */
} RowColumn;

/* The columns that an operator's expressions name. */
typedef struct {
  RowColumn *items;
  Schema schema;
} RowColumns;

/* Builds them, and raises unless they match the operator's inputs. */
RowColumns row_columns_build(const StreamPlan *plan, const StreamOperator *owner,
                             Serac__StreamColumn *const *messages, size_t count);

/* The slot that a column's values have. */
static inline Slot row_column_slot(const RowColumn *column) {
  return (Slot)column->shapes[column->depth].slots[column->fields[column->depth]];
}

/* Whether values of a type can come from a slot, and go to one. */
bool slot_has_type(Slot slot, Type type);

/* The nested row that has a column's last field. Its data is NULL if one on the way is null. */
BinaryRow row_column_owner(Context *context, const RowColumn *column, BinaryRow row);

/* A flag for each column that says whether some expressions name it. */
const bool *row_columns_named(Context *context, const RowColumns *columns, ExprList expressions);

/* Evaluates expressions on `count` rows of each input. Sets `failed` for the rows on which one
 * fails, or that have a timestamp which is no long of microseconds. */
Vector *row_columns_evaluate(Arena *arena, const RowColumns *columns, const bool *named,
                             ExprList expressions, const BinaryRow *const *inputs, uint32_t count,
                             uint8_t *failed);

/* Sets `failed` for the values that a slot cannot hold just as Flink would have computed them. */
void vector_mark_inexact(const Vector *vector, Slot slot, uint32_t count, uint8_t *failed);

/* Puts one of a vector's values in a row. */
void row_put_value(RowWriter *writer, const Vector *vector, uint32_t index);

#endif
