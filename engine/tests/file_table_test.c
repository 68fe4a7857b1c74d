/* Scans of plain files, and the splits that they leave to the host. */
#include "files/spark_fields.h"
#include "parquet_writer.h"
#include "plan/builder.h"
#include "vector/host_rows.h"

enum {
  TASKS,
  WHOLE,
  RESUMED
};

typedef struct {
  Fixture *fixture;
  Serac__Type types[2];
  Serac__Field columns[2];
  Serac__Field *column_list[2];
  char *name;
  uint32_t output[2];
  Serac__Scan scan;
  Serac__ParquetFiles parquet;
  Serac__SparkParquet spark;
  Serac__FileTable table;
  SharedContent shared;
} Case;

/* A scan of the date column "a", in which days before zero are the host's, and of positions. */
static Case *new_case(Fixture *fixture) {
  Case *test = CONTEXT_NEW(fixture->context, Case, 1);
  *test = (Case){.fixture = fixture,
                 .name = "a",
                 .scan = SERAC__SCAN__INIT,
                 .parquet = SERAC__PARQUET_FILES__INIT,
                 .spark = SERAC__SPARK_PARQUET__INIT,
                 .table = SERAC__FILE_TABLE__INIT};
  for (uint32_t i = 0; i < 2; i++) {
    serac__type__init(&test->types[i]);
    test->types[i].kind = i == 0 ? SERAC__TYPE__KIND__DATE : SERAC__TYPE__KIND__LONG;
    serac__field__init(&test->columns[i]);
    test->columns[i].type = &test->types[i];
    test->columns[i].name = "a_column";
    test->column_list[i] = &test->columns[i];
    test->output[i] = i;
  }
  test->columns[0].n_mapped_names = 1;
  test->columns[0].mapped_names = &test->name;
  test->parquet.spark = &test->spark;
  test->table.whole_input = WHOLE;
  test->table.resumed_input = RESUMED;
  test->table.has_position_column = true;
  test->table.position_column = 1;
  test->scan.file_format_case = SERAC__SCAN__FILE_FORMAT_PARQUET;
  test->scan.parquet = &test->parquet;
  test->scan.table_format_case = SERAC__SCAN__TABLE_FORMAT_FILES;
  test->scan.files = &test->table;
  test->scan.n_columns = test->scan.n_output = 2;
  test->scan.columns = test->column_list;
  test->scan.output = test->output;
  return test;
}

static void add_path(Fixture *fixture, const char *path) {
  Serac__FileTask__Constant position = SERAC__FILE_TASK__CONSTANT__INIT;
  position.column = 1;
  Serac__FileTask task = SERAC__FILE_TASK__INIT;
  task.location = task.local_path = (char *)path;
  task.length = 1 << 20;
  task.n_constants = 1;
  task.constants = &(Serac__FileTask__Constant *){&position};
  uint8_t *bytes = arena_allocate(&fixture->arena, serac__file_task__get_packed_size(&task));
  fixture_add_chunk(fixture, TASKS, (SeracBytes){bytes, serac__file_task__pack(&task, bytes)});
}

static void add_file(Fixture *fixture, const char *days) {
  TestColumn column = {.physical = PHYSICAL_INT32, .converted = CONVERTED_DATE};
  TestLayout layout = {.columns = &column, .group_rows = 2};
  add_path(fixture, parquet_save(fixture, fixture_batch(fixture, SCHEMA(T_DATE), days), layout));
}

static void add_host_rows(Fixture *fixture, uint32_t input, const char *table) {
  Batch rows = fixture_batch(fixture, SCHEMA(T_DATE, T_LONG, T_LONG), table);
  fixture_add_chunk(fixture, input,
                    host_rows_write(&fixture->arena, rows.columns, 3, rows.row_count));
}

static const char *rows_of(Case *test) {
  Builder builder = {.execution = &test->fixture->execution,
                     .context = test->fixture->context,
                     .shared = &test->shared,
                     .shared_count = 1};
  return fixture_drain(test->fixture, build_scan(&builder, &test->scan), false);
}

/* The host's days differ from the file's, to show whose each row is. */
static void resume(void *fixture) {
  Case *test = new_case(fixture);
  add_file(fixture, "1;2;3;-4;5");
  add_file(fixture, "6");
  add_host_rows(fixture, RESUMED, "10|0|0");
  add_host_rows(fixture, RESUMED, "20|1|1;30|2|2;40|3|3");
  add_host_rows(fixture, RESUMED, "50|4|4");
  assert_string_equal(rows_of(test), "1|0;2|1;30|2;40|3;50|4;6|0");
}

static void the_host_resumes_after_the_last_row_returned(void **state) {
  resume(*state);
  fixture_fail_each_allocation(resume);
}

static void a_rehearsal_leaves_the_host_the_whole_split(void **state) {
  Case *test = new_case(*state);
  test->table.rehearses = true;
  add_file(*state, "1;2;-3");
  add_file(*state, "4;5;6");
  add_path(*state, "no-such-file");
  add_host_rows(*state, WHOLE, "10|0|0");
  assert_string_equal(rows_of(test), "10|0;4|0;5|1;6|2");
}

static void key_filters_test_positions_and_the_hosts_rows(void **state) {
  Fixture *fixture = *state;
  Case *test = new_case(fixture);
  Batch keys = fixture_batch(fixture, SCHEMA(T_LONG), "1;3");
  test->shared.key_filter = key_filter_build(fixture->context, keys.columns, 2, SIZE_MAX);
  Serac__Scan__KeyFilter filter = SERAC__SCAN__KEY_FILTER__INIT;
  filter.column = 1;
  test->scan.n_key_filters = 1;
  test->scan.key_filters = &(Serac__Scan__KeyFilter *){&filter};
  add_file(fixture, "1;2;3;-4");
  add_host_rows(fixture, RESUMED, "10|0|0;20|1|1;30|2|2;40|3|3");
  assert_string_equal(rows_of(test), "2|1;40|3");
}

static uint32_t find(const char *lower, const char *upper, const char *first, const char *second) {
  StoredField fields[] = {{.name = {(const uint8_t *)first, strlen(first)}},
                          {.name = {(const uint8_t *)second, strlen(second)}}};
  ScanColumn column = {.mapped_names = (const char *[]){lower, upper},
                       .mapped_name_count = upper == NULL ? 1 : 2};
  return spark_find_field(&column, (StoredGroup){.fields = fields, .count = 2});
}

static void names_match_letter_for_letter(void **state) {
  (void)state;
  assert_int_equal(find("ab", "AB", "abc", "aB"), 1);
  assert_int_equal(find("ab", "AB", "a", ""), 2);
  assert_int_equal(find("ab", NULL, "ab", "AB"), 0);
  assert_int_equal(find("ab", "AB", "ab", "AB"), FIELD_IN_DOUBT);
  assert_int_equal(find("é\u2c65", "É\u023a", "e", "é\u023a"), 1);
  assert_int_equal(find("k", "K", "k", "\u212a"), FIELD_IN_DOUBT);
  assert_int_equal(find("id", "ID", "\u0130d", "Id"), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(the_host_resumes_after_the_last_row_returned),
      FIXTURE_TEST(a_rehearsal_leaves_the_host_the_whole_split),
      FIXTURE_TEST(key_filters_test_positions_and_the_hosts_rows),
      cmocka_unit_test(names_match_letter_for_letter),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
