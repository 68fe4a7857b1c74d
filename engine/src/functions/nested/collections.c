#include "functions/nested/collections.h"

#include <math.h>
#include <stdlib.h>

#include "base/gnu.h"
#include "expr/merge.h"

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

const uint32_t *element_rows(Arena *arena, const uint32_t *offsets, uint32_t count) {
  uint32_t *rows = ARENA_NEW(arena, uint32_t, offsets[count]);
  for (uint32_t row = 0; row < count; row++) {
    for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++) {
      rows[i] = row;
    }
  }
  return rows;
}

Vector vectors_concatenate(Arena *arena, Type type, const Vector *vectors, const uint32_t *counts,
                           uint32_t vector_count) {
  uint64_t total = 0;
  for (uint32_t i = 0; i < vector_count; i++) {
    total += counts[i];
  }
  check_element_count(arena, total);
  uint32_t *positions = ARENA_NEW(arena, uint32_t, total);
  for (uint32_t i = 0; i < total; i++) {
    positions[i] = i;
  }
  Merge merge = {arena, (uint32_t)total, {.type = type}};
  for (uint32_t i = 0; i < vector_count; i++) {
    merge_add(&merge, &(Subset){{.row_count = counts[i]}, positions}, &vectors[i]);
    positions += counts[i];
  }
  return total == 0 ? vector_flat(type, positions, NULL) : merge.result;
}

Elements elements_of_all(Arena *arena, const Vector *arrays, uint32_t array_count, uint32_t count) {
  const uint32_t **offsets = ARENA_NEW(arena, const uint32_t *, array_count);
  Vector *values = ARENA_NEW(arena, Vector, array_count);
  uint32_t *counts = ARENA_NEW(arena, uint32_t, array_count);
  uint64_t total = 0;
  for (uint32_t i = 0; i < array_count; i++) {
    Elements elements = unpack_elements(arena, &arrays[i], count);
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

static int compare_positions(const void *left, const void *right, void *keys) {
  uint32_t first = load32(left);
  uint32_t second = load32(right);
  int order = string_compare((const StringView *)keys + first, (const StringView *)keys + second);
  return order != 0 ? order : (first > second) - (first < second);
}

const uint32_t *elements_sort(Arena *arena, const uint32_t *offsets, const StringView *keys,
                              uint32_t count) {
  uint32_t *order = ARENA_NEW(arena, uint32_t, offsets[count]);
  for (uint32_t i = 0; i < offsets[count]; i++) {
    order[i] = i;
  }
  for (uint32_t row = 0; row < count; row++) {
    qsort_r(order + offsets[row], offsets[row + 1] - offsets[row], sizeof *order, compare_positions,
            (void *)keys);
  }
  return order;
}

void invocation_return(Invocation *invocation, Vector values) {
  Vector flat = vector_flatten(invocation->arena, &values, invocation->count);
  Vector *result = &invocation->result;
  result->storage = flat.storage;
  result->values = flat.values;
  result->nulls = mask_or(invocation->arena, result->nulls, flat.nulls, invocation->count);
  invocation->failures = NULL;
}

void invocation_return_arrays(Invocation *invocation, Elements elements) {
  invocation->result = pack_arrays(invocation->arena, invocation->result.type, elements,
                                   invocation->result.nulls, invocation->count);
}

void call_defer(const Call *call) {
  context_raise_value(call->context, call->expr.host_expression, NULL, 0);
}

void defer_negative_zeros(const Call *call, const Vector *flat, uint32_t count) {
  bool is_real = flat->storage == STORAGE_FLOAT || flat->storage == STORAGE_DOUBLE;
  for (uint32_t i = 0; is_real && i < count; i++) {
    const void *address = vector_value(flat, i);
    double value =
        flat->storage == STORAGE_FLOAT ? OPERAND_FLOAT(address) : OPERAND_DOUBLE(address);
    if (value == 0 && signbit(value) && !vector_is_null(flat, i)) {
      call_defer(call);
    }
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
