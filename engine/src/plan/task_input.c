#include "plan/task_input.h"

#include "plan/build_deletes.h"

typedef struct {
  Builder builder;
  uint32_t input;
  uint32_t own_columns; /* the projection's others are there only as keys */
  RowFinisherSpec spec;
  Buffer chunk;
  Arena arena; /* holds the current task */
  SplitFacts facts;
} TaskInput;

static void *allocate_in_arena(void *arena, size_t size) {
  return arena_allocate(arena, size);
}

static void leave_in_arena(void *arena, void *memory) {
  (void)arena;
  (void)memory;
}

static bool compares(DeleteList deletes, int32_t id) {
  for (uint32_t i = 0; i < deletes.own_count + deletes.shared_count; i++) {
    KeyIds keys = i < deletes.own_count ? deletes.own[i].keys
                                        : deletes.shared[i - deletes.own_count].set->keys;
    if (key_ids_find(keys, id) < keys.count) {
      return true;
    }
  }
  return false;
}

/* Columns that are not to be looked for in this file become constants too. */
static void set_constants(TaskInput *input, const Serac__FileTask *message, IcebergTask *task) {
  const RowFinisherSpec *spec = &input->spec;
  IcebergConstant *constants =
      ARENA_NEW(&input->arena, IcebergConstant,
                message->n_constants + message->n_key_constants + spec->projection.count);
  uint32_t count = 0;
  for (size_t i = 0; i < message->n_constants; i++) {
    const Serac__FileTask__Constant *constant = message->constants[i];
    builder_require(&input->builder, constant->column < input->own_columns,
                    "a partition value for one of the scan's columns");
    constants[count++] =
        (IcebergConstant){constant->column, build_value(constant->has_value, constant->value)};
  }
  for (size_t i = 0; i < message->n_key_constants; i++) {
    const Serac__FileTask__KeyConstant *constant = message->key_constants[i];
    uint32_t key = key_ids_find(spec->keys.ids, constant->key_id);
    builder_require(&input->builder, key < spec->keys.ids.count,
                    "a partition value for one of the scan's keys");
    constants[count++] =
        (IcebergConstant){spec->key_places[key], build_value(constant->has_value, constant->value)};
  }
  for (uint32_t i = 0; i < input->own_columns; i++) {
    if (metadata_is_virtual(&spec->projection.columns[i])) {
      constants[count++] = (IcebergConstant){.column = i};
    }
  }
  for (uint32_t key = 0; key < spec->keys.ids.count; key++) {
    if (spec->key_places[key] >= input->own_columns &&
        !compares(input->facts.deletes, spec->keys.ids.ids[key])) {
      constants[count++] = (IcebergConstant){.column = spec->key_places[key]};
    }
  }
  task->constants = constants;
  task->constant_count = count;
}

static void set_nested_constants(Arena *arena, const Serac__FileTask *message, IcebergTask *task) {
  IcebergNestedConstant *constants =
      ARENA_NEW(arena, IcebergNestedConstant, message->n_nested_constants);
  for (size_t i = 0; i < message->n_nested_constants; i++) {
    const Serac__FileTask__KeyConstant *constant = message->nested_constants[i];
    constants[i] = (IcebergNestedConstant){constant->key_id,
                                           build_value(constant->has_value, constant->value)};
  }
  task->nested_constants = constants;
  task->nested_constant_count = (uint32_t)message->n_nested_constants;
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
  input->facts = (SplitFacts){
      .deletes = build_delete_list(&input->builder, &input->arena, message, input->spec.keys),
      .lineage = {message->has_first_row_id, message->has_sequence_number, message->first_row_id,
                  message->sequence_number}};
  *task = (IcebergTask){.location = message->location,
                        .local_path = message->local_path,
                        .split = {message->start, message->length}};
  set_constants(input, message, task);
  set_nested_constants(&input->arena, message, task);
  return true;
}

ScanTasks task_input_create(const Builder *builder, const Serac__Scan *message,
                            RowFinisherSpec *spec) {
  Context *context = builder->context;
  TaskInput *input = CONTEXT_NEW(context, TaskInput, 1);
  spec->facts = &input->facts;
  *input = (TaskInput){.builder = *builder,
                       .input = message->input,
                       .own_columns = (uint32_t)message->n_columns,
                       .spec = *spec,
                       .chunk.context = context,
                       .arena.context = context};
  return (ScanTasks){next_task, input};
}
