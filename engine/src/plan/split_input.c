#include "plan/split_input.h"

typedef struct {
  Builder builder;
  const Serac__Scan *scan;
  TablePlan table;
  Buffer chunk;
  Arena arena; /* holds the current split */
} SplitInput;

static void *allocate_in_arena(void *arena, size_t size) {
  return arena_allocate(arena, size);
}

static void leave_in_arena(void *arena, void *memory) {
  (void)arena;
  (void)memory;
}

static const SplitConstant *build_constants(SplitInput *input, const Serac__FileTask *message) {
  SplitConstant *constants = ARENA_NEW(&input->arena, SplitConstant, message->n_constants);
  for (size_t i = 0; i < message->n_constants; i++) {
    const Serac__FileTask__Constant *constant = message->constants[i];
    builder_require(&input->builder, constant->column < input->scan->n_columns,
                    "a partition value for one of the scan's columns");
    constants[i] =
        (SplitConstant){constant->column, build_value(constant->has_value, constant->value)};
  }
  return constants;
}

static bool next_split(void *state, Split *split) {
  SplitInput *input = state;
  if (!buffer_read_chunk(&input->chunk, input->scan->input)) {
    return false;
  }
  arena_reset(&input->arena);
  ProtobufCAllocator allocator = {allocate_in_arena, leave_in_arena, &input->arena};
  const Serac__FileTask *message =
      serac__file_task__unpack(&allocator, input->chunk.size, input->chunk.data);
  if (message == NULL) {
    context_raise(input->builder.context, SERAC_ERROR_PLAN, "a scan's file task is malformed");
  }
  *split = (Split){.location = message->location,
                   .local_path = message->local_path,
                   .range = {message->start, message->length},
                   .constants = build_constants(input, message),
                   .constant_count = (uint32_t)message->n_constants};
  if (input->table.describe != NULL) {
    input->table.describe(input->table.state, message, &input->arena, split);
  }
  return true;
}

SplitSource split_input_create(const Builder *builder, const Serac__Scan *message,
                               TablePlan table) {
  Context *context = builder->context;
  SplitInput *input = CONTEXT_NEW(context, SplitInput, 1);
  *input = (SplitInput){.builder = *builder,
                        .scan = message,
                        .table = table,
                        .chunk.context = context,
                        .arena.context = context};
  return (SplitSource){next_split, input};
}
