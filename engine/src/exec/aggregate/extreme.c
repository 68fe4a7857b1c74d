/* MIN and MAX. Of values that tie, such as 0.0 and -0.0, the first is kept, as Spark keeps it. */
#include "exec/aggregate/accumulator.h"
#include "exec/aggregate/value_order.h"

enum {
  BEST, /* in the type's widest storage */
  SEEN, /* uint8_t: 1 once the group has a value */
  ROOMS /* for long strings */
};

/* In large groups a better value is rare, and a branch is well predicted. In small ones it is not,
 * so there every row writes either its value or the old one. */
ALWAYS_INLINE void keep_best(Accumulator *self, Grouping rows, Vector flat, Storage storage,
                             bool is_max) {
  size_t width = storage_width(storage);
  uint8_t *bests = group_array(&self->arrays[BEST], width, rows.group_count);
  uint8_t *seen = GROUP_ARRAY(&self->arrays[SEEN], uint8_t, rows.group_count);
  bool branch_free = rows.group_count > FEW_GROUPS && width <= sizeof(uint64_t);
  for (size_t i = 0; i < rows.count; i++) {
    uint32_t group = rows.ids[i];
    const uint8_t *value = (const uint8_t *)flat.values + i * width;
    uint8_t *best = bests + group * width;
    bool present = flat.nulls == NULL || !flat.nulls[i];
    bool better =
        is_max ? value_is_less(storage, best, value) : value_is_less(storage, value, best);
    better = (better | !seen[group]) & present;
    if (branch_free) {
      uint64_t old_bits = 0;
      uint64_t new_bits = 0;
      memcpy(&old_bits, best, MIN(width, sizeof old_bits));
      memcpy(&new_bits, value, MIN(width, sizeof new_bits));
      old_bits ^= (old_bits ^ new_bits) & -(uint64_t)better;
      memcpy(best, &old_bits, MIN(width, sizeof old_bits));
      seen[group] |= present;
    } else if (better) {
      memcpy(best, value, width);
      seen[group] = 1;
      if (storage == STORAGE_STRING) {
        accumulator_own_string(self, &self->arrays[ROOMS], group, (StringView *)best);
      }
    }
  }
}

ALWAYS_INLINE void add_of_storage(Accumulator *self, const Grouping *rows, Vector flat,
                                  Storage storage) {
  if (self->aggregate->function == AGGREGATE_MAX) {
    keep_best(self, *rows, flat, storage, true);
  } else {
    keep_best(self, *rows, flat, storage, false);
  }
}

static void extreme_add(Accumulator *self, Grouping *rows, const Vector *argument) {
  Vector flat = vector_flatten(rows->arena, argument, rows->count);
  switch (widest_storage(self->aggregate->type)) {
  case STORAGE_BOOL:
    add_of_storage(self, rows, flat, STORAGE_BOOL);
    break;
  case STORAGE_INT32:
    add_of_storage(self, rows, flat, STORAGE_INT32);
    break;
  case STORAGE_INT64:
    add_of_storage(self, rows, flat, STORAGE_INT64);
    break;
  case STORAGE_INT128:
    add_of_storage(self, rows, vector_widen(rows->arena, &flat, rows->count), STORAGE_INT128);
    break;
  case STORAGE_FLOAT:
    add_of_storage(self, rows, flat, STORAGE_FLOAT);
    break;
  case STORAGE_DOUBLE:
    add_of_storage(self, rows, flat, STORAGE_DOUBLE);
    break;
  default:
    add_of_storage(self, rows, flat, STORAGE_STRING);
  }
}

static Vector extreme_result(Accumulator *self, GroupRange groups) {
  Type type = self->aggregate->type;
  size_t width = storage_width(widest_storage(type));
  uint32_t end = groups.first + groups.count;
  const void *bests =
      (uint8_t *)group_array(&self->arrays[BEST], width, end) + width * groups.first;
  const uint8_t *seen = GROUP_ARRAY(&self->arrays[SEEN], uint8_t, end) + groups.first;
  uint8_t *nulls = NULL;
  if (memchr(seen, 0, groups.count) != NULL) {
    nulls = ARENA_NEW(groups.arena, uint8_t, groups.count);
    for (size_t i = 0; i < groups.count; i++) {
      nulls[i] = seen[i] ^ 1;
    }
  }
  if (type_is_wide_decimal(type)) {
    return narrowest_decimals(groups.arena, type, bests, nulls, groups.count);
  }
  return vector_flat(type, bests, nulls);
}

static void extreme_visit(Accumulator *self, uint32_t group, Visitor *visitor) {
  if (type_storage(self->aggregate->type) == STORAGE_STRING) {
    visit_string(visitor, GROUP_ARRAY(&self->arrays[BEST], StringView, group + 1) + group);
  }
}

const AccumulatorFunctions EXTREME_FUNCTIONS = {extreme_add, extreme_result, extreme_visit,
                                                1 << ROOMS};
