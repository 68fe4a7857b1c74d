#include "iceberg/partition_field.h"

#include <math.h>

#include "base/refusal.h"
#include "functions/text/utf8.h"
#include "parquet/format.h"
#include "parquet/write/uuid.h"
#include "vector/nested.h"

enum {
  WIDTH_DIGITS = 10, /* of a transform's parameter */
  DECIMAL_DIGITS = 38
};

/* Truncating a negative decimal can add digits. Iceberg refuses such a value only as it commits. */
static Type with_room_to_truncate(Type type) {
  type.precision = (uint8_t)MIN(MAX(type.precision, WIDTH_DIGITS) + 1, DECIMAL_DIGITS);
  return type;
}

static Type operand_type(const PartitionSource *source) {
  switch (source->type.kind) {
  case TYPE_DECIMAL:
    return source->transform == TRANSFORM_TRUNCATE ? with_room_to_truncate(source->type)
                                                   : source->type;
  case TYPE_BYTE:
  case TYPE_SHORT:
  case TYPE_FLOAT:
    return (Type){.kind = TYPE_INT};
  case TYPE_DOUBLE:
    return (Type){.kind = TYPE_LONG};
  default:
    return source->is_uuid ? (Type){.kind = TYPE_BINARY} : source->type;
  }
}

PartitionField partition_field_create(Context *context, PartitionSource source) {
  static const char *const functions[TRANSFORM_COUNT] = {
      [TRANSFORM_BUCKET] = "iceberg_bucket", [TRANSFORM_TRUNCATE] = "iceberg_truncate",
      [TRANSFORM_YEAR] = "iceberg_years",    [TRANSFORM_MONTH] = "iceberg_months",
      [TRANSFORM_DAY] = "iceberg_days",      [TRANSFORM_HOUR] = "iceberg_hours"};
  Type operand = operand_type(&source);
  PartitionField field = {operand, source, operand, expr_column(context, operand, 0), 0};
  if (source.transform == TRANSFORM_IDENTITY) {
    return field;
  }
  Type integer = {.kind = TYPE_INT};
  SeracBytes parameter = {(const uint8_t *)&source.parameter, sizeof source.parameter};
  Expr *arguments[] = {field.transform, expr_literal(context, integer, parameter)};
  ExprList list = {arguments, source.transform <= TRANSFORM_TRUNCATE ? 2 : 1};
  field.type = source.transform == TRANSFORM_TRUNCATE ? operand : integer;
  field.transform = expr_call(context, functions[source.transform], field.type, list, EVAL_TRY, 0);
  return field;
}

/* Java tells the zeros apart, and has one NaN. */
static Vector with_one_nan(Arena *arena, const Vector *reals, uint32_t count) {
  Vector flat = vector_flatten(arena, reals, count);
  void *values = arena_allocate(arena, storage_width(flat.storage) * count);
  for (uint32_t i = 0; i < count; i++) {
    if (flat.storage == STORAGE_FLOAT) {
      float value = ((const float *)flat.values)[i];
      ((float *)values)[i] = isnan(value) ? NAN : value;
    } else {
      double value = ((const double *)flat.values)[i];
      ((double *)values)[i] = isnan(value) ? (double)NAN : value;
    }
  }
  flat.values = values;
  flat.storage = flat.storage == STORAGE_FLOAT ? STORAGE_INT32 : STORAGE_INT64;
  return flat;
}

static bool are_valid(const StringView *strings, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (!text_is_ascii(text_of(&strings[i])) && !utf8_is_valid(text_of(&strings[i]))) {
      return false;
    }
  }
  return true;
}

static bool is_well_formed(PartitionField *field, const Vector *texts, uint32_t count) {
  if (texts->form != VECTOR_DICTIONARY) {
    return are_valid(texts->values, texts->form == VECTOR_CONSTANT ? 1 : count);
  }
  if (texts->dictionary_id != 0 && texts->dictionary_id == field->valid_dictionary) {
    return true;
  }
  if (texts->entry_count > count || !are_valid(texts->values, texts->entry_count)) {
    return false;
  }
  field->valid_dictionary = texts->dictionary_id;
  return true;
}

/* Text reaches Iceberg's transforms as a Java string or UUID. */
static Vector as_java_text(PartitionField *field, Arena *arena, const Vector *texts,
                           uint32_t count) {
  if (!field->source.is_uuid && is_well_formed(field, texts, count)) {
    return *texts;
  }
  Vector flat = vector_flatten(arena, texts, count);
  StringView *values = arena_allocate_zeroed(arena, sizeof(StringView) * count);
  for (uint32_t i = 0; i < count; i++) {
    if (vector_is_null(&flat, i)) {
      continue;
    }
    Text text = text_of(vector_value(&flat, i));
    if (field->source.is_uuid) {
      uint8_t *bytes = arena_allocate(arena, UUID_BYTES);
      uuid_parse(arena->context, text, bytes);
      values[i] = string_view(bytes, UUID_BYTES);
    } else {
      values[i] = text_view(utf8_repair(arena, text, REPAIR_AS_JAVA));
    }
  }
  flat.values = values;
  return flat;
}

static Vector find_operand(PartitionField *field, Arena *arena, const Batch *rows) {
  const PartitionSource *source = &field->source;
  Vector operand = batch_column(arena, rows, source->path[0]);
  for (uint32_t i = 1; i < source->path_length; i++) {
    operand = struct_field(arena, &operand, rows->row_count, source->path[i]);
  }
  if (source->type.kind == TYPE_FLOAT || source->type.kind == TYPE_DOUBLE) {
    operand = with_one_nan(arena, &operand, rows->row_count);
  } else if (source->type.kind == TYPE_STRING) {
    operand = as_java_text(field, arena, &operand, rows->row_count);
  }
  operand.type = field->operand_type;
  return operand;
}

Vector partition_field_evaluate(PartitionField *field, Arena *arena, const Batch *rows) {
  uint32_t count = rows->row_count;
  Vector operand = find_operand(field, arena, rows);
  Vector values = expr_evaluate(field->transform, arena, &(Batch){&operand, 1, count, NULL});
  for (uint32_t i = 0; field->type.kind == TYPE_DECIMAL && values.nulls != NULL && i < count; i++) {
    if (vector_is_null(&values, i) && !vector_is_null(&operand, i)) {
      refusal_raise_argument(arena->context, field->source.name,
                             "Cannot write value as decimal(%d,%d), too large",
                             field->type.precision, field->type.scale);
    }
  }
  return values;
}
