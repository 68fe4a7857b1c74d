/* Makes nested vectors, and reads their parts. */
#include "vector/nested.h"

#include "base/cpu_kernel.h"

Vector nested_of_spans(Arena *arena, Type type, const Span *spans, const Vector *children,
                       const uint8_t *nulls) {
  Vector *copies = ARENA_NEW(arena, Vector, type.child_count);
  for (uint32_t i = 0; i < type.child_count; i++) {
    copies[i] = children[i];
  }
  return (Vector){
      .type = type, .storage = STORAGE_SPAN, .nulls = nulls, .values = spans, .children = copies};
}

Vector structs_of(Arena *arena, Type type, const Vector *fields, const uint8_t *nulls,
                  uint32_t count) {
  Span *spans = ARENA_NEW(arena, Span, count);
  for (uint32_t i = 0; i < count; i++) {
    spans[i] = (Span){i, 1};
  }
  return nested_of_spans(arena, type, spans, fields, nulls);
}

static const Span *spans_between(Arena *arena, const uint32_t *offsets, uint32_t count) {
  Span *spans = ARENA_NEW(arena, Span, count);
  for (size_t i = 0; i < count; i++) {
    spans[i] = (Span){offsets[i], offsets[i + 1] - offsets[i]};
  }
  return spans;
}

Vector arrays_of(Arena *arena, Type type, Elements elements, const uint8_t *nulls, uint32_t count) {
  return nested_of_spans(arena, type, spans_between(arena, elements.offsets, count),
                         &elements.values, nulls);
}

Vector maps_of(Arena *arena, Type type, Elements keys, const Vector *values, const uint8_t *nulls,
               uint32_t count) {
  return nested_of_spans(arena, type, spans_between(arena, keys.offsets, count),
                         (Vector[]){keys.values, *values}, nulls);
}

static Vector with_more_nulls(Arena *arena, Vector vector, const uint8_t *nulls, uint32_t count) {
  if (nulls == NULL) {
    return vector;
  }
  if (vector.form == VECTOR_CONSTANT) {
    vector = vector_flatten(arena, &vector, count);
  }
  if (vector.nulls != NULL) {
    const uint8_t *own = vector.nulls;
    uint8_t *either = ARENA_NEW(arena, uint8_t, count);
    for (size_t i = 0; i < count; i++) {
      either[i] = own[i] | nulls[i];
    }
    nulls = either;
  }
  vector.nulls = nulls;
  return vector;
}

/* Gives each missing row a neighbour's value, beneath a null. */
static Vector pick_with_gaps(Arena *arena, const Vector *vector, const uint32_t *rows,
                             uint32_t count, uint32_t any_row) {
  uint32_t *filled = ARENA_NEW(arena, uint32_t, count);
  uint8_t *missing = ARENA_NEW(arena, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    missing[i] = rows[i] == NO_ELEMENT;
    filled[i] = rows[i] == NO_ELEMENT ? any_row : rows[i];
  }
  Vector picked = vector_take(arena, vector, filled, count);
  if (picked.form == VECTOR_FLAT && picked.storage == STORAGE_STRING) {
    strings_empty_nulls((StringView *)picked.values, missing, count);
  }
  return with_more_nulls(arena, picked, missing, count);
}

/* What some row numbers have in common. */
typedef struct {
  uint32_t least;
  uint32_t most;
  bool are_consecutive;
} Spread;

ALWAYS_INLINE Spread spread_of_body(const uint32_t *rows, uint32_t count) {
  uint32_t least = NO_ELEMENT;
  uint32_t most = 0;
  uint32_t jumps = 0;
  for (uint32_t i = 0; i < count; i++) {
    least = MIN(least, rows[i]);
    most = MAX(most, rows[i]);
    jumps |= (rows[i] - i) ^ rows[0];
  }
  return (Spread){least, most, jumps == 0};
}
CPU_KERNEL(Spread, spread_of, (const uint32_t *rows, uint32_t count), (rows, count))

Vector vector_pick(Arena *arena, const Vector *vector, const uint32_t *rows, uint32_t count) {
  Spread spread = spread_of(rows, count);
  if (spread.least == NO_ELEMENT) {
    return vector_constant(arena, vector->type, (SeracBytes){0});
  }
  if (spread.most == NO_ELEMENT) {
    return pick_with_gaps(arena, vector, rows, count, spread.least);
  }
  return spread.are_consecutive ? vector_slice(vector, spread.least)
                                : vector_take(arena, vector, rows, count);
}

/* A field in a flat vector's rows. */
static Vector field_of_rows(Arena *arena, const Vector *structs, uint32_t count, uint32_t field) {
  if (!vector_is_columnar(structs)) {
    return unpack_field(arena, structs, count, field);
  }
  const Span *spans = structs->values;
  uint32_t *rows = ARENA_NEW(arena, uint32_t, count);
  for (size_t i = 0; i < count; i++) {
    rows[i] = spans[i].start;
  }
  return with_more_nulls(arena, vector_pick(arena, &structs->children[field], rows, count),
                         structs->nulls, count);
}

Vector struct_field(Arena *arena, const Vector *structs, uint32_t count, uint32_t field) {
  bool is_constant = structs->form == VECTOR_CONSTANT;
  count = is_constant ? 1 : count;
  Vector flat = vector_flatten(arena, structs, count);
  Vector values = field_of_rows(arena, &flat, count, field);
  return is_constant ? vector_repeat(arena, &values, 0) : values;
}

Vector map_part(Arena *arena, const Vector *maps, uint32_t count, uint32_t part) {
  if (vector_is_columnar(maps)) {
    Vector arrays = *maps;
    arrays.type = map_part_type(maps->type, part);
    arrays.children += part;
    arrays.dictionary_id = 0;
    return arrays;
  }
  bool is_constant = maps->form == VECTOR_CONSTANT;
  Vector arrays = unpack_map(arena, maps, is_constant ? 1 : count, part);
  return is_constant ? vector_repeat(arena, &arrays, 0) : arrays;
}

const uint32_t *array_lengths(Arena *arena, const Vector *arrays, uint32_t count) {
  Vector flat = vector_flatten(arena, arrays, count);
  uint32_t *restrict lengths = ARENA_NEW(arena, uint32_t, count);
  if (vector_is_columnar(&flat)) {
    for (size_t i = 0; i < count; i++) {
      lengths[i] = ((const Span *)flat.values)[i].length;
    }
  } else {
    for (size_t i = 0; i < count; i++) {
      lengths[i] = packed_length((const StringView *)flat.values + i);
    }
  }
  for (size_t i = 0; flat.nulls != NULL && i < count; i++) {
    lengths[i] &= (uint32_t)flat.nulls[i] - 1;
  }
  return lengths;
}

/* The spans of a columnar vector, flat, and empty beneath nulls. */
static Vector with_empty_nulls(Arena *arena, const Vector *columnar, uint32_t count) {
  Vector flat = vector_flatten(arena, columnar, count);
  if (flat.nulls != NULL) {
    const Span *given = flat.values;
    Span *restrict spans = ARENA_NEW(arena, Span, count);
    for (size_t i = 0; i < count; i++) {
      spans[i] = (Span){given[i].start, given[i].length & ((uint32_t)flat.nulls[i] - 1)};
    }
    flat.values = spans;
  }
  return flat;
}

Vector array_element(Arena *arena, const Vector *arrays, uint32_t count, const uint32_t *indices) {
  if (!vector_is_columnar(arrays)) {
    return unpack_element(arena, arrays, count, indices);
  }
  const Span *spans = with_empty_nulls(arena, arrays, count).values;
  uint32_t *restrict rows = ARENA_NEW(arena, uint32_t, count);
  for (size_t i = 0; i < count; i++) {
    rows[i] = indices[i] < spans[i].length ? spans[i].start + indices[i] : NO_ELEMENT;
  }
  return vector_pick(arena, arrays->children, rows, count);
}

enum {
  ROWS_AT_ONCE = 8 /* written into the padding, wanted or not, so that short spans need no loop */
};

static const uint32_t *rows_in_spans(Arena *arena, const Span *spans, uint32_t count,
                                     uint32_t total) {
  uint32_t *rows = ARENA_NEW(arena, uint32_t, total);
  uint32_t *next = rows;
  for (size_t i = 0; i < count; i++) {
    Span span = spans[i];
    uint32_t done = 0;
    do {
      for (uint32_t step = 0; step < ROWS_AT_ONCE; step++) {
        next[(size_t)done + step] = span.start + done + step;
      }
      done += ROWS_AT_ONCE;
    } while (done < span.length);
    next += span.length;
  }
  return rows;
}

Elements array_elements(Arena *arena, const Vector *arrays, uint32_t count) {
  if (!vector_is_columnar(arrays) && (arrays->form != VECTOR_CONSTANT || count <= 1)) {
    return unpack_elements(arena, arrays, count);
  }
  Vector unpacked = collections_unpack(arena, arrays, count);
  const Span *spans = unpacked.values;
  uint32_t *offsets = ARENA_NEW(arena, uint32_t, (size_t)count + 1);
  uint32_t first = count == 0 ? 0 : spans[0].start;
  uint64_t total = offsets[0] = 0;
  uint32_t jumps = 0;
  for (size_t i = 0; i < count; i++) {
    jumps |= (spans[i].start - first) ^ (uint32_t)total;
    total += spans[i].length;
    offsets[i + 1] = (uint32_t)total;
  }
  check_element_count(arena, total);
  if (jumps == 0) {
    return (Elements){offsets, vector_slice(unpacked.children, first)};
  }
  const uint32_t *rows = rows_in_spans(arena, spans, count, offsets[count]);
  return (Elements){offsets, vector_take(arena, unpacked.children, rows, offsets[count])};
}

/* Whether a row's view or span is that of the row before. Short packed values lie in their views,
 * and are not worth sharing. */
ALWAYS_INLINE bool repeats_previous(const Vector *flat, bool is_columnar, size_t row) {
  bool alike = flat->nulls == NULL || flat->nulls[row] == flat->nulls[row - 1];
  if (is_columnar) {
    const Span *span = (const Span *)flat->values + row;
    return alike & (load64(span) == load64(span - 1)) & (span->length > 0);
  }
  const StringView *view = (const StringView *)flat->values + row;
  return alike & (view[0].words[0] == view[-1].words[0]) & (view[0].words[1] == view[-1].words[1]) &
         (view->size > STRING_INLINE_BYTES);
}

Runs nested_runs(Arena *arena, const Vector *vector, uint32_t count) {
  if (vector->form == VECTOR_CONSTANT && count > 1) {
    return (Runs){vector_flatten(arena, vector, 1), 1,
                  arena_allocate_zeroed(arena, sizeof(uint32_t) * count)};
  }
  Vector flat = vector_flatten(arena, vector, count);
  bool is_columnar = vector_is_columnar(&flat);
  uint32_t repeats = 0;
  for (size_t i = 1; i < count; i++) {
    repeats += repeats_previous(&flat, is_columnar, i);
  }
  if (repeats == 0) {
    return (Runs){flat, count, NULL};
  }
  uint32_t *firsts = ARENA_NEW(arena, uint32_t, count);
  uint32_t *indices = ARENA_NEW(arena, uint32_t, count);
  firsts[0] = indices[0] = 0;
  for (uint32_t i = 1, runs = 1; i < count; i++) {
    firsts[runs] = i;
    runs += !repeats_previous(&flat, is_columnar, i);
    indices[i] = runs - 1;
  }
  return (Runs){vector_take(arena, &flat, firsts, count - repeats), count - repeats, indices};
}

Elements map_entries(Arena *arena, const Vector *maps, uint32_t count, Vector *values) {
  Vector part = map_part(arena, maps, count, 1);
  *values = array_elements(arena, &part, count).values;
  part = map_part(arena, maps, count, 0);
  return array_elements(arena, &part, count);
}

Vector collections_unpack(Arena *arena, const Vector *collections, uint32_t count) {
  if (vector_is_columnar(collections)) {
    return with_empty_nulls(arena, collections, count);
  }
  Runs runs = nested_runs(arena, collections, count);
  Vector children[2];
  Elements elements = collections->type.kind == TYPE_MAP
                          ? map_entries(arena, &runs.values, runs.count, &children[1])
                          : array_elements(arena, &runs.values, runs.count);
  children[0] = elements.values;
  Vector unpacked =
      nested_of_spans(arena, collections->type, spans_between(arena, elements.offsets, runs.count),
                      children, runs.values.nulls);
  return vector_take(arena, &unpacked, runs.indices, count);
}
