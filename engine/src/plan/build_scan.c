#include "plan/build_deletes.h"
#include "plan/build_projection.h"
#include "plan/task_input.h"

static RowConditions build_conditions(const Builder *builder, const Serac__Scan *message,
                                      Schema schema) {
  ExprList conditions =
      build_expressions(builder, message->conditions, message->n_conditions, schema);
  for (uint32_t i = 0; i < conditions.count; i++) {
    builder_require(builder, conditions.items[i]->type.kind == TYPE_BOOLEAN,
                    "a boolean condition in a scan");
  }
  ColumnKeys *key_filters = CONTEXT_NEW(builder->context, ColumnKeys, message->n_key_filters);
  uint32_t count = 0;
  for (size_t i = 0; i < message->n_key_filters; i++) {
    const Serac__Scan__KeyFilter *filter = message->key_filters[i];
    builder_require(builder, filter->column < schema.count,
                    "a key filter on one of the scan's columns");
    const KeyFilter *keys = builder_shared(builder, filter->shared).key_filter;
    if (keys != NULL) { /* else the executor had no room for it */
      key_filters[count++] = (ColumnKeys){filter->column, keys};
    }
  }
  return (RowConditions){conditions, key_filters, count};
}

/* Where a key lies among the scan's own columns, or their count if it is none of them. */
static uint32_t find_key(const Serac__Scan *message, const Serac__Field *key) {
  uint32_t place = 0;
  while (place < message->n_columns &&
         (key->unwrap || message->columns[place]->field_id != key->field_id)) {
    place++;
  }
  return place;
}

/* The scan's own columns, and then the keys that are not among them. */
static RowFinisherSpec build_columns(const Builder *builder, const Serac__Scan *message) {
  Context *context = builder->context;
  Serac__Field **fields =
      CONTEXT_NEW(context, Serac__Field *, message->n_columns + message->n_key_columns);
  uint32_t count = 0;
  for (; count < message->n_columns; count++) {
    fields[count] = message->columns[count];
  }
  uint32_t *key_places = CONTEXT_NEW(context, uint32_t, message->n_key_columns);
  for (size_t i = 0; i < message->n_key_columns; i++) {
    key_places[i] = find_key(message, message->key_columns[i]);
    if (key_places[i] == message->n_columns) {
      key_places[i] = count;
      fields[count++] = message->key_columns[i];
    }
  }
  RowFinisherSpec spec = {
      .projection = build_projection(builder, fields, count, message->has_name_mapping),
      .keys = build_key_columns(builder, message->key_columns, message->n_key_columns),
      .key_places = key_places};
  for (uint32_t i = 0; i < spec.keys.ids.count; i++) {
    builder_require(
        builder, spec.keys.columns[i].type.kind == spec.projection.columns[key_places[i]].type.kind,
        "an equality key of its column's type");
  }
  return spec;
}

Operator *build_scan(const Builder *builder, const Serac__Scan *message) {
  RowFinisherSpec spec = build_columns(builder, message);
  const IcebergColumn *columns = spec.projection.columns;
  Type *types = CONTEXT_NEW(builder->context, Type, spec.projection.count);
  for (uint32_t i = 0; i < spec.projection.count; i++) {
    types[i] = columns[i].type;
    builder_require(builder,
                    !metadata_is_computed(&columns[i]) || metadata_has_its_type(&columns[i]),
                    "a metadata column of the type that Iceberg gives it");
  }
  Schema own = {types, (uint32_t)message->n_columns};
  for (size_t i = 0; i < message->n_output; i++) {
    builder_require(builder, message->output[i] < own.count, "an output among the scan's columns");
  }
  ParquetRequest request = {.schema = {types, spec.projection.count},
                            .conditions = build_conditions(builder, message, own),
                            .output = message->output,
                            .output_count = (uint32_t)message->n_output,
                            .prune_pages = message->prune_pages,
                            .prune_by_dictionary = message->prune_by_dictionary,
                            .prune_by_bloom_filter = message->prune_by_bloom_filter,
                            .late_decoding = message->late_decoding};
  ScanTasks tasks = task_input_create(builder, message, &spec);
  RowFinisher *finisher = row_finisher_create(builder->execution, spec, &request);
  Operator *scan = scan_create(builder->execution, spec.projection, &request, tasks);
  scan_finish_with(scan, finisher);
  return scan;
}
