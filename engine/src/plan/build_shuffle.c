#include "exec/shuffle/block_source.h"
#include "plan/build_sort.h"
#include "vector/store.h"

static Batch build_range_bounds(const Builder *builder, const Serac__Partitioning *message,
                                ExprList keys) {
  size_t bound_count = message->n_range_bounds / MAX(keys.count, 1);
  builder_require(builder, bound_count * keys.count == message->n_range_bounds,
                  "a value of each range key for every bound");
  builder_require(builder, bound_count < message->partitions, "fewer bounds than partitions");
  Vector *columns = CONTEXT_NEW(builder->context, Vector, keys.count);
  for (uint32_t key = 0; key < keys.count; key++) {
    Type type = keys.items[key]->type;
    ColumnStore column;
    column_store_init(&column, builder->context, type);
    for (size_t bound = 0; bound < bound_count; bound++) {
      const Expr *value =
          build_expression(builder, message->range_bounds[bound * keys.count + key], (Schema){0});
      builder_require(builder,
                      value->kind == EXPR_LITERAL && value->type.kind == type.kind &&
                          value->type.scale == type.scale,
                      "range bounds that are literals of their keys' types");
      column_store_append(&column, &value->literal, NULL, 1);
    }
    columns[key] = column_store_vector(&column);
  }
  return (Batch){columns, keys.count, (uint32_t)bound_count, NULL};
}

BlockWriter *build_block_writer(const Builder *builder, const Serac__Partitioning *message,
                                Operator *input) {
  builder_require(builder, (uint32_t)message->kind <= PARTITION_ROUND_ROBIN,
                  "a known kind of partitioning");
  builder_require(builder, message->partitions >= 1 && message->partitions <= MAX_PARTITIONS,
                  "1 to 16,777,216 partitions");
  Partitioning partitioning = {.kind = (PartitionKind)message->kind,
                               .partition_count = message->partitions,
                               .first_partition_input = message->first_partition_input,
                               .checksum = message->checksum};
  if (partitioning.kind == PARTITION_HASH) {
    partitioning.hash_keys =
        build_expressions(builder, message->hash_keys, message->n_hash_keys, input->schema);
  } else if (partitioning.kind == PARTITION_RANGE) {
    partitioning.range_keys =
        build_sort_keys(builder, message->range_keys, message->n_range_keys, input->schema);
    partitioning.range_bounds =
        build_range_bounds(builder, message, partitioning.range_keys.expressions);
  }
  return block_writer_create(input, partitioning, message->compress);
}

Operator *build_block_source(const Builder *builder, const Serac__Source *message) {
  Schema schema = build_schema(builder, message->types, message->n_types);
  return block_source_create(builder->execution, schema, message->input, message->reads_ahead);
}
