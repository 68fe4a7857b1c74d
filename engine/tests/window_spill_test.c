/* Windows whose partitions lie on disk. window_test.c checks their numbers against a reference. */
#include "long_inputs.h"
#include "varied_rows.h"

#include "exec/window/window.h"
#include "vector/packed.h"

static const Frame WHOLE = {{.kind = BOUND_UNBOUNDED}, {.kind = BOUND_UNBOUNDED}};

static Frame rows_between(int32_t lower, int32_t upper) {
  return (Frame){{.kind = BOUND_ROWS, .rows = lower}, {.kind = BOUND_ROWS, .rows = upper}};
}

static ExprList column_list(Fixture *fixture, Schema schema, uint32_t column) {
  Expr **items = CONTEXT_NEW(fixture->context, Expr *, 1);
  items[0] = expr_column(fixture->context, schema.types[column], column);
  return (ExprList){items, 1};
}

static WindowFunction aggregate_of(Fixture *fixture, AggregateFunction function, Schema schema,
                                   uint32_t column, uint32_t frame) {
  const Type *type = &schema.types[column];
  AggregateCall aggregate = {.function = function,
                             .type = function == AGGREGATE_COUNT ? T_LONG : *type,
                             .argument = column_list(fixture, schema, column).items[0]};
  if (function == AGGREGATE_LIST) {
    aggregate.type = (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = type};
    aggregate.value_type = *type;
    aggregate.finishes = true;
  }
  return (WindowFunction){.aggregate = aggregate, .frame = frame, .number = 1};
}

static Bound draw_bound(Fixture *fixture, int32_t direction) {
  return (Bound){.kind = (BoundKind)varied_below(fixture, BOUND_VALUE),
                 .rows = direction * ((int32_t)varied_below(fixture, 30) - 5)};
}

/* Aggregate functions of columns of any type, by a boolean column and in the order of some others.
 */
static WindowSpec draw_spec(Fixture *fixture, Schema schema, uint32_t function_count) {
  static const AggregateFunction aggregates[] = {AGGREGATE_COUNT, AGGREGATE_MIN,  AGGREGATE_MAX_BY,
                                                 AGGREGATE_FIRST, AGGREGATE_LAST, AGGREGATE_LIST};
  Frame *frames = CONTEXT_NEW(fixture->context, Frame, 2);
  for (uint32_t i = 0; i < 2; i++) {
    frames[i].lower = draw_bound(fixture, -1);
    frames[i].upper = draw_bound(fixture, 1);
  }
  WindowFunction *functions = CONTEXT_NEW(fixture->context, WindowFunction, function_count);
  functions[0] = (WindowFunction){.ranking = RANKING_CUME_DIST};
  for (uint32_t i = 1; i < function_count; i++) {
    AggregateFunction aggregate = aggregates[i % COUNT_OF(aggregates)];
    uint32_t column = 1 + varied_below(fixture, schema.count - 1);
    functions[i] = aggregate_of(fixture, aggregate, schema, column, varied_below(fixture, 2));
    functions[i].number += varied_below(fixture, 3);
    if (aggregate == AGGREGATE_MAX_BY || aggregate == AGGREGATE_LAST) {
      functions[i].aggregate.others =
          column_list(fixture, schema, 1 + varied_below(fixture, schema.count - 1));
    }
  }
  return (WindowSpec){column_list(fixture, schema, 1),
                      varied_keys(fixture, schema),
                      frames,
                      2,
                      functions,
                      function_count};
}

/* Runs of equal keys make partitions and peers, so the rows need not be sorted. */
static Batch draw_rows(Fixture *fixture, Schema schema, uint32_t count) {
  Batch rows = varied_rows(fixture, schema, count);
  Vector *columns = ARENA_NEW(&fixture->arena, Vector, schema.count);
  memcpy(columns, rows.columns, sizeof *columns * schema.count);
  uint8_t *partitions = ARENA_NEW(&fixture->arena, uint8_t, count);
  for (uint32_t i = 0, partition = 0; i < count; i++) {
    partition ^= varied_below(fixture, 60) == 0;
    partitions[i] = (uint8_t)partition;
  }
  columns[1] = vector_flat(T_BOOLEAN, partitions, NULL);
  rows.columns = columns;
  return rows;
}

static void values_of_every_type_come_back_from_disk(void **state) {
  (void)state;
  for (uint32_t seed = 0; seed < 100; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    fixture->execution.batch_rows = 1 + varied_below(fixture, 30);
    Batch rows = draw_rows(fixture, varied_schema(), 150);
    WindowSpec spec = draw_spec(fixture, varied_schema(), 19);
    Batch expected = varied_collect(window_create(varied_source(fixture, rows), spec));
    assert_int_equal(fixture->spilled_bytes, 0);
    Operator *window = window_create(varied_source(fixture, rows), spec);
    varied_assert_equal(collect_spilling_at(window, 1 + varied_below(fixture, 4)), expected);
    fixture->execution.spill_threshold = 1;
    varied_assert_equal(varied_collect(window_create(varied_source(fixture, rows), spec)),
                        expected);
    assert_true(fixture->spilled_bytes > 0);
    assert_null(fixture->spill_files);
    fixture_destroy(fixture);
  }
}

static int64_t sum_below(int64_t end) {
  return end * (end - 1) / 2;
}

static int64_t number_in(const Vector *column, uint32_t row) {
  const uint8_t *value = vector_value_bytes(column, row).data;
  return value == NULL ? -1 : (int64_t)load64(value);
}

/* One partition in the order of its numbers, with frames that reach a third of it either way. */
static void check_one_partition(Fixture *fixture, LongInput size) {
  Operator *input = long_input_source(fixture, size);
  Schema schema = input->schema;
  const int64_t count = size.row_count;
  const int32_t reach = (int32_t)(count / 3);
  const Bound by_value = {.kind = BOUND_VALUE, .column = LONG_INPUT_NUMBER, .shift = -reach};
  const Frame frames[] = {WHOLE,
                          {{.kind = BOUND_PEERS}, WHOLE.upper},
                          {by_value, {.kind = BOUND_PEERS}},
                          rows_between(reach, reach)};
  WindowFunction functions[] = {aggregate_of(fixture, AGGREGATE_SUM, schema, LONG_INPUT_NUMBER, 0),
                                aggregate_of(fixture, AGGREGATE_SUM, schema, LONG_INPUT_NUMBER, 1),
                                aggregate_of(fixture, AGGREGATE_COUNT, schema, LONG_INPUT_KEY, 1),
                                aggregate_of(fixture, AGGREGATE_MIN_BY, schema, LONG_INPUT_TEXT, 2),
                                aggregate_of(fixture, AGGREGATE_FIRST, schema, LONG_INPUT_TEXT, 3)};
  ExprList numbers = column_list(fixture, schema, LONG_INPUT_NUMBER);
  functions[3].aggregate.others = numbers;
  WindowSpec spec = {.order_keys = {numbers, &(SortOrder){0}},
                     .frames = frames,
                     .frame_count = COUNT_OF(frames),
                     .functions = functions,
                     .function_count = COUNT_OF(functions)};
  Operator *window = window_create(input, spec);
  int64_t row = 0;
  for (const Batch *batch; (batch = operator_next(window)) != NULL;) {
    const Vector *results = batch->columns + schema.count;
    for (uint32_t i = 0; i < batch->row_count; i++, row++) {
      const int64_t expected[] = {sum_below(count), sum_below(count) - sum_below(row), count - row,
                                  MAX(row - reach, 0), row + reach < count ? row + reach : -1};
      assert_int_equal(long_input_check_row(batch, i, size), row);
      for (size_t function = 0; function < COUNT_OF(expected); function++) {
        assert_int_equal(number_in(&results[function], i), expected[function]);
      }
    }
  }
  assert_int_equal(row, count);
}

static void frames_of_many_rows_are_folded_in_blocks(void **state) {
  Fixture *fixture = *state;
  check_one_partition(fixture, (LongInput){60000, 8, 0});
  assert_int_equal(fixture->spilled_bytes, 0);
}

static void a_partition_of_any_shape_may_be_larger_than_the_budget(void **state) {
  (void)state;
  static const struct {
    LongInput size;
    int64_t budget_bytes;
  } cases[] = {
      {{500000, 40, 0}, 4 << 20}, {{6000, 8, 2000}, 20 << 20}, {{50, 3 << 20, 0}, 32 << 20}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Fixture *fixture = fixture_create();
    fixture->execution.batch_rows = 4096;
    limit_memory(fixture, cases[i].budget_bytes);
    check_one_partition(fixture, cases[i].size);
    assert_spilled_and_tidy(fixture);
    fixture_destroy(fixture);
  }
}

/* The lists of one whole batch would take 100 MB. */
static void growing_lists_shorten_their_batches(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 4096;
  limit_memory(fixture, 16 << 20);
  Operator *input = long_input_source(fixture, (LongInput){4000, 8, 0});
  const Frame running = {WHOLE.lower, {.kind = BOUND_PEERS}};
  WindowFunction functions[] = {
      aggregate_of(fixture, AGGREGATE_LIST, input->schema, LONG_INPUT_NUMBER, 0),
      aggregate_of(fixture, AGGREGATE_COUNT, input->schema, LONG_INPUT_KEY, 0),
      aggregate_of(fixture, AGGREGATE_LIST, input->schema, LONG_INPUT_KEY, 0)};
  WindowSpec spec = {
      .order_keys = {column_list(fixture, input->schema, LONG_INPUT_NUMBER), &(SortOrder){0}},
      .frames = &running,
      .frame_count = 1,
      .functions = functions,
      .function_count = COUNT_OF(functions)};
  Operator *window = window_create(input, spec);
  uint32_t rows = 0;
  for (const Batch *batch; (batch = operator_next(window)) != NULL;) {
    const Vector *results = batch->columns + LONG_INPUT_COLUMNS;
    for (uint32_t i = 0; i < batch->row_count; i++) {
      assert_int_equal(packed_length(vector_value(&results[0], i)), ++rows);
      assert_int_equal(number_in(&results[1], i), rows);
      assert_int_equal(packed_length(vector_value(&results[2], i)), rows);
    }
  }
  assert_int_equal(rows, 4000);
}

static void run_on_disk(void *argument) {
  Fixture *fixture = argument;
  fixture->execution.batch_rows = 4;
  fixture->execution.spill_threshold = 1;
  Schema schema = SCHEMA(T_STRING, T_BOOLEAN, T_STRING);
  Batch rows = draw_rows(fixture, schema, 14);
  Operator *window = window_create(fixture_source(fixture, rows), draw_spec(fixture, schema, 7));
  assert_int_equal(varied_collect(window).row_count, rows.row_count);
  assert_spilled_and_tidy(fixture);
}

static void each_allocation_read_and_write_may_fail_or_be_cancelled(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_on_disk);
  fixture_fail_each_call(run_on_disk);
  cancel_at_each_spill_call(run_on_disk);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_of_every_type_come_back_from_disk),
      FIXTURE_TEST(frames_of_many_rows_are_folded_in_blocks),
      cmocka_unit_test(a_partition_of_any_shape_may_be_larger_than_the_budget),
      FIXTURE_TEST(growing_lists_shorten_their_batches),
      cmocka_unit_test(each_allocation_read_and_write_may_fail_or_be_cancelled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
