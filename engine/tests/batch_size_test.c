/* Streaming operators keep their batches small in bytes, with long strings and with many columns.
 */
#include "long_inputs.h"
#include "parquet_writer.h"
#include "scan_support.h"
#include "varied_rows.h"

#include "exec/cut.h"
#include "exec/expand.h"
#include "exec/generate.h"
#include "exec/row_wise.h"
#include "exec/shuffle/block.h"
#include "exec/shuffle/block_source.h"
#include "parquet/format.h"
#include "vector/batch_bytes.h"
#include "vector/store.h"

enum {
  MEGABYTE = 1 << 20,
  MANY_COLUMNS = 2000
};

static uint64_t count_bounded_rows(Operator *source) {
  uint64_t rows = 0;
  for (const Batch *batch; (batch = next_bounded_batch(source)) != NULL;) {
    rows += batch->row_count;
  }
  return rows;
}

static void as_many_rows_are_taken_as_fit(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < 300; round++) {
    Schema schema = {varied_schema().types + 9, 1 + round % 6};
    Batch rows = varied_disguise(fixture, &fixture->arena, varied_rows(fixture, schema, 300));
    uint32_t offset = varied_below(fixture, rows.row_count);
    uint32_t most_rows = 1 + varied_below(fixture, 400);
    size_t most_bytes = varied_below(fixture, 20000);
    uint32_t expected = 1;
    while (expected < MIN(most_rows, rows.row_count - offset) &&
           batch_bytes(&rows, offset, expected + 1) <= most_bytes) {
      expected++;
    }
    assert_int_equal(batch_rows_within(&rows, offset, most_rows, most_bytes), expected);
  }
}

/* Views of one string. */
static Vector repeated_string(Fixture *fixture, uint32_t count, uint32_t size) {
  StringView *strings = ARENA_NEW(&fixture->arena, StringView, count);
  const uint8_t *bytes = arena_allocate_zeroed(&fixture->arena, size);
  for (uint32_t i = 0; i < count; i++) {
    strings[i] = string_view(bytes, size);
  }
  return vector_flat(T_STRING, strings, NULL);
}

static void five_gigabytes_of_copies_come_a_few_at_a_time(void **state) {
  Fixture *fixture = *state;
  limit_memory(fixture, 8 << 20);
  Vector columns[] = {fixture_batch(fixture, SCHEMA(T_LONG), "5000").columns[0],
                      repeated_string(fixture, 1, MEGABYTE)};
  GenerateSpec spec = {.kind = GENERATE_COPIES, .kept = (const uint32_t[]){1}, .kept_count = 1};
  Operator *copies = generate_create(fixture_source(fixture, (Batch){columns, 2, 1, NULL}), spec);
  assert_int_equal(count_bounded_rows(cut_create(copies)), 5000);
}

static void many_columns_make_short_batches(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 4096;
  const LongInput size = {5000, 8, 0};
  static const uint32_t zeros[2 * MANY_COLUMNS];
  for (uint32_t keeps_order = 0; keeps_order < 2; keeps_order++) {
    ExpandSpec spec = {zeros, MANY_COLUMNS, 2, keeps_order};
    Operator *expanded = expand_create(long_input_source(fixture, size), spec);
    assert_int_equal(count_bounded_rows(keeps_order ? expanded : cut_create(expanded)), 10000);
  }
  GenerateSpec spec = {.kind = GENERATE_COPIES, .kept = zeros, .kept_count = MANY_COLUMNS};
  Operator *copies = generate_create(long_input_source(fixture, (LongInput){100, 8, 0}), spec);
  assert_int_equal(count_bounded_rows(copies), 99 * 100 / 2);
  Expr **columns = CONTEXT_NEW(fixture->context, Expr *, MANY_COLUMNS);
  for (uint32_t i = 0; i < MANY_COLUMNS; i++) {
    columns[i] = expr_column(fixture->context, T_LONG, 0);
  }
  Operator *projected =
      project_create(long_input_source(fixture, size), (ExprList){columns, MANY_COLUMNS});
  assert_int_equal(count_bounded_rows(projected), 5000);
}

static Operator *repeated_text(Fixture *fixture, uint32_t rows, int32_t times) {
  Context *context = fixture->context;
  Expr *operands[] = {expr_column(context, T_STRING, LONG_INPUT_TEXT),
                      expr_literal(context, T_INT, (SeracBytes){(const uint8_t *)&times, 4})};
  Expr **call = CONTEXT_NEW(context, Expr *, 1);
  *call = expr_call(context, "repeat", T_STRING, (ExprList){operands, 2}, EVAL_LEGACY, 0);
  return project_create(long_input_source(fixture, (LongInput){rows, 1000, 0}),
                        (ExprList){call, 1});
}

static void a_projection_makes_long_strings_a_few_at_a_time(void **state) {
  Fixture *fixture = *state;
  limit_memory(fixture, 16 << 20);
  assert_int_equal(count_bounded_rows(cut_create(repeated_text(fixture, 200, 1000))), 200);

  Operator *short_strings = repeated_text(fixture, 10000, 0);
  uint32_t batches = 0;
  while (operator_next(short_strings) != NULL) {
    batches++;
  }
  assert_in_range(batches, 10, 12);
}

static void nulls_do_not_share_a_long_neighbour(void **state) {
  Fixture *fixture = *state;
  limit_memory(fixture, 8 << 20);
  Vector column = repeated_string(fixture, 1000, MEGABYTE);
  uint8_t *nulls = memset(arena_allocate(&fixture->arena, 1000), 1, 1000);
  nulls[500] = 0;
  column.nulls = nulls;
  Batch rows = {&column, 1, 1000, NULL};
  Schema schema = SCHEMA(T_STRING);
  RowStore store;
  row_store_init(&store, fixture->context, schema);
  row_store_append(&store, &rows);
  varied_assert_equal(row_store_batch(&store), rows);
  assert_in_range(row_store_bytes(&store), MEGABYTE, 2 * MEGABYTE);

  BlockOutput output = {.bytes.context = fixture->context, .scratch.context = fixture->context};
  fixture_add_chunk(fixture, 0, block_encode(&output, &rows));
  varied_assert_equal(
      *next_bounded_batch(block_source_create(&fixture->execution, schema, 0, true)), rows);
}

static void a_scanned_dictionary_of_long_strings_is_cut(void **state) {
  Fixture *fixture = *state;
  Vector column = repeated_string(fixture, 1000, 100 << 10);
  TestColumn stored = {.physical = PHYSICAL_BYTES, .dictionary_pages = 1};
  const char *path = parquet_save(fixture, (Batch){&column, 1, 1000, NULL},
                                  (TestLayout){.columns = &stored, .no_statistics = true});
  Operator *scan = cut_create(scan_setup_start(scan_setup(fixture, path, SCHEMA(T_STRING))));
  assert_int_equal(next_bounded_batch(scan)->columns[0].form, VECTOR_DICTIONARY);
  count_bounded_rows(scan);
  assert_int_equal(scan->metrics->rows, 1000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(as_many_rows_are_taken_as_fit),
      FIXTURE_TEST(five_gigabytes_of_copies_come_a_few_at_a_time),
      FIXTURE_TEST(many_columns_make_short_batches),
      FIXTURE_TEST(a_projection_makes_long_strings_a_few_at_a_time),
      FIXTURE_TEST(nulls_do_not_share_a_long_neighbour),
      FIXTURE_TEST(a_scanned_dictionary_of_long_strings_is_cut),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
