/* LIST and SET. Spark's buffer is an unsafe row whose one field is the array. */
#include "exec/aggregate/bag.h"
#include "exec/aggregate/set_order.h"

static Type holding(TypeKind kind, const Type *child) {
  return (Type){.kind = kind, .child_count = 1, .children = child};
}

/* Whether a bag's values are the arrays that were merged, which saves copying each long value. */
static bool keeps_arrays(const AggregateCall *aggregate) {
  return aggregate->merges && aggregate->function == AGGREGATE_LIST &&
         type_storage(aggregate->value_type) == STORAGE_STRING;
}

static Elements joined_arrays(Arena *arena, Type array, Elements lists, uint32_t count) {
  lists.values.type = array;
  Elements elements = unpack_elements(arena, &lists.values, lists.offsets[count]);
  uint32_t *offsets = ARENA_NEW(arena, uint32_t, (size_t)count + 1);
  values_gather(sizeof *offsets, elements.offsets, lists.offsets, count + 1, offsets);
  return (Elements){offsets, elements.values};
}

static void collect_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  if (!self->aggregate->merges) {
    bags_add(self, rows, argument, NULL);
    return;
  }
  Type array = holding(TYPE_ARRAY, &self->aggregate->value_type);
  Vector buffers = *argument;
  buffers.type = holding(TYPE_STRUCT, &array);
  Vector arrays = unpack_field(rows->arena, &buffers, rows->count, 0);
  if (keeps_arrays(self->aggregate)) {
    bags_add(self, rows, &arrays, NULL);
    return;
  }
  Elements elements = unpack_elements(rows->arena, &arrays, rows->count);
  uint32_t total = elements.offsets[rows->count];
  uint32_t *ids = ARENA_NEW(rows->arena, uint32_t, total);
  for (size_t row = 0; row < rows->count; row++) {
    for (size_t i = elements.offsets[row]; i < elements.offsets[row + 1]; i++) {
      ids[i] = rows->ids[row];
    }
  }
  Grouping each = {
      .arena = rows->arena, .ids = ids, .count = total, .group_count = rows->group_count};
  bags_add(self, &each, &elements.values, NULL);
}

static Vector collect_result(Accumulator *self, GroupRange groups) {
  Type array = holding(TYPE_ARRAY, &self->aggregate->value_type);
  Elements elements = bags_contents(self, groups).elements;
  if (keeps_arrays(self->aggregate)) {
    elements = joined_arrays(groups.arena, array, elements, groups.count);
  }
  if (self->aggregate->function == AGGREGATE_SET && self->aggregate->finishes) {
    elements = in_set_order(groups.arena, elements, groups.count);
  }
  Vector result = pack_arrays(groups.arena, array, elements, NULL, groups.count);
  if (!self->aggregate->finishes) {
    result = pack_structs(groups.arena, holding(TYPE_STRUCT, &array), &result, NULL, groups.count);
  }
  result.type = self->aggregate->type;
  return result;
}

const AccumulatorFunctions COLLECT_FUNCTIONS = {
    .add = collect_add, .result = collect_result, .visit = bags_visit};
