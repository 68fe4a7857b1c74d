#include "stream/row_columns.h"

#include <math.h>

enum {
  THOUSAND = 1000
};

bool slot_has_type(Slot slot, Type type) {
  static const TypeKind kinds[] = {TYPE_BOOLEAN, TYPE_BYTE,   TYPE_SHORT,   TYPE_INT,  TYPE_LONG,
                                   TYPE_FLOAT,   TYPE_DOUBLE, TYPE_DECIMAL, TYPE_LONG, TYPE_DECIMAL,
                                   TYPE_LONG,    TYPE_STRING, TYPE_BINARY};
  return kinds[slot] == type.kind && type_is_wide_decimal(type) == (slot == SLOT_WIDE_DECIMAL);
}

static RowColumn build_column(const Builder *builder, const StreamOperator *owner,
                              const Serac__StreamColumn *message) {
  builder_require(builder, message->n_path > 0 && message->input < owner->message->n_inputs,
                  "a column of an input");
  RowColumn column = {message->input, (uint32_t)message->n_path - 1,
                      CONTEXT_NEW(builder->context, Shape, message->n_path),
                      CONTEXT_NEW(builder->context, uint32_t, message->n_path)};
  for (uint32_t i = 0; i <= column.depth; i++) {
    const Serac__StreamColumn__Step *step = message->path[i];
    Shape shape = i == 0 ? owner->inputs[column.input]
                         : shape_checked(builder->context, step->shape.data, step->shape.len);
    builder_require(builder,
                    step->field < shape.count &&
                        (i == column.depth || shape.slots[step->field] == SLOT_NESTED),
                    "a path through nested rows");
    column.shapes[i] = shape;
    column.fields[i] = step->field;
  }
  return column;
}

RowColumns row_columns_build(const StreamPlan *plan, const StreamOperator *owner,
                             Serac__StreamColumn *const *messages, size_t count) {
  const Builder *builder = plan->builder;
  RowColumn *items = CONTEXT_NEW(builder->context, RowColumn, count);
  Type *types = CONTEXT_NEW(builder->context, Type, count);
  for (size_t i = 0; i < count; i++) {
    items[i] = build_column(builder, owner, messages[i]);
    types[i] = build_type(builder, messages[i]->type);
    builder_require(builder, slot_has_type(row_column_slot(&items[i]), types[i]),
                    "a column with its slot's type");
  }
  return (RowColumns){items, {types, (uint32_t)count}};
}

BinaryRow row_column_owner(Context *context, const RowColumn *column, BinaryRow row) {
  for (uint32_t i = 0; i < column->depth; i++) {
    if (field_is_null(row, column->fields[i])) {
      return (BinaryRow){0};
    }
    row = field_bytes(&column->shapes[i], row, column->fields[i]);
    row_check(context, &column->shapes[i + 1], row);
  }
  return row;
}

const bool *row_columns_named(Context *context, const RowColumns *columns, ExprList expressions) {
  bool *named = CONTEXT_NEW(context, bool, columns->schema.count);
  for (uint32_t i = 0; i < expressions.count; i++) {
    expr_find_columns(expressions.items[i], named);
  }
  return named;
}

/* Returns false for a timestamp that is no long of microseconds. */
ALWAYS_INLINE bool store_scalar(Slot slot, Scalar value, void *values, uint32_t index) {
  int64_t *longs = values;
  switch (slot) {
  case SLOT_BOOLEAN:
    ((uint8_t *)values)[index] = (uint8_t)value.number;
    return true;
  case SLOT_BYTE:
  case SLOT_SHORT:
  case SLOT_INT:
    ((int32_t *)values)[index] = (int32_t)value.number;
    return true;
  case SLOT_FLOAT:
    ((float *)values)[index] = (float)value.real;
    return true;
  case SLOT_DOUBLE:
    ((double *)values)[index] = value.real;
    return true;
  case SLOT_MILLIS:
    return !__builtin_mul_overflow((int64_t)value.number, THOUSAND, &longs[index]);
  case SLOT_NANOS:
    longs[index] = value.number == (int64_t)value.number ? (int64_t)value.number / THOUSAND
                                                         : (int64_t)(value.number / THOUSAND);
    return (Int128)longs[index] * THOUSAND == value.number;
  case SLOT_WIDE_DECIMAL:
    ((Int128 *)values)[index] = value.number;
    return true;
  case SLOT_TEXT:
  case SLOT_NESTED:
    ((StringView *)values)[index] = string_view(value.text.data, (uint32_t)value.text.size);
    return true;
  default:
    longs[index] = (int64_t)value.number;
    return true;
  }
}

static void narrow_if_possible(Arena *arena, Vector *decimals, uint32_t count) {
  const Int128 *wide = decimals->values;
  int64_t *narrow = ARENA_NEW(arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)wide[i];
    if (narrow[i] != wide[i]) {
      return;
    }
  }
  decimals->storage = STORAGE_INT64;
  decimals->values = narrow;
}

static Vector read_column(Arena *arena, const RowColumn *column, Type type, const BinaryRow *rows,
                          uint32_t count, uint8_t *failed) {
  const Shape shape = column->shapes[column->depth];
  uint32_t field = column->fields[column->depth];
  Slot slot = row_column_slot(column);
  Storage storage = slot == SLOT_WIDE_DECIMAL ? STORAGE_INT128 : type_storage(type);
  void *values = arena_allocate_zeroed(arena, storage_width(storage) * count + MEMORY_PADDING);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
  bool has_nulls = false;
  for (uint32_t i = 0; i < count; i++) {
    BinaryRow row =
        column->depth == 0 ? rows[i] : row_column_owner(arena->context, column, rows[i]);
    nulls[i] = row.data == NULL || field_is_null(row, field);
    if (nulls[i]) {
      has_nulls = true;
    } else if (!store_scalar(slot, field_scalar(&shape, row, field), values, i)) {
      failed[i] = true;
    }
  }
  Vector vector = vector_flat(type, values, has_nulls ? nulls : NULL);
  vector.storage = storage;
  if (storage == STORAGE_INT128) {
    narrow_if_possible(arena, &vector, count);
  }
  return vector;
}

Vector *row_columns_evaluate(Arena *arena, const RowColumns *columns, const bool *named,
                             ExprList expressions, const BinaryRow *const *inputs, uint32_t count,
                             uint8_t *failed) {
  Vector *vectors = ARENA_NEW(arena, Vector, columns->schema.count);
  for (uint32_t i = 0; i < columns->schema.count; i++) {
    const RowColumn *column = &columns->items[i];
    Type type = columns->schema.types[i];
    vectors[i] = named[i] ? read_column(arena, column, type, inputs[column->input], count, failed)
                          : vector_constant(arena, type, (SeracBytes){0});
  }
  Evaluation evaluation;
  evaluation_start(&evaluation, arena, &(Batch){vectors, columns->schema.count, count});
  evaluation.needs_every_row = true;
  Vector *results = expr_evaluate_list(expressions, arena, &evaluation.rows);
  const uint8_t *failures = batch_failed_rows(arena, &evaluation.rows);
  for (uint32_t i = 0; failures != NULL && i < count; i++) {
    failed[i] |= failures[i];
  }
  return results;
}

ALWAYS_INLINE Scalar vector_scalar(const Vector *vector, uint32_t index) {
  const void *value = vector_value(vector, index);
  switch (vector->storage) {
  case STORAGE_BOOL:
    return (Scalar){.number = *(const uint8_t *)value};
  case STORAGE_INT32:
    return (Scalar){.number = *(const int32_t *)value};
  case STORAGE_INT64:
    return (Scalar){.number = *(const int64_t *)value};
  case STORAGE_INT128:
    return (Scalar){.number = *(const Int128 *)value};
  case STORAGE_FLOAT:
    return (Scalar){.real = *(const float *)value};
  case STORAGE_DOUBLE:
    return (Scalar){.real = *(const double *)value};
  default:
    return (Scalar){.text = {string_data(value), ((const StringView *)value)->size}};
  }
}

/* A NaN's bits count in a key, and the JVM may give it others. */
void vector_mark_inexact(const Vector *vector, Slot slot, uint32_t count, uint8_t *failed) {
  for (uint32_t i = 0; (slot == SLOT_MILLIS || slot_is_real(slot)) && i < count; i++) {
    if (!vector_is_null(vector, i)) {
      Scalar value = vector_scalar(vector, i);
      failed[i] |=
          slot == SLOT_MILLIS ? (int64_t)value.number % THOUSAND != 0 : isnan(value.real) != 0;
    }
  }
}

void row_put_value(RowWriter *writer, const Vector *vector, uint32_t index) {
  if (vector_is_null(vector, index)) {
    row_put_null(writer);
    return;
  }
  Scalar value = vector_scalar(vector, index);
  Slot slot = (Slot)writer->shape->slots[writer->field];
  if (slot == SLOT_MILLIS) {
    value.number = (int64_t)value.number / THOUSAND;
  } else if (slot == SLOT_NANOS) {
    value.number *= THOUSAND;
  }
  row_put_scalar(writer, value);
}
