/* What a scan leaves unread: splits, pruning, runtime filters, and the size of its reads. */
#include <math.h>

#include "parquet/binding.h"
#include "parquet_writer.h"
#include "scan_support.h"

#define THREE_LONGS SCHEMA(T_LONG, T_LONG, T_LONG)

/* Columns: the row's number; an even number below 20, in a dictionary; an even number that is
 * unique but scattered. */
static Buffer numbers_file(Fixture *fixture, uint32_t row_count, TestLayout layout) {
  static const TestColumn columns[] = {{.physical = PHYSICAL_INT64},
                                       {.physical = PHYSICAL_INT64, .dictionary_pages = UINT32_MAX},
                                       {.physical = PHYSICAL_INT64}};
  Vector vectors[3];
  for (size_t i = 0; i < 3; i++) {
    int64_t *values = ARENA_NEW(&fixture->arena, int64_t, row_count);
    for (int64_t row = 0; row < row_count; row++) {
      values[row] = i == 0 ? row : i == 1 ? row % 10 * 2 : row * 7919 % row_count * 2;
    }
    vectors[i] = vector_flat(T_LONG, values, NULL);
  }
  layout.columns = columns;
  return parquet_write(fixture, (Batch){vectors, 3, row_count, NULL}, layout);
}

static ScanSetup *numbers_scan(Fixture *fixture, uint32_t row_count, TestLayout layout) {
  Buffer file = numbers_file(fixture, row_count, layout);
  const char *path = save_temporary(fixture, (SeracBytes){file.data, file.size});
  return scan_setup(fixture, path, THREE_LONGS);
}

static SeracMetrics run(ScanSetup *setup) {
  Operator *scan = scan_setup_start(setup);
  while (operator_next(scan) != NULL) {
  }
  return *scan->metrics;
}

static void assert_counts(ScanSetup *setup, int64_t rows, int64_t pruned_rows) {
  SeracMetrics metrics = run(setup);
  assert_int_equal(metrics.rows, rows);
  assert_int_equal(metrics.pruned_rows, pruned_rows);
}

static void each_row_group_is_in_one_split(void **state) {
  Fixture *fixture = *state;
  Buffer file = numbers_file(fixture, 1000, (TestLayout){.group_rows = 100, .empty_groups = true});
  const char *path = save_temporary(fixture, (SeracBytes){file.data, file.size});
  ScanSetup *setup = scan_setup(fixture, path, THREE_LONGS);
  const char *expected = scan_setup_rows(setup);
  for (setup->task_count = 2; setup->task_count <= SCAN_MAX_TASKS; setup->task_count *= 2) {
    uint64_t size = file.size / setup->task_count + 1;
    for (uint32_t i = 0; i < setup->task_count; i++) {
      setup->tasks[i] = (Split){.location = path, .range = {i * size, size}};
    }
    assert_string_equal(scan_setup_rows(setup), expected);
  }
}

static void the_midpoint_decides_the_split(void **state) {
  Fixture *fixture = *state;
  Buffer file = numbers_file(fixture, 100, (TestLayout){.no_page_indexes = true});
  const char *path = save_temporary(fixture, (SeracBytes){file.data, file.size});
  uint64_t midpoint = 4 + (file.size - 12 - load32(file.data + file.size - 8)) / 2;
  ScanSetup *setup = scan_setup(fixture, path, (Schema){0});
  const ByteRange splits[] = {{midpoint, 1}, {0, midpoint}, {midpoint + 1, file.size}};
  for (size_t i = 0; i < COUNT_OF(splits); i++) {
    setup->tasks[0].range = splits[i];
    assert_counts(setup, i == 0 ? 100 : 0, 0);
  }
}

static void each_kind_of_pruning_obeys_its_switch(void **state) {
  const struct {
    const char *condition;
    int64_t rows;
    int64_t pruned_rows[2]; /* with the switches off, and on */
  } cases[] = {
      {"(less $0 250)", 250, {750, 750}},
      {"(equal $0 260)", 1, {750, 950}},
      {"(or (greater 10 $0) (greater $1 18))", 10, {750, 950}},
      {"(not (less $0 990))", 10, {750, 950}},
      {"(is_null $1)", 0, {1000, 1000}},
      {"(and (greater $1 4) (less $1 6))", 0, {0, 1000}}, /* by dictionary */
      {"(in $2 999 1001)", 0, {0, 1000}},                 /* by Bloom filter */
  };
  TestLayout layout = {.group_rows = 250, .page_rows = 50, .bloom_filters = true};
  const char *path = numbers_scan(*state, 1000, layout)->tasks[0].location;
  for (size_t i = 0; i < COUNT_OF(cases) * 2; i++) {
    ScanSetup *setup = scan_setup(*state, path, THREE_LONGS);
    scan_setup_switch(setup, i % 2);
    scan_setup_where(setup, cases[i / 2].condition);
    assert_counts(setup, cases[i / 2].rows, cases[i / 2].pruned_rows[i % 2]);
  }
}

static void a_widening_cast_still_prunes(void **state) {
  Fixture *fixture = *state;
  Context *context = fixture->context;
  TestLayout layout = {&(TestColumn){.physical = PHYSICAL_INT32}, .group_rows = 1};
  const char *path = parquet_save(fixture, fixture_batch(fixture, SCHEMA(T_INT), "5;261"), layout);
  const Type targets[] = {T_LONG, {.kind = TYPE_BYTE}};
  for (size_t i = 0; i < COUNT_OF(targets); i++) {
    ScanSetup *setup = scan_setup(fixture, path, SCHEMA(T_INT));
    Expr *column = expr_column(context, T_INT, 0);
    SeracBytes five = {(const uint8_t *)&(int64_t){5}, storage_width(type_storage(targets[i]))};
    Expr *sides[] = {expr_call(context, "cast", targets[i], (ExprList){&column, 1}, EVAL_LEGACY, 0),
                     expr_literal(context, targets[i], five)};
    setup->conditions[0] =
        expr_call(context, "equal", T_BOOLEAN, (ExprList){sides, 2}, EVAL_LEGACY, 0);
    setup->request.conditions.conditions.count = 1;
    assert_counts(setup, i == 0 ? 1 : 2, i == 0 ? 1 : 0);
  }
}

static void assert_keeps(Fixture *fixture, Type type, const char *table, TestLayout layout,
                         const char *condition, const char *expected) {
  const char *path = parquet_save(fixture, fixture_batch(fixture, SCHEMA(type), table), layout);
  ScanSetup *setup = scan_setup(fixture, path, SCHEMA(type));
  scan_setup_where(setup, condition);
  assert_string_equal(scan_setup_rows(setup), expected);
}

static TestColumn bounded(PhysicalType physical, const void *lowest, const void *highest,
                          size_t size) {
  return (TestColumn){.physical = physical, .false_bounds = {{lowest, size}, {highest, size}}};
}

static void doubtful_statistics_exclude_nothing(void **state) {
  TestColumn column = bounded(PHYSICAL_BYTES, "x", "y", 1);
  TestLayout layout = {.columns = &column};
  assert_keeps(*state, T_STRING, "a;z", layout, "(equal $0 a)", ""); /* these are believed */
  layout.no_column_orders = true;
  assert_keeps(*state, T_STRING, "a;z", layout, "(equal $0 a)", "a");
  layout = (TestLayout){.columns = &column, .deprecated_bounds = true, .no_page_indexes = true};
  assert_keeps(*state, T_STRING, "a;z", layout, "(equal $0 a)", "a");
  layout = (TestLayout){.columns = &column};
  column = bounded(PHYSICAL_BYTES, "\xc3", "a", 1);
  assert_keeps(*state, T_STRING, "a;\xc3\xa9", layout, "(equal $0 a)", "a");
  column = bounded(PHYSICAL_BYTES, "ab", "ac", 2);
  assert_keeps(*state, T_STRING, "abc;abd", layout, "(starts_with $0 abd)", "abd");
  column = bounded(PHYSICAL_BYTES, "\x01", "\x02", 1);
  assert_keeps(*state, T_DECIMAL(9, 0), "256;300", layout, "(equal $0 300)", "300");
  column = bounded(PHYSICAL_INT64, "\0\0\0", "\0\0\0", 4);
  assert_keeps(*state, T_LONG, "7", layout, "(equal $0 7)", "7");
  column = bounded(PHYSICAL_DOUBLE, &(double){5}, &(double){NAN}, 8);
  assert_keeps(*state, T_DOUBLE, "1;nan;5", layout, "(less $0 2)", "1");
  column = (TestColumn){.physical = PHYSICAL_DOUBLE};
  assert_keeps(*state, T_DOUBLE, "1;nan", layout, "(greater $0 2)", "nan");
  assert_keeps(*state, T_DOUBLE, "1;nan", layout, "(less $0 2)", "1");
  layout.bloom_filters = true;
  assert_keeps(*state, T_DOUBLE, "-0", layout, "(equal $0 0)", "-0");
}

static void set_keys(ScanSetup *setup, uint32_t column, Batch keys) {
  ColumnKeys *filter = CONTEXT_NEW(setup->fixture->context, ColumnKeys, 1);
  *filter = (ColumnKeys){
      column, key_filter_build(setup->fixture->context, keys.columns, keys.row_count, SIZE_MAX)};
  setup->request.conditions.key_filters = filter;
  setup->request.conditions.key_filter_count = 1;
}

static void runtime_filters_prune_and_drop_rows(void **state) {
  Fixture *fixture = *state;
  ScanSetup *setup = numbers_scan(fixture, 1000, (TestLayout){.group_rows = 250, .page_rows = 50});
  setup->request.output_count = 1;
  set_keys(setup, 0, fixture_batch(fixture, SCHEMA(T_LONG), "3;null;998"));
  assert_string_equal(scan_setup_rows(setup), "3;998");
  assert_counts(setup, 2, 900);
  set_keys(setup, 1, fixture_batch(fixture, SCHEMA(T_LONG), "4;5"));
  assert_counts(setup, 100, 0);
  set_keys(setup, 1, fixture_batch(fixture, SCHEMA(T_LONG), "5"));
  assert_counts(setup, 0, 1000);
  set_keys(setup, 1, fixture_batch(fixture, SCHEMA(T_LONG), "null"));
  setup->tasks[0].local_path = "/no/such/file";
  assert_counts(setup, 0, 0);
}

static void a_runtime_filter_that_rejects_little_switches_off(void **state) {
  Fixture *fixture = *state;
  ScanSetup *setup = numbers_scan(fixture, 200000, (TestLayout){.page_rows = 20000});
  set_keys(setup, 1, fixture_batch(fixture, SCHEMA(T_LONG), "0;2;4;6;8;10;12;14;16"));
  assert_in_range(run(setup).rows, 190000, 199000);
  set_keys(setup, 1, fixture_batch(fixture, SCHEMA(T_LONG), "0;2;4;6;8"));
  assert_int_equal(run(setup).rows, 100000);
}

static void pages_without_survivors_are_not_read(void **state) {
  ScanSetup *setup = numbers_scan(*state, 200000, (TestLayout){.page_rows = 10000});
  int64_t all_bytes = run(setup).bytes;
  scan_setup_where(setup, "(equal $2 200000)");
  SeracMetrics late = run(setup);
  assert_int_equal(late.rows, 1);
  assert_in_range(late.bytes, all_bytes * 4 / 10, all_bytes * 6 / 10);
  setup->options.late_decoding = false;
  assert_true(run(setup).bytes > all_bytes * 9 / 10);
  setup->request.conditions.conditions.count = 0;
  setup->request.output_count = 0;
  assert_counts(setup, 200000, 0);
  assert_true(run(setup).bytes < all_bytes / 100);
}

static SeracHost plain_host;
static int host_reads;

static bool counting_read(void *state, const char *location, uint64_t offset, size_t size,
                          uint8_t *destination) {
  host_reads++;
  return plain_host.file_read(state, location, offset, size, destination);
}

static void the_host_gets_few_reads_and_local_files_little_memory(void **state) {
  ScanSetup *written = numbers_scan(*state, 200000, (TestLayout){.page_rows = 2000});
  Fixture *fixture = fixture_create();
  ScanSetup *setup = scan_setup(fixture, written->tasks[0].location, THREE_LONGS);
  scan_setup_where(setup, "(greater $1 0)");
  assert_true(run(setup).bytes > 3 << 20);
  assert_true(context_peak_bytes(fixture->context) < 1 << 20);
  plain_host = fixture->host;
  fixture->host.file_read = counting_read;
  setup->tasks[0].local_path = NULL;
  assert_counts(setup, 180000, 0);
  assert_int_equal(host_reads, 2); /* the footer, and all three columns */
  fixture_destroy(fixture);
}

static void rows_know_their_place_in_the_file(void **state) {
  Fixture *fixture = *state;
  ScanSetup *setup = numbers_scan(fixture, 1000, (TestLayout){.group_rows = 250, .page_rows = 50});
  scan_setup_where(setup, "(and (greater_equal $0 620) (less $1 6))");
  ParquetFile *file = parquet_file_create(fixture->context);
  parquet_file_open(file, setup->tasks[0].location, NULL);
  Projection projection = scan_setup_request(setup).projection;
  ParquetReader *reader =
      parquet_reader_create(fixture->context, &setup->request, setup->options, 7);
  parquet_reader_start(reader, file, parquet_bind(&projection, setup->tasks, file),
                       (ByteRange){file->source.size / 4, file->source.size});
  uint32_t count = 0;
  for (FileRows rows; parquet_reader_next(reader, &fixture->arena, &rows);) {
    for (uint32_t i = 0; i < rows.batch.row_count; i++, count++) {
      assert_int_equal(*(const int64_t *)vector_value(rows.batch.columns, i),
                       rows.first_row + (rows.offsets == NULL ? i : rows.offsets[i]));
    }
  }
  assert_int_equal(count, 114);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(each_row_group_is_in_one_split),
      FIXTURE_TEST(the_midpoint_decides_the_split),
      FIXTURE_TEST(each_kind_of_pruning_obeys_its_switch),
      FIXTURE_TEST(a_widening_cast_still_prunes),
      FIXTURE_TEST(doubtful_statistics_exclude_nothing),
      FIXTURE_TEST(runtime_filters_prune_and_drop_rows),
      FIXTURE_TEST(a_runtime_filter_that_rejects_little_switches_off),
      FIXTURE_TEST(pages_without_survivors_are_not_read),
      FIXTURE_TEST(the_host_gets_few_reads_and_local_files_little_memory),
      FIXTURE_TEST(rows_know_their_place_in_the_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
