#include "aggregate_case.h"

#include <stdlib.h>

#include "vector/store.h"

Operator *aggregate_case(Fixture *fixture, const Case *test, bool partial, bool may_pass) {
  Operator *source = drawn_source(fixture, &test->rows);
  return aggregate_create(
      source, (AggregateSpec){first_columns(fixture, source->schema, test->key_count),
                              test->aggregates, test->aggregate_count, partial, may_pass});
}

Operator *merge_partial(Fixture *fixture, const Case *test, Operator *partial) {
  AggregateCall *aggregates = CONTEXT_NEW(fixture->context, AggregateCall, test->aggregate_count);
  for (uint32_t i = 0; i < test->aggregate_count; i++) {
    aggregates[i] = test->aggregates[i];
    aggregates[i].function = MAX(aggregates[i].function, AGGREGATE_SUM);
    aggregates[i].argument = expr_column(fixture->context, aggregates[i].type, test->key_count + i);
  }
  return aggregate_create(partial,
                          (AggregateSpec){first_columns(fixture, partial->schema, test->key_count),
                                          aggregates, test->aggregate_count, false, true});
}

void add_aggregate(Fixture *fixture, Case *test, AggregateFunction function, Type type) {
  uint32_t column = test->rows.column_count - 1;
  Expr *argument = expr_column(fixture->context, test->rows.pools[column].type, column);
  test->aggregates[test->aggregate_count++] =
      (AggregateCall){.function = function, .type = type, .argument = argument};
}

static int compare_keys(const Case *test, uint32_t left, uint32_t right) {
  for (uint32_t i = 0; i < test->key_count; i++) {
    int difference = test->rows.draws[i][left] - test->rows.draws[i][right];
    if (difference != 0) {
      return difference;
    }
  }
  return 0;
}

static int compare_rows(const void *left, const void *right, void *test) {
  int order = compare_keys(test, load32(left), load32(right));
  return order != 0 ? order : (int)load32(left) - (int)load32(right);
}

static Vector naive_sum(Arena *arena, const Case *test, const AggregateCall *aggregate,
                        const uint32_t *rows, uint32_t count) {
  const Vector *pool = &test->rows.pools[aggregate->argument->column];
  const int32_t *draws = test->rows.draws[aggregate->argument->column];
  Int128 limit = power_of_ten(aggregate->type.precision);
  Int128 sum = 0;
  double real = 0;
  bool overflowed = false;
  for (uint32_t i = 0; i < count; i++) {
    if (draws[rows[i]] != DRAWN_NULL && aggregate->type.kind == TYPE_DOUBLE) {
      real += ((const double *)pool->values)[draws[rows[i]]];
    } else if (draws[rows[i]] != DRAWN_NULL) {
      overflowed |= __builtin_add_overflow(sum, pool_integer(pool, draws[rows[i]]), &sum);
      overflowed |= (test->key_count > 0 || i + 1 == count) && (sum >= limit || sum <= -limit);
    }
  }
  SeracBytes bytes = {(const uint8_t *)&sum, sizeof(int64_t)};
  if (aggregate->type.kind == TYPE_DECIMAL) {
    bytes = overflowed || sum >= limit || sum <= -limit ? (SeracBytes){0}
                                                        : (SeracBytes){bytes.data, sizeof sum};
  } else if (aggregate->type.kind == TYPE_DOUBLE) {
    bytes.data = (const uint8_t *)&real;
  }
  return vector_constant(arena, aggregate->type, bytes);
}

static Vector naive_result(Arena *arena, const Case *test, const AggregateCall *aggregate,
                           const uint32_t *rows, uint32_t count) {
  if (aggregate->function == AGGREGATE_SUM) {
    return naive_sum(arena, test, aggregate, rows, count);
  }
  int64_t present = count;
  int64_t best = -1;
  for (uint32_t i = 0; aggregate->argument != NULL && i < count; i++) {
    const int32_t *draws = test->rows.draws[aggregate->argument->column];
    if (draws[rows[i]] == DRAWN_NULL) {
      present--;
    } else if (best < 0 ||
               (draws[rows[i]] > draws[best]) == (aggregate->function == AGGREGATE_MAX)) {
      best = rows[i];
    }
  }
  if (aggregate->function == AGGREGATE_COUNT || aggregate->argument == NULL) {
    return vector_constant(arena, T_LONG, (SeracBytes){(const uint8_t *)&present, sizeof present});
  }
  return drawn_value(&test->rows, aggregate->argument->column, best);
}

static const char *naive_aggregate(Fixture *fixture, Case *test, Schema schema) {
  uint32_t row_count = test->rows.row_count;
  uint32_t *rows = ARENA_NEW(&fixture->arena, uint32_t, row_count);
  for (uint32_t i = 0; i < row_count; i++) {
    rows[i] = i;
  }
  qsort_r(rows, row_count, sizeof *rows, compare_rows, test);
  RowStore store;
  row_store_init(&store, fixture->context, schema);
  Vector values[DRAWN_COLUMNS + MOST_AGGREGATES];
  for (uint32_t start = 0; start < row_count || store.row_count + test->key_count == 0;) {
    uint32_t end = start;
    while (end < row_count && compare_keys(test, rows[start], rows[end]) == 0) {
      end++;
    }
    for (uint32_t i = 0; i < schema.count; i++) {
      values[i] = i < test->key_count
                      ? drawn_value(&test->rows, i, rows[start])
                      : naive_result(&fixture->arena, test, &test->aggregates[i - test->key_count],
                                     rows + start, end - start);
    }
    row_store_append(&store, &(Batch){values, schema.count, 1, NULL});
    start = end;
  }
  return fixture_drain(fixture, fixture_source(fixture, row_store_batch(&store)), true);
}

void check_groups(Fixture *fixture, Case *test, Operator *aggregate) {
  const char *actual = fixture_drain(fixture, aggregate, true);
  if (strcmp(actual, naive_aggregate(fixture, test, aggregate->schema)) != 0) {
    fail_msg("wrong groups from %u rows with %u keys", test->rows.row_count, test->key_count);
  }
}

void add_random_column(Fixture *fixture, Case *test, Vector pool) {
  Order order = (Order)random_below(fixture, ORDER_COUNT);
  drawn_add_column(fixture, &test->rows, pool, order, random_below(fixture, 3) == 0);
}

/* Whether a sum overflows depends on how it is split, so one that is merged stays small. */
void add_random_aggregates(Fixture *fixture, Case *test, bool merged) {
  add_random_column(fixture, test, pool_random(fixture, 50));
  Type type = test->rows.pools[test->rows.column_count - 1].type;
  add_aggregate(fixture, test, AGGREGATE_COUNT, T_LONG);
  add_aggregate(fixture, test, AGGREGATE_MIN, type);
  add_aggregate(fixture, test, AGGREGATE_MAX, type);
  const Type sums[][2] = {
      {T_INT, T_LONG},
      {T_LONG, T_LONG},
      {T_DOUBLE, T_DOUBLE},
      {T_DECIMAL(5, 2), T_DECIMAL(merged ? 15 : 6, 2)},
      {T_DECIMAL(16, 2), T_DECIMAL(26, 2)},
      {T_DECIMAL(18, 2), T_DECIMAL(merged ? 28 : 19, 2)},
      {T_DECIMAL(28, 2), T_DECIMAL(38, 2)},
      {T_DECIMAL(merged || test->key_count == 0 ? 30 : 38, 0), T_DECIMAL(38, 0)}};
  for (uint32_t i = 0; i < 3; i++) {
    const Type *types = sums[random_below(fixture, COUNT_OF(sums))];
    uint32_t spread = random_below(fixture, types[0].kind == TYPE_DOUBLE ? 2 : SPREAD_COUNT);
    add_random_column(fixture, test, pool_create(fixture, types[0], 40, (Spread)spread));
    add_aggregate(fixture, test, AGGREGATE_SUM, types[1]);
  }
  test->aggregates[test->aggregate_count++] =
      (AggregateCall){.function = AGGREGATE_COUNT, .type = T_LONG};
}
