/* Functions that make structs and arrays from other values. */
#include "expr/mask.h"
#include "functions/nested/collections.h"

static Vector make_struct(Call *call, Arena *arena, const Batch *batch) {
  Arguments fields = arguments_evaluate(call, call->expr.argument_count, arena, batch);
  return arguments_result(
      arena, fields, structs_of(arena, call->expr.type, fields.values, NULL, fields.row_count));
}

static void prepare_struct(Call *call) {
  Type type = call->expr.type;
  call_require(call, type.kind == TYPE_STRUCT && type.child_count == call->expr.argument_count);
  for (uint32_t i = 0; i < type.child_count; i++) {
    require_alike(call, type.children[i], argument_type(call, i));
  }
  call->evaluate = make_struct;
}

static Vector make_array(Call *call, Arena *arena, const Batch *batch) {
  uint32_t length = call->expr.argument_count;
  Arguments items = arguments_evaluate(call, length, arena, batch);
  uint32_t count = items.row_count;
  uint32_t *counts = ARENA_NEW(arena, uint32_t, length);
  for (uint32_t i = 0; i < length; i++) {
    counts[i] = count;
  }
  Vector all =
      vectors_concatenate(arena, call->expr.type.children[0], items.values, counts, length);
  Choice choice = choice_start(arena, count, (uint64_t)count * length);
  for (uint32_t row = 0; row < count; row++) {
    for (uint32_t i = 0; i < length; i++) {
      choice_add(&choice, i * count + row);
    }
    choice_end_row(&choice, row);
  }
  return arguments_result(
      arena, items,
      arrays_of(arena, call->expr.type, choice_take(arena, &choice, &all), NULL, count));
}

static void require_elements(const Call *call, uint32_t count) {
  call_require(call, call->expr.type.kind == TYPE_ARRAY);
  for (uint32_t i = 0; i < count; i++) {
    require_alike(call, call->expr.type.children[0], argument_type(call, i));
  }
}

static void prepare_array(Call *call) {
  require_elements(call, call->expr.argument_count);
  call->evaluate = make_array;
}

static Vector repeat(Call *call, Arena *arena, const Batch *batch) {
  Arguments arguments = arguments_evaluate(call, 2, arena, batch);
  const Vector *item = &arguments.values[0];
  const Vector *times = &arguments.values[1];
  uint32_t count = arguments.row_count;
  uint32_t *lengths = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t row = 0; row < count; row++) {
    int32_t given = OPERAND_INT32(vector_value(times, row));
    lengths[row] = given < 0 || vector_is_null(times, row) ? 0 : (uint32_t)given;
    if (lengths[row] > LONGEST_MADE) {
      call_defer(call, arena, batch);
      return vector_constant(arena, call->expr.type, (SeracBytes){0});
    }
  }
  const uint32_t *offsets = offsets_of_lengths(arena, lengths, count);
  Elements elements = {offsets, *item};
  if (item->form != VECTOR_CONSTANT) {
    elements.values = vector_take(arena, item, element_rows(arena, offsets, count), offsets[count]);
  }
  return arguments_result(
      arena, arguments,
      arrays_of(arena, call->expr.type, elements, mask_of_nulls(arena, times, count), count));
}

static void prepare_repeat(Call *call) {
  require_elements(call, 1);
  require_argument(call, 1, TYPE_INT);
  call->evaluate = repeat;
}

static int64_t sequence_step(const Invocation *invocation, uint32_t row) {
  if (invocation->operand_count > 2) {
    return operand_integer(invocation, 2, row);
  }
  return operand_integer(invocation, 0, row) <= operand_integer(invocation, 1, row) ? 1 : -1;
}

/* Zero for a sequence that is illegal or too long. */
static uint32_t sequence_length(const Invocation *invocation, uint32_t row) {
  Int128 span = (Int128)operand_integer(invocation, 1, row) - operand_integer(invocation, 0, row);
  int64_t step = sequence_step(invocation, row);
  if (span == 0) {
    return 1;
  }
  bool is_legal = step != 0 && (span < 0) == (step < 0);
  Int128 steps = !is_legal || step == 1 ? span : span / step;
  if (!is_legal || steps >= LONGEST_MADE) {
    return 0;
  }
  return (uint32_t)steps + 1;
}

ALWAYS_INLINE void fill_sequence(uint8_t *values, size_t width, uint64_t value, uint64_t step,
                                 size_t length) {
  for (size_t i = 0; i < length; i++, value += step) {
    memcpy(values + i * width, &value, width);
  }
}

static void sequence_kernel(Invocation *invocation) {
  uint32_t count = invocation->count;
  uint32_t *lengths = ARENA_NEW(invocation->arena, uint32_t, count);
  for (uint32_t row = 0; row < count; row++) {
    lengths[row] = row_is_live(invocation, row) ? sequence_length(invocation, row) : 0;
    if (lengths[row] == 0 && row_is_live(invocation, row)) {
      invocation_defer(invocation);
      memset(lengths, 0, sizeof *lengths * count);
      break;
    }
  }
  const uint32_t *offsets = offsets_of_lengths(invocation->arena, lengths, count);
  Type type = invocation->result.type.children[0];
  size_t width = storage_width(type_storage(type));
  uint8_t *values = ARENA_NEW(invocation->arena, uint8_t, width * offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    uint64_t start = (uint64_t)operand_integer(invocation, 0, row);
    uint64_t step = (uint64_t)sequence_step(invocation, row);
    if (width == sizeof(int32_t)) {
      fill_sequence(values + width * offsets[row], sizeof(int32_t), start, step, lengths[row]);
    } else {
      fill_sequence(values + width * offsets[row], sizeof(int64_t), start, step, lengths[row]);
    }
  }
  invocation_return_arrays(invocation, (Elements){offsets, vector_flat(type, values, NULL)});
}

static void prepare_sequence(Call *call) {
  uint32_t count = call->expr.argument_count;
  require_elements(call, count);
  TypeKind kind = argument_type(call, 0).kind;
  call_require(call, (count == 2 || count == 3) && kind >= TYPE_BYTE && kind <= TYPE_LONG);
  use_nested_kernel(call, sequence_kernel);
}

const Function build_functions[] = {
    {"struct", ANY_ARITY, prepare_struct},
    {"array", ANY_ARITY, prepare_array},
    {"array_repeat", 2, prepare_repeat},
    {"sequence", 0, prepare_sequence},
    {0},
};
