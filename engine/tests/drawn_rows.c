#include "drawn_rows.h"

#include <math.h>
#include <stdio.h>

#include "base/cpu.h"

static Int128 largest_of(Type type) {
  if (type.kind == TYPE_DECIMAL) {
    return power_of_ten(type.precision) - 1;
  }
  return type_storage(type) == STORAGE_INT32 ? INT32_MAX : INT64_MAX;
}

static Int128 nth_integer(Type type, uint32_t nth, uint32_t size, Spread spread) {
  Int128 largest = largest_of(type);
  Int128 centered = (Int128)nth - size / 2;
  if (spread != SPREAD_LIMITS) {
    return centered * (spread == SPREAD_DENSE ? 1 : MIN(largest / size, 1000003));
  }
  if (nth == 0 || nth == size - 1) {
    return nth > 0 ? largest : -largest - (type.kind != TYPE_DECIMAL);
  }
  return centered * (nth > size / 4 && nth < size * 3 / 4 ? 1 : largest / size);
}

static double nth_real(uint32_t nth, uint32_t size, Spread spread) {
  if (spread == SPREAD_LIMITS && (nth == 0 || nth == size - 1)) {
    return nth == 0 ? -INFINITY : NAN;
  }
  return ((double)nth * 2 - size) / 4;
}

static StringView nth_string(Arena *arena, uint32_t nth, Spread spread) {
  char *text = ARENA_NEW(arena, char, 128);
  int padding = spread == SPREAD_DENSE ? 0 : (int)(nth * 7 % 40);
  int size = snprintf(text, 128, "%s%07u%*s", spread == SPREAD_LIMITS ? "a common prefix " : "",
                      nth, padding, "");
  return string_view((const uint8_t *)text, nth == 0 ? 0 : (uint32_t)size);
}

Vector pool_create(Fixture *fixture, Type type, uint32_t size, Spread spread) {
  size = type.kind == TYPE_BOOLEAN ? 2 : size;
  void *values = ARENA_NEW(&fixture->arena, Int128, size);
  Vector pool = vector_flat(type, values, NULL);
  pool.storage = type_is_wide_decimal(type) ? STORAGE_INT128 : pool.storage;
  pool.entry_count = size;
  pool.dictionary_id = vector_new_dictionary_id();
  size_t width = storage_width(pool.storage);
  for (uint32_t i = 0; i < size; i++) {
    if (pool.storage == STORAGE_STRING) {
      ((StringView *)values)[i] = nth_string(&fixture->arena, i, spread);
    } else if (pool.storage == STORAGE_DOUBLE) {
      ((double *)values)[i] = nth_real(i, size, spread);
    } else if (pool.storage == STORAGE_FLOAT) {
      ((float *)values)[i] = (float)nth_real(i, size, spread);
    } else {
      Int128 value = pool.storage == STORAGE_BOOL ? i : nth_integer(type, i, size, spread);
      memcpy((uint8_t *)values + width * i, &value, width);
    }
  }
  return pool;
}

Vector pool_random(Fixture *fixture, uint32_t size) {
  const Type types[] = {T_BOOLEAN, T_INT,    T_DATE,   T_LONG,           T_LONG,          T_FLOAT,
                        T_DOUBLE,  T_STRING, T_STRING, T_DECIMAL(12, 2), T_DECIMAL(38, 4)};
  Type type = types[random_below(fixture, COUNT_OF(types))];
  return pool_create(fixture, type, size, (Spread)random_below(fixture, SPREAD_COUNT));
}

Int128 pool_integer(const Vector *pool, int32_t draw) {
  if (pool->storage == STORAGE_INT128) {
    return ((const Int128 *)pool->values)[draw];
  }
  return pool->storage == STORAGE_INT64 ? ((const int64_t *)pool->values)[draw]
                                        : ((const int32_t *)pool->values)[draw];
}

static uint32_t next_draw(Fixture *fixture, Order order, uint32_t size, double progress) {
  uint32_t reach = (uint32_t)(progress * size);
  switch (order) {
  case ORDER_SKEWED:
    return random_below(fixture, 2) ? size / 2 : random_below(fixture, size);
  case ORDER_ASCENDING:
    return reach;
  case ORDER_WIDENING:
    return (size - 1 - reach) / 2 + random_below(fixture, reach + 1);
  default:
    return random_below(fixture, size);
  }
}

void drawn_add_column(Fixture *fixture, DrawnRows *rows, Vector pool, Order order, bool nulls) {
  assert_true(rows->column_count < DRAWN_COLUMNS);
  int32_t *draws = ARENA_NEW(&fixture->arena, int32_t, rows->row_count);
  for (uint32_t i = 0; i < rows->row_count; i++) {
    double progress = (double)i / rows->row_count;
    draws[i] = (int32_t)next_draw(fixture, order, pool.entry_count, progress);
    if (nulls && random_below(fixture, 8) == 0 && (order != ORDER_WIDENING || progress > 0.8)) {
      draws[i] = DRAWN_NULL;
    }
    if (order == ORDER_RUNS && i > 0 && random_below(fixture, 12) > 0) {
      draws[i] = draws[i - 1];
    }
  }
  rows->pools[rows->column_count] = pool;
  rows->draws[rows->column_count++] = draws;
}

Vector drawn_value(const DrawnRows *rows, uint32_t column, int64_t row) {
  static const uint8_t null[MEMORY_PADDING] = {1};
  int32_t draw = row < 0 ? DRAWN_NULL : rows->draws[column][row];
  Vector value = vector_entries(&rows->pools[column]);
  value = vector_slice(&value, (uint32_t)MAX(draw, 0));
  value.form = VECTOR_CONSTANT;
  value.nulls = draw == DRAWN_NULL ? null : NULL;
  return value;
}

typedef struct {
  Operator base;
  Fixture *fixture;
  const DrawnRows *rows;
  uint32_t position;
  uint32_t form_bias; /* the form of most batches, so that work kept between them is used */
} Source;

static Vector narrow_if_possible(Arena *arena, Vector flat, uint32_t count) {
  int64_t *narrow = ARENA_NEW(arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)pool_integer(&flat, (int32_t)i);
    if (narrow[i] != pool_integer(&flat, (int32_t)i) && !vector_is_null(&flat, i)) {
      return flat;
    }
  }
  return vector_flat(flat.type, narrow, flat.nulls);
}

/* Rows that are not live, and those beneath nulls, hold any value. */
static Vector make_column(Source *source, uint32_t column, const Batch *batch, uint32_t extent) {
  Fixture *fixture = source->fixture;
  Arena *arena = &source->base.scratch;
  const int32_t *draws = source->rows->draws[column] + source->position;
  Vector vector = source->rows->pools[column];
  uint32_t *indices = ARENA_NEW(arena, uint32_t, extent);
  uint8_t *nulls = arena_allocate_zeroed(arena, extent);
  for (uint32_t i = 0; i < extent; i++) {
    indices[i] = random_below(fixture, vector.entry_count);
  }
  bool all_equal = true;
  for (uint32_t i = 0; i < batch->row_count; i++) {
    uint32_t row = batch->selection == NULL ? i : batch->selection[i];
    nulls[row] = draws[i] == DRAWN_NULL;
    indices[row] = nulls[row] ? indices[row] : (uint32_t)draws[i];
    all_equal &= draws[i] == draws[0];
  }
  if (all_equal && random_below(fixture, 2) == 0) {
    return drawn_value(source->rows, column, source->position);
  }
  vector.form = VECTOR_DICTIONARY;
  vector.indices = indices;
  vector.nulls = memchr(nulls, 1, extent) != NULL || random_below(fixture, 4) == 0 ? nulls : NULL;
  uint32_t form = random_below(fixture, 4) > 0 ? source->form_bias : random_below(fixture, 4);
  if (form < 2) {
    vector.dictionary_id *= form;
    return vector;
  }
  vector = vector_flatten(arena, &vector, extent);
  return form == 2 && vector.storage == STORAGE_INT128 ? narrow_if_possible(arena, vector, extent)
                                                       : vector;
}

static bool source_step(Operator *self, Batch *batch) {
  Source *source = (Source *)self;
  Fixture *fixture = source->fixture;
  uint32_t count = self->execution->batch_rows;
  count = random_below(fixture, 2) ? count : 1 + random_below(fixture, count);
  count = MIN(count, source->rows->row_count - source->position);
  if (count == 0) {
    return false;
  }
  Vector *columns = ARENA_NEW(&self->scratch, Vector, self->schema.count);
  *batch = (Batch){columns, self->schema.count, count, NULL};
  uint32_t extent = count;
  if (random_below(fixture, 3) == 0) {
    uint32_t *selection = ARENA_NEW(&self->scratch, uint32_t, count);
    extent = 0;
    for (uint32_t i = 0; i < count; i++) {
      selection[i] = extent + random_below(fixture, 3) / 2;
      extent = selection[i] + 1;
    }
    batch->selection = selection;
  }
  for (uint32_t i = 0; i < self->schema.count; i++) {
    columns[i] = make_column(source, i, batch, extent);
  }
  source->position += count;
  return true;
}

Operator *drawn_source(Fixture *fixture, const DrawnRows *rows) {
  Type *types = ARENA_NEW(&fixture->arena, Type, rows->column_count);
  for (uint32_t i = 0; i < rows->column_count; i++) {
    types[i] = rows->pools[i].type;
  }
  Source *source = operator_create(&fixture->execution, sizeof *source,
                                   (Schema){types, rows->column_count}, source_step);
  source->fixture = fixture;
  source->rows = rows;
  source->form_bias = random_below(fixture, 4);
  return &source->base;
}

ExprList first_columns(Fixture *fixture, Schema schema, uint32_t count) {
  Expr **columns = CONTEXT_NEW(fixture->context, Expr *, count);
  for (uint32_t i = 0; i < count; i++) {
    columns[i] = expr_column(fixture->context, schema.types[i], i);
  }
  return (ExprList){columns, count};
}

void randomize_execution(Fixture *fixture) {
  static const uint32_t sizes[] = {1, 3, 64, 200, 1024, 4096};
  fixture->execution.batch_rows = sizes[random_below(fixture, COUNT_OF(sizes))];
  uint32_t off = random_below(fixture, 10);
  fixture->execution.tables = (TableOptions){off > 2, off != 2 && off != 3, off != 4, off != 5};
  cpu_allow_simd(random_below(fixture, 4) > 0);
}
