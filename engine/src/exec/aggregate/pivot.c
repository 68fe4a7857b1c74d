/* PIVOT, which keeps the last value of each of its columns. A group's state holds them all, so that
 * a row costs one store however many there are. */
#include "exec/aggregate/accumulator.h"

enum {
  VALUES, /* for each column, in the type's widest storage */
  HELD    /* for each column, a uint8_t that is 1 once it has a value */
};

/* The states, as rows of cells. */
typedef struct {
  uint8_t *values;
  uint8_t *held;
  size_t width; /* of a value */
  size_t columns;
} Cells;

static Cells cells_of(Accumulator *self, uint32_t group_count) {
  size_t width = storage_width(widest_storage(self->aggregate->type));
  size_t columns = aggregate_columns(self->aggregate);
  return (Cells){group_array(&self->arrays[VALUES], width * columns, group_count),
                 group_array(&self->arrays[HELD], columns, group_count), width, columns};
}

ALWAYS_INLINE void copy_value(void *to, const void *from, size_t width) {
  if (width == sizeof(uint64_t)) {
    memcpy(to, from, sizeof(uint64_t));
  } else {
    memcpy(to, from, width);
  }
}

/* Row i goes to column places[i], counted from 1, or with `places` NULL to column `first`. */
ALWAYS_INLINE void store(Cells cells, const Grouping *rows, const Vector *values,
                         const Vector *places, size_t first) {
  Vector flat = widest_vector(rows->arena, values, rows->count);
  for (uint32_t i = 0; i < rows->count; i++) {
    uint64_t column = places == NULL ? first : load64(vector_value(places, i)) - 1;
    if (column < cells.columns && !vector_is_null(&flat, i) &&
        (places == NULL || !vector_is_null(places, i))) {
      size_t cell = rows->ids[i] * cells.columns + column;
      cells.held[cell] = 1;
      copy_value(cells.values + cell * cells.width, (const uint8_t *)flat.values + i * cells.width,
                 cells.width);
    }
  }
}

static void pivot_add(Accumulator *self, Grouping *rows, const Vector *arguments) {
  Cells cells = cells_of(self, rows->group_count);
  if (!self->aggregate->merges) {
    store(cells, rows, &arguments[0], &arguments[1], 0);
    return;
  }
  for (size_t column = 0; column < cells.columns; column++) {
    store(cells, rows, &arguments[column], NULL, column);
  }
}

static Vector pivot_result(Accumulator *self, GroupRange groups) {
  Type type = self->aggregate->type;
  Cells cells = cells_of(self, groups.first + groups.count);
  uint8_t *values = ARENA_NEW(groups.arena, uint8_t, cells.width * groups.count);
  uint8_t *nulls = ARENA_NEW(groups.arena, uint8_t, groups.count);
  for (size_t i = 0; i < groups.count; i++) {
    size_t cell = (groups.first + i) * cells.columns + groups.column;
    nulls[i] = !cells.held[cell];
    copy_value(values + i * cells.width, cells.values + cell * cells.width, cells.width);
  }
  if (type_is_wide_decimal(type)) {
    return narrowest_decimals(groups.arena, type, (const Int128 *)values, nulls, groups.count);
  }
  return vector_flat(type, values, nulls);
}

const AccumulatorFunctions PIVOT_FUNCTIONS = {.add = pivot_add, .result = pivot_result};
