/* Puts a scan together. Each format of file and of table is named here, and nowhere else. */
#include "exec/scan.h"
#include "files/file_table.h"
#include "files/spark_parquet.h"
#include "iceberg/scan/iceberg_table.h"
#include "parquet/split_reader.h"
#include "plan/build_lines.h"
#include "plan/build_projection.h"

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

static FileReader *build_parquet(const Builder *builder, const Serac__Scan *message,
                                 const ReadRequest *request) {
  const Serac__ParquetFiles *parquet = message->parquet;
  ParquetReadOptions options = {.prune_pages = parquet->prune_pages,
                                .prune_by_dictionary = parquet->prune_by_dictionary,
                                .prune_by_bloom_filter = parquet->prune_by_bloom_filter,
                                .late_decoding = parquet->late_decoding,
                                .ignores_statistics = parquet->ignores_statistics};
  FileReader *reader = parquet_split_reader_create(builder->context, request, options,
                                                   builder->execution->batch_rows);
  if (parquet->cache_scope.len == CACHE_SCOPE_BYTES) {
    Source *source = &parquet_split_reader_of(reader)->file->source;
    source->is_cached = true;
    memcpy(source->cached.scope, parquet->cache_scope.data, CACHE_SCOPE_BYTES);
  }
  if (parquet->spark != NULL) {
    parquet_split_reader_of(reader)->dialect = spark_parquet_dialect(parquet->spark);
  }
  return reader;
}

static FileReader *build_reader(const Builder *builder, const Serac__Scan *message,
                                const ReadRequest *request) {
  switch (message->file_format_case) {
  case SERAC__SCAN__FILE_FORMAT_PARQUET:
    return build_parquet(builder, message, request);
  case SERAC__SCAN__FILE_FORMAT_LINES:
    return build_line_reader(builder, message->lines, request);
  default:
    context_raise(builder->context, SERAC_ERROR_PLAN, "a scan has no file format");
  }
}

static ScanParts build_iceberg(const Builder *builder, const Serac__Scan *message,
                               ReadRequest request) {
  TablePlan table = iceberg_table_plan(builder, message, &request);
  SplitSource splits = split_input_create(builder, message, table);
  return (ScanParts){splits, request, build_reader(builder, message, &request), table.format};
}

static ScanParts build_files(const Builder *builder, const Serac__Scan *message,
                             ReadRequest request) {
  ReadRequest *stored = CONTEXT_NEW(builder->context, ReadRequest, 1);
  *stored = file_table_request(builder, message->files, &request);
  FileReader *reader = file_table_reader(builder->execution, message->files, &request,
                                         build_reader(builder, message, stored));
  request.conditions = stored->conditions; /* a split's constant says nothing of positions */
  return (ScanParts){split_input_create(builder, message, (TablePlan){0}), request, reader, NULL};
}

Operator *build_scan(const Builder *builder, const Serac__Scan *message) {
  Projection projection = build_projection(builder, message->columns, message->n_columns);
  Schema schema = projection_schema(builder->context, projection);
  for (size_t i = 0; i < message->n_output; i++) {
    builder_require(builder, message->output[i] < schema.count,
                    "an output among the scan's columns");
  }
  ReadRequest request = {.projection = projection,
                         .schema = schema,
                         .conditions = build_conditions(builder, message, schema),
                         .output = message->output,
                         .output_count = (uint32_t)message->n_output};
  if (message->table_format_case == SERAC__SCAN__TABLE_FORMAT_FILES) {
    return scan_create(builder->execution, build_files(builder, message, request));
  }
  builder_require(builder, message->table_format_case == SERAC__SCAN__TABLE_FORMAT_ICEBERG,
                  "a scan's table format");
  return scan_create(builder->execution, build_iceberg(builder, message, request));
}
