#include "varied_rows.h"

#include <math.h>
#include <stdlib.h>

#include "vector/store.h"

enum {
  MAX_STRING_BYTES = 40
};

Schema varied_schema(void) {
  static const Type types[] = {{.kind = TYPE_NULL},
                               {.kind = TYPE_BOOLEAN},
                               {.kind = TYPE_BYTE},
                               {.kind = TYPE_SHORT},
                               {.kind = TYPE_INT},
                               {.kind = TYPE_LONG},
                               {.kind = TYPE_FLOAT},
                               {.kind = TYPE_DOUBLE},
                               {.kind = TYPE_DATE},
                               {.kind = TYPE_STRING},
                               {.kind = TYPE_TIMESTAMP},
                               {.kind = TYPE_TIMESTAMP_NTZ},
                               {.kind = TYPE_DECIMAL, .precision = 18, .scale = 2},
                               {.kind = TYPE_DECIMAL, .precision = 38, .scale = 4},
                               {.kind = TYPE_BINARY}};
  return (Schema){types, COUNT_OF(types)};
}

uint32_t varied_below(Fixture *fixture, uint32_t bound) {
  return (uint32_t)(fixture_random(fixture) % bound);
}

static Storage widest_storage(Type type) {
  return type_is_wide_decimal(type) ? STORAGE_INT128 : type_storage(type);
}

/* Strings share long prefixes, and hold zeros and bytes with the top bit set. */
static StringView string_from(Arena *arena, uint64_t seed) {
  static const uint8_t alphabet[] = {0, 'a', 0x80, 0xFF};
  uint32_t size = (uint32_t)(seed % MAX_STRING_BYTES);
  uint8_t *bytes = arena_allocate_zeroed(arena, size);
  for (uint64_t i = size, rest = seed / MAX_STRING_BYTES; i-- > 0; rest /= 4) {
    bytes[i] = alphabet[rest % 4];
  }
  return string_view(bytes, size);
}

static void value_from(Arena *arena, Type type, uint64_t seed, void *destination) {
  static const double edges[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 1.5, -1.5};
  union {
    Int128 integer;
    double real;
    float single;
    StringView string;
  } value = {(int64_t)seed};
  bool edge = seed % 16 < COUNT_OF(edges);
  if (type.kind == TYPE_NULL || type.kind == TYPE_BOOLEAN) {
    value.integer = seed & 1;
  } else if (type.kind == TYPE_BYTE || type.kind == TYPE_SHORT) {
    value.integer = (int16_t)seed >> (type.kind == TYPE_BYTE ? 8 : 0);
  } else if (type.kind == TYPE_DOUBLE && edge) {
    value.real = edges[seed % 16];
  } else if (type.kind == TYPE_FLOAT && edge) {
    value.single = (float)edges[seed % 16];
  } else if (type_storage(type) == STORAGE_STRING) {
    value.string = string_from(arena, seed);
  } else if (type_is_wide_decimal(type) && seed % 64 == 63) {
    value.integer *= (Int128)1 << seed / 64 % 63;
  }
  memcpy(destination, &value, storage_width(widest_storage(type)));
}

static Vector varied_column(Fixture *fixture, Type type, uint32_t count) {
  static const uint32_t null_percents[] = {0, 0, 0, 0, 2, 50, 98, 100};
  static const uint64_t bases[] = {0, 0, (uint64_t)-3, INT64_MAX - 2, INT32_MAX - 2, 1234567};
  uint32_t null_percent = type.kind == TYPE_NULL ? 100 : null_percents[varied_below(fixture, 8)];
  uint32_t bits = varied_below(fixture, varied_below(fixture, 2) ? 65 : 9);
  uint64_t mask = bits == 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
  uint64_t base = bases[varied_below(fixture, COUNT_OF(bases))];
  uint32_t trend = varied_below(fixture, 6); /* 0 rises and 1 falls */
  size_t width = storage_width(widest_storage(type));
  uint8_t *values = ARENA_NEW(&fixture->arena, uint8_t, width * count);
  uint8_t *nulls = ARENA_NEW(&fixture->arena, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t offset = fixture_random(fixture) & mask;
    uint64_t seed = trend == 1 ? base - offset : base + offset;
    base = trend <= 1 ? seed : base;
    value_from(&fixture->arena, type, seed, values + width * i);
    nulls[i] = varied_below(fixture, 100) < null_percent;
  }
  Vector column = vector_flat(type, values, null_percent > 0 ? nulls : NULL);
  column.storage = widest_storage(type);
  return column;
}

Batch varied_rows(Fixture *fixture, Schema schema, uint32_t count) {
  Vector *columns = ARENA_NEW(&fixture->arena, Vector, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = varied_column(fixture, schema.types[i], count);
  }
  return (Batch){columns, schema.count, count, NULL};
}

static Int128 integer_at(const Vector *vector, uint32_t row) {
  const void *value = vector_value(vector, row);
  switch (storage_width(vector->storage)) {
  case 1:
    return *(const uint8_t *)value;
  case 4:
    return (int32_t)load32(value);
  case 8:
    return (int64_t)load64(value);
  default:
    return *(const Int128 *)value;
  }
}

static bool identical(const Vector *left, uint32_t left_row, const Vector *right,
                      uint32_t right_row) {
  if (vector_is_null(left, left_row) || vector_is_null(right, right_row)) {
    return vector_is_null(left, left_row) == vector_is_null(right, right_row);
  }
  if (left->storage == STORAGE_STRING) {
    return string_equal(vector_value(left, left_row), vector_value(right, right_row));
  }
  return integer_at(left, left_row) == integer_at(right, right_row);
}

static Vector as_dictionary(Arena *arena, Vector flat, uint32_t count) {
  uint32_t *reversed = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    reversed[i] = count - 1 - i;
  }
  flat.values = vector_take(arena, &flat, reversed, count).values;
  flat.form = VECTOR_DICTIONARY;
  flat.indices = reversed;
  flat.entry_count = count;
  return flat;
}

/* Row i of the result is row sources[i] of the column. */
static Vector disguise_column(Fixture *fixture, Arena *arena, const Vector *column,
                              const uint32_t *sources, uint32_t count) {
  Vector result = vector_take(arena, column, sources, count);
  bool constant = true;
  bool narrow = result.storage == STORAGE_INT128;
  for (uint32_t i = 0; i < count; i++) {
    constant &= identical(&result, 0, &result, i);
    narrow = narrow && integer_at(&result, i) == (int64_t)integer_at(&result, i);
  }
  if (narrow && varied_below(fixture, 2)) {
    int64_t *values = ARENA_NEW(arena, int64_t, count);
    for (uint32_t i = 0; i < count; i++) {
      values[i] = (int64_t)integer_at(&result, i);
    }
    result = vector_flat(result.type, values, result.nulls);
  }
  if (constant && varied_below(fixture, 2)) {
    result.form = VECTOR_CONSTANT;
    return result;
  }
  return varied_below(fixture, 3) == 0 ? as_dictionary(arena, result, count) : result;
}

Batch varied_disguise(Fixture *fixture, Arena *arena, Batch rows) {
  bool selected = varied_below(fixture, 2);
  uint32_t *selection = ARENA_NEW(arena, uint32_t, rows.row_count);
  uint32_t *sources = ARENA_NEW(arena, uint32_t, 2 * (size_t)rows.row_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < rows.row_count; i++) {
    if (selected && varied_below(fixture, 2)) {
      uint32_t dead = varied_below(fixture, rows.row_count);
      sources[count++] = rows.selection == NULL ? dead : rows.selection[dead];
    }
    selection[i] = count;
    sources[count++] = rows.selection == NULL ? i : rows.selection[i];
  }
  Vector *columns = ARENA_NEW(arena, Vector, rows.column_count);
  for (uint32_t i = 0; i < rows.column_count; i++) {
    columns[i] = disguise_column(fixture, arena, &rows.columns[i], sources, count);
  }
  return (Batch){columns, rows.column_count, rows.row_count, selected ? selection : NULL};
}

typedef struct {
  Operator base;
  Fixture *fixture;
  Batch rows;
  uint32_t position;
  RowStore copy; /* so that strings die with their batch */
} VariedSource;

static bool varied_step(Operator *self, Batch *batch) {
  VariedSource *source = (VariedSource *)self;
  uint32_t wanted = 1 + varied_below(source->fixture, self->execution->batch_rows);
  uint32_t count = MIN(source->rows.row_count - source->position, wanted);
  if (count == 0) {
    row_store_release(&source->copy);
    return false;
  }
  Batch slice = batch_slice(&self->scratch, &source->rows, source->position, count);
  source->position += count;
  row_store_clear(&source->copy);
  row_store_append(&source->copy, &slice);
  Batch copy = row_store_batch(&source->copy);
  Vector *columns = ARENA_NEW(&self->scratch, Vector, copy.column_count);
  for (uint32_t i = 0; i < copy.column_count; i++) {
    bool wide = type_is_wide_decimal(copy.columns[i].type);
    columns[i] = wide ? vector_widen(&self->scratch, &copy.columns[i], count) : copy.columns[i];
  }
  copy.columns = columns;
  *batch = varied_disguise(source->fixture, &self->scratch, copy);
  return true;
}

Operator *varied_source(Fixture *fixture, Batch rows) {
  Type *types = ARENA_NEW(&fixture->arena, Type, rows.column_count);
  for (uint32_t i = 0; i < rows.column_count; i++) {
    types[i] = rows.columns[i].type;
  }
  Schema schema = {types, rows.column_count};
  VariedSource *source = operator_create(&fixture->execution, sizeof *source, schema, varied_step);
  source->fixture = fixture;
  source->rows = rows;
  row_store_init(&source->copy, fixture->context, schema);
  return &source->base;
}

Batch varied_collect(Operator *source) {
  RowStore store;
  row_store_init(&store, source->context, source->schema);
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    assert_in_range(batch->row_count, 1, source->execution->batch_rows);
    assert_int_equal(batch->column_count, source->schema.count);
    row_store_append(&store, batch);
  }
  return row_store_batch(&store);
}

void varied_assert_equal(Batch actual, Batch expected) {
  assert_int_equal(actual.row_count, expected.row_count);
  assert_int_equal(actual.column_count, expected.column_count);
  for (uint32_t column = 0; column < actual.column_count; column++) {
    for (uint32_t i = 0; i < actual.row_count; i++) {
      if (!identical(&actual.columns[column], actual.selection ? actual.selection[i] : i,
                     &expected.columns[column], expected.selection ? expected.selection[i] : i)) {
        fail_msg("row %u of %u differs in column %u", i, actual.row_count, column);
      }
    }
  }
}

SortKeys varied_keys(Fixture *fixture, Schema schema) {
  uint32_t count = 1 + varied_below(fixture, 3);
  Expr **columns = ARENA_NEW(&fixture->arena, Expr *, count);
  SortOrder *orders = ARENA_NEW(&fixture->arena, SortOrder, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t column = varied_below(fixture, schema.count);
    uint32_t choice = varied_below(fixture, 4);
    columns[i] = expr_column(fixture->context, schema.types[column], column);
    orders[i] = (SortOrder){choice % 2, choice / 2, false};
  }
  return (SortKeys){{columns, count}, orders};
}

static double real_at(const Vector *vector, uint32_t row) {
  const void *value = vector_value(vector, row);
  return vector->storage == STORAGE_FLOAT ? *(const float *)value : *(const double *)value;
}

static bool is_less(const Vector *column, uint32_t left, uint32_t right) {
  if (column->storage == STORAGE_FLOAT || column->storage == STORAGE_DOUBLE) {
    return !isnan(real_at(column, left)) && !(real_at(column, left) >= real_at(column, right));
  }
  if (column->storage != STORAGE_STRING) {
    return integer_at(column, left) < integer_at(column, right);
  }
  SeracBytes first = vector_value_bytes(column, left);
  SeracBytes second = vector_value_bytes(column, right);
  int order = memcmp(first.data, second.data, MIN(first.size, second.size));
  return order < 0 || (order == 0 && first.size < second.size);
}

int varied_compare(const SortKeys *keys, const Vector *columns, uint32_t left, uint32_t right) {
  int sign = 0;
  for (uint32_t i = 0; i < keys->expressions.count && sign == 0; i++) {
    const Vector *column = &columns[keys->expressions.items[i]->column];
    if (vector_is_null(column, left) || vector_is_null(column, right)) {
      sign = vector_is_null(column, left) - vector_is_null(column, right);
      sign = keys->orders[i].nulls_first ? -sign : sign;
    } else {
      sign = is_less(column, right, left) - is_less(column, left, right);
      sign = keys->orders[i].descending ? -sign : sign;
    }
  }
  return sign;
}

typedef struct {
  const SortKeys *keys;
  const Vector *columns;
} Ordering;

static int compare_stably(const void *left, const void *right, void *argument) {
  const Ordering *ordering = argument;
  int sign = varied_compare(ordering->keys, ordering->columns, load32(left), load32(right));
  return sign != 0 ? sign : (int)load32(left) - (int)load32(right);
}

Batch varied_sorted(Fixture *fixture, const SortKeys *keys, Batch rows) {
  uint32_t *order = ARENA_NEW(&fixture->arena, uint32_t, rows.row_count);
  for (uint32_t i = 0; i < rows.row_count; i++) {
    order[i] = i;
  }
  qsort_r(order, rows.row_count, sizeof *order, compare_stably, &(Ordering){keys, rows.columns});
  rows.selection = order;
  return rows;
}
