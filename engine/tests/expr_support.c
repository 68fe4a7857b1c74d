#include "expr_support.h"

#include "base/cpu.h"

Expr *parse_literal(Fixture *fixture, Type type, const char *text) {
  Batch row = fixture_batch(fixture, SCHEMA(type), text[0] == '\0' ? ";" : text);
  return expr_literal(fixture->context, type, vector_value_bytes(&row.columns[0], 0));
}

/* Puts a column's rows at the odd positions. The others, and what lies beneath nulls, hold the
 * storage's least integer, which makes most functions fail. */
static Vector spread(Arena *arena, const Vector *column, uint32_t count) {
  size_t width = storage_width(column->storage);
  uint8_t *values = arena_allocate_zeroed(arena, width * 2 * count);
  uint8_t *nulls = arena_allocate_zeroed(arena, 2 * (size_t)count);
  for (uint32_t i = 0; i < 2 * count; i++) {
    nulls[i] = i % 2 == 1 && vector_is_null(column, i / 2);
    if (i % 2 == 1 && !nulls[i]) {
      memcpy(values + i * width, vector_value(column, i / 2), width);
    } else if (column->storage != STORAGE_BOOL && column->storage != STORAGE_STRING) {
      values[(i + 1) * width - 1] = 0x80;
    }
  }
  Vector result = *column;
  result.values = values;
  result.nulls = nulls;
  return result;
}

static Batch as_selected(Arena *arena, Batch batch) {
  Vector *columns = ARENA_NEW(arena, Vector, batch.column_count);
  for (uint32_t i = 0; i < batch.column_count; i++) {
    columns[i] = spread(arena, &batch.columns[i], batch.row_count);
  }
  uint32_t *selection = ARENA_NEW(arena, uint32_t, batch.row_count);
  for (uint32_t i = 0; i < batch.row_count; i++) {
    selection[i] = 2 * i + 1;
  }
  return (Batch){columns, batch.column_count, batch.row_count, selection};
}

/* Half of each dictionary's entries are unused. */
static Batch as_dictionaries(Arena *arena, Batch batch) {
  Batch selected = as_selected(arena, batch);
  Vector *columns = ARENA_NEW(arena, Vector, batch.column_count);
  for (uint32_t i = 0; i < batch.column_count; i++) {
    columns[i] = selected.columns[i];
    columns[i].form = VECTOR_DICTIONARY;
    columns[i].nulls = batch.columns[i].nulls;
    columns[i].indices = selected.selection;
    columns[i].entry_count = 2 * batch.row_count;
    columns[i].dictionary_id = vector_new_dictionary_id();
  }
  batch.columns = columns;
  return batch;
}

/* One row. The bits of `constants` say which columns are constant vectors. */
static Batch as_constants(Arena *arena, Batch batch, uint32_t row, uint32_t constants) {
  Vector *columns = ARENA_NEW(arena, Vector, batch.column_count);
  for (uint32_t i = 0; i < batch.column_count; i++) {
    columns[i] = vector_slice(&batch.columns[i], row);
    columns[i].form = constants >> i & 1 ? VECTOR_CONSTANT : VECTOR_FLAT;
  }
  return (Batch){columns, batch.column_count, 1, NULL};
}

static const char *format_vector(Fixture *fixture, Vector vector, uint32_t count) {
  return fixture_format(fixture, &(Batch){&vector, 1, count, NULL});
}

static void check_filter(Fixture *fixture, Expr *expr, Batch batch, Vector values) {
  Batch filtered = batch;
  expr_filter(expr, &fixture->arena, &filtered);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < batch.row_count; i++) {
    if (!vector_is_null(&values, i) && *(const uint8_t *)vector_value(&values, i)) {
      assert_true(kept < filtered.row_count);
      assert_int_equal(filtered.selection != NULL ? filtered.selection[kept] : kept,
                       batch.selection != NULL ? batch.selection[i] : i);
      kept++;
    }
  }
  assert_int_equal(filtered.row_count, kept);
}

static void check_batch(Fixture *fixture, Expr *expr, Batch batch, const char *expected) {
  Vector values = expr_evaluate(expr, &fixture->arena, &batch);
  assert_string_equal(format_vector(fixture, values, batch.row_count), expected);
  assert_true(values.storage == type_storage(expr->type) || type_is_wide_decimal(expr->type));
  if (expr->type.kind == TYPE_BOOLEAN) {
    check_filter(fixture, expr, batch, vector_flatten(&fixture->arena, &values, batch.row_count));
  }
}

void check_values(Fixture *fixture, Expr *expr, Schema schema, const char *table,
                  const char *expected) {
  Arena *arena = &fixture->arena;
  Batch flat = fixture_batch(fixture, schema, table);
  for (int simd = 0; simd < 2; simd++) {
    cpu_allow_simd(simd);
    check_batch(fixture, expr, flat, expected);
    check_batch(fixture, expr, as_selected(arena, flat), expected);
  }
  Batch dictionaries = as_dictionaries(arena, flat);
  for (int visit = 0; visit < 3; visit++) { /* before, while and after its entries are computed */
    check_batch(fixture, expr, dictionaries, expected);
  }
  Vector values = expr_evaluate(expr, arena, &flat);
  for (uint32_t row = 0; row < flat.row_count; row++) {
    const char *value = format_vector(fixture, vector_slice(&values, row), 1);
    for (uint32_t constants = 1; constants < 1U << schema.count; constants++) {
      check_batch(fixture, expr, as_constants(arena, flat, row, constants), value);
    }
  }
}

static Expr *call_on_columns(Fixture *fixture, const char *name, EvalMode mode, Type type,
                             Schema schema) {
  Expr **columns = ARENA_NEW(&fixture->arena, Expr *, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = COLUMN(schema.types[i], i);
  }
  return expr_call(fixture->context, name, type, (ExprList){columns, schema.count}, mode,
                   TEST_HOST_EXPRESSION);
}

void check_function(Fixture *fixture, const char *name, EvalMode mode, Type type, Schema schema,
                    const char *table, const char *expected) {
  check_values(fixture, call_on_columns(fixture, name, mode, type, schema), schema, table,
               expected);
}

typedef struct {
  Expr *expr;
  Arena *arena;
  Batch batch;
} Attempt;

static void attempt_values(void *argument) {
  Attempt *attempt = argument;
  expr_evaluate(attempt->expr, attempt->arena, &attempt->batch);
}

static void attempt_filter(void *argument) {
  Attempt *attempt = argument;
  expr_filter(attempt->expr, attempt->arena, &attempt->batch);
}

bool raises_on(Fixture *fixture, Expr *expr, Schema schema, const char *table) {
  Attempt attempt = {expr, &fixture->arena, fixture_batch(fixture, schema, table)};
  bool raised = !context_try(fixture->context, attempt_values, &attempt);
  if (expr->type.kind == TYPE_BOOLEAN) {
    assert_int_equal(!context_try(fixture->context, attempt_filter, &attempt), raised);
  }
  const SeracError *error = context_error(fixture->context);
  return raised && error->kind == SERAC_ERROR_VALUE &&
         error->host_expression == TEST_HOST_EXPRESSION;
}

void check_failure(Fixture *fixture, const char *name, Type type, Schema schema, const char *row,
                   const char *legacy) {
  check_function(fixture, name, EVAL_LEGACY, type, schema, row, legacy);
  check_function(fixture, name, EVAL_TRY, type, schema, row, "null");
  Expr *strict = call_on_columns(fixture, name, EVAL_ANSI, type, schema);
  assert_true(raises_on(fixture, strict, schema, row));
  const SeracError *error = context_error(fixture->context);
  Vector reported[SERAC_MAX_OPERANDS];
  assert_int_equal(error->operand_count, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    reported[i] = vector_constant(&fixture->arena, schema.types[i], error->operands[i]);
  }
  Batch given = fixture_batch(fixture, schema, row);
  assert_string_equal(fixture_format(fixture, &(Batch){reported, schema.count, 1, NULL}),
                      fixture_format(fixture, &given));
}
