#include "functions/json/json_columns.h"

#include "expr/mask.h"
#include "functions/json/json_scalars.h"
#include "functions/time/calendar.h"
#include "vector/nested.h"

enum {
  FIRST_ELEMENTS = 64
};

struct JsonColumn {
  Type type;
  size_t width;          /* of a slot; zero for a struct */
  JsonScalarReader read; /* NULL for a struct, an array or a map */
  Expr *conversion;      /* may be NULL */
  JsonColumn *children;
  JsonColumn **by_hash; /* a struct's fields, with open addressing */
  uint32_t hash_bits;
  bool is_field;
  Text name; /* of a field */

  /* For one batch. */
  uint32_t capacity;
  uint32_t element_count; /* of an array or a map, in all slots */
  uint32_t named_until;   /* one past the latest slot for which a field's name came */
  uint8_t *nulls;
  uint8_t *values;
  uint32_t *rows;   /* with a conversion, the row that each slot belongs to */
  int64_t *seconds; /* for timestamps that came as numbers, whose texts are null */
  uint8_t *has_seconds;
};

/* Where a name's field is listed, or would be. */
ALWAYS_INLINE JsonColumn **find_field(const JsonColumn *column, Text name) {
  size_t place = json_name_hash(name, 0) >> (64 - column->hash_bits);
  while (column->by_hash[place] != NULL && !json_names_equal(column->by_hash[place]->name, name)) {
    place = (place + 1) & ((1U << column->hash_bits) - 1);
  }
  return &column->by_hash[place];
}

static void set_up(JsonColumn *column, Layout *layout, Type type) {
  const Call *call = layout->call;
  column->type = type;
  column->read = json_scalar_reader(type.kind);
  column->width = type.kind == TYPE_STRUCT ? 0
                  : column->read == NULL   ? sizeof(Span)
                                           : storage_width(type_storage(type));
  call_require(call, type.kind != TYPE_NULL &&
                         (type.kind != TYPE_MAP || type.children[0].kind == TYPE_STRING));
  if (json_is_converted(type.kind)) {
    column->width = sizeof(StringView);
    column->conversion = layout_conversion(layout);
    call_require(call, column->conversion != NULL && types_match(column->conversion->type, type));
  }
  column->children = CONTEXT_NEW(call->context, JsonColumn, type.child_count);
  if (type.kind == TYPE_STRUCT) {
    column->hash_bits = bit_width(type.child_count) + 3;
    column->by_hash = CONTEXT_NEW(call->context, JsonColumn *, (size_t)1 << column->hash_bits);
  }
  for (uint32_t i = 0; i < type.child_count; i++) {
    JsonColumn *child = &column->children[i];
    child->is_field = type.kind == TYPE_STRUCT;
    if (child->is_field && !layout_blank(layout)) {
      child->name = layout_name(layout);
      *find_field(column, child->name) = child;
    }
    set_up(child, layout, type.children[i]);
  }
}

JsonColumn *json_column_create(Layout *layout, Type type) {
  JsonColumn *column = CONTEXT_NEW(layout->call->context, JsonColumn, 1);
  set_up(column, layout, type);
  return column;
}

bool json_column_has_field(const JsonColumn *column, Text name) {
  return *find_field(column, name) != NULL;
}

static void *grown(Arena *arena, const void *old, size_t size, size_t new_size, int filler) {
  uint8_t *array = ARENA_NEW(arena, uint8_t, new_size);
  if (size > 0) {
    memcpy(array, old, size);
  }
  memset(array + size, filler, new_size - size);
  return array;
}

static void grow(JsonColumn *column, Arena *arena, size_t capacity) {
  check_element_count(arena, capacity);
  size_t old = column->capacity;
  column->nulls = grown(arena, column->nulls, old, capacity, true);
  column->values = grown(arena, column->values, old * column->width, capacity * column->width, 0);
  if (column->conversion != NULL) {
    column->rows =
        grown(arena, column->rows, old * sizeof(uint32_t), capacity * sizeof(uint32_t), 0);
  }
  if (column->seconds != NULL) {
    column->seconds =
        grown(arena, column->seconds, old * sizeof(int64_t), capacity * sizeof(int64_t), 0);
    column->has_seconds = grown(arena, column->has_seconds, old, capacity, false);
  }
  column->capacity = (uint32_t)capacity;
  for (uint32_t i = 0; column->type.kind == TYPE_STRUCT && i < column->type.child_count; i++) {
    grow(&column->children[i], arena, capacity);
  }
}

static void forget(JsonColumn *column) {
  column->capacity = 0;
  column->element_count = 0;
  column->named_until = 0;
  column->seconds = NULL;
  for (uint32_t i = 0; i < column->type.child_count; i++) {
    forget(&column->children[i]);
  }
}

void json_column_start(JsonColumn *column, Arena *arena, uint32_t count) {
  forget(column);
  grow(column, arena, count);
}

static Fit fill_members(JsonFilling *self, JsonColumn *column, uint32_t slot,
                        const JsonToken *value);

static Fit fill_seconds(JsonFilling *self, JsonColumn *column, uint32_t slot,
                        const JsonToken *number) {
  if (column->seconds == NULL) {
    Arena *arena = self->invocation->arena;
    column->seconds = grown(arena, NULL, 0, column->capacity * sizeof(int64_t), 0);
    column->has_seconds = grown(arena, NULL, 0, column->capacity, false);
  }
  column->has_seconds[slot] = json_long(json_text(&self->document, number), &column->seconds[slot]);
  return column->has_seconds[slot] ? FIT_WHOLE : FIT_NOT;
}

ALWAYS_INLINE Fit fill(JsonFilling *self, JsonColumn *column, uint32_t slot,
                       const JsonToken *value) {
  if (value->kind == JSON_NULL && column->type.kind != TYPE_VARIANT) {
    return FIT_WHOLE;
  }
  if (column->read == NULL) {
    return fill_members(self, column, slot, value);
  }
  if (column->conversion != NULL) {
    column->rows[slot] = self->row;
    if (value->kind == JSON_INTEGER && column->type.kind == TYPE_TIMESTAMP) {
      return fill_seconds(self, column, slot, value);
    }
  }
  Fit fit = column->read(self, value, column->values + column->width * slot);
  column->nulls[slot] = fit != FIT_WHOLE;
  return fit;
}

/* What a repeated name leaves depends on how each value fits, and on the filters of a scan. */
static Fit fill_struct(JsonFilling *self, JsonColumn *column, uint32_t slot,
                       const JsonToken *object) {
  Fit worst = FIT_WHOLE;
  JSON_EACH_NAME(name, object) {
    JsonColumn *field = *find_field(column, json_string(&self->document, name));
    if (field != NULL) {
      Fit fit = field->named_until > slot ? FIT_UNSURE : fill(self, field, slot, name + 1);
      field->named_until = slot + 1;
      worst = MAX(worst, fit == FIT_NOT ? FIT_PARTLY : fit);
    }
  }
  return worst;
}

/* Returns the slot of an array's or a map's next member. */
ALWAYS_INLINE uint32_t add_member(JsonFilling *self, JsonColumn *column) {
  size_t capacity = column->children[0].capacity;
  for (uint32_t i = 0; UNLIKELY(column->element_count == capacity) && i < column->type.child_count;
       i++) {
    grow(&column->children[i], self->invocation->arena, MAX(2 * capacity, FIRST_ELEMENTS));
  }
  return column->element_count++;
}

static Fit fill_elements(JsonFilling *self, JsonColumn *column, const JsonToken *first,
                         const JsonToken *end) {
  Fit worst = FIT_WHOLE;
  for (const JsonToken *next = first; next < end && worst < FIT_NOT; next = json_after(next)) {
    Fit fit = fill(self, column->children, add_member(self, column), next);
    worst = MAX(worst, fit);
  }
  return worst;
}

/* Repeated keys stay. After a value that does not fit, Spark reads on and then drops the map. What
 * it reads on into may be the rest of an array. */
static Fit fill_entries(JsonFilling *self, JsonColumn *column, const JsonToken *object) {
  Fit worst = FIT_WHOLE;
  JSON_EACH_NAME(name, object) {
    uint32_t slot = add_member(self, column);
    fill(self, &column->children[0], slot, name);
    Fit fit = fill(self, &column->children[1], slot, name + 1);
    worst = MAX(worst, fit);
  }
  return worst == FIT_NOT && (self->options & PARSE_DOUBTS_TIMES) != 0 ? FIT_UNSURE : worst;
}

static Fit end_collection(JsonColumn *column, uint32_t slot, uint32_t first, Fit fit) {
  if (fit < FIT_NOT) {
    ((Span *)column->values)[slot] = (Span){first, column->element_count - first};
    column->nulls[slot] = false;
  }
  return fit;
}

static Fit fill_members(JsonFilling *self, JsonColumn *column, uint32_t slot,
                        const JsonToken *value) {
  TypeKind kind = column->type.kind;
  if (value->kind != (kind == TYPE_ARRAY ? JSON_ARRAY : JSON_OBJECT)) {
    return FIT_NOT;
  }
  if (kind == TYPE_STRUCT) {
    column->nulls[slot] = false;
    return fill_struct(self, column, slot, value);
  }
  uint32_t first = column->element_count;
  Fit fit = kind == TYPE_MAP ? fill_entries(self, column, value)
                             : fill_elements(self, column, value + 1, json_after(value) - 1);
  return end_collection(column, slot, first, fit);
}

Fit json_column_fill(JsonFilling *filling, JsonColumn *column, uint32_t slot,
                     const JsonToken *value) {
  return fill(filling, column, slot, value);
}

Fit json_column_fill_singleton(JsonFilling *filling, JsonColumn *column, uint32_t slot,
                               const JsonToken *element) {
  uint32_t first = column->element_count;
  return end_collection(column, slot, first,
                        fill_elements(filling, column, element, json_after(element)));
}

/* As in Java, the product wraps. */
static Vector with_seconds(Arena *arena, const JsonColumn *column, Vector parsed, uint32_t count) {
  int64_t *micros = ARENA_NEW(arena, int64_t, count);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    micros[i] = column->has_seconds[i] ? (int64_t)((uint64_t)column->seconds[i] * SECOND_MICROS)
                                       : ((const int64_t *)parsed.values)[i];
    nulls[i] = !column->has_seconds[i] && vector_is_null(&parsed, i);
  }
  return vector_flat(column->type, micros, nulls);
}

/* An element that turns out not to fit would have made its array null, so Spark gets that row. */
static Vector convert(JsonFilling *self, const JsonColumn *column, const uint8_t *nulls,
                      uint32_t count) {
  const Invocation *invocation = self->invocation;
  Arena *arena = invocation->arena;
  const StringView *texts = (const StringView *)column->values;
  Vector input = vector_flat((Type){.kind = TYPE_STRING}, texts, nulls);
  bool is_constant = invocation->count < invocation->batch->row_count;
  Vector result = lambda_evaluate(column->conversion, arena, &(Batch){&input, 1, count},
                                  invocation->batch, is_constant ? NULL : column->rows);
  result = vector_flatten(arena, &result, count);
  result.type = column->type;
  for (uint32_t i = 0; result.nulls != NULL && i < count; i++) {
    if (UNLIKELY(result.nulls[i] > column->nulls[i])) {
      bool sure =
          column->is_field && json_surely_rejects(self, column->type.kind, text_of(texts + i));
      uint8_t *fit = &self->fits[column->rows[i]];
      *fit = MAX(*fit, sure ? FIT_PARTLY : FIT_UNSURE);
    }
  }
  return column->seconds == NULL ? result : with_seconds(arena, column, result, count);
}

Vector json_column_finish(JsonFilling *filling, JsonColumn *column, uint32_t count) {
  Arena *arena = filling->invocation->arena;
  Type type = column->type;
  if (count == 0) {
    grow(column, arena, 1); /* so that even an unused child has a row, which is null */
    count = 1;
  }
  const uint8_t *nulls = mask_any(column->nulls, count) ? column->nulls : NULL;
  if (column->conversion != NULL) {
    return convert(filling, column, nulls, count);
  }
  if (column->read != NULL) {
    return vector_flat(type, column->values, nulls);
  }
  Vector *children = ARENA_NEW(arena, Vector, type.child_count);
  for (uint32_t i = 0; i < type.child_count; i++) {
    children[i] = json_column_finish(filling, &column->children[i],
                                     type.kind == TYPE_STRUCT ? count : column->element_count);
  }
  return type.kind == TYPE_STRUCT
             ? structs_of(arena, type, children, nulls, count)
             : nested_of_spans(arena, type, (const Span *)column->values, children, nulls);
}
