/* How a table's columns are found in a file, and converted. */
#include "parquet_writer.h"
#include "scan_support.h"

#define T_TIMESTAMP ((Type){.kind = TYPE_TIMESTAMP})

static const TestColumn INT_AND_STRING[] = {{.physical = PHYSICAL_INT32},
                                            {.physical = PHYSICAL_BYTES}};

static const char *two_columns(Fixture *fixture, TestLayout layout) {
  layout.columns = INT_AND_STRING;
  return parquet_save(fixture, fixture_batch(fixture, SCHEMA(T_INT, T_STRING), "1|x;2|y"), layout);
}

static SeracBytes text_value(const char *text) {
  return (SeracBytes){(const uint8_t *)text, strlen(text)};
}

static void columns_resolve_by_id(void **state) {
  const char *path = two_columns(*state, (TestLayout){.nested_first = true});
  ScanSetup *setup = scan_setup(*state, path, SCHEMA(T_STRING, T_INT, T_INT));
  setup->columns[0].field_id = 2;
  setup->columns[1].field_id = 1;
  setup->columns[2].mapped_names = (const char *[]){"a"};
  setup->columns[2].mapped_name_count = 1;
  setup->has_name_mapping = true;
  assert_string_equal(scan_setup_rows(setup), "x|1|null;y|2|null");
}

static void files_without_ids_use_the_name_mapping(void **state) {
  const char *path = two_columns(*state, (TestLayout){.nested_first = true, .no_ids = true});
  ScanSetup *setup = scan_setup(*state, path, SCHEMA(T_STRING, T_INT));
  setup->has_name_mapping = true;
  setup->columns[0].mapped_names = (const char *[]){"A", "bb", "b"};
  setup->columns[0].mapped_name_count = 3;
  scan_setup_where(setup, "(equal $0 y)");
  assert_string_equal(scan_setup_rows(setup), "y|null");
}

static void without_a_mapping_ids_are_top_level_positions(void **state) {
  const char *path = two_columns(*state, (TestLayout){.nested_first = true, .no_ids = true});
  ScanSetup *setup = scan_setup(*state, path, SCHEMA(T_STRING, T_INT, T_INT));
  setup->columns[0].field_id = 3;
  setup->columns[2].field_id = 4;
  assert_string_equal(scan_setup_rows(setup), "x|1|null;y|2|null");
}

static void missing_columns_give_their_default_in_filters_too(void **state) {
  const char *path = two_columns(*state, (TestLayout){0});
  const char *const cases[][2] = {{"(equal $2 new)", "1|x|new|null;2|y|new|null"},
                                  {"(is_null $2)", ""},
                                  {"(is_not_null $3)", ""},
                                  {"(or (less $2 $1) (is_null $0))", "1|x|new|null;2|y|new|null"},
                                  {"(and (is_null $3) (greater $0 1))", "2|y|new|null"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    ScanSetup *setup = scan_setup(*state, path, SCHEMA(T_INT, T_STRING, T_STRING, T_LONG));
    setup->columns[1].initial_default = text_value("unused");
    setup->columns[2].initial_default = text_value("new");
    setup->columns[2].required = true;
    scan_setup_where(setup, cases[i][0]);
    assert_string_equal(scan_setup_rows(setup), cases[i][1]);
  }
}

static void partition_values_win_over_each_file(void **state) {
  const char *path = two_columns(*state, (TestLayout){0});
  ScanSetup *setup = scan_setup(*state, path, SCHEMA(T_INT, T_STRING));
  const SplitConstant constants[] = {{1, text_value("part")}, {1, {0}}};
  setup->tasks[2] = setup->tasks[1] = setup->tasks[0];
  setup->task_count = 3;
  for (size_t i = 0; i < 2; i++) {
    setup->tasks[i].constants = &constants[i];
    setup->tasks[i].constant_count = 1;
  }
  assert_string_equal(scan_setup_rows(setup), "1|part;2|part;1|null;2|null;1|x;2|y");
  scan_setup_where(setup, "(less $1 y)");
  assert_string_equal(scan_setup_rows(setup), "1|part;2|part;1|x");
}

static void unreadable_columns_are_named(void **state) {
  const char *path = two_columns(*state, (TestLayout){.nested_first = true});
  ScanSetup *setup = scan_setup(*state, path, SCHEMA(T_INT));
  const int32_t ids[] = {2, 100, 9};
  const char *const causes[] = {"stores column a_column", "stores column a_column",
                                "Missing required field: a_column"};
  setup->columns[0].required = true;
  for (size_t i = 0; i < COUNT_OF(ids); i++) {
    setup->columns[0].field_id = ids[i];
    const char *message = scan_setup_error(setup);
    assert_true(message != NULL && strstr(message, causes[i]) != NULL);
  }
}

/* Checks a filtered scan of one column, plain and as a dictionary. */
static void check_conversion(Fixture *fixture, Batch stored, TestColumn column, Type type,
                             const char *condition, const char *expected) {
  for (column.dictionary_pages = 0; column.dictionary_pages < 2; column.dictionary_pages++) {
    TestLayout layout = {.columns = &column, .group_rows = 2, .bloom_filters = true};
    ScanSetup *setup = scan_setup(fixture, parquet_save(fixture, stored, layout), SCHEMA(type));
    setup->columns[0].uuid = type.kind == TYPE_STRING;
    scan_setup_where(setup, condition);
    assert_string_equal(scan_setup_rows(setup), expected);
  }
}

static void values_and_their_metadata_are_promoted(void **state) {
  Fixture *fixture = *state;
  Batch ints = fixture_batch(fixture, SCHEMA(T_INT), "-5;7;null;9");
  TestColumn column = {.physical = PHYSICAL_INT32};
  check_conversion(fixture, ints, column, T_LONG, "(less $0 4294967296)", "-5;7;9");
  check_conversion(fixture, ints, column, T_LONG, "(in $0 -5 4294967305)", "-5");
  column.converted = CONVERTED_UINT32;
  check_conversion(fixture, ints, column, T_LONG, "(greater $0 8)", "4294967291;9");
  check_conversion(fixture, fixture_batch(fixture, SCHEMA(T_FLOAT), "0.1;0.05"),
                   (TestColumn){.physical = PHYSICAL_FLOAT}, T_DOUBLE, "(greater $0 0.1)",
                   "0.10000000149011612");
  check_conversion(fixture, fixture_batch(fixture, SCHEMA(T_DECIMAL(9, 2)), "-100;250"),
                   (TestColumn){.physical = PHYSICAL_INT32}, T_DECIMAL(30, 2),
                   "(less $0 100000000000000000000000)", "-100;250");
  check_conversion(fixture, fixture_batch(fixture, SCHEMA(T_LONG), "-2;3;4"),
                   (TestColumn){.physical = PHYSICAL_INT64, .converted = CONVERTED_MILLIS},
                   T_TIMESTAMP, "(in $0 -2000 4000 3)", "-2000;4000");
}

/* Only the first row group is read, unless the condition lets the second through. */
static void wider_columns_give_what_fits_and_refuse_the_rest(void **state) {
  const struct {
    Type stored;
    TestColumn column;
    Type read;
    const char *rows;
    const char *fitting;
  } cases[] = {
      {T_LONG, {.physical = PHYSICAL_INT64}, T_INT, "null|1;1|2", "null|1"},
      {T_DOUBLE, {.physical = PHYSICAL_DOUBLE}, T_FLOAT, "null|1;1|2", "null|1"},
      {T_DECIMAL(9, 0), {.physical = PHYSICAL_INT32}, T_DECIMAL(2, 0), "-99|1;100|2", "-99|1"},
      {T_DECIMAL(18, 0), {.physical = PHYSICAL_INT64}, T_DECIMAL(2, 0), "99|1;-100|2", "99|1"},
      {T_DECIMAL(38, 0),
       {.physical = PHYSICAL_FIXED, .width = 16},
       T_DECIMAL(20, 0),
       "99999999999999999999|1;100000000000000000000|2",
       "99999999999999999999|1"},
  };
  for (size_t i = 0; i < COUNT_OF(cases) * 2; i++) {
    TestColumn columns[] = {cases[i / 2].column, {.physical = PHYSICAL_INT32}};
    columns[0].dictionary_pages = i % 2;
    Batch rows = fixture_batch(*state, SCHEMA(cases[i / 2].stored, T_INT), cases[i / 2].rows);
    const char *path =
        parquet_save(*state, rows, (TestLayout){.columns = columns, .group_rows = 1});
    ScanSetup *setup = scan_setup(*state, path, SCHEMA(cases[i / 2].read, T_INT));
    const char *message = scan_setup_error(setup);
    assert_true(message != NULL && strstr(message, "as a wider type") != NULL);
    scan_setup_where(setup, "(equal $1 1)");
    assert_string_equal(scan_setup_rows(setup), cases[i / 2].fitting);
  }
}

static Batch byte_rows(Fixture *fixture, const void *bytes, uint32_t width, uint32_t count) {
  size_t size = (size_t)width * count;
  const uint8_t *copy = memcpy(arena_allocate(&fixture->arena, size), bytes, size);
  StringView *views = ARENA_NEW(&fixture->arena, StringView, count);
  for (size_t i = 0; i < count; i++) {
    views[i] = string_view(copy + i * width, width);
  }
  Vector *column = ARENA_NEW(&fixture->arena, Vector, 1);
  *column = vector_flat((Type){.kind = TYPE_BINARY}, views, NULL);
  return (Batch){column, 1, count, NULL};
}

static void int96_reaches_past_nanosecond_range(void **state) {
  /* Nanoseconds in two halves, then the Julian day: 0001-01-01, 1970-01-01 and 9999-12-31. */
  const uint32_t stored[][3] = {{0, 0, 1721426}, {1999, 0, 2440588}, {0, 1, 5373484}};
  check_conversion(*state, byte_rows(*state, stored, 12, 3),
                   (TestColumn){.physical = PHYSICAL_INT96}, T_TIMESTAMP, "(not (equal $0 0))",
                   "-62135596800000000;1;253402214404294967");
}

static void other_units_become_microseconds(void **state) {
  Fixture *fixture = *state;
  check_conversion(fixture, fixture_batch(fixture, SCHEMA(T_LONG), "-1;1999;2000;-1001"),
                   (TestColumn){.physical = PHYSICAL_INT64, .nanoseconds = true}, T_TIMESTAMP,
                   "(in $0 -2 -1 1)", "-1;1;-2");
  check_conversion(fixture, fixture_batch(fixture, SCHEMA(T_INT), "-1;2"),
                   (TestColumn){.physical = PHYSICAL_INT32, .converted = CONVERTED_DATE},
                   T_TIMESTAMP, "(less $0 -5)", "-86400000000");
}

static void halves_read_as_wider_numbers(void **state) {
  const uint16_t stored[] = {0x3C00, 0xC100, 0x0001, 0x7BFF, 0xFC00, 0x7E00};
  check_conversion(*state, byte_rows(*state, stored, 2, COUNT_OF(stored)),
                   (TestColumn){.physical = PHYSICAL_FIXED, .width = 2, .logical = 15}, T_DOUBLE,
                   "(less $0 70000)", "1;-2.5;5.9604644775390625e-08;65504;-inf");
}

static void uuids_read_as_text(void **state) {
  const char *stored = "\xf0\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\xff"
                       "0000000000000000";
  check_conversion(*state, byte_rows(*state, stored, 16, 2),
                   (TestColumn){.physical = PHYSICAL_FIXED, .width = 16}, T_STRING,
                   "(equal $0 f0010203-0405-0607-0809-0a0b0c0d0eff)",
                   "f0010203-0405-0607-0809-0a0b0c0d0eff");
}

static void vectors_take_their_cheapest_form(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_STRING, T_DECIMAL(38, 0));
  const TestColumn columns[] = {{.physical = PHYSICAL_BYTES, .dictionary_pages = 2},
                                {.physical = PHYSICAL_FIXED, .width = 16, .dictionary_pages = 2}};
  Batch rows = fixture_batch(fixture, schema, "a|1;b|-2;a|3");
  const char *path = parquet_save(fixture, rows, (TestLayout){columns, 2, 1, .codec = CODEC_ZSTD});
  Operator *scan = scan_setup_start(scan_setup(fixture, path, schema));
  uint64_t ids[3];
  for (size_t i = 0; i < COUNT_OF(ids); i++) {
    const Vector *vectors = operator_next(scan)->columns;
    assert_int_equal(vectors[0].form, VECTOR_DICTIONARY);
    assert_int_equal(vectors[1].form, VECTOR_FLAT);
    assert_int_equal(vectors[1].storage, STORAGE_INT64);
    assert_true(vectors[0].nulls == NULL && vectors[1].nulls == NULL);
    ids[i] = vectors[0].dictionary_id;
  }
  assert_true(ids[0] != 0 && ids[0] == ids[1] && ids[1] != ids[2]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(columns_resolve_by_id),
      FIXTURE_TEST(files_without_ids_use_the_name_mapping),
      FIXTURE_TEST(without_a_mapping_ids_are_top_level_positions),
      FIXTURE_TEST(missing_columns_give_their_default_in_filters_too),
      FIXTURE_TEST(partition_values_win_over_each_file),
      FIXTURE_TEST(unreadable_columns_are_named),
      FIXTURE_TEST(values_and_their_metadata_are_promoted),
      FIXTURE_TEST(wider_columns_give_what_fits_and_refuse_the_rest),
      FIXTURE_TEST(int96_reaches_past_nanosecond_range),
      FIXTURE_TEST(other_units_become_microseconds),
      FIXTURE_TEST(halves_read_as_wider_numbers),
      FIXTURE_TEST(uuids_read_as_text),
      FIXTURE_TEST(vectors_take_their_cheapest_form),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
