/* Puts vectors end to end. Packed values stay packed unless some of the others are columnar. */
#include "vector/nested.h"

/* Some vectors of one type, and their lengths. */
typedef struct {
  const Vector *vectors;
  const uint32_t *counts;
  uint32_t vector_count;
  uint32_t total;
} Parts;

static const uint8_t *concatenate_nulls(Arena *arena, Parts parts) {
  uint8_t *nulls = NULL;
  for (uint32_t i = 0, start = 0; i < parts.vector_count; start += parts.counts[i++]) {
    const Vector *vector = &parts.vectors[i];
    if (vector->nulls == NULL) {
      continue;
    }
    nulls = nulls == NULL ? arena_allocate_zeroed(arena, parts.total) : nulls;
    if (vector->form == VECTOR_CONSTANT) {
      memset(nulls + start, vector->nulls[0], parts.counts[i]);
    } else {
      memcpy(nulls + start, vector->nulls, parts.counts[i]);
    }
  }
  return nulls;
}

static Vector concatenate_values(Arena *arena, Type type, Parts parts) {
  Vector result = vector_flat(type, NULL, concatenate_nulls(arena, parts));
  for (uint32_t i = 0; i < parts.vector_count; i++) {
    result.storage = parts.vectors[i].storage == STORAGE_INT128 ? STORAGE_INT128 : result.storage;
  }
  size_t width = storage_width(result.storage);
  uint8_t *next = ARENA_NEW(arena, uint8_t, width * parts.total);
  result.values = next;
  for (uint32_t i = 0; i < parts.vector_count; next += width * parts.counts[i++]) {
    if (parts.counts[i] > 0) {
      Vector flat = result.storage == STORAGE_INT128
                        ? vector_widen(arena, &parts.vectors[i], parts.counts[i])
                        : vector_flatten(arena, &parts.vectors[i], parts.counts[i]);
      memcpy(next, flat.values, width * parts.counts[i]);
    }
  }
  return result;
}

static Vector concatenate_structs(Arena *arena, Type type, Parts parts) {
  Vector *fields = ARENA_NEW(arena, Vector, type.child_count);
  Vector *pieces = ARENA_NEW(arena, Vector, parts.vector_count);
  for (uint32_t field = 0; field < type.child_count; field++) {
    for (uint32_t i = 0; i < parts.vector_count; i++) {
      pieces[i] = struct_field(arena, &parts.vectors[i], parts.counts[i], field);
    }
    fields[field] =
        vectors_concatenate(arena, type.children[field], pieces, parts.counts, parts.vector_count);
  }
  return structs_of(arena, type, fields, concatenate_nulls(arena, parts), parts.total);
}

/* Concatenates one child of arrays or maps, and sets the spans in it. Runs stay shared. */
static Vector concatenate_child(Arena *arena, Type type, uint32_t child, Parts parts, Span *spans) {
  Vector *pieces = ARENA_NEW(arena, Vector, parts.vector_count);
  uint32_t *lengths = ARENA_NEW(arena, uint32_t, parts.vector_count);
  for (uint32_t i = 0, start = 0; i < parts.vector_count; start += lengths[i++]) {
    Runs runs = nested_runs(arena, &parts.vectors[i], parts.counts[i]);
    Vector arrays =
        type.kind == TYPE_MAP ? map_part(arena, &runs.values, runs.count, child) : runs.values;
    Elements elements = array_elements(arena, &arrays, runs.count);
    pieces[i] = elements.values;
    lengths[i] = elements.offsets[runs.count];
    for (uint32_t row = 0; row < parts.counts[i]; row++) {
      const uint32_t *offset = elements.offsets + (runs.indices == NULL ? row : runs.indices[row]);
      *spans++ = (Span){start + offset[0], offset[1] - offset[0]};
    }
  }
  return vectors_concatenate(arena, type.children[child], pieces, lengths, parts.vector_count);
}

Vector vectors_concatenate(Arena *arena, Type type, const Vector *vectors, const uint32_t *counts,
                           uint32_t vector_count) {
  if (vector_count == 1) {
    return vectors[0];
  }
  uint64_t total = 0;
  bool has_children = false;
  for (uint32_t i = 0; i < vector_count; i++) {
    total += counts[i];
    has_children |= vector_is_columnar(&vectors[i]);
  }
  check_element_count(arena, total);
  Parts parts = {vectors, counts, vector_count, (uint32_t)total};
  if (!has_children) {
    return concatenate_values(arena, type, parts);
  }
  if (type.kind == TYPE_STRUCT) {
    return concatenate_structs(arena, type, parts);
  }
  Span *spans = ARENA_NEW(arena, Span, total);
  Vector children[2];
  for (uint32_t child = 0; child < type.child_count; child++) {
    children[child] = concatenate_child(arena, type, child, parts, spans);
  }
  return nested_of_spans(arena, type, spans, children, concatenate_nulls(arena, parts));
}
