/* Structs, lists and maps. */
#include <stdio.h>

#include "scan_nested_table.h"
#include "scan_support.h"
#include "scan_table.h"
#include "scan_text.h"

enum {
  ROWS = 60,
  TEXT_BYTES = 100,
};

static const Type INTEGER = {.kind = TYPE_INT};
static const Type LIST = {.kind = TYPE_ARRAY, .child_count = 1, .children = &INTEGER};

static ScanSetup *scan_table(Fixture *fixture, const char *path, const NestedTable *table) {
  ScanSetup *setup =
      scan_setup(fixture, path, SCHEMA(table->columns[0].type, table->columns[1].type));
  memcpy(setup->columns, table->columns, sizeof table->columns);
  setup->has_name_mapping = true;
  return setup;
}

/* Round 0 reads all rows, 1 a range, 2 scattered ones, and 3 those with a value. */
static void check_round(Fixture *fixture, const char *path, const NestedTable *table, int round) {
  ScanSetup *setup = scan_table(fixture, path, table);
  uint32_t low = random_below(fixture, ROWS - 20);
  uint32_t high = low + 4 + random_below(fixture, 16);
  char text[TEXT_BYTES];
  (void)snprintf(text, sizeof text,
                 round == 1 ? "(and (greater $0 %u) (less $0 %u))" : "(in $0 0 2 3 59 %u %u)", low,
                 high);
  if (round > 0) {
    scan_setup_where(setup, round == 3 ? "(is_not_null $1)" : text);
  }
  scan_setup_switch(setup, random_below(fixture, 4) > 0);
  fixture->execution.batch_rows = 1 + random_below(fixture, ROWS);
  Buffer expected = {.context = fixture->context};
  for (uint32_t row = 0; row < ROWS; row++) {
    bool listed = row == 0 || row == 2 || row == 3 || row == 59 || row == low || row == high;
    bool wanted[] = {true, row > low && row < high, listed,
                     strcmp(table->values[row], "null") != 0};
    if (wanted[round]) {
      (void)snprintf(text, sizeof text, "%s%u|", expected.size > 0 ? ";" : "", row);
      put_bytes(&expected, text, strlen(text));
      put_bytes(&expected, table->values[row], strlen(table->values[row]));
    }
  }
  put_bytes(&expected, "", 1);
  assert_string_equal(nested_rows(fixture, scan_setup_start(setup)), expected.data);
}

static void random_tables_read_as_they_were_made(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 400; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    NestedTable table = nested_table(fixture, ROWS);
    const char *path = parquet_save(fixture, table.leaves, table.layout);
    for (int round = 0; round < 4; round++) {
      check_round(fixture, path, &table, round);
    }
    fixture_destroy(fixture);
  }
}

/* A file of one leaf, whose entries count from zero. Each row has `length` of them. */
static Buffer counting_file(Fixture *fixture, TestLayout layout, TestLevels levels,
                            uint32_t length) {
  int32_t *values = ARENA_NEW(&fixture->arena, int32_t, levels.count);
  uint8_t *repetitions = ARENA_NEW(&fixture->arena, uint8_t, levels.count);
  for (uint32_t i = 0; i < levels.count; i++) {
    values[i] = (int32_t)i;
    repetitions[i] = i % length != 0;
  }
  levels.repetitions = repetitions;
  levels.definitions =
      memset(ARENA_NEW(&fixture->arena, uint8_t, levels.count), levels.definition, levels.count);
  Vector leaf = vector_flat(T_INT, values, NULL);
  layout.columns = &(TestColumn){.physical = PHYSICAL_INT32, .levels = &levels};
  return parquet_write(fixture, (Batch){&leaf, 1, levels.count / length, NULL}, layout);
}

static ScanSetup *scan_bytes(Fixture *fixture, Buffer file, Type type) {
  return scan_setup(fixture, save_temporary(fixture, (SeracBytes){file.data, file.size}),
                    SCHEMA(type));
}

/* Unwraps optional structs that all have the id 1, down to a leaf. */
static ScanSetup *scan_beneath_structs(Fixture *fixture, uint32_t depth) {
  TestElement *elements = ARENA_NEW(&fixture->arena, TestElement, depth + 1);
  ScanColumn *columns = ARENA_NEW(&fixture->arena, ScanColumn, depth + 1);
  for (uint32_t i = 0; i <= depth; i++) {
    elements[i] = (TestElement){"s", OPTIONAL, i < depth, 1, 0};
    columns[i] = (ScanColumn){.field_id = 1,
                              .type = T_INT,
                              .name = "s",
                              .unwrap = i < depth,
                              .child_count = i < depth,
                              .children = &columns[i + 1]};
  }
  TestLayout layout = {
      .elements = elements, .element_count = depth + 1, .group_rows = 500, .page_rows = 100};
  Buffer file =
      counting_file(fixture, layout, (TestLevels){.count = 1000, .definition = (uint8_t)depth}, 1);
  ScanSetup *setup = scan_bytes(fixture, file, T_INT);
  setup->columns[0] = columns[1];
  return setup;
}

static void a_leaf_beneath_structs_is_pruned(void **state) {
  ScanSetup *setup = scan_beneath_structs(*state, 3);
  scan_setup_where(setup, "(equal $0 777)");
  Operator *scan = scan_setup_start(setup);
  assert_string_equal(nested_rows(*state, scan), "777");
  assert_int_equal(scan->metrics->pruned_rows, 900);
}

static void assert_error(ScanSetup *setup, const char *cause) {
  const char *message = scan_setup_error(setup);
  if (message == NULL || strstr(message, cause) == NULL) {
    fail_msg("expected \"%s\", and got: %s", cause, message == NULL ? "rows" : message);
  }
}

static void nesting_has_a_limit(void **state) {
  ScanSetup *setup = scan_beneath_structs(*state, 250);
  scan_setup_where(setup, "(less $0 2)");
  assert_string_equal(scan_setup_rows(setup), "0;1");
  assert_error(scan_beneath_structs(*state, 251), "nests over 250 deep");
}

static Buffer list_file(Fixture *fixture, uint32_t row_count, uint32_t length, TestLayout layout) {
  static const TestElement elements[] = {{"table", REQUIRED, 1, 0, 0}, {"l", REPEATED, 0, 1, 0}};
  layout.elements = elements;
  layout.element_count = COUNT_OF(elements);
  return counting_file(fixture, layout,
                       (TestLevels){.count = row_count * length, .repetition = 1, .definition = 1},
                       length);
}

static ScanSetup *scan_list(Fixture *fixture, Buffer file) {
  static const ScanColumn element = {.type.kind = TYPE_INT, .name = "element"};
  ScanSetup *setup = scan_bytes(fixture, file, LIST);
  setup->columns[0].child_count = 1;
  setup->columns[0].children = &element;
  return setup;
}

static void long_rows_make_short_batches(void **state) {
  Fixture *fixture = *state;
  Buffer file = list_file(fixture, 10, 100000, (TestLayout){.no_statistics = true});
  Operator *scan = scan_setup_start(scan_list(fixture, file));
  assert_in_range(operator_next(scan)->row_count, 1, 6);
}

static void long_dictionary_entries_make_short_batches(void **state) {
  static const TestElement elements[] = {{"table", REQUIRED, 1, 0, 0}, {"l", REPEATED, 0, 1, 0}};
  static const ScanColumn element = {.type.kind = TYPE_STRING, .name = "element"};
  Fixture *fixture = *state;
  size_t size = 1 << 20;
  Vector text = vector_constant(&fixture->arena, T_STRING,
                                (SeracBytes){arena_allocate_zeroed(&fixture->arena, size), size});
  const uint8_t *ones = memset(arena_allocate(&fixture->arena, ROWS), 1, ROWS);
  TestLevels levels = {arena_allocate_zeroed(&fixture->arena, ROWS), ones, ROWS, 1, 1};
  TestColumn column = {.physical = PHYSICAL_BYTES, .dictionary_pages = 1, .levels = &levels};
  TestLayout layout = {
      .columns = &column, .elements = elements, .element_count = 2, .no_statistics = true};
  ScanSetup *setup =
      scan_bytes(fixture, parquet_write(fixture, (Batch){&text, 1, ROWS, NULL}, layout),
                 (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &element.type});
  setup->columns[0].child_count = 1;
  setup->columns[0].children = &element;
  assert_in_range(operator_next(scan_setup_start(setup))->row_count, 1, 8);
}

static void a_list_is_not_read_as_its_element(void **state) {
  assert_error(scan_bytes(*state, list_file(*state, 2, 2, (TestLayout){0}), T_INT),
               "cannot be read as");
}

/* Spoils the last page of a list. */
static void pages_without_survivors_are_not_read(void **state) {
  Fixture *fixture = *state;
  NestedTable table;
  do {
    table = nested_table(fixture, ROWS);
  } while (table.columns[1].type.kind != TYPE_ARRAY || table.leaves.column_count != 2 ||
           table.columns[1].unwrap);
  table.layout = (TestLayout){.columns = table.layout.columns,
                              .elements = table.layout.elements,
                              .element_count = table.layout.element_count,
                              .page_rows = 10,
                              .page_checksums = true};
  Buffer bytes = parquet_write(fixture, table.leaves, table.layout);
  const char *path = save_temporary(fixture, (SeracBytes){bytes.data, bytes.size});
  ParquetFile *file = parquet_file_create(fixture->context);
  parquet_file_open(file, path, path);
  assert_true(parquet_file_next_row_group(file));
  ByteRange pages = file->row_group.chunks[1].pages;
  bytes.data[pages.offset + pages.size - 1] ^= 1;
  save_at(fixture, path, (SeracBytes){bytes.data, bytes.size});
  ScanSetup *setup = scan_table(fixture, path, &table);
  assert_error(setup, "checksum");
  scan_setup_where(setup, "(less $0 50)");
  assert_null(scan_setup_error(setup));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_tables_read_as_they_were_made),
      FIXTURE_TEST(a_leaf_beneath_structs_is_pruned),
      FIXTURE_TEST(nesting_has_a_limit),
      FIXTURE_TEST(long_rows_make_short_batches),
      FIXTURE_TEST(long_dictionary_entries_make_short_batches),
      FIXTURE_TEST(a_list_is_not_read_as_its_element),
      FIXTURE_TEST(pages_without_survivors_are_not_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
