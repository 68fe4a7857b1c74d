#include "base/buffer.h"
#include "exec/scan.h"
#include "plan/build_projection.h"

/* Parses an input's chunks as FileTask messages. */
typedef struct {
  Builder builder;
  uint32_t input;
  uint32_t column_count;
  Buffer chunk;
  Arena arena; /* holds the current task */
} TaskInput;

static void *allocate_in_arena(void *arena, size_t size) {
  return arena_allocate(arena, size);
}

static void leave_in_arena(void *arena, void *memory) {
  (void)arena;
  (void)memory;
}

static bool next_task(void *state, IcebergTask *task) {
  TaskInput *input = state;
  if (!buffer_read_chunk(&input->chunk, input->input)) {
    return false;
  }
  arena_reset(&input->arena);
  ProtobufCAllocator allocator = {allocate_in_arena, leave_in_arena, &input->arena};
  const Serac__FileTask *message =
      serac__file_task__unpack(&allocator, input->chunk.size, input->chunk.data);
  if (message == NULL) {
    context_raise(input->builder.context, SERAC_ERROR_PLAN, "a scan's file task is malformed");
  }
  IcebergConstant *constants = ARENA_NEW(&input->arena, IcebergConstant, message->n_constants);
  for (size_t i = 0; i < message->n_constants; i++) {
    const Serac__FileTask__Constant *constant = message->constants[i];
    builder_require(&input->builder, constant->column < input->column_count,
                    "a partition value for one of the scan's columns");
    constants[i] =
        (IcebergConstant){constant->column, build_value(constant->has_value, constant->value)};
  }
  *task = (IcebergTask){message->location,
                        message->local_path,
                        {message->start, message->length},
                        constants,
                        (uint32_t)message->n_constants};
  return true;
}

static RowConditions build_conditions(const Builder *builder, const Serac__Scan *message,
                                      Schema schema) {
  ExprList conditions =
      build_expressions(builder, message->conditions, message->n_conditions, schema);
  for (uint32_t i = 0; i < conditions.count; i++) {
    builder_require(builder, conditions.items[i]->type.kind == TYPE_BOOLEAN,
                    "a boolean condition in a scan");
  }
  ColumnKeys *key_filters = CONTEXT_NEW(builder->context, ColumnKeys, message->n_key_filters);
  for (size_t i = 0; i < message->n_key_filters; i++) {
    const Serac__Scan__KeyFilter *filter = message->key_filters[i];
    key_filters[i] =
        (ColumnKeys){filter->column, builder_shared(builder, filter->shared).key_filter};
    builder_require(builder, filter->column < schema.count && key_filters[i].keys != NULL,
                    "a key filter on one of the scan's columns");
  }
  return (RowConditions){conditions, key_filters, (uint32_t)message->n_key_filters};
}

Operator *build_scan(const Builder *builder, const Serac__Scan *message) {
  Context *context = builder->context;
  IcebergProjection projection =
      build_projection(builder, message->columns, message->n_columns, message->has_name_mapping);
  Type *types = CONTEXT_NEW(context, Type, projection.count);
  for (uint32_t i = 0; i < projection.count; i++) {
    types[i] = projection.columns[i].type;
  }
  for (size_t i = 0; i < message->n_output; i++) {
    builder_require(builder, message->output[i] < projection.count,
                    "an output among the scan's columns");
  }
  Schema schema = {types, projection.count};
  ParquetRequest request = {.schema = schema,
                            .conditions = build_conditions(builder, message, schema),
                            .output = message->output,
                            .output_count = (uint32_t)message->n_output,
                            .prune_pages = message->prune_pages,
                            .prune_by_dictionary = message->prune_by_dictionary,
                            .prune_by_bloom_filter = message->prune_by_bloom_filter,
                            .late_decoding = message->late_decoding};
  TaskInput *input = CONTEXT_NEW(context, TaskInput, 1);
  *input = (TaskInput){
      *builder, message->input, projection.count, {.context = context}, {.context = context}};
  return scan_create(builder->execution, projection, &request, (ScanTasks){next_task, input});
}
