/* The aggregate functions that keep one row's value: the first, the last, or the best by a second
 * argument. */
#include "exec/aggregate/pick.h"

#include "exec/aggregate/accumulator.h"
#include "expr/mask.h"

enum {
  VALUES, /* in the type's widest storage */
  VALUE_ROOMS,
  KEYS, /* likewise; empty for FIRST and LAST */
  KEY_ROOMS,
  HELD /* uint8_t: one of the next three */
};

enum {
  HELD_NOTHING,
  HELD_NULL,
  HELD_VALUE
};

enum {
  PREFETCH_ROWS = 12
};

/* Copies a row of a flat vector to a group's place in an array, which its rooms follow. */
ALWAYS_INLINE void keep(Accumulator *self, uint32_t array, uint32_t group, const Vector *flat,
                        uint32_t row) {
  size_t width = storage_width(flat->storage);
  void *place = self->arrays[array].bytes.data + group * width;
  memcpy(place, (const uint8_t *)flat->values + row * width, width);
  if (flat->storage == STORAGE_STRING) {
    accumulator_own_string(self, &self->arrays[array + 1], group, place);
  }
}

/* Asks for the view of a later row's key, and for the bytes of one whose view has come. */
ALWAYS_INLINE void prefetch_key(const StringView *keys, const Grouping *rows, uint32_t row) {
  __builtin_prefetch(&keys[rows->ids[MIN(row + 2 * PREFETCH_ROWS, rows->count - 1)]]);
  __builtin_prefetch(string_data(&keys[rows->ids[MIN(row + PREFETCH_ROWS, rows->count - 1)]]));
}

/* A mask of the rows that each replace their group's value. Keeps their keys. */
static const uint8_t *find_winners(Accumulator *self, const Grouping *rows, const Vector *arguments,
                                   uint8_t *held) {
  AggregateFunction function = self->aggregate->function;
  bool is_ordered = function < AGGREGATE_FIRST;
  Vector key = {0};
  if (is_ordered || self->aggregate->others.count > 0) {
    key = is_ordered ? widest_vector(rows->arena, &arguments[1], rows->count) : arguments[1];
  }
  size_t key_width = storage_width(key.storage);
  const uint8_t *keys =
      is_ordered ? group_array(&self->arrays[KEYS], key_width, rows->group_count) : NULL;
  uint8_t *wins = mask_filled(rows->arena, false, rows->count);
  for (uint32_t i = 0; i < rows->count; i++) {
    uint32_t group = rows->ids[i];
    if (is_ordered && key.storage == STORAGE_STRING) {
      prefetch_key((const StringView *)keys, rows, i);
    }
    if (vector_is_null(&key, i) || (held[group] != HELD_NOTHING && function == AGGREGATE_FIRST)) {
      continue;
    }
    if (is_ordered) {
      if (held[group] != HELD_NOTHING &&
          !later_key_wins(function, key.storage, keys + group * key_width, vector_value(&key, i))) {
        continue;
      }
      keep(self, KEYS, group, &key, i);
    }
    held[group] = HELD_NULL;
    wins[i] = 1;
  }
  return wins;
}

static void pick_add(Accumulator *self, Grouping *rows, const Vector *arguments) {
  Arena *arena = rows->arena;
  uint8_t *held = GROUP_ARRAY(&self->arrays[HELD], uint8_t, rows->group_count);
  bool is_lazy = rows->input != NULL && aggregate_is_lazy(self->aggregate);
  Subset all = {is_lazy ? *rows->input : (Batch){.row_count = rows->count}, NULL};
  Subset winners = subset_where(arena, &all, find_winners(self, rows, arguments, held));
  uint32_t count = winners.batch.row_count;
  Vector value = is_lazy ? expr_evaluate(self->aggregate->argument, arena, &winners.batch)
                         : vector_take(arena, &arguments[0], winners.positions, count);
  value = widest_vector(arena, &value, count);
  group_array(&self->arrays[VALUES], storage_width(value.storage), rows->group_count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t group = rows->ids[winners.positions == NULL ? i : winners.positions[i]];
    held[group] = vector_is_null(&value, i) ? HELD_NULL : HELD_VALUE;
    keep(self, VALUES, group, &value, i);
  }
}

static Vector pick_result(Accumulator *self, GroupRange groups) {
  Type type = self->aggregate->type;
  size_t width = storage_width(widest_storage(type));
  uint32_t end = groups.first + groups.count;
  const void *values =
      (uint8_t *)group_array(&self->arrays[VALUES], width, end) + width * groups.first;
  const uint8_t *held = GROUP_ARRAY(&self->arrays[HELD], uint8_t, end) + groups.first;
  uint8_t *nulls = ARENA_NEW(groups.arena, uint8_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    nulls[i] = held[i] != HELD_VALUE;
  }
  if (type_is_wide_decimal(type)) {
    return narrowest_decimals(groups.arena, type, values, nulls, groups.count);
  }
  return vector_flat(type, values, nulls);
}

static void pick_visit(Accumulator *self, uint32_t group, Visitor *visitor) {
  const AggregateCall *aggregate = self->aggregate;
  if (type_storage(aggregate->type) == STORAGE_STRING) {
    visit_string(visitor, GROUP_ARRAY(&self->arrays[VALUES], StringView, group + 1) + group);
  }
  if (aggregate->function < AGGREGATE_FIRST &&
      type_storage(aggregate->others.items[0]->type) == STORAGE_STRING) {
    visit_string(visitor, GROUP_ARRAY(&self->arrays[KEYS], StringView, group + 1) + group);
  }
}

const AccumulatorFunctions PICK_FUNCTIONS = {pick_add, pick_result, pick_visit,
                                             1 << VALUE_ROOMS | 1 << KEY_ROOMS};
