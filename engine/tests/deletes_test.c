/* Scans of files that have deletes, and their metadata columns. */
#include "iceberg/reserved_ids.h"
#include "iceberg/scan/deleted_positions.h"
#include "iceberg/scan/row_finisher.h"
#include "on_threads.h"
#include "parquet_writer.h"
#include "scan_support.h"
#include "vector_writer.h"

static const uint32_t PLACES[] = {0, 1, 2};
static const int32_t IDS[] = {1, 2, 3};

/* A scan whose first columns may be keys. */
typedef struct {
  ScanSetup *setup;
  uint32_t key_count;
  SplitFacts facts;
} Case;

static KeyColumns keys_of(const Case *test) {
  return (KeyColumns){test->setup->columns, {IDS, test->key_count}};
}

static Operator *start(Case *test) {
  ScanSetup *setup = test->setup;
  ReadRequest request = scan_setup_request(setup);
  RowFinisherSpec spec = {keys_of(test), PLACES, &test->facts};
  TableFormat *table = row_finisher_create(&setup->fixture->execution, spec, &request);
  return scan_setup_start_table(setup, request, table);
}

static const char *rows_of(Case *test) {
  return fixture_drain(test->setup->fixture, start(test), false);
}

static DeleteFile local_file(const char *path) {
  return (DeleteFile){.location = path, .local_path = path};
}

static const char *save(Fixture *fixture, Batch rows, uint32_t page_rows) {
  TestColumn columns[3];
  for (uint32_t i = 0; i < rows.column_count; i++) {
    static const PhysicalType physical[] = {[STORAGE_INT32] = PHYSICAL_INT32,
                                            [STORAGE_INT64] = PHYSICAL_INT64,
                                            [STORAGE_FLOAT] = PHYSICAL_FLOAT,
                                            [STORAGE_DOUBLE] = PHYSICAL_DOUBLE,
                                            [STORAGE_STRING] = PHYSICAL_BYTES};
    Storage storage = rows.columns[i].storage;
    columns[i] = (TestColumn){physical[storage], .dictionary_pages = storage == STORAGE_STRING};
  }
  TestLayout layout = {.columns = columns, .page_rows = page_rows, .group_rows = page_rows * 5};
  return parquet_save(fixture, rows, layout);
}

static const char *save_table(Fixture *fixture, Schema schema, const char *table) {
  return save(fixture, fixture_batch(fixture, schema, table), 0);
}

static DeleteFile save_positions(Fixture *fixture, const char *table) {
  TestLayout layout = {
      .columns = (TestColumn[]){{.physical = PHYSICAL_BYTES}, {.physical = PHYSICAL_INT64}},
      .elements = (TestElement[]){{"table", REQUIRED, 2, 0, 0},
                                  {"path", REQUIRED, 0, FIELD_DELETED_PATH, 0},
                                  {"pos", REQUIRED, 0, FIELD_DELETED_POSITION, 0}},
      .element_count = 3};
  for (size_t i = 0; i < 2; i++) {
    ((TestColumn *)layout.columns)[i].required = true;
  }
  Batch rows = fixture_batch(fixture, SCHEMA(T_STRING, T_LONG), table);
  return local_file(parquet_save(fixture, rows, layout));
}

/* The rows that are left once the first files of a shared group apply. */
static const char *rows_sharing(Case *test, DeleteGroup group, uint32_t file_count) {
  Fixture *fixture = test->setup->fixture;
  DeleteSet set;
  delete_set_load(&set, &fixture->execution, delete_reader_create(fixture->context, keys_of(test)),
                  &group);
  test->facts.deletes = (DeleteList){.shared = &(DeleteUse){&set, file_count}, .shared_count = 1};
  const char *rows = rows_of(test);
  test->facts.deletes = (DeleteList){0};
  return rows;
}

static const char *left_by_keys(Fixture *fixture, Schema schema, const char *data,
                                const char *keys) {
  Case test = {.setup = scan_setup(fixture, save_table(fixture, schema, data), schema),
               .key_count = schema.count};
  DeleteFile file = local_file(save_table(fixture, schema, keys));
  test.facts.deletes.own = &(DeleteGroup){&file, 1, {IDS, schema.count}};
  test.facts.deletes.own_count = 1;
  return rows_of(&test);
}

static void null_matches_only_null(void **state) {
  assert_string_equal(left_by_keys(*state, SCHEMA(T_INT), "0;null;1;2", "0;2"), "null;1");
  assert_string_equal(left_by_keys(*state, SCHEMA(T_INT), "0;null;1;2", "2;null"), "0;1");
  assert_string_equal(left_by_keys(*state, SCHEMA(T_INT), "null;null", "null"), "");
  assert_string_equal(left_by_keys(*state, SCHEMA(T_STRING, T_LONG),
                                   "|0;null|0;|null;null|null;a rather long key|1;x|1",
                                   "null|0;|null;a rather long key|1;x|2"),
                      "|0;null|null;x|1");
}

static void floats_compare_by_their_bits_but_for_nan(void **state) {
  const Type types[] = {T_FLOAT, T_DOUBLE};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    assert_string_equal(left_by_keys(*state, SCHEMA(types[i]), "0;-0;nan;1.5;null", "-nan;-0"),
                        "0;1.5;null");
  }
}

static void only_the_newest_files_of_a_group_apply(void **state) {
  Fixture *fixture = *state;
  const Type types[] = {T_LONG, T_STRING};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    Schema schema = {&types[i], 1};
    Case test = {.setup = scan_setup(fixture, save_table(fixture, schema, "1;2;3;4;null"), schema),
                 .key_count = 1};
    DeleteFile files[] = {local_file(save_table(fixture, schema, "3;9")),
                          local_file(save_table(fixture, schema, "1;3;null")),
                          local_file(save_table(fixture, schema, "1;4;3"))};
    DeleteGroup group = {files, COUNT_OF(files), {IDS, 1}};
    assert_string_equal(rows_sharing(&test, group, 1), "1;2;4;null");
    assert_string_equal(rows_sharing(&test, group, 2), "2;4");
    assert_string_equal(rows_sharing(&test, group, 3), "2");
  }
}

static void positions_affect_only_the_file_that_they_name(void *argument) {
  Fixture *fixture = argument;
  Case test = {
      .setup = scan_setup(fixture, save_table(fixture, SCHEMA(T_INT), "0;1;2;3;4"), SCHEMA(T_INT))};
  test.setup->tasks[0].location = "b";
  DeleteFile files[] = {save_positions(fixture, "b|9000000000000;b|3;a|0;bb|2;b|1;b|3"),
                        save_positions(fixture, "a|2;b|4")};
  DeleteGroup group = {.files = files, .file_count = COUNT_OF(files)};
  assert_string_equal(rows_sharing(&test, group, 1), "0;2;4");
  assert_string_equal(rows_sharing(&test, group, 2), "0;2");
  test.facts.deletes = (DeleteList){.own = &group, .own_count = 1};
  assert_string_equal(rows_of(&test), "0;2");
}

static void position_deletes_survive_any_failed_allocation(void **state) {
  (void)state;
  fixture_fail_each_allocation(positions_affect_only_the_file_that_they_name);
}

static void read_rows(void *test) {
  rows_of(test);
}

static void a_bad_position_delete_file_is_named(void **state) {
  Fixture *fixture = *state;
  Case test = {.setup =
                   scan_setup(fixture, save_table(fixture, SCHEMA(T_INT), "0"), SCHEMA(T_INT))};
  test.setup->tasks[0].location = "b";
  DeleteFile files[] = {save_positions(fixture, "b|-1"), local_file("/no/such/file"),
                        local_file(save_table(fixture, SCHEMA(T_INT), "1"))};
  const char *causes[] = {"negative position", "No such file", "file_path"};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    test.facts.deletes =
        (DeleteList){.own = &(DeleteGroup){.files = &files[i], .file_count = 1}, .own_count = 1};
    assert_false(context_try(fixture->context, read_rows, &test));
    assert_non_null(strstr(context_error(fixture->context)->message, files[i].location));
    assert_non_null(strstr(context_error(fixture->context)->message, causes[i]));
  }
}

static const char *save_multiples(Fixture *fixture, uint32_t count, int64_t factor) {
  int64_t *values = CONTEXT_NEW(fixture->context, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = i * factor;
  }
  Vector column = vector_flat(T_LONG, values, NULL);
  return save(fixture, (Batch){&column, 1, count, NULL}, 3001);
}

/* Row n holds n, so the value says what the position must be. */
static void masks_line_up_past_skipped_rows(void **state) {
  enum {
    ROWS = 120000
  };
  Fixture *fixture = *state;
  Positions deleted = positions_draw(fixture, 9, 3000);
  Buffer blob = vector_write(fixture, deleted, true);
  const char *path = save_temporary(fixture, (SeracBytes){blob.data, blob.size});
  DeleteFile vector = {path, path, true, {0, blob.size}, deleted.count};
  DeleteFile keys = local_file(save_multiples(fixture, ROWS / 5, 5));
  DeleteGroup groups[] = {{.files = &vector, .file_count = 1}, {&keys, 1, {IDS, 1}}};
  Case test = {scan_setup(fixture, save_multiples(fixture, ROWS, 1), SCHEMA(T_LONG, T_LONG)),
               1,
               {.deletes = {.own = groups, .own_count = COUNT_OF(groups)}}};
  test.setup->columns[1].field_id = FIELD_POSITION;
  scan_setup_where(test.setup, "(and (less 20000 $0) (not (in $0 20011 40001 77777)))");
  scan_setup_where(test.setup, "(less $1 110000)");
  bool *absent = CONTEXT_NEW(fixture->context, bool, ROWS);
  for (size_t i = 0; i < deleted.count && deleted.items[i] < ROWS; i++) {
    absent[deleted.items[i]] = true;
  }
  absent[20011] = absent[40001] = absent[77777] = true;
  int64_t expected = 20000;
  Operator *scan = start(&test);
  for (const Batch *batch = operator_next(scan); batch != NULL; batch = operator_next(scan)) {
    for (uint32_t row = 0; row < batch->row_count; row++) {
      do {
        expected++;
      } while (absent[expected] || expected % 5 == 0);
      assert_int_equal(load64(vector_value(&batch->columns[0], row)), expected);
      assert_int_equal(load64(vector_value(&batch->columns[1], row)), expected);
    }
  }
  do {
    expected++;
  } while (expected < 110000 && (absent[expected] || expected % 5 == 0));
  assert_int_equal(expected, 110000);
}

/* Each of several vectors deletes a position in every word, over several windows. */
static void positions_of_a_huge_file_take_bounded_memory(void **state) {
  enum {
    FILES = 5,
    WORDS = 3 * POSITION_WINDOW_ROWS / 64,
    BATCH = 10000
  };
  Fixture *fixture = *state;
  DeleteFile files[FILES];
  Positions drawn = {CONTEXT_NEW(fixture->context, uint64_t, WORDS), WORDS};
  for (uint64_t file = 0; file < FILES; file++) {
    for (uint64_t word = 0; word < WORDS; word++) {
      drawn.items[word] = word * 64 + file;
    }
    Buffer blob = vector_write(fixture, drawn, false);
    const char *path = save_temporary(fixture, (SeracBytes){blob.data, blob.size});
    files[file] = (DeleteFile){path, path, true, {0, blob.size}, WORDS};
    buffer_release(&blob);
  }
  fixture->budget_bytes = context_reserved_bytes(fixture->context) + (60 << 20);
  DeletedPositions deleted = {.set.words.context = fixture->context};
  deleted_positions_start(&deleted, delete_reader_create(fixture->context, (KeyColumns){0}), "b",
                          (DeleteList){&(DeleteGroup){files, FILES, {0}}, 1, NULL, 0});
  deleted_positions_enter(&deleted, 0, 640);
  assert_true(deleted_positions_are_whole(&deleted));
  deleted_positions_enter(&deleted, 640, (int64_t)WORDS * 64);
  assert_false(deleted_positions_are_whole(&deleted));
  Arena arena = {.context = fixture->context};
  for (int64_t first = 640; first + BATCH < (int64_t)WORDS * 64; first += BATCH) {
    arena_reset(&arena);
    FileRows rows = {.batch.row_count = BATCH, .first_row = first};
    const uint8_t *live = deleted_positions_live(&deleted, &arena, &rows);
    for (int64_t i = 0; i < BATCH; i += 101) { /* which ends on the last row */
      assert_int_equal(live[i], (first + i) % 64 >= FILES);
    }
  }
  assert_int_equal(deleted.applied, (int64_t)WORDS * FILES);
}

/* Keys of 2,000 bytes that differ only at their ends, after one that is short and a null. */
static const char *save_long_keys(Fixture *fixture, uint32_t count, uint32_t factor) {
  enum {
    KEY_BYTES = 2000
  };
  uint8_t *text = CONTEXT_NEW(fixture->context, uint8_t, (size_t)count * KEY_BYTES);
  StringView *keys = CONTEXT_NEW(fixture->context, StringView, count);
  uint8_t *nulls = CONTEXT_NEW(fixture->context, uint8_t, count);
  for (size_t i = 1; i < count; i++) {
    memcpy(text + (i + 1) * KEY_BYTES - sizeof i, &(size_t){i * factor}, sizeof i);
    keys[i] = string_view(text + i * KEY_BYTES, KEY_BYTES);
  }
  nulls[1] = true;
  Vector column = vector_flat(T_STRING, keys, nulls);
  TestLayout layout = {.columns = &(TestColumn){PHYSICAL_BYTES}, .page_rows = 500};
  return parquet_save(fixture, (Batch){&column, 1, count, NULL}, layout);
}

static void many_long_keys_are_kept_as_digests(void **state) {
  Fixture *fixture = *state;
  Case test = {.setup = scan_setup(fixture, save_long_keys(fixture, 1000, 1), SCHEMA(T_STRING)),
               .key_count = 1};
  DeleteFile file = local_file(save_long_keys(fixture, 20000, 3));
  DeleteSet set;
  int64_t before = context_used_bytes(fixture->context);
  delete_set_load(&set, &fixture->execution, delete_reader_create(fixture->context, keys_of(&test)),
                  &(DeleteGroup){&file, 1, {IDS, 1}});
  assert_in_range(context_used_bytes(fixture->context) - before, 0, 8 << 20);
  test.facts.deletes = (DeleteList){.shared = &(DeleteUse){&set, 1}, .shared_count = 1};
  Operator *scan = start(&test);
  for (const Batch *batch = operator_next(scan); batch != NULL; batch = operator_next(scan)) {
    for (uint32_t row = 0; row < batch->row_count; row++) {
      SeracBytes key = vector_value_bytes(batch->columns, row);
      uint64_t number = load64(key.data + key.size - sizeof number);
      assert_true(number % 3 != 0 || number == 3);
    }
  }
  assert_int_equal(scan->metrics->deleted_rows, 2 + 332);
}

static void lineage_is_inherited_per_row_before_filtering(void **state) {
  Fixture *fixture = *state;
  TestLayout layout = {
      .columns = (TestColumn[]){{.physical = PHYSICAL_INT64}, {.physical = PHYSICAL_INT64}},
      .elements = (TestElement[]){{"table", REQUIRED, 2, 0, 0},
                                  {"id", OPTIONAL, 0, FIELD_ROW_ID, 0},
                                  {"sequence", OPTIONAL, 0, FIELD_SEQUENCE_NUMBER, 0}},
      .element_count = 3};
  Schema schema = SCHEMA(T_LONG, T_LONG);
  const char *path =
      parquet_save(fixture, fixture_batch(fixture, schema, "7|null;null|2;8|3"), layout);
  Case test = {.setup = scan_setup(fixture, path, schema)};
  test.setup->columns[0].field_id = FIELD_ROW_ID;
  test.setup->columns[1].field_id = FIELD_SEQUENCE_NUMBER;
  assert_string_equal(rows_of(&test), "null|null;null|null;null|null");
  test.facts.lineage = (Lineage){true, true, 100, 9};
  assert_string_equal(rows_of(&test), "7|9;101|2;8|3");
  scan_setup_where(test.setup, "(less 50 $0)");
  assert_string_equal(rows_of(&test), "101|2");
}

typedef struct {
  const char *path;
  DeleteSet sets[2];
} SharedDeletes;

static void scan_with_shared_deletes(Fixture *fixture, const void *argument) {
  const SharedDeletes *shared = argument;
  Case test = {.setup = scan_setup(fixture, shared->path, SCHEMA(T_INT)), .key_count = 1};
  test.setup->tasks[0].location = "b";
  DeleteUse uses[] = {{&shared->sets[0], 1}, {&shared->sets[1], 1}};
  test.facts.deletes = (DeleteList){.shared = uses, .shared_count = COUNT_OF(uses)};
  assert_string_equal(rows_of(&test), "0;2");
}

static void threads_share_deletes(void **state) {
  Fixture *fixture = *state;
  SharedDeletes shared = {.path = save_table(fixture, SCHEMA(T_INT), "0;1;2;3")};
  Case test = {.setup = scan_setup(fixture, shared.path, SCHEMA(T_INT)), .key_count = 1};
  DeleteFile files[] = {save_positions(fixture, "b|1"),
                        local_file(save_table(fixture, SCHEMA(T_INT), "3"))};
  DeleteGroup groups[] = {{.files = &files[0], .file_count = 1}, {&files[1], 1, {IDS, 1}}};
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    delete_set_load(&shared.sets[i], &fixture->execution,
                    delete_reader_create(fixture->context, keys_of(&test)), &groups[i]);
  }
  fixture_run_on_threads(scan_with_shared_deletes, &shared);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(null_matches_only_null),
      FIXTURE_TEST(threads_share_deletes),
      FIXTURE_TEST(floats_compare_by_their_bits_but_for_nan),
      FIXTURE_TEST(only_the_newest_files_of_a_group_apply),
      FIXTURE_TEST(position_deletes_survive_any_failed_allocation),
      FIXTURE_TEST(a_bad_position_delete_file_is_named),
      FIXTURE_TEST(masks_line_up_past_skipped_rows),
      FIXTURE_TEST(positions_of_a_huge_file_take_bounded_memory),
      FIXTURE_TEST(many_long_keys_are_kept_as_digests),
      FIXTURE_TEST(lineage_is_inherited_per_row_before_filtering),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
