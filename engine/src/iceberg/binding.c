#include "iceberg/binding.h"

static bool is_mapped_to(const IcebergColumn *column, SeracBytes name) {
  for (uint32_t i = 0; i < column->mapped_name_count && name.data != NULL; i++) {
    const char *mapped = column->mapped_names[i];
    if (strlen(mapped) == name.size && memcmp(mapped, name.data, name.size) == 0) {
      return true;
    }
  }
  return false;
}

static const ParquetField *find_field(const ParquetSchema *schema, const IcebergColumn *column,
                                      bool has_name_mapping) {
  for (uint32_t i = 0; i < schema->field_count; i++) {
    const ParquetField *field = &schema->fields[i];
    bool found = schema->has_ids    ? field->has_id && field->id == column->field_id
                 : has_name_mapping ? is_mapped_to(column, field->name)
                                    : (int64_t)i + 1 == column->field_id;
    if (found) {
      return field;
    }
  }
  return NULL;
}

static ParquetBinding bind_column(ParquetFile *file, const IcebergColumn *column,
                                  bool has_name_mapping) {
  const ParquetField *field = find_field(&file->schema, column, has_name_mapping);
  if (field == NULL || column->type.kind == TYPE_NULL) {
    if (column->required && column->initial_default.data == NULL) {
      source_raise(&file->source, "Missing required field: %s", column->name);
    }
    return (ParquetBinding){
        .constant = vector_constant(&file->arena, column->type, column->initial_default)};
  }
  Conversion conversion = conversion_choose(field, column->type, column->uuid);
  if (conversion.kind == CONVERT_IMPOSSIBLE) {
    source_raise(&file->source, "it stores column %s as a type that cannot be read as the table's",
                 column->name);
  }
  return (ParquetBinding){.field = field, .conversion = conversion};
}

const IcebergConstant *iceberg_constant(const IcebergTask *task, uint32_t column) {
  for (uint32_t i = 0; i < task->constant_count; i++) {
    if (task->constants[i].column == column) {
      return &task->constants[i];
    }
  }
  return NULL;
}

const ParquetBinding *iceberg_bind(const IcebergProjection *projection, const IcebergTask *task,
                                   ParquetFile *file) {
  ParquetBinding *bindings = ARENA_NEW(&file->arena, ParquetBinding, projection->count);
  for (uint32_t i = 0; i < projection->count; i++) {
    const IcebergColumn *column = &projection->columns[i];
    const IcebergConstant *constant = iceberg_constant(task, i);
    if (constant == NULL) {
      bindings[i] = bind_column(file, column, projection->has_name_mapping);
    } else {
      bindings[i] = (ParquetBinding){
          .constant = vector_constant(&file->arena, column->type, constant->value)};
    }
  }
  return bindings;
}
