#include "scan_natural.h"

static Type leaf_type(const ParquetField *field) {
  static const TypeKind kinds[] = {TYPE_BOOLEAN, TYPE_INT,    TYPE_LONG,   TYPE_TIMESTAMP,
                                   TYPE_FLOAT,   TYPE_DOUBLE, TYPE_BINARY, TYPE_BINARY};
  if (field->annotation == ANNOTATION_DECIMAL) {
    return T_DECIMAL(38, (uint8_t)MIN(field->scale, 38));
  }
  return (Type){.kind =
                    field->annotation == ANNOTATION_FLOAT16 ? TYPE_FLOAT : kinds[field->physical]};
}

static ScanColumn describe(Arena *arena, const ParquetField *field, bool as_element) {
  const char **name = ARENA_NEW(arena, const char *, 1);
  char *text = arena_allocate_zeroed(arena, field->name.size + 1);
  *name = field->name.size == 0 ? text : memcpy(text, field->name.data, field->name.size);
  ScanColumn column = {
      .field_id = field->id, .name = *name, .mapped_names = name, .mapped_name_count = 1};
  const ParquetField *repeated = shape_repeated_field(field);
  const ParquetField *fields = field->children;
  if (field->repeated && !as_element) {
    column.type = (Type){.kind = TYPE_ARRAY, .child_count = 1};
    fields = field;
  } else if (field->primitive) {
    column.type = leaf_type(field);
  } else if (repeated != NULL && field->annotation == ANNOTATION_MAP &&
             repeated->child_count == 2) {
    column.type = (Type){.kind = TYPE_MAP, .child_count = 2};
    fields = repeated->children;
  } else if (repeated != NULL) {
    column.type = (Type){.kind = TYPE_ARRAY, .child_count = 1};
    fields = shape_list_element(field);
  } else if (field->child_count > 0 && parquet_field_is_named(fields, "metadata")) {
    column.type.kind = TYPE_VARIANT;
  } else {
    column.type = (Type){.kind = TYPE_STRUCT, .child_count = (uint16_t)field->child_count};
  }
  column.child_count = column.type.child_count;
  ScanColumn *children = ARENA_NEW(arena, ScanColumn, column.child_count);
  Type *types = ARENA_NEW(arena, Type, column.child_count);
  for (uint32_t i = 0; i < column.child_count; i++) {
    children[i] = describe(arena, &fields[i], column.type.kind == TYPE_ARRAY);
    types[i] = children[i].type;
  }
  column.children = children;
  column.type.children = types;
  return column;
}

ScanSetup *scan_natural(Fixture *fixture, const char *location) {
  ParquetFile *file = parquet_file_create(fixture->context);
  parquet_file_open(file, location, NULL);
  uint32_t count = MIN(file->schema.field_count, SCAN_MAX_COLUMNS);
  ScanColumn columns[SCAN_MAX_COLUMNS];
  Type types[SCAN_MAX_COLUMNS];
  for (uint32_t i = 0; i < count; i++) {
    columns[i] = describe(&fixture->arena, &file->schema.fields[i], false);
    types[i] = columns[i].type;
  }
  parquet_file_close(file);
  ScanSetup *setup = scan_setup(fixture, location, (Schema){types, count});
  memcpy(setup->columns, columns, sizeof *columns * count);
  setup->has_name_mapping = true;
  setup->tasks[0].local_path = NULL;
  return setup;
}
