#include "exec/aggregate/holistic.h"

#include "exec/aggregate/value_order.h"
#include "vector/packed.h"

void list_reserve(List *list, Accumulator *owner, size_t width, size_t capacity) {
  if (capacity <= list->capacity) {
    return;
  }
  if (capacity > INT32_MAX) {
    context_raise(owner->strings.context, SERAC_ERROR_MEMORY, "one group cannot hold %zu values",
                  capacity);
  }
  capacity = MAX(capacity, (size_t)list->capacity * 2);
  list->items = accumulator_grow_list(owner, list->items, width * list->capacity, width * capacity);
  list->capacity = (uint32_t)capacity;
}

void list_visit(List *list, size_t width, Visitor *visitor) {
  list->items = visitor->visit(visitor, list->items, width * list->count);
  if (visitor->moves) {
    list->capacity = list->count;
  }
}

uint8_t *holistic_allocate(Arena *arena, size_t size) {
  if (size > INT32_MAX) {
    context_raise(arena->context, SERAC_ERROR_MEMORY, "one group's buffer cannot have %zu bytes",
                  size);
  }
  return arena_allocate(arena, size);
}

void holistic_require(const Accumulator *self, bool condition) {
  if (!condition) {
    context_raise(self->strings.context, SERAC_ERROR_PLAN,
                  "a partial aggregate's buffer is not laid out as expected");
  }
}

const double *holistic_doubles(const AggregateCall *aggregate, Arena *arena, const Vector *values,
                               uint32_t count) {
  Vector flat = *values;
  if (aggregate->to_double != NULL && count > 0) {
    flat = expr_evaluate(aggregate->to_double, arena, &(Batch){values, 1, count, NULL});
  }
  flat = vector_flatten(arena, &flat, count);
  if (flat.storage == STORAGE_DOUBLE) {
    return flat.values;
  }
  double *doubles = ARENA_NEW(arena, double, count);
  for (size_t i = 0; i < count; i++) {
    doubles[i] = flat.storage == STORAGE_FLOAT ? ((const float *)flat.values)[i]
                                               : (double)(int64_t)integer_at(&flat, i);
  }
  return doubles;
}

/* The doubles lie between values of the type, but for rounding up at the top of a long. */
static Vector from_doubles(Arena *arena, Type type, const double *values, uint32_t count) {
  if (type.kind == TYPE_DOUBLE) {
    return vector_flat(type, values, NULL);
  }
  if (type.kind == TYPE_FLOAT) {
    float *floats = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++) {
      floats[i] = (float)values[i];
    }
    return vector_flat(type, floats, NULL);
  }
  int64_t *integers = ARENA_NEW(arena, int64_t, count);
  for (size_t i = 0; i < count; i++) {
    integers[i] = values[i] >= 0x1p63 ? INT64_MAX : (int64_t)MAX(values[i], -0x1p63);
  }
  return narrowed_integers(arena, type, integers, NULL, count);
}

Vector holistic_percentiles(const AggregateCall *aggregate, GroupRange groups, const double *values,
                            uint32_t each, const uint8_t *nulls) {
  Type type = aggregate->type;
  if (type.kind != TYPE_ARRAY) {
    Vector result = from_doubles(groups.arena, type, values, groups.count);
    result.nulls = nulls;
    return result;
  }
  uint32_t *offsets = ARENA_NEW(groups.arena, uint32_t, groups.count + 1);
  for (uint32_t i = 0; i <= groups.count; i++) {
    offsets[i] = i * each;
  }
  Vector elements = from_doubles(groups.arena, type.children[0], values, groups.count * each);
  return pack_arrays(groups.arena, type, (Elements){offsets, elements}, nulls, groups.count);
}
