/* The operator that writes to an Iceberg table. */
#include "exec/write/write.h"
#include "iceberg/reserved_ids.h"
#include "plan/build_layout.h"

static Schema pick_types(const Builder *builder, Schema input, const uint32_t *columns,
                         size_t count) {
  Type *types = CONTEXT_NEW(builder->context, Type, count);
  for (size_t i = 0; i < count; i++) {
    builder_require(builder, columns[i] < input.count, "columns of the input");
    types[i] = input.types[columns[i]];
  }
  return (Schema){types, (uint32_t)count};
}

static PartitionField build_partition_field(const Builder *builder,
                                            const Serac__PartitionSource *message,
                                            const ParquetOptions *options) {
  ParquetColumn column = {
      .type.kind = TYPE_STRUCT, .children = options->columns, .child_count = options->column_count};
  for (size_t i = 0; i < message->n_path; i++) {
    builder_require(builder,
                    column.type.kind == TYPE_STRUCT && message->path[i] < column.child_count,
                    "a path through structs");
    column = column.children[message->path[i]];
  }
  builder_require(builder,
                  !type_is_packed(column.type) && (uint32_t)message->transform < TRANSFORM_COUNT,
                  "a known transform of a primitive");
  PartitionSource source = {.transform = (Transform)message->transform,
                            .parameter = message->parameter,
                            .path = message->path,
                            .path_length = (uint32_t)message->n_path,
                            .name = column.name,
                            .type = column.type,
                            .is_uuid = column.store_as == STORE_AS_UUID};
  return partition_field_create(builder->context, source);
}

static DataSpec build_files(const Builder *builder, const Serac__DataWrite *message, Schema input,
                            Outputs *outputs, OutputKind kind) {
  Context *context = builder->context;
  builder_require(builder, message->n_columns > 0, "columns to write");
  Schema schema = pick_types(builder, input, message->columns, message->n_columns);
  const ParquetOptions *options = build_layout(builder, message->layout, schema);
  PartitionField *fields = CONTEXT_NEW(context, PartitionField, message->n_partition);
  for (size_t i = 0; i < message->n_partition; i++) {
    fields[i] = build_partition_field(builder, message->partition[i], options);
  }
  FileSeries series = {outputs, parquet_layout_create(context, options), message->target_bytes,
                       NULL};
  return (DataSpec){series, schema, fields, (uint32_t)message->n_partition, message->fan_out, kind};
}

static void build_data(const Builder *builder, const Serac__DataWrite *message, Schema input,
                       Outputs *outputs, WriteSpec *spec) {
  spec->data = build_files(builder, message, input, outputs, OUTPUT_DATA);
  bool *is_lineage = CONTEXT_NEW(builder->context, bool, message->n_columns);
  for (uint32_t i = 0; i < message->n_columns; i++) {
    int32_t id = message->layout->columns[i]->field_id;
    is_lineage[i] = !message->keeps_lineage && (id == FIELD_ROW_ID || id == FIELD_SEQUENCE_NUMBER);
  }
  spec->data_columns = message->columns;
  spec->is_lineage = is_lineage;
}

/* Position delete files, or without a layout deletion vectors. */
static FileSeries build_position_files(const Builder *builder, const Serac__FileLayout *layout,
                                       Outputs *outputs, uint64_t target_bytes) {
  static const Type stored[] = {{.kind = TYPE_STRING}, {.kind = TYPE_LONG}};
  FileSeries series = {.outputs = outputs, .target_bytes = target_bytes};
  if (layout != NULL) {
    const ParquetOptions *options =
        build_layout(builder, layout, (Schema){stored, COUNT_OF(stored)});
    series.layout = parquet_layout_create(builder->context, options);
  }
  return series;
}

static void build_keyed(const Builder *builder, const Serac__KeyedWrite *message, Schema input,
                        Outputs *outputs, WriteSpec *spec) {
  builder_require(builder,
                  message->n_keys > 0 && spec->has_operations && spec->data_columns != NULL &&
                      spec->delete_columns == NULL,
                  "keys, operations and data to write by key");
  spec->keyed =
      (KeyedSpec){.data = spec->data,
                  .equality_deletes = build_files(builder, message->equality_deletes, input,
                                                  outputs, OUTPUT_EQUALITY_DELETES),
                  .position_deletes =
                      build_position_files(builder, message->position_layout, outputs, UINT64_MAX),
                  .keys = pick_types(builder, input, message->keys, message->n_keys),
                  .location_input = message->location_input};
  spec->key_columns = message->keys;
  spec->equality_columns = message->equality_deletes->columns;
}

static void build_deletes(const Builder *builder, const Serac__DeleteWrite *message, Schema input,
                          Outputs *outputs, WriteSpec *spec) {
  static const TypeKind kinds[] = {TYPE_STRING, TYPE_LONG, TYPE_INT, TYPE_STRUCT};
  uint32_t *columns = CONTEXT_NEW(builder->context, uint32_t, DELETED_COLUMN_COUNT);
  columns[DELETED_FILE] = message->file_column;
  columns[DELETED_POSITION] = message->position_column;
  columns[DELETED_SPEC_ID] = message->spec_column;
  columns[DELETED_PARTITION] = message->partition_column;
  Schema schema = pick_types(builder, input, columns, DELETED_COLUMN_COUNT);
  for (uint32_t i = 0; i < schema.count; i++) {
    builder_require(builder, schema.types[i].kind == kinds[i],
                    "a file, a position, a spec id and a partition to delete by");
  }
  FileSeries series =
      build_position_files(builder, message->layout, outputs, message->target_bytes);
  spec->deletes = (DeleteSpec){series, schema, message->by_file, true, message->earlier_input};
  spec->delete_columns = columns;
}

Operator *build_write(const Builder *builder, const Serac__Write *message, Operator *input) {
  builder_require(builder, message->data != NULL || message->deletes != NULL, "something to write");
  WriteSpec spec = {.has_operations = message->has_operation_column,
                    .operation_column = message->operation_column,
                    .is_paced = message->paced};
  builder_require(builder,
                  !spec.has_operations ||
                      (spec.operation_column < input->schema.count &&
                       input->schema.types[spec.operation_column].kind == TYPE_INT),
                  "operations in a column of ints");
  Outputs *outputs = CONTEXT_NEW(builder->context, Outputs, 1);
  outputs->context = builder->context;
  if (message->data != NULL) {
    build_data(builder, message->data, input->schema, outputs, &spec);
  }
  if (message->deletes != NULL) {
    build_deletes(builder, message->deletes, input->schema, outputs, &spec);
  }
  if (message->keyed != NULL) {
    build_keyed(builder, message->keyed, input->schema, outputs, &spec);
  }
  return write_create(input, spec);
}
