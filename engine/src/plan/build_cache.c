#include "plan/build_cache.h"

#include "exec/cache/cache_encode.h"
#include "exec/cache/cache_scan.h"
#include "exec/shuffle/block.h"

Operator *build_cache_encode(const Builder *builder, const Serac__CacheEncode *message,
                             Operator *input) {
  builder_require(builder, message->rows > 0, "room for a row in a cached piece");
  return cache_encode_create(input, MIN(message->rows, BLOCK_MAX_ROWS), message->compress);
}

Operator *build_cache_scan(const Builder *builder, const Serac__CacheScan *message) {
  Schema schema = build_schema(builder, message->types, message->n_types);
  ExprList conditions =
      build_expressions(builder, message->conditions, message->n_conditions, schema);
  for (uint32_t i = 0; i < conditions.count; i++) {
    builder_require(builder, conditions.items[i]->type.kind == TYPE_BOOLEAN, "a boolean condition");
  }
  for (size_t i = 0; i < message->n_output; i++) {
    builder_require(builder, message->output[i] < schema.count, "an output among cached columns");
  }
  ReadRequest request = {.schema = schema,
                         .conditions.conditions = conditions,
                         .output = message->output,
                         .output_count = (uint32_t)message->n_output};
  return cache_scan_create(builder->execution, message->input, request);
}
