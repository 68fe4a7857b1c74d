/* Changes to rows that have keys, on their way to data files and both kinds of deletes. */
#include "iceberg/scan/delete_reader.h"
#include "write_support.h"

/* A key, a value and an operation: 1 deletes, 2 updates and 3 inserts. */
static const char CHANGES[] = "1|a|3;2|b|2;1|c|2;3|null|1;2|null|1;2|d|3;2|e|3;null|f|2;null|g|2";

static WriteSetup *keyed_setup(Fixture *fixture) {
  static const char *const locations[] = {"first", "second", "third"};
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, SCHEMA(T_LONG, T_STRING));
  setup->data.fan_out = true;
  for (size_t i = 0; i < COUNT_OF(locations); i++) {
    fixture_add_chunk(fixture, WRITE_LOCATION_INPUT,
                      (SeracBytes){(const uint8_t *)locations[i], strlen(locations[i])});
  }
  return setup;
}

static const Written *run(WriteSetup *setup, const char *table) {
  Fixture *fixture = setup->fixture;
  write_setup_keyed(setup, T_LONG);
  fixture->execution.batch_rows = 2;
  Batch rows = fixture_batch(fixture, SCHEMA(T_LONG, T_STRING, T_INT), table);
  return write_run(setup, fixture_source(fixture, rows));
}

static uint64_t rows_of_kind(const Written *written, Serac__OutputStart__Kind kind) {
  uint64_t rows = 0;
  for (uint32_t i = 0; i < written->count; i++) {
    rows += written->files[i].start->kind == kind ? written->files[i].end->row_count : 0;
  }
  return rows;
}

static const char *last_positions(Fixture *fixture, const Written *written) {
  const char *path = written_path(fixture, &written->files[written->count - 1]);
  DeleteReader *reader = delete_reader_create(fixture->context, (KeyColumns){0});
  delete_reader_open(reader, &(DeleteFile){.location = path, .local_path = path}, (KeyIds){0});
  Batch rows;
  assert_true(delete_reader_next(reader, &rows));
  return fixture_format(fixture, &rows);
}

static void own_rows_are_deleted_by_position_and_others_by_key(void **state) {
  const Written *written = run(keyed_setup(*state), CHANGES);
  assert_int_equal(written->count, 3);
  assert_int_equal(rows_of_kind(written, SERAC__OUTPUT_START__KIND__DATA), 7);
  assert_int_equal(rows_of_kind(written, SERAC__OUTPUT_START__KIND__EQUALITY_DELETES), 3);
  assert_string_equal(last_positions(*state, written), "first|0;first|1;first|3;first|5");
}

static void each_partition_has_its_own_keys_and_positions(void **state) {
  WriteSetup *setup = keyed_setup(*state);
  write_setup_partition(setup, 0, SERAC__PARTITION_SOURCE__TRANSFORM__TRUNCATE, 10);
  const Written *written = run(setup, "1|a|3;11|b|3;12|c|3;25|null|1;12|d|2");
  assert_int_equal(written->count, 4); /* no data file for a partition with only a delete */
  assert_int_equal(rows_of_kind(written, SERAC__OUTPUT_START__KIND__EQUALITY_DELETES), 1);
  assert_string_equal(last_positions(*state, written), "second|1");
}

static void run_without_operation(void *fixture) {
  run(keyed_setup(fixture), "1|a|4");
}

static void other_operations_are_refused(void **state) {
  Fixture *fixture = *state;
  assert_false(context_try(fixture->context, run_without_operation, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_PLAN);
}

static void run_partitioned(void *fixture) {
  WriteSetup *setup = keyed_setup(fixture);
  write_setup_partition(setup, 0, SERAC__PARTITION_SOURCE__TRANSFORM__IDENTITY, 0);
  run(setup, CHANGES);
}

static void every_failure_is_clean(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_partitioned);
  fixture_fail_each_call(run_partitioned);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(own_rows_are_deleted_by_position_and_others_by_key),
      FIXTURE_TEST(each_partition_has_its_own_keys_and_positions),
      FIXTURE_TEST(other_operations_are_refused),
      cmocka_unit_test(every_failure_is_clean),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
