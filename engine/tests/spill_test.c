/* Rows on their way to spill files and back. */
#include "varied_rows.h"

#include "exec/spill/spill_partitions.h"
#include "vector/store.h"

static Batch read_all(const SpillRun *run) {
  Context *context = run->file->execution->context;
  RowStore *store = CONTEXT_NEW(context, RowStore, 1);
  row_store_init(store, context, run->schema);
  SpillReader reader = spill_reader_start(run);
  for (Batch rows; spill_reader_next(&reader, &rows);) {
    row_store_append(store, &rows);
    spill_reader_release(&reader);
  }
  return row_store_batch(store);
}

static void round_trip(Fixture *fixture, Schema schema, uint32_t row_count) {
  SpillFile file = {.execution = &fixture->execution};
  SpillRun runs[] = {spill_run_start(&file, schema), spill_run_start(&file, schema)};
  Batch rows = varied_rows(fixture, schema, row_count);
  Operator *source = varied_source(fixture, rows);
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    spill_run_append(&runs[0], batch);
    spill_run_append(&runs[1], batch);
  }
  varied_assert_equal(read_all(&runs[1]), rows);
  varied_assert_equal(read_all(&runs[0]), rows);
  spill_file_remove(&file);
  assert_null(fixture->spill_files);
}

static void runs_that_share_a_file_return_their_rows(void **state) {
  round_trip(*state, varied_schema(), 5000);
}

static void small_round_trip(void *fixture) {
  round_trip(fixture, SCHEMA(T_LONG, T_STRING), 50);
}

static void each_failure_is_clean(void **state) {
  (void)state;
  fixture_fail_each_allocation(small_round_trip);
  fixture_fail_each_call(small_round_trip);
}

/* Checks that the partitions hold each of the keys in order, and returns the largest one's size. */
static uint64_t check_partitions(const SpillPartitions *partitions, uint64_t row_count) {
  uint64_t largest = 0;
  for (uint32_t i = 0; i < SPILL_PARTITIONS; i++) {
    Batch rows = read_all(&partitions->runs[i]);
    const int64_t *keys = rows.columns[0].values;
    for (uint32_t row = 1; row < rows.row_count; row++) {
      assert_true(keys[row - 1] < keys[row]);
    }
    largest = MAX(largest, rows.row_count);
    row_count -= rows.row_count;
  }
  assert_int_equal(row_count, 0);
  return largest;
}

static void each_level_parts_the_keys_anew(void **state) {
  enum {
    KEYS = 200000
  };
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_LONG);
  int64_t *keys = ARENA_NEW(&fixture->arena, int64_t, KEYS);
  for (int64_t i = 0; i < KEYS; i++) {
    keys[i] = i;
  }
  Vector column = vector_flat(T_LONG, keys, NULL);
  Batch rows = {&column, 1, KEYS, NULL};
  for (uint32_t level = 0; level < 2; level++) {
    Operator *source = fixture_source(fixture, rows);
    SpillPartitions *partitions = spill_partitions_create(source, schema, level);
    for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
      spill_partitions_add(partitions, batch, batch->columns, 1);
    }
    spill_partitions_flush(partitions);
    assert_true(check_partitions(partitions, rows.row_count) < rows.row_count / 16);
    assert_int_equal(source->metrics->spilled_bytes, partitions->file.size);
    rows = read_all(&partitions->runs[0]);
    spill_partitions_free(partitions);
    assert_null(fixture->spill_files);
  }
}

static void read_a_damaged_block(void *argument) {
  Fixture *fixture = argument;
  SpillFile file = {.execution = &fixture->execution};
  const uint8_t block[16] = {sizeof block, 0, 0, 0, 1};
  SpillExtent extent = spill_file_append(&file, (SeracBytes){block, sizeof block});
  spill_block_read(&file, extent, SCHEMA(T_LONG), &fixture->arena);
}

static void damage_is_blamed_on_the_local_disk(void **state) {
  Fixture *fixture = *state;
  assert_false(context_try(fixture->context, read_a_damaged_block, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_FILE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(runs_that_share_a_file_return_their_rows),
      cmocka_unit_test(each_failure_is_clean),
      FIXTURE_TEST(each_level_parts_the_keys_anew),
      FIXTURE_TEST(damage_is_blamed_on_the_local_disk),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
