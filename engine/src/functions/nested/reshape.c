/* Functions that rearrange the elements of arrays without comparing them. */
#include "expr/mask.h"
#include "functions/nested/collections.h"

static Vector concatenate(Call *call, Arena *arena, const Batch *batch) {
  ExprList arguments = {call->expr.arguments, call->expr.argument_count};
  const Vector *arrays = expr_evaluate_list(arguments, arena, batch);
  uint32_t count = batch->row_count;
  const uint8_t *nulls = NULL;
  for (uint32_t i = 0; i < arguments.count; i++) {
    nulls = mask_or(arena, nulls, mask_of_nulls(arena, &arrays[i], count), count);
  }
  return pack_arrays(arena, call->expr.type, elements_of_all(arena, arrays, arguments.count, count),
                     nulls, count);
}

static void prepare_concatenate(Call *call) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    require_alike(call, require_argument(call, i, TYPE_ARRAY), call->expr.type);
  }
  call->evaluate = concatenate;
}

static void reverse_kernel(Invocation *invocation) {
  Elements elements = operand_elements(invocation, 0);
  Choice choice =
      choice_start(invocation->arena, invocation->count, elements.offsets[invocation->count]);
  for (uint32_t row = 0; row < invocation->count; row++) {
    for (uint32_t i = elements.offsets[row + 1]; i-- > elements.offsets[row];) {
      choice_add(&choice, i);
    }
    choice_end_row(&choice, row);
  }
  invocation_return_arrays(invocation, choice_take(invocation->arena, &choice, &elements.values));
}

static void prepare_reverse(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), call->expr.type);
  call->kernel = reverse_kernel;
}

static void slice_kernel(Invocation *invocation) {
  Elements elements = operand_elements(invocation, 0);
  Choice choice =
      choice_start(invocation->arena, invocation->count, elements.offsets[invocation->count]);
  for (uint32_t row = 0; row < invocation->count; row++) {
    int64_t length = elements.offsets[row + 1] - elements.offsets[row];
    int64_t start = operand_integer(invocation, 1, row);
    int64_t wanted = operand_integer(invocation, 2, row);
    if ((start == 0 || wanted < 0) && row_is_live(invocation, row)) {
      call_defer(invocation->call);
    }
    int64_t first = start < 0 ? length + start : start - 1;
    for (int64_t i = first; first >= 0 && i < MIN(first + wanted, length); i++) {
      choice_add(&choice, elements.offsets[row] + (uint32_t)i);
    }
    choice_end_row(&choice, row);
  }
  invocation_return_arrays(invocation, choice_take(invocation->arena, &choice, &elements.values));
}

static void prepare_slice(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), call->expr.type);
  require_argument(call, 1, TYPE_INT);
  require_argument(call, 2, TYPE_INT);
  call->kernel = slice_kernel;
}

static void flatten_kernel(Invocation *invocation) {
  uint32_t count = invocation->count;
  Elements outer = operand_elements(invocation, 0);
  Elements inner = unpack_elements(invocation->arena, &outer.values, outer.offsets[count]);
  uint32_t *offsets = ARENA_NEW(invocation->arena, uint32_t, (size_t)count + 1);
  offsets[0] = 0;
  for (uint32_t row = 0; row < count; row++) {
    uint32_t first = outer.offsets[row];
    offsets[row + 1] = inner.offsets[outer.offsets[row + 1]];
    if (outer.values.nulls != NULL &&
        mask_any(outer.values.nulls + first, outer.offsets[row + 1] - first)) {
      invocation_set_null(invocation, row);
    }
  }
  invocation_return_arrays(invocation, (Elements){offsets, inner.values});
}

static void prepare_flatten(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_ARRAY);
  require_alike(call, require_argument(call, 0, TYPE_ARRAY).children[0], call->expr.type);
  call->kernel = flatten_kernel;
}

/* Returns the size of a row's joined words, and writes them unless `text` is NULL. */
static size_t join_row(const Invocation *invocation, Elements words, uint32_t row, uint8_t *text) {
  const StringView *separator = vector_value(&invocation->operands[1], row);
  const StringView *for_null =
      invocation->operand_count > 2 ? vector_value(&invocation->operands[2], row) : NULL;
  size_t size = 0;
  bool is_first = true;
  for (uint32_t i = words.offsets[row]; i < words.offsets[row + 1]; i++) {
    const StringView *parts[] = {
        separator, vector_is_null(&words.values, i) ? for_null : vector_value(&words.values, i)};
    for (size_t part = is_first; parts[1] != NULL && part < COUNT_OF(parts); part++) {
      if (text != NULL) {
        memcpy(text + size, string_data(parts[part]), parts[part]->size);
      }
      size += parts[part]->size;
      is_first = false;
    }
  }
  return size;
}

static void join_kernel(Invocation *invocation) {
  Elements words = operand_elements(invocation, 0);
  StringView *joined = invocation_output(invocation, STORAGE_STRING);
  for (uint32_t row = 0; row < invocation->count; row++) {
    size_t size = join_row(invocation, words, row, NULL);
    if (size > INT32_MAX) {
      context_raise(invocation->call->context, SERAC_ERROR_MEMORY, "a string cannot pass 2 GiB");
    }
    uint8_t *text = arena_allocate(invocation->arena, size);
    joined[row] = string_view(text, (uint32_t)join_row(invocation, words, row, text));
  }
}

static void prepare_join(Call *call) {
  uint32_t count = call->expr.argument_count;
  call_require(call, count <= 3 && call->expr.type.kind == TYPE_STRING);
  require_alike(call, require_argument(call, 0, TYPE_ARRAY).children[0], call->expr.type);
  require_argument(call, 1, TYPE_STRING);
  require_argument(call, count - 1, TYPE_STRING);
  call->kernel = join_kernel;
}

const Function reshape_functions[] = {
    {"array_concat", 0, prepare_concatenate, 0}, {"array_reverse", 1, prepare_reverse, 0},
    {"array_slice", 3, prepare_slice, 0},        {"array_flatten", 1, prepare_flatten, 0},
    {"array_join", 0, prepare_join, 0},          {0},
};
