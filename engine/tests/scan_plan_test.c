/* Scans built from messages. */
#include "parquet_writer.h"
#include "plan/builder.h"

typedef struct {
  Fixture *fixture;
  Serac__Type type;
  Serac__Field columns[3];
  Serac__Field *column_list[3];
  uint32_t output[3];
  Serac__Scan scan;
  Serac__ParquetFiles parquet;
  Serac__IcebergTable iceberg;
  SharedContent shared;
  const char *rows;
} Case;

/* A scan of three int columns, returned last first. */
static Case *new_case(Fixture *fixture) {
  Case *test = CONTEXT_NEW(fixture->context, Case, 1);
  test->fixture = fixture;
  serac__type__init(&test->type);
  test->type.kind = SERAC__TYPE__KIND__INT;
  for (uint32_t i = 0; i < 3; i++) {
    serac__field__init(&test->columns[i]);
    test->columns[i].field_id = (int32_t)i + 1;
    test->columns[i].type = &test->type;
    test->columns[i].name = "a_column";
    test->column_list[i] = &test->columns[i];
    test->output[i] = 2 - i;
  }
  serac__scan__init(&test->scan);
  serac__parquet_files__init(&test->parquet);
  serac__iceberg_table__init(&test->iceberg);
  test->scan.file_format_case = SERAC__SCAN__FILE_FORMAT_PARQUET;
  test->scan.parquet = &test->parquet;
  test->scan.table_format_case = SERAC__SCAN__TABLE_FORMAT_ICEBERG;
  test->scan.iceberg = &test->iceberg;
  test->scan.n_columns = test->scan.n_output = 3;
  test->scan.columns = test->column_list;
  test->scan.output = test->output;
  return test;
}

/* Queues a file of one column, with the partition value 7 for another. */
static void add_task(Fixture *fixture, const char *table, bool local, uint32_t constant_column) {
  TestLayout layout = {.columns = &(TestColumn){.physical = PHYSICAL_INT32}};
  char *path = (char *)parquet_save(fixture, fixture_batch(fixture, SCHEMA(T_INT), table), layout);
  Serac__FileTask__Constant constant = SERAC__FILE_TASK__CONSTANT__INIT;
  constant.column = constant_column;
  constant.has_value = true;
  constant.value = (ProtobufCBinaryData){4, (uint8_t *)&(int32_t){7}};
  Serac__FileTask task = SERAC__FILE_TASK__INIT;
  task.location = local ? "unknown-to-the-host" : path;
  task.local_path = local ? path : NULL;
  task.length = 1 << 20;
  task.n_constants = 1;
  task.constants = &(Serac__FileTask__Constant *){&constant};
  uint8_t *bytes = arena_allocate(&fixture->arena, serac__file_task__get_packed_size(&task));
  fixture_add_chunk(fixture, 0, (SeracBytes){bytes, serac__file_task__pack(&task, bytes)});
}

static void run(void *argument) {
  Case *test = argument;
  Builder builder = {.execution = &test->fixture->execution,
                     .context = test->fixture->context,
                     .shared = &test->shared,
                     .shared_count = 1};
  test->rows = fixture_drain(test->fixture, build_scan(&builder, &test->scan), false);
}

static void tasks_defaults_and_key_filters_arrive(void **state) {
  Fixture *fixture = *state;
  Case *test = new_case(fixture);
  test->columns[2].has_initial_default = true;
  test->columns[2].initial_default = (ProtobufCBinaryData){4, (uint8_t *)&(int32_t){-1}};
  Batch keys = fixture_batch(fixture, SCHEMA(T_INT), "2;3");
  test->shared.key_filter =
      key_filter_build(fixture->context, keys.columns, keys.row_count, SIZE_MAX);
  Serac__Scan__KeyFilter filter = SERAC__SCAN__KEY_FILTER__INIT;
  test->scan.n_key_filters = 1;
  test->scan.key_filters = &(Serac__Scan__KeyFilter *){&filter};
  add_task(fixture, "1;2", true, 1);
  add_task(fixture, "3;4", false, 2);
  run(test);
  assert_string_equal(test->rows, "-1|7|2;7|null|3");
  test->shared.key_filter = NULL;
  add_task(fixture, "3;4", false, 2);
  run(test);
  assert_string_equal(test->rows, "7|null|3;7|null|4");
}

static void assert_plan_error(Case *test) {
  assert_false(context_try(test->fixture->context, run, test));
  assert_int_equal(context_error(test->fixture->context)->kind, SERAC_ERROR_PLAN);
}

static void malformed_messages_are_plan_errors(void **state) {
  Case *test = new_case(*state);
  add_task(*state, "1", true, 3);
  assert_plan_error(test);
  fixture_add_chunk(*state, 0, (SeracBytes){(const uint8_t *)"\xff", 1});
  assert_plan_error(test);
  test->output[0] = 3;
  assert_plan_error(test);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(tasks_defaults_and_key_filters_arrive),
      FIXTURE_TEST(malformed_messages_are_plan_errors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
