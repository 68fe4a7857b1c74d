/* Cached pieces, from rows and back. */
#include "exec/cache/cache_encode.h"
#include "exec/cache/cache_scan.h"
#include "support.h"

enum {
  PARTS = 5 /* of each column of a piece */
};

static const char ROWS[] = "1|a string that is not inline|nan;null|b|-1.5;-7|null|2;4|b|null;5|c|0";

#define ROW_TYPES SCHEMA(T_LONG, T_STRING, T_DOUBLE)

static Operator *encoded(Fixture *fixture, Schema schema, uint32_t piece_rows) {
  Operator *rows = fixture_source(fixture, fixture_batch(fixture, schema, ROWS));
  return cache_encode_create(rows, piece_rows, true);
}

/* Queues every piece as a scan of all columns wants it. */
static void queue_pieces(Fixture *fixture, Schema schema, uint32_t piece_rows) {
  Operator *pieces = encoded(fixture, schema, piece_rows);
  for (const Batch *piece; (piece = operator_next(pieces)) != NULL;) {
    fixture_add_chunk(fixture, 0, vector_value_bytes(&piece->columns[0], 0));
    for (uint32_t i = 0; i < schema.count; i++) {
      fixture_add_chunk(fixture, 0, vector_value_bytes(&piece->columns[1 + PARTS * i], 0));
    }
  }
}

static void bounds_skip_nulls_and_rank_nan_highest(void **state) {
  Fixture *fixture = *state;
  Schema schema = ROW_TYPES;
  const Batch *piece = operator_next(encoded(fixture, schema, 100));
  const char *expected[] = {"-7|5|1|0", "a string that is not inline|c|1|30", "-1.5|nan|1|0"};
  for (size_t i = 0; i < schema.count; i++) {
    Batch facts = {piece->columns + 2 + PARTS * i, PARTS - 1, 1, NULL};
    assert_string_equal(fixture_format(fixture, &facts), expected[i]);
  }
}

static void filter_and_reorder(void *state) {
  Fixture *fixture = state;
  Context *context = fixture->context;
  Schema schema = ROW_TYPES;
  queue_pieces(fixture, schema, 2);
  Expr *text = expr_column(context, T_STRING, 1);
  Expr *present =
      expr_call(context, "is_not_null", T_BOOLEAN, (ExprList){&text, 1}, EVAL_LEGACY, 0);
  ReadRequest request = {.schema = schema,
                         .conditions.conditions = {&present, 1},
                         .output = (uint32_t[]){2, 0},
                         .output_count = 2};
  fixture->execution.batch_rows = 1;
  Operator *scan = cache_scan_create(&fixture->execution, 0, request);
  assert_string_equal(fixture_drain(fixture, scan, false), "nan|1;-1.5|null;null|4;0|5");
}

static void rows_come_back_or_fail_cleanly(void **state) {
  (void)state;
  fixture_fail_each_allocation(filter_and_reorder);
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(bounds_skip_nulls_and_rank_nan_highest),
                                     cmocka_unit_test(rows_come_back_or_fail_cleanly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
