/* Functions that rearrange the elements of arrays without comparing them. */
#include "expr/mask.h"
#include "functions/nested/collections.h"

static const uint8_t *any_is_null(Arena *arena, Arguments arguments, uint32_t argument_count) {
  const uint8_t *nulls = NULL;
  for (uint32_t i = 0; i < argument_count; i++) {
    nulls = mask_or(arena, nulls, mask_of_nulls(arena, &arguments.values[i], arguments.row_count),
                    arguments.row_count);
  }
  return nulls;
}

static Vector concatenate(Call *call, Arena *arena, const Batch *batch) {
  uint32_t array_count = call->expr.argument_count;
  Arguments arrays = arguments_evaluate(call, array_count, arena, batch);
  Elements all = elements_of_all(arena, arrays.values, array_count, arrays.row_count);
  return arguments_result(arena, arrays,
                          arrays_of(arena, call->expr.type, all,
                                    any_is_null(arena, arrays, array_count), arrays.row_count));
}

static void prepare_concatenate(Call *call) {
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    require_alike(call, require_argument(call, i, TYPE_ARRAY), call->expr.type);
  }
  call->evaluate = concatenate;
}

/* Each row's elements, with nulls after them up to the given offsets. */
static Vector padded_elements(Arena *arena, const Vector *arrays, const uint32_t *offsets,
                              uint32_t count) {
  Vector unpacked = collections_unpack(arena, arrays, count);
  const Span *spans = unpacked.values;
  uint32_t *picks = ARENA_NEW(arena, uint32_t, offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    for (uint32_t i = 0; i < offsets[row + 1] - offsets[row]; i++) {
      picks[offsets[row] + i] = i < spans[row].length ? spans[row].start + i : NO_ELEMENT;
    }
  }
  return vector_pick(arena, unpacked.children, picks, offsets[count]);
}

static Vector zip(Call *call, Arena *arena, const Batch *batch) {
  uint32_t array_count = call->expr.argument_count;
  Arguments arrays = arguments_evaluate(call, array_count, arena, batch);
  uint32_t count = arrays.row_count;
  uint32_t *longest = arena_allocate_zeroed(arena, sizeof(uint32_t) * count);
  for (uint32_t i = 0; i < array_count; i++) {
    const uint32_t *lengths = array_lengths(arena, &arrays.values[i], count);
    for (uint32_t row = 0; row < count; row++) {
      longest[row] = MAX(longest[row], lengths[row]);
    }
  }
  const uint32_t *offsets = offsets_of_lengths(arena, longest, count);
  Vector *fields = ARENA_NEW(arena, Vector, array_count);
  for (uint32_t i = 0; i < array_count; i++) {
    fields[i] = padded_elements(arena, &arrays.values[i], offsets, count);
  }
  Elements structs = {offsets,
                      structs_of(arena, call->expr.type.children[0], fields, NULL, offsets[count])};
  return arguments_result(
      arena, arrays,
      arrays_of(arena, call->expr.type, structs, any_is_null(arena, arrays, array_count), count));
}

static void prepare_zip(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_ARRAY);
  Type element = call->expr.type.children[0];
  call_require(call,
               element.kind == TYPE_STRUCT && element.child_count == call->expr.argument_count);
  for (uint32_t i = 0; i < element.child_count; i++) {
    require_alike(call, require_argument(call, i, TYPE_ARRAY).children[0], element.children[i]);
  }
  call->evaluate = zip;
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
  use_nested_kernel(call, reverse_kernel);
}

static void slice_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  Vector arrays = collections_unpack(arena, &invocation->operands[0], invocation->count);
  Span *spans = ARENA_NEW(arena, Span, invocation->count);
  bool is_illegal = false;
  for (uint32_t row = 0; row < invocation->count; row++) {
    Span whole = ((const Span *)arrays.values)[row];
    int64_t start = operand_integer(invocation, 1, row);
    int64_t wanted = operand_integer(invocation, 2, row);
    is_illegal |= (start == 0 || wanted < 0) && row_is_live(invocation, row);
    int64_t first = start < 0 ? whole.length + start : start - 1;
    bool is_empty = first < 0 || first >= whole.length || wanted < 0;
    spans[row] = is_empty ? (Span){whole.start, 0}
                          : (Span){whole.start + (uint32_t)first,
                                   (uint32_t)MIN(wanted, whole.length - first)};
  }
  if (is_illegal) {
    invocation_defer(invocation);
  }
  invocation->result = nested_of_spans(arena, invocation->result.type, spans, arrays.children,
                                       invocation->result.nulls);
}

static void prepare_slice(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), call->expr.type);
  require_argument(call, 1, TYPE_INT);
  require_argument(call, 2, TYPE_INT);
  use_nested_kernel(call, slice_kernel);
}

/* Where an item goes among `length` elements, counted from the first: negative if before it. Sets
 * the new length, with the nulls that fill any gap. */
static int64_t insertion_place(int64_t position, int64_t length, int64_t *new_length) {
  int64_t place = position > 0 ? position - 1 : length + position + 1;
  *new_length = place < 0 ? length + 1 - place : MAX(length, place) + 1;
  return place;
}

/* The operands are arrays, positions from 1 or from -1, and arrays of the one item. */
static void insert_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  const Vector both[] = {invocation->operands[0], invocation->operands[2]};
  Elements all = elements_of_all(arena, both, COUNT_OF(both), count);
  const uint32_t *old_lengths = array_lengths(arena, &both[0], count);
  uint32_t *lengths = ARENA_NEW(arena, uint32_t, count);
  int64_t *places = ARENA_NEW(arena, int64_t, count);
  invocation_output(invocation, STORAGE_SPAN); /* a failure clears its row */
  for (uint32_t row = 0; row < count; row++) {
    int64_t position = operand_integer(invocation, 1, row);
    int64_t length = 0;
    places[row] = insertion_place(position, old_lengths[row], &length);
    if (position == 0 || length > LONGEST_MADE) {
      invocation_fail(invocation, row);
    }
    lengths[row] = row_is_live(invocation, row) ? (uint32_t)length : 0;
  }
  const uint32_t *offsets = offsets_of_lengths(arena, lengths, count);
  uint32_t *picks = ARENA_NEW(arena, uint32_t, offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    int64_t item = MAX(places[row], 0);
    for (int64_t i = 0; i < lengths[row]; i++) {
      int64_t old = i - (i > item) + MIN(places[row], 0);
      uint32_t pick = old < 0 || old >= old_lengths[row] ? NO_ELEMENT : all.offsets[row] + old;
      picks[offsets[row] + i] = i == item ? all.offsets[row + 1] - 1 : pick;
    }
  }
  invocation_return_arrays(
      invocation, (Elements){offsets, vector_pick(arena, &all.values, picks, offsets[count])});
}

static void prepare_insert(Call *call) {
  require_alike(call, require_argument(call, 0, TYPE_ARRAY), call->expr.type);
  require_argument(call, 1, TYPE_INT);
  require_alike(call, argument_type(call, 2), call->expr.type);
  use_nested_kernel(call, insert_kernel);
}

static void flatten_kernel(Invocation *invocation) {
  uint32_t count = invocation->count;
  Elements outer = operand_elements(invocation, 0);
  Elements inner = array_elements(invocation->arena, &outer.values, outer.offsets[count]);
  uint32_t *offsets = ARENA_NEW(invocation->arena, uint32_t, (size_t)count + 1);
  const uint8_t *nulls = mask_of_nulls(invocation->arena, &outer.values, outer.offsets[count]);
  offsets[0] = 0;
  for (uint32_t row = 0; row < count; row++) {
    uint32_t first = outer.offsets[row];
    offsets[row + 1] = inner.offsets[outer.offsets[row + 1]];
    if (nulls != NULL && mask_any(nulls + first, outer.offsets[row + 1] - first)) {
      invocation_set_null(invocation, row);
    }
  }
  invocation_return_arrays(invocation, (Elements){offsets, inner.values});
}

static void prepare_flatten(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_ARRAY);
  require_alike(call, require_argument(call, 0, TYPE_ARRAY).children[0], call->expr.type);
  use_nested_kernel(call, flatten_kernel);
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
  use_nested_kernel(call, join_kernel);
}

const Function reshape_functions[] = {
    {"array_concat", 0, prepare_concatenate}, {"array_reverse", 1, prepare_reverse},
    {"array_slice", 3, prepare_slice},        {"array_insert", 3, prepare_insert},
    {"array_flatten", 1, prepare_flatten},    {"array_join", 0, prepare_join},
    {"arrays_zip", 0, prepare_zip},           {0},
};
