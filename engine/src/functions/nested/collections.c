#include "functions/nested/collections.h"

#include <math.h>

#include "expr/mask.h"

Choice choice_start(Arena *arena, uint32_t rows, uint64_t most) {
  check_element_count(arena, most);
  Choice choice = {ARENA_NEW(arena, uint32_t, (size_t)rows + 1), ARENA_NEW(arena, uint32_t, most),
                   0};
  choice.offsets[0] = 0;
  return choice;
}

Elements choice_take(Arena *arena, const Choice *choice, const Vector *values) {
  return (Elements){choice->offsets, vector_take(arena, values, choice->picks, choice->count)};
}

enum {
  ROWS_AT_ONCE = 8 /* written into the padding, wanted or not, so that short rows need no loop */
};

const uint32_t *element_rows(Arena *arena, const uint32_t *offsets, uint32_t count) {
  uint32_t *rows = ARENA_NEW(arena, uint32_t, offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    size_t next = offsets[row];
    size_t end = offsets[row + 1];
    do {
      for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
        rows[next + i] = row;
      }
      next += ROWS_AT_ONCE;
    } while (next < end);
  }
  return rows;
}

Vector singletons_of(Arena *arena, Type type, const Vector *values, uint32_t count) {
  Span *spans = ARENA_NEW(arena, Span, count);
  for (uint32_t i = 0; i < count; i++) {
    spans[i] = (Span){i, 1};
  }
  return nested_of_spans(arena, type, spans, values, NULL);
}

Elements elements_where(Arena *arena, Elements elements, uint32_t count, const uint8_t *mask) {
  uint32_t total = elements.offsets[count];
  Choice kept = choice_start(arena, count, total);
  uint32_t *kept_before = ARENA_NEW(arena, uint32_t, (size_t)total + 1);
  for (uint32_t i = 0; i < total; i++) {
    kept_before[i] = kept.count;
    kept.picks[kept.count] = i;
    kept.count += mask[i];
  }
  kept_before[total] = kept.count;
  values_gather(sizeof(uint32_t), kept_before, elements.offsets, count + 1, kept.offsets);
  return kept.count == total ? elements : choice_take(arena, &kept, &elements.values);
}

const uint32_t *offsets_of_lengths(Arena *arena, const uint32_t *lengths, uint32_t count) {
  uint32_t *offsets = ARENA_NEW(arena, uint32_t, (size_t)count + 1);
  uint64_t total = offsets[0] = 0;
  for (size_t row = 0; row < count; row++) {
    total += lengths[row];
    offsets[row + 1] = (uint32_t)total;
  }
  check_element_count(arena, total);
  return offsets;
}

Arguments arguments_evaluate(Call *call, uint32_t count, Arena *arena, const Batch *batch) {
  Vector *values = ARENA_NEW(arena, Vector, count);
  bool are_constant = true;
  for (uint32_t i = 0; i < count; i++) {
    values[i] = expr_evaluate_columnar(call->expr.arguments[i], arena, batch);
    are_constant &= values[i].form == VECTOR_CONSTANT;
  }
  return (Arguments){values, are_constant ? 1 : batch->row_count, are_constant};
}

Elements elements_of_all(Arena *arena, const Vector *arrays, uint32_t array_count, uint32_t count) {
  const uint32_t **offsets = ARENA_NEW(arena, const uint32_t *, array_count);
  Vector *values = ARENA_NEW(arena, Vector, array_count);
  uint32_t *counts = ARENA_NEW(arena, uint32_t, array_count);
  uint64_t total = 0;
  for (uint32_t i = 0; i < array_count; i++) {
    Elements elements = array_elements(arena, &arrays[i], count);
    offsets[i] = elements.offsets;
    values[i] = elements.values;
    counts[i] = elements.offsets[count];
    total += counts[i];
  }
  Choice choice = choice_start(arena, count, total);
  for (uint32_t row = 0; row < count; row++) {
    for (uint32_t i = 0, base = 0; i < array_count; base += counts[i++]) {
      for (uint32_t position = offsets[i][row]; position < offsets[i][row + 1]; position++) {
        choice_add(&choice, base + position);
      }
    }
    choice_end_row(&choice, row);
  }
  Vector all = vectors_concatenate(arena, values[0].type, values, counts, array_count);
  return choice_take(arena, &choice, &all);
}

void invocation_return(Invocation *invocation, Vector values) {
  Vector flat = vector_flatten(invocation->arena, &values, invocation->count);
  Vector *result = &invocation->result;
  result->storage = flat.storage;
  result->values = flat.values;
  result->children = flat.children;
  result->nulls = mask_or(invocation->arena, result->nulls, flat.nulls, invocation->count);
  invocation->failures = NULL;
}

void invocation_return_arrays(Invocation *invocation, Elements elements) {
  invocation->result = arrays_of(invocation->arena, invocation->result.type, elements,
                                 invocation->result.nulls, invocation->count);
}

static bool holds_reals(Type type) {
  bool found = type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE;
  for (uint32_t i = 0; i < type.child_count; i++) {
    found |= holds_reals(type.children[i]);
  }
  return found;
}

static bool holds_negative_zero(Arena *arena, const Vector *values, uint32_t count) {
  if (!holds_reals(values->type)) {
    return false;
  }
  if (values->type.kind == TYPE_ARRAY) {
    Elements elements = array_elements(arena, values, count);
    return holds_negative_zero(arena, &elements.values, elements.offsets[count]);
  }
  bool found = false;
  for (uint32_t i = 0; values->type.kind == TYPE_STRUCT && i < values->type.child_count; i++) {
    Vector field = struct_field(arena, values, count, i);
    found |= holds_negative_zero(arena, &field, count);
  }
  for (uint32_t i = 0; !type_is_packed(values->type) && i < count; i++) {
    const void *address = vector_value(values, i);
    double value =
        values->storage == STORAGE_FLOAT ? OPERAND_FLOAT(address) : OPERAND_DOUBLE(address);
    found |= value == 0 && signbit(value) && !vector_is_null(values, i);
  }
  return found;
}

void defer_negative_zeros(const Invocation *invocation, const Vector *values, uint32_t count) {
  if (holds_negative_zero(invocation->arena, values, count)) {
    invocation_defer(invocation);
  }
}

Type require_argument(const Call *call, uint32_t index, TypeKind kind) {
  call_require(call, index < call->expr.argument_count && argument_type(call, index).kind == kind);
  return argument_type(call, index);
}

void require_alike(const Call *call, Type left, Type right) {
  call_require(call, types_match(left, right) && left.child_count == right.child_count &&
                         type_is_wide_decimal(left) == type_is_wide_decimal(right));
  for (uint32_t i = 0; i < left.child_count; i++) {
    require_alike(call, left.children[i], right.children[i]);
  }
}
