/* Rows on their way to data files: partitions, rolling, and fan-out in little memory. */
#include "iceberg/reserved_ids.h"
#include "scan_support.h"
#include "write_support.h"

#define IDENTITY SERAC__PARTITION_SOURCE__TRANSFORM__IDENTITY
#define TRUNCATE SERAC__PARTITION_SOURCE__TRANSFORM__TRUNCATE

enum {
  TEXT_BYTES = 96
};

static const Type NUMBERED_TYPES[] = {
    {.kind = TYPE_LONG}, {.kind = TYPE_INT}, {.kind = TYPE_STRING}};
static const Schema NUMBERED = {NUMBERED_TYPES, COUNT_OF(NUMBERED_TYPES)};

/* Returns rows of a rising number, a scattered key and a text that starts with the number. It skips
 * every fourth position, and holds no memory between batches. */
typedef struct {
  Operator base;
  uint32_t key_count;
  int64_t next;
  int64_t end;
} Numbers;

static int32_t key_of(int64_t number, uint32_t key_count) {
  return (int32_t)(((uint64_t)number * 0x9E3779B97F4A7C15 >> 33) % key_count);
}

static bool numbers_step(Operator *self, Batch *batch) {
  Numbers *source = (Numbers *)self;
  uint32_t count = (uint32_t)MIN(source->end - source->next, self->execution->batch_rows);
  size_t extent = 2 * (size_t)count;
  int64_t *numbers = arena_allocate_zeroed(&self->scratch, sizeof(int64_t) * extent);
  int32_t *keys = arena_allocate_zeroed(&self->scratch, sizeof(int32_t) * extent);
  StringView *texts = arena_allocate_zeroed(&self->scratch, sizeof(StringView) * extent);
  uint32_t *selection = ARENA_NEW(&self->scratch, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t row = selection[i] = i + i / 3;
    numbers[row] = source->next++;
    keys[row] = key_of(numbers[row], source->key_count);
    uint8_t *text = arena_allocate_zeroed(&self->scratch, TEXT_BYTES);
    texts[row] = string_view(memcpy(text, &numbers[row], sizeof(int64_t)), TEXT_BYTES);
  }
  Vector *columns = ARENA_NEW(&self->scratch, Vector, NUMBERED.count);
  columns[0] = vector_flat(T_LONG, numbers, NULL);
  columns[1] = vector_flat(T_INT, keys, NULL);
  columns[2] = vector_flat(T_STRING, texts, NULL);
  *batch = (Batch){columns, NUMBERED.count, count, selection};
  return count > 0;
}

static Operator *numbers(Fixture *fixture, int64_t count, uint32_t key_count) {
  Numbers *source = operator_create(&fixture->execution, sizeof *source, NUMBERED, numbers_step);
  source->key_count = key_count;
  source->end = count;
  return &source->base;
}

static const Written *fan_out(Fixture *fixture, int64_t count, uint32_t key_count) {
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, NUMBERED);
  write_setup_partition(setup, 1, IDENTITY, 0);
  setup->data.fan_out = true;
  return write_run(setup, numbers(fixture, count, key_count));
}

/* Checks that a file has only its key's rows, in order, and returns how many. */
static int64_t check_file(const WrittenFile *file, uint32_t key_count) {
  Fixture *fixture = fixture_create();
  int32_t key = (int32_t)load32(file->start->partition[0]->value.data);
  Operator *scan = scan_setup_start(scan_setup(fixture, written_path(fixture, file), NUMBERED));
  int64_t count = 0;
  int64_t previous = -1;
  for (const Batch *rows = operator_next(scan); rows != NULL; rows = operator_next(scan)) {
    for (uint32_t i = 0; i < rows->row_count; i++, count++) {
      uint32_t row = rows->selection == NULL ? i : rows->selection[i];
      int64_t number = *(const int64_t *)vector_value(&rows->columns[0], row);
      assert_true(number > previous && key_of(number, key_count) == key);
      assert_int_equal(*(const int32_t *)vector_value(&rows->columns[1], row), key);
      assert_int_equal(load64(vector_value_bytes(&rows->columns[2], row).data), number);
      previous = number;
    }
  }
  assert_int_equal(file->end->row_count, count);
  fixture_destroy(fixture);
  return count;
}

/* Checks that each key has one whole file, and returns the number of row groups. */
static size_t check_fan_out(const Written *written, int64_t count, uint32_t key_count) {
  assert_int_equal(written->count, key_count);
  assert_in_range(written->most_open, 1, 128);
  size_t row_groups = 0;
  for (uint32_t i = 0; i < written->count; i++) {
    count -= check_file(&written->files[i], key_count);
    row_groups += written->files[i].end->n_split_offsets;
  }
  assert_int_equal(count, 0);
  return row_groups;
}

static const char *rows_of(Fixture *fixture, const WrittenFile *file, Schema schema) {
  return scan_setup_rows(scan_setup(fixture, written_path(fixture, file), schema));
}

/* Each file's partition value and row count, as a table. */
static void assert_files(Fixture *fixture, const Written *written, Type key, const char *expected) {
  Batch wanted = fixture_batch(fixture, SCHEMA(key, T_LONG), expected);
  assert_int_equal(written->count, wanted.row_count);
  for (uint32_t i = 0; i < written->count; i++) {
    assert_string_equal(written_partition(fixture, &written->files[i], SCHEMA(key)),
                        fixture_format(fixture, &(Batch){wanted.columns, 1, 1, &i}));
    assert_int_equal(written->files[i].end->row_count,
                     *(const int64_t *)vector_value(&wanted.columns[1], i));
  }
}

static void clustered_rows_have_one_file_open(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 2;
  Schema schema = SCHEMA(T_INT, T_STRING);
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, schema);
  write_setup_partition(setup, 0, TRUNCATE, 10);
  Batch rows = fixture_batch(fixture, schema, "-1|a;-10|b;-3|null;null|d;5|e;9|f;-2|g");
  const Written *written = write_run(setup, fixture_source(fixture, rows));
  assert_files(fixture, written, T_INT, "-10|3;null|1;0|2;-10|1");
  assert_int_equal(written->most_open, 1);
  assert_string_equal(rows_of(fixture, written->files, schema), "-1|a;-10|b;-3|null");
  const Serac__OutputEnd__Leaf *texts = written->files->end->leaves[1];
  assert_true(texts->field_id == 2 && texts->value_count == 3 && texts->null_count == 1);
  assert_true(texts->lowest.data[0] == 'a' && texts->highest.data[0] == 'b');

  rows.row_count = 0;
  assert_int_equal(write_run(setup, fixture_source(fixture, rows))->count, 0);
}

static const Written *partition_by(Fixture *fixture, Batch rows,
                                   Serac__PartitionSource__Transform transform, int32_t width) {
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, SCHEMA(rows.columns->type));
  write_setup_partition(setup, 0, transform, width);
  setup->data.fan_out = true;
  return write_run(setup, fixture_source(fixture, rows));
}

static void keys_are_equal_as_in_java(void **state) {
  Fixture *fixture = *state;
  Batch reals = fixture_batch(fixture, SCHEMA(T_DOUBLE), "0;nan;-0;-nan;0;nan(7)");
  assert_files(fixture, partition_by(fixture, reals, IDENTITY, 0), T_DOUBLE, "0|2;nan|3;-0|1");
  Batch texts = fixture_batch(fixture, SCHEMA(T_STRING), "é\xFFz;é\xFE;é€");
  assert_files(fixture, partition_by(fixture, texts, TRUNCATE, 2), T_STRING, "é\uFFFD|2;é€|1");
}

static void truncate_past_any_precision(void *fixture) {
  const char *least = "null;5;-99999999999999999999999999999999999999";
  partition_by(fixture, fixture_batch(fixture, SCHEMA(T_DECIMAL(38, 0)), least), TRUNCATE, 10);
}

static void a_partition_value_must_fit_its_type(void **state) {
  Fixture *fixture = *state;
  Batch short_ones = fixture_batch(fixture, SCHEMA(T_DECIMAL(2, 0)), "5;-99");
  assert_files(fixture, partition_by(fixture, short_ones, TRUNCATE, 10), T_DECIMAL(11, 0),
               "0|1;-100|1");
  assert_false(context_try(fixture->context, truncate_past_any_precision, fixture));
  assert_string_equal(context_error(fixture->context)->message,
                      "a: Cannot write value as decimal(38,0), too large");
}

static void write_longs_as_ints(void *fixture) {
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, SCHEMA(T_INT));
  write_run(setup, numbers(fixture, 1, 1));
}

static void rows_of_another_type_are_refused(void **state) {
  Fixture *fixture = *state;
  assert_false(context_try(fixture->context, write_longs_as_ints, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_PLAN);
}

static void files_roll_at_their_target(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 4096;
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, NUMBERED);
  setup->data.target_bytes = 1;
  const Written *written = write_run(setup, numbers(fixture, 5000, 1));
  assert_int_equal(written->count, 5);
  assert_int_equal(written->files[4].end->row_count, 1000);

  setup->data.target_bytes = 2 << 20;
  written = write_run(setup, numbers(fixture, 70000, 1));
  assert_in_range(written->count, 3, 5);
  uint64_t rows = 0;
  for (uint32_t i = 0; i < written->count; i++) {
    size_t least = i + 1 == written->count ? 0 : setup->data.target_bytes * 9 / 10;
    assert_in_range(written->files[i].size, least, setup->data.target_bytes * 11 / 10);
    rows += written->files[i].end->row_count;
  }
  assert_int_equal(rows, 70000);
}

static void only_inserted_rows_lose_their_lineage(void **state) {
  Fixture *fixture = *state;
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, SCHEMA(T_LONG, T_LONG));
  setup->data.layout->columns[1]->field_id = FIELD_ROW_ID;
  setup->write.has_operation_column = true;
  setup->write.operation_column = 2;
  Batch rows =
      fixture_batch(fixture, SCHEMA(T_LONG, T_LONG, T_INT), "1|11|3;2|12|4;3|13|5;4|14|6;5|null|4");
  const WrittenFile *file = write_run(setup, fixture_source(fixture, rows))->files;
  assert_string_equal(rows_of(fixture, file, SCHEMA(T_LONG)), "1;2;3;4;5");
  const Serac__OutputEnd__Leaf *lineage = file->end->leaves[1];
  assert_int_equal(lineage->null_count, 3);
  assert_int_equal(load64(lineage->lowest.data), 12);
  assert_int_equal(load64(lineage->highest.data), 14);
}

static void ample_memory_spills_nothing(void **state) {
  Fixture *fixture = *state;
  assert_int_equal(check_fan_out(fan_out(fixture, 30000, 7), 30000, 7), 7);
  assert_int_equal(check_fan_out(fan_out(fixture, 200000, 300), 200000, 300), 300);
  assert_int_equal(fixture->spilled_bytes, 0);
}

static void only_so_many_files_are_open(void **state) {
  Fixture *fixture = *state;
  fixture->execution.batch_rows = 1;
  const Written *written = fan_out(fixture, 3000, 200);
  assert_int_equal(check_fan_out(written, 3000, 200), 200);
  assert_int_equal(written->most_open, 128);
}

static void spilling_at_every_turn_loses_nothing(void **state) {
  Fixture *fixture = *state;
  fixture->execution.spill_threshold = 1;
  check_fan_out(fan_out(fixture, 20000, 5), 20000, 5);
  assert_true(fixture->spilled_bytes > 0);
}

/* The rows take over 60 MB. */
static void check_small_budget(Fixture *fixture, int64_t budget_bytes, uint32_t key_count) {
  fixture->budget_bytes = budget_bytes;
  context_allow_overcommit(fixture->context, 4 << 20);
  size_t row_groups = check_fan_out(fan_out(fixture, 500000, key_count), 500000, key_count);
  assert_in_range(row_groups, key_count, key_count + 8);
  assert_true(fixture->spilled_bytes > 0);
}

static void a_small_budget_holds_thousands_of_partitions(void **state) {
  check_small_budget(*state, 16 << 20, 3000);
}

static void a_small_budget_holds_large_partitions(void **state) {
  check_small_budget(*state, 16 << 20, 12);
}

static void rows_that_were_packed_spill_too(void **state) {
  check_small_budget(*state, 48 << 20, 40);
}

static void write_with_spills(void *argument) {
  Fixture *fixture = argument;
  fixture->execution.batch_rows = 16;
  fixture->execution.spill_threshold = 2048;
  fan_out(fixture, 60, 3);
}

static void every_failure_is_clean(void **state) {
  (void)state;
  fixture_fail_each_allocation(write_with_spills);
  fixture_fail_each_call(write_with_spills);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(clustered_rows_have_one_file_open),
      FIXTURE_TEST(keys_are_equal_as_in_java),
      FIXTURE_TEST(a_partition_value_must_fit_its_type),
      FIXTURE_TEST(rows_of_another_type_are_refused),
      FIXTURE_TEST(files_roll_at_their_target),
      FIXTURE_TEST(only_inserted_rows_lose_their_lineage),
      FIXTURE_TEST(ample_memory_spills_nothing),
      FIXTURE_TEST(only_so_many_files_are_open),
      FIXTURE_TEST(spilling_at_every_turn_loses_nothing),
      FIXTURE_TEST(a_small_budget_holds_thousands_of_partitions),
      FIXTURE_TEST(a_small_budget_holds_large_partitions),
      FIXTURE_TEST(rows_that_were_packed_spill_too),
      cmocka_unit_test(every_failure_is_clean),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
