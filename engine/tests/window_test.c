/* Windows over random partitions and frames, against a reference that looks at every row for each
 * row. Doubles are small whole numbers, so their sums are exact in any order. */
#include <math.h>

#include "exec/window/window.h"
#include "long_inputs.h"
#include "varied_rows.h"
#include "vector/integers.h"

enum {
  PARTITION,
  KEY,
  LOWER, /* the key, plus the frame's offset */
  UPPER,
  VALUE,
  REAL,
  COLUMNS,
  MOST_ROWS = 260
};

enum {
  ROW_NUMBER,
  RANK,
  DENSE_RANK,
  PERCENT_RANK,
  CUME_DIST,
  NTILE,
  COUNT,
  WRAPPED_SUM,
  TRY_SUM,
  REAL_SUM,
  LEAST,
  MAX_BY,
  NTH_FIRST,
  NTH_LAST_VALUE,
  BIT_AND,
  MOMENTS, /* three columns */
  FUNCTIONS
};

typedef struct {
  uint32_t count;
  int64_t values[COLUMNS][MOST_ROWS];
  uint8_t nulls[COLUMNS][MOST_ROWS];
  SortOrder order;
  Frame frame;
  int64_t offsets[2];
  uint32_t number;
} Case;

typedef struct {
  bool is_null;
  int64_t integer;
  double real;
} Expected;

static int64_t draw_between(Fixture *fixture, int64_t least, int64_t most) {
  return least + varied_below(fixture, (uint32_t)(most - least + 1));
}

static void draw_frame(Fixture *fixture, Case *test) {
  bool by_rows = varied_below(fixture, 2) == 0;
  int64_t reach = varied_below(fixture, 2) == 0 ? 4 : 100;
  Bound *bounds[] = {&test->frame.lower, &test->frame.upper};
  for (uint32_t i = 0; i < 2; i++) {
    uint32_t choice = varied_below(fixture, 4);
    BoundKind kind = by_rows ? BOUND_ROWS : choice == 1 ? BOUND_PEERS : BOUND_VALUE;
    test->offsets[i] = draw_between(fixture, -reach, reach) + (i == 0 ? -reach : reach) / 2;
    *bounds[i] = (Bound){.kind = choice == 0 ? BOUND_UNBOUNDED : kind,
                         .rows = (int32_t)test->offsets[i],
                         .column = LOWER + i};
  }
}

static void draw_partition(Fixture *fixture, Case *test, uint32_t first, uint32_t end) {
  int64_t direction = test->order.descending ? -1 : 1;
  uint32_t null_keys = varied_below(fixture, 4);
  bool is_huge = varied_below(fixture, 4) == 0;
  int64_t key = 0;
  for (uint32_t row = first; row < end; row++) {
    key += direction * varied_below(fixture, 3);
    test->values[PARTITION][row] = first;
    test->nulls[PARTITION][row] = first == 0;
    for (uint32_t column = KEY; column <= UPPER; column++) {
      test->values[column][row] =
          key + (column == KEY ? 0 : test->offsets[column - LOWER]) * direction;
      test->nulls[column][row] =
          (test->order.nulls_first ? row - first : end - 1 - row) < null_keys;
    }
    test->values[VALUE][row] = draw_between(fixture, -9, 9) * (is_huge ? INT64_MAX / 30 : 1);
    test->values[REAL][row] = draw_between(fixture, -50, 50);
    test->nulls[VALUE][row] = varied_below(fixture, 4) == 0;
    test->nulls[REAL][row] = varied_below(fixture, 9) == 0;
  }
}

static Case *draw_case(Fixture *fixture) {
  Case *test = CONTEXT_NEW(fixture->context, Case, 1);
  test->count = varied_below(fixture, MOST_ROWS);
  test->number = 1 + varied_below(fixture, 7);
  test->order.descending = varied_below(fixture, 2) == 0;
  test->order.nulls_first = varied_below(fixture, 2) == 0;
  draw_frame(fixture, test);
  uint32_t largest = varied_below(fixture, 3) == 0 ? 4 : MOST_ROWS;
  for (uint32_t first = 0; first < test->count;) {
    uint32_t end = first + 1 + varied_below(fixture, largest);
    end = MIN(end, test->count);
    draw_partition(fixture, test, first, end);
    first = end;
  }
  return test;
}

static Operator *source_of(Fixture *fixture, const Case *test) {
  double *reals = ARENA_NEW(&fixture->arena, double, test->count);
  Vector *columns = ARENA_NEW(&fixture->arena, Vector, COLUMNS);
  for (uint32_t row = 0; row < test->count; row++) {
    reals[row] = (double)test->values[REAL][row];
  }
  for (uint32_t column = 0; column < COLUMNS; column++) {
    columns[column] = vector_flat(T_LONG, test->values[column], test->nulls[column]);
  }
  columns[REAL] = vector_flat(T_DOUBLE, reals, test->nulls[REAL]);
  fixture->execution.batch_rows = 1 + varied_below(fixture, 1U << varied_below(fixture, 9));
  return varied_source(fixture, (Batch){columns, COLUMNS, test->count, NULL});
}

static ExprList column_list(Fixture *fixture, uint32_t column) {
  Expr **items = CONTEXT_NEW(fixture->context, Expr *, 1);
  items[0] = expr_column(fixture->context, column == REAL ? T_DOUBLE : T_LONG, column);
  return (ExprList){items, 1};
}

static WindowSpec spec_of(Fixture *fixture, const Case *test) {
  WindowFunction *functions = CONTEXT_NEW(fixture->context, WindowFunction, FUNCTIONS);
  const AggregateFunction aggregates[] = {
      AGGREGATE_COUNT,  AGGREGATE_SUM,   AGGREGATE_SUM,  AGGREGATE_SUM,     AGGREGATE_MIN,
      AGGREGATE_MAX_BY, AGGREGATE_FIRST, AGGREGATE_LAST, AGGREGATE_BIT_AND, AGGREGATE_MOMENTS};
  for (uint32_t i = 0; i < FUNCTIONS; i++) {
    functions[i].number = test->number;
    if (i < COUNT) {
      functions[i].ranking = (Ranking)(RANKING_ROW_NUMBER + i);
      continue;
    }
    Expr *argument = column_list(fixture, i == REAL_SUM || i == MOMENTS ? REAL : VALUE).items[0];
    functions[i].aggregate = (AggregateCall){
        .function = aggregates[i - COUNT], .type = argument->type, .argument = argument};
  }
  functions[TRY_SUM].aggregate.mode = EVAL_TRY;
  functions[MAX_BY].aggregate.others = column_list(fixture, REAL);
  functions[NTH_LAST_VALUE].aggregate.others = column_list(fixture, VALUE);
  functions[MOMENTS].aggregate.extra_columns = 2;
  return (WindowSpec){column_list(fixture, PARTITION),
                      {column_list(fixture, KEY), &test->order},
                      &test->frame,
                      1,
                      functions,
                      FUNCTIONS};
}

/* A value's place in the order. */
static int64_t place_of(const Case *test, uint32_t column, uint32_t row) {
  if (test->nulls[column][row]) {
    return test->order.nulls_first ? INT32_MIN : INT32_MAX;
  }
  return test->order.descending ? -test->values[column][row] : test->values[column][row];
}

/* How far a row lies after one of the current row's bounds. */
static int64_t distance(const Case *test, const Bound *bound, uint32_t row, uint32_t current) {
  if (bound->kind == BOUND_ROWS) {
    return (int64_t)row - current - bound->rows;
  }
  uint32_t column = bound->kind == BOUND_PEERS ? KEY : bound->column;
  return bound->kind == BOUND_UNBOUNDED
             ? 0
             : place_of(test, KEY, row) - place_of(test, column, current);
}

static void expect_rankings(const Case *test, uint32_t current, Expected *expected) {
  int64_t size = 0;
  int64_t up_to_peers = 0;
  for (uint32_t row = 0; row < test->count; row++) {
    if (test->values[PARTITION][row] == test->values[PARTITION][current]) {
      int64_t gap = place_of(test, KEY, row) - place_of(test, KEY, current);
      bool is_new = size++ == 0 || place_of(test, KEY, row) != place_of(test, KEY, row - 1);
      expected[ROW_NUMBER].integer += row <= current;
      expected[RANK].integer += gap < 0;
      expected[DENSE_RANK].integer += gap <= 0 && is_new;
      up_to_peers += gap <= 0;
    }
  }
  expected[PERCENT_RANK].real = size == 1 ? 0 : (double)expected[RANK].integer / (double)(size - 1);
  expected[CUME_DIST].real = (double)up_to_peers / (double)size;
  expected[RANK].integer++;
  for (int64_t placed = 0; placed < expected[ROW_NUMBER].integer; expected[NTILE].integer++) {
    placed += size / test->number + (expected[NTILE].integer < size % test->number);
  }
}

static Expected value_at(const Case *test, uint32_t row) {
  return (Expected){test->nulls[VALUE][row], test->values[VALUE][row], 0};
}

static void expect_of_values(const Case *test, const uint32_t *rows, uint32_t count,
                             Expected *expected) {
  const Expected null = {.is_null = true};
  uint32_t nth = (uint32_t)test->number - 1;
  expected[NTH_FIRST] = nth < count ? value_at(test, rows[nth]) : null;
  expected[NTH_LAST_VALUE] = null;
  expected[LEAST] = null;
  expected[BIT_AND].integer = -1;
  for (uint32_t i = 0; i < count; i++) {
    Expected value = value_at(test, rows[i]);
    if (!value.is_null) {
      int64_t *sum = &expected[WRAPPED_SUM].integer;
      expected[TRY_SUM].is_null |= __builtin_add_overflow(*sum, value.integer, sum);
      expected[TRY_SUM].integer = *sum;
      expected[BIT_AND].integer &= value.integer;
      bool is_least = expected[LEAST].is_null || value.integer < expected[LEAST].integer;
      expected[LEAST] = is_least ? value : expected[LEAST];
    }
    value = value_at(test, rows[count - 1 - i]);
    if (!value.is_null && ++expected[COUNT].integer == test->number) {
      expected[NTH_LAST_VALUE] = value;
    }
  }
}

static void expect_of_reals(const Case *test, const uint32_t *rows, uint32_t count,
                            Expected *expected) {
  double squares = 0;
  double best = -INFINITY;
  expected[MAX_BY].is_null = true;
  for (uint32_t i = 0; i < count; i++) {
    double real = (double)test->values[REAL][rows[i]];
    if (!test->nulls[REAL][rows[i]]) {
      expected[REAL_SUM].real += real;
      expected[MOMENTS].real++;
      squares += real * real;
      expected[MAX_BY] = real >= best ? value_at(test, rows[i]) : expected[MAX_BY];
      best = fmax(best, real);
    }
  }
  expected[MOMENTS + 1].real = expected[REAL_SUM].real / fmax(expected[MOMENTS].real, 1);
  expected[MOMENTS + 2].real = squares - expected[MOMENTS + 1].real * expected[REAL_SUM].real;
}

static void check_row(Fixture *fixture, const Case *test, const Vector *results, uint32_t current) {
  uint32_t rows[MOST_ROWS];
  uint32_t count = 0;
  for (uint32_t row = 0; row < test->count; row++) {
    rows[count] = row;
    count += test->values[PARTITION][row] == test->values[PARTITION][current] &&
             distance(test, &test->frame.lower, row, current) >= 0 &&
             distance(test, &test->frame.upper, row, current) <= 0;
  }
  Expected expected[FUNCTIONS + 2] = {0};
  expect_rankings(test, current, expected);
  expect_of_values(test, rows, count, expected);
  expect_of_reals(test, rows, count, expected);
  for (uint32_t i = 0; i < COUNT_OF(expected); i++) {
    Vector result = vector_slice(&results[i], current);
    bool agrees =
        result.storage == STORAGE_DOUBLE
            ? fabs(*(const double *)result.values - expected[i].real) < 1e-7
            : vector_integers(&fixture->arena, &result, 1).values[0] == expected[i].integer;
    if (vector_is_null(&result, 0) != expected[i].is_null || !(agrees || expected[i].is_null)) {
      fail_msg("function %u is wrong in row %u of %u", i, current, test->count);
    }
  }
}

static void functions_agree_with_the_reference_in_memory_and_on_disk(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed <= 400; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    const Case *test = draw_case(fixture);
    Batch rows = varied_collect(window_create(source_of(fixture, test), spec_of(fixture, test)));
    assert_int_equal(rows.row_count, test->count);
    for (uint32_t row = 0; row < rows.row_count; row++) {
      check_row(fixture, test, rows.columns + COLUMNS, row);
    }
    fixture->execution.spill_threshold = 1;
    Operator *spilling = window_create(source_of(fixture, test), spec_of(fixture, test));
    varied_assert_equal(seed % 4 == 0 ? collect_spilling_at(spilling, 1) : varied_collect(spilling),
                        rows);
    assert_true(seed % 4 == 0 || test->count == 0 || spilling->metrics->spilled_bytes > 0);
    fixture_destroy(fixture);
  }
}

static void group_limits_keep_all_peers(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < 150; round++) {
    const Case *test = draw_case(fixture);
    uint32_t ranking = round % PERCENT_RANK;
    WindowSpec spec = spec_of(fixture, test);
    spec.functions += ranking;
    Batch kept = varied_collect(group_limit_create(source_of(fixture, test), spec, test->number));
    uint32_t rows[MOST_ROWS];
    Batch all = varied_collect(source_of(fixture, test));
    all.selection = rows;
    all.row_count = 0;
    for (uint32_t row = 0; row < test->count; row++) {
      Expected expected[COUNT] = {0};
      expect_rankings(test, row, expected);
      rows[all.row_count] = row;
      all.row_count += expected[ranking].integer <= test->number;
    }
    varied_assert_equal(kept, all);
  }
}

/* Merged sums would lose the ones, which Spark adds after the large values have cancelled. */
static void wide_sums_that_cancel_are_added_in_order(void **state) {
  Fixture *fixture = *state;
  Case *test = CONTEXT_NEW(fixture->context, Case, 1);
  *test = (Case){.count = MOST_ROWS, .number = 1, .frame.lower.kind = BOUND_ROWS};
  for (uint32_t row = 0; row < test->count; row++) {
    test->values[REAL][row] = 1;
  }
  test->values[REAL][50] = INT64_MAX;
  test->values[REAL][51] = -INT64_MAX;
  Batch rows = varied_collect(window_create(source_of(fixture, test), spec_of(fixture, test)));
  const double *sums = rows.columns[COLUMNS + REAL_SUM].values;
  for (uint32_t row = 0; row <= 50; row++) {
    assert_true(sums[row] == MOST_ROWS - 52);
  }
}

static void run_one_window(void *argument) {
  Fixture *fixture = argument;
  const Case *test = draw_case(fixture);
  Batch rows = varied_collect(window_create(source_of(fixture, test), spec_of(fixture, test)));
  assert_int_equal(rows.row_count, test->count);
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_one_window);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_agree_with_the_reference_in_memory_and_on_disk),
      FIXTURE_TEST(group_limits_keep_all_peers),
      FIXTURE_TEST(wide_sums_that_cancel_are_added_in_order),
      cmocka_unit_test(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
