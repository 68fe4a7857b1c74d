/* Scans of random files against the rows that were written, filtered in memory. */
#include "base/cpu.h"
#include "scan_support.h"
#include "scan_table.h"

enum {
  SEEDS = 60,
  QUERIES = 12, /* on each file */
};

static void vary_reading(ScanSetup *setup) {
  static const uint32_t batch_rows[] = {1, 7, 100, 4096};
  Fixture *fixture = setup->fixture;
  fixture->execution.batch_rows = batch_rows[random_below(fixture, COUNT_OF(batch_rows))];
  scan_setup_switch(setup, random_below(fixture, 4) > 0);
  cpu_allow_simd(random_below(fixture, 4) > 0);
  if (random_below(fixture, 3) == 0) {
    setup->tasks[0].local_path = NULL;
  }
}

static void every_layout_reads_back(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    RandomTable table = random_table(fixture, 3 + random_below(fixture, 500));
    ScanSetup *setup =
        scan_setup(fixture, parquet_save(fixture, table.rows, table.layout), table.schema);
    vary_reading(setup);
    assert_string_equal(scan_setup_rows(setup), fixture_format(fixture, &table.rows));
    fixture_destroy(fixture);
  }
}

/* Returns the number of pruned rows. */
static int64_t check_query(Fixture *fixture, const RandomTable *table, const char *path) {
  ScanSetup *setup = scan_setup(fixture, path, table->schema);
  vary_reading(setup);
  Batch expected = table->rows;
  const char *condition = "";
  for (uint32_t i = 1 + random_below(fixture, 2); i > 0; i--) {
    condition = random_condition(fixture);
    scan_setup_where(setup, condition);
    if (expected.row_count > 0) {
      expr_filter(scan_setup_expression(setup, condition), &fixture->arena, &expected);
    }
  }
  Vector columns[4];
  expected.columns = columns;
  expected.column_count = setup->request.output_count = random_below(fixture, 5);
  for (uint32_t i = 0; i < expected.column_count; i++) {
    setup->output[i] = random_below(fixture, table->schema.count);
    columns[i] = table->rows.columns[setup->output[i]];
  }
  Operator *scan = scan_setup_start(setup);
  if (strcmp(fixture_drain(fixture, scan, false), fixture_format(fixture, &expected)) != 0 ||
      scan->metrics->rows != expected.row_count) {
    fail_msg("%d rows for %u: %s", (int)scan->metrics->rows, expected.row_count, condition);
  }
  return scan->metrics->pruned_rows;
}

static void filters_and_pruning_keep_exactly_the_matches(void **state) {
  (void)state;
  uint32_t pruning_queries = 0;
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed << 32;
    RandomTable table = random_table(fixture, 3 + random_below(fixture, 500));
    const char *path = parquet_save(fixture, table.rows, table.layout);
    for (int query = 0; query < QUERIES; query++) {
      pruning_queries += check_query(fixture, &table, path) > 0;
    }
    fixture_destroy(fixture);
  }
  assert_true(pruning_queries > SEEDS * QUERIES / 4);
}

static void long_pages_are_read_in_several_windows(void **state) {
  Fixture *fixture = *state;
  RandomTable table = random_table(fixture, 25000);
  table.layout.group_rows = 0;
  table.layout.page_rows = 0;
  const char *path = parquet_save(fixture, table.rows, table.layout);
  for (int query = 0; query < QUERIES; query++) {
    check_query(fixture, &table, path);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_layout_reads_back),
      cmocka_unit_test(filters_and_pruning_keep_exactly_the_matches),
      FIXTURE_TEST(long_pages_are_read_in_several_windows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
