/* Expressions whose rows swell to gigabytes for each batch take a bounded amount of memory. */
#include "expr_support.h"

#include "exec/row_wise.h"
#include "exec/sort/sort.h"
#include "vector/nested.h"

enum {
  ROWS = 1024,
  LENGTH = 100000,
  MOST_BYTES = 96 << 20
};

static const Type INT = {.kind = TYPE_INT};
static const Type INTS = {.kind = TYPE_ARRAY, .child_count = 1, .children = &INT};

/* One column: 1 in the first half of the rows, so that a pace is misled, then LENGTH + the row. */
static Batch lengths(Fixture *fixture) {
  int32_t *values = ARENA_NEW(&fixture->arena, int32_t, ROWS);
  for (int32_t i = 0; i < ROWS; i++) {
    values[i] = i < ROWS / 2 ? 1 : LENGTH + i;
  }
  Vector *column = ARENA_NEW(&fixture->arena, Vector, 1);
  *column = vector_flat(INT, values, NULL);
  return (Batch){column, 1, ROWS, NULL};
}

static Expr *count_to(Fixture *fixture, Expr *last) {
  return CALL("sequence", INTS, LITERAL(INT, "1"), last);
}

static void check_same(Fixture *fixture, Expr *expr, const Batch *batch) {
  Vector values = expr_evaluate(expr, &fixture->arena, batch);
  for (uint32_t i = 0; i < batch->row_count; i++) {
    assert_int_equal(load32(vector_value(&values, i)), load32(vector_value(batch->columns, i)));
  }
  assert_in_range(context_peak_bytes(fixture->context), 0, MOST_BYTES);
}

static void a_projection_returns_a_few_rows_at_a_time(void **state) {
  Fixture *fixture = *state;
  Batch input = lengths(fixture);
  Expr *arrays = count_to(fixture, COLUMN(INT, 0));
  Operator *project = project_create(fixture_source(fixture, input), (ExprList){&arrays, 1});
  uint32_t rows = 0;
  for (const Batch *batch; (batch = operator_next(project)) != NULL;) {
    for (uint32_t i = 0; i < batch->row_count; i++) {
      assert_int_equal(packed_length(vector_value(batch->columns, i)),
                       load32(vector_value(input.columns, rows++)));
    }
  }
  assert_int_equal(rows, ROWS);
  assert_in_range(context_peak_bytes(fixture->context), 0, MOST_BYTES);
}

static void a_sort_takes_as_many_rows_as_it_can_afford_keys_for(void **state) {
  Fixture *fixture = *state;
  fixture->execution.spill_threshold = 8 << 20;
  Expr *key = CALL("repeat", T_STRING, LITERAL(T_STRING, "abcd"), COLUMN(INT, 0));
  SortKeys keys = {{&key, 1}, &(SortOrder){.descending = true}};
  Operator *sort = sort_create(fixture_source(fixture, lengths(fixture)), keys, 2);
  assert_string_equal(fixture_drain(fixture, sort, false), "101023;101022");
  assert_in_range(context_peak_bytes(fixture->context), 0, MOST_BYTES);
}

static void a_whole_batch_is_evaluated_or_filtered_in_slices(void **state) {
  Fixture *fixture = *state;
  Batch batch = lengths(fixture);
  Expr *arrays = count_to(fixture, COLUMN(INT, 0));
  Expr *has_two = CALL("array_contains", T_BOOLEAN, arrays, LITERAL(INT, "2"));
  Batch kept = batch;
  expr_filter(has_two, &fixture->arena, &kept);
  assert_int_equal(kept.row_count, ROWS / 2);
  assert_int_equal(kept.selection[0], ROWS / 2);
  check_same(fixture, CALL("array_size", INT, arrays), &batch);
}

static void the_elements_of_one_row_are_sliced_too(void **state) {
  Fixture *fixture = *state;
  Batch batch = fixture_batch(fixture, SCHEMA(INT), "20000");
  Expr *body = CALL("array_size", INT, count_to(fixture, COLUMN(INT, 0)));
  Expr *sizes = CALL("array_transform", INTS, count_to(fixture, COLUMN(INT, 0)),
                     expr_lambda(fixture->context, body));
  check_same(fixture, CALL("array_max", INT, sizes), &batch);
}

static void results_for_a_whole_dictionary_are_not_kept_if_they_are_large(void **state) {
  Fixture *fixture = *state;
  Batch batch = lengths(fixture);
  uint32_t *indices = ARENA_NEW(&fixture->arena, uint32_t, ROWS);
  for (uint32_t i = 0; i < ROWS; i++) {
    indices[i] = i;
  }
  Vector *column = (Vector *)batch.columns;
  column->form = VECTOR_DICTIONARY;
  column->indices = indices;
  column->entry_count = ROWS;
  column->dictionary_id = vector_new_dictionary_id();
  check_same(fixture, CALL("array_size", INT, count_to(fixture, COLUMN(INT, 0))), &batch);
}

static void a_search_notices_that_its_constant_has_changed(void **state) {
  Fixture *fixture = *state;
  Arena *arena = &fixture->arena;
  Expr *position = CALL("array_position", T_LONG, COLUMN(INTS, 1), COLUMN(INT, 0));
  Batch sought = fixture_batch(fixture, SCHEMA(INT), "0;7;100000;100001");
  Expr *arrays = count_to(fixture, LITERAL(INT, "100000"));
  Vector columns[] = {sought.columns[0], expr_evaluate(arrays, arena, &sought)};
  Batch batch = {columns, 2, sought.row_count, NULL};
  Vector found = expr_evaluate(position, arena, &batch);
  assert_string_equal(fixture_format(fixture, &(Batch){&found, 1, 4, NULL}), "0;7;100000;0");
  columns[1] = expr_evaluate(CALL("array_reverse", INTS, arrays), arena, &sought);
  found = expr_evaluate(position, arena, &batch);
  assert_string_equal(fixture_format(fixture, &(Batch){&found, 1, 4, NULL}), "0;99994;1;0");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(a_projection_returns_a_few_rows_at_a_time),
      FIXTURE_TEST(a_sort_takes_as_many_rows_as_it_can_afford_keys_for),
      FIXTURE_TEST(a_whole_batch_is_evaluated_or_filtered_in_slices),
      FIXTURE_TEST(the_elements_of_one_row_are_sliced_too),
      FIXTURE_TEST(results_for_a_whole_dictionary_are_not_kept_if_they_are_large),
      FIXTURE_TEST(a_search_notices_that_its_constant_has_changed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
