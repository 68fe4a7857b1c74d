/* Pruning by the metadata of other writers, in the folder that SERAC_PARQUET_SAMPLES names. The
 * JVM's ParquetSamplesTest compares the values themselves with parquet-java's. */
#include <stdio.h>
#include <stdlib.h>

#include "scan_natural.h"

static const char *sample_path(Fixture *fixture, const char *name) {
  const char *folder = getenv("SERAC_PARQUET_SAMPLES");
  if (folder == NULL) {
    skip();
  }
  size_t size = 4096;
  char *path = arena_allocate(&fixture->arena, size);
  (void)snprintf(path, size, "%s/%s.parquet", folder, name);
  return path;
}

/* Checks the rows that meet a condition against those of a filter above a full scan, and returns
 * the share that was pruned. */
static double pruned_share(Fixture *fixture, const char *name, const char *condition) {
  ScanSetup *setup = scan_natural(fixture, sample_path(fixture, name));
  Expr *test = scan_setup_expression(setup, condition);
  Operator *whole = scan_setup_start(setup);
  int64_t expected = 0;
  for (const Batch *batch = operator_next(whole); batch != NULL; batch = operator_next(whole)) {
    Batch passed = *batch;
    expr_filter(test, &fixture->arena, &passed);
    expected += passed.row_count;
  }
  scan_setup_where(setup, condition);
  Operator *scan = scan_setup_start(setup);
  fixture_drain(fixture, scan, false);
  assert_int_equal(scan->metrics->rows, expected);
  return (double)scan->metrics->pruned_rows / (double)whole->metrics->rows;
}

static void other_writers_metadata_prunes(void **state) {
  assert_true(pruned_share(*state, "alltypes_tiny_pages", "(equal $0 4321)") > 0.9);
  const char *const with_filters[] = {"data_index_bloom_encoding_stats",
                                      "data_index_bloom_encoding_with_length"};
  for (size_t i = 0; i < COUNT_OF(with_filters); i++) {
    assert_true(pruned_share(*state, with_filters[i], "(equal $0 dog)") == 0);
    assert_true(pruned_share(*state, with_filters[i], "(equal $0 cat)") == 1);
  }
}

static void other_writers_faulty_metadata_loses_no_row(void **state) {
  assert_true(pruned_share(*state, "nan_in_stats", "(greater $0 5)") == 0);
  assert_true(pruned_share(*state, "datapage_v1-uncompressed-checksum", "(is_not_null $0)") == 0);
  assert_true(pruned_share(*state, "fixed_length_decimal_legacy", "(equal $0 100)") == 0);
  assert_true(pruned_share(*state, "float16_nonzeros_and_nans", "(less $0 -1)") == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(other_writers_metadata_prunes),
      FIXTURE_TEST(other_writers_faulty_metadata_loses_no_row),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
