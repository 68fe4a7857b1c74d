/* The Parquet writer's choices, limits and failures. */
#include "parquet/bloom_filter.h"
#include "parquet/write/uuid.h"
#include "varied_rows.h"
#include "written_file.h"

/* The rows 0, 1, 2... of one column of longs, each as `number` makes it. */
static Batch longs(Fixture *fixture, uint32_t count, int64_t (*number)(uint32_t)) {
  int64_t *values = ARENA_NEW(&fixture->arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = number(i);
  }
  Vector *column = ARENA_NEW(&fixture->arena, Vector, 1);
  *column = vector_flat(T_LONG, values, NULL);
  return (Batch){column, 1, count, NULL};
}

static int64_t ten_values(uint32_t row) {
  return row % 10;
}

static int64_t pairs(uint32_t row) {
  return row / 2;
}

static int64_t evens(uint32_t row) {
  return (int64_t)row * 2;
}

static int64_t scattered(uint32_t row) {
  return (int64_t)((row * (uint64_t)row * 0x9E3779B97F4A7C15) >> 40);
}

static ParquetOptions options_for(Fixture *fixture, Schema schema) {
  return written_options(written_columns(fixture, schema), schema.count);
}

static ParquetChunk first_chunk(const WrittenFile *file) {
  ParquetFile *footer = written_footer(file);
  assert_true(parquet_file_next_row_group(footer));
  return footer->row_group.chunks[0];
}

static void test_dictionary_is_kept_dropped_or_closed(void **state) {
  Fixture *fixture = *state;
  ParquetOptions options = options_for(fixture, SCHEMA(T_LONG));
  options.page_rows = 1000;
  options.dictionary_bytes = 20000;
  ParquetChunk kept = first_chunk(written_file(fixture, options, longs(fixture, 8000, ten_values)));
  assert_true(kept.all_dictionary);
  assert_in_range(kept.pages.size, 4000, 4500);
  ParquetChunk dropped = first_chunk(written_file(fixture, options, longs(fixture, 8000, evens)));
  assert_in_range(dropped.pages.size, 64000, 64500);

  /* Five pages fill the dictionary, with codes of 9 to 12 bits. Three more are plain. */
  Batch rows = longs(fixture, 8000, pairs);
  WrittenFile *closed = written_file(fixture, options, rows);
  assert_false(first_chunk(closed).all_dictionary);
  assert_in_range(first_chunk(closed).pages.size, 20000 + 6625 + 24000, 20000 + 7125 + 24000);
  written_assert_rows(closed, rows);
}

/* Writers take turns with one large input dictionary, or none, and flush now and then. */
static void test_writers_share_a_layout_and_an_input_dictionary(void **state) {
  Fixture *fixture = *state;
  enum {
    WRITERS = 3,
    STEP = 50,
    COUNT = 6000
  };
  Vector entries = varied_rows(fixture, SCHEMA(T_STRING), 500).columns[0];
  ParquetOptions options = options_for(fixture, SCHEMA(T_STRING));
  ParquetLayout *layout = parquet_layout_create(fixture->context, &options);
  WrittenFile *files[WRITERS];
  Vector columns[WRITERS];
  uint64_t id = vector_new_dictionary_id();
  for (uint32_t i = 0; i < WRITERS; i++) {
    files[i] = written_open(fixture, layout, options);
    uint32_t *indices = ARENA_NEW(&fixture->arena, uint32_t, COUNT);
    for (uint32_t row = 0; row < COUNT; row++) {
      indices[row] = varied_below(fixture, 500);
    }
    columns[i] = (Vector){
        T_STRING, STORAGE_STRING, VECTOR_DICTIONARY, NULL, entries.values, indices, 500, id, NULL};
  }
  for (uint32_t done[WRITERS] = {0}; done[0] + done[1] + done[2] < WRITERS * COUNT;) {
    uint32_t i = varied_below(fixture, WRITERS);
    uint32_t count = MIN(STEP, COUNT - done[i]);
    Vector slice = vector_slice(&columns[i], done[i]);
    parquet_writer_append(files[i]->writer, &(Batch){&slice, 1, count, NULL});
    done[i] += count;
    if (varied_below(fixture, 20) == 0) {
      parquet_writer_flush(files[i]->writer);
    }
  }
  for (uint32_t i = 0; i < WRITERS; i++) {
    assert_true(parquet_writer_close(files[i]->writer).row_group_count > 1);
    written_assert_rows(files[i], (Batch){&columns[i], 1, COUNT, NULL});
  }
}

static void test_selection_may_be_in_any_order(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_INT, T_STRING);
  ParquetOptions options = options_for(fixture, schema);
  WrittenFile *file =
      written_open(fixture, parquet_layout_create(fixture->context, &options), options);
  Batch rows = fixture_batch(fixture, schema, "1|a;null|b;3|null;4|d");
  rows.selection = (const uint32_t[]){2, 0, 1, 0};
  parquet_writer_append(file->writer, &rows);
  parquet_writer_close(file->writer);
  assert_string_equal(scan_setup_rows(written_scan(file)), "3|null;1|a;null|b;1|a");
  assert_non_null(memmem(file->bytes.data, file->bytes.size, "serac version ", 14));
  assert_non_null(memmem(file->bytes.data, file->bytes.size, "a key\x18\x09its value", 16));
}

static void test_sizes_are_estimated_and_kept(void **state) {
  Fixture *fixture = *state;
  ParquetOptions options = options_for(fixture, SCHEMA(T_LONG));
  options.codec = CODEC_ZSTD;
  options.page_rows = 2000;
  options.row_group_bytes = 50000;
  Batch rows = longs(fixture, 100000, scattered);
  WrittenFile *file =
      written_open(fixture, parquet_layout_create(fixture->context, &options), options);
  parquet_writer_append(file->writer, &rows);
  uint64_t estimate = parquet_writer_file_bytes(file->writer);
  ParquetFileMetrics metrics = parquet_writer_close(file->writer);
  assert_in_range(estimate, metrics.bytes * 99 / 100, metrics.bytes * 101 / 100);
  assert_in_range(metrics.row_group_count, 6, 12);
  for (uint32_t i = 1; i < metrics.row_group_count; i++) {
    assert_in_range(metrics.row_group_offsets[i] - metrics.row_group_offsets[i - 1], 45000, 55000);
  }
  options.row_group_uncompressed = true;
  assert_int_equal(written_file(fixture, options, rows)->metrics.row_group_count, 16);
}

static void test_levels_change_the_size(void **state) {
  Fixture *fixture = *state;
  ParquetOptions options = options_for(fixture, SCHEMA(T_LONG));
  Batch rows = longs(fixture, 3000, evens);
  const int32_t cases[][3] = {{CODEC_ZSTD, -50, 9}, {CODEC_GZIP, 0, 99}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    options.codec = (uint32_t)cases[i][0];
    options.level = cases[i][1];
    uint64_t quick = written_file(fixture, options, rows)->metrics.bytes;
    options.level = cases[i][2];
    assert_true(written_file(fixture, options, rows)->metrics.bytes < quick);
  }
}

static void discard(void *state, SeracBytes bytes) {
  *(size_t *)state += bytes.size;
}

static void test_memory_is_small_known_and_freed(void **state) {
  Fixture *fixture = *state;
  Context *context = fixture->context;
  Schema schema = varied_schema();
  ParquetOptions options = options_for(fixture, schema);
  ParquetLayout *layout = parquet_layout_create(context, &options);
  Batch rows = varied_rows(fixture, schema, 30000);
  Batch few = batch_slice(&fixture->arena, &rows, 0, 10);
  for (int round = 0; round < 4; round++) { /* the first ones size the layout's scratch */
    int64_t before = context_used_bytes(context);
    size_t written = 0;
    ParquetWriter *writer = parquet_writer_open(layout, (ParquetSink){&written, discard});
    int64_t idle = context_used_bytes(context) - before;
    parquet_writer_append(writer, &few);
    int64_t small = context_used_bytes(context) - before;
    parquet_writer_append(writer, &rows);
    int64_t held = context_used_bytes(context) - before;
    int64_t reported = (int64_t)parquet_writer_memory_bytes(writer);
    assert_int_equal(written, 0);
    parquet_writer_flush(writer);
    int64_t flushed = context_used_bytes(context) - before;
    assert_int_equal(parquet_writer_memory_bytes(writer), 0);
    parquet_writer_close(writer);
    parquet_writer_free(writer);
    if (round == 3) {
      assert_in_range(idle, 1, 512);
      assert_in_range(small, 1, 32 << 10);
      assert_in_range(reported, held * 95 / 100, held);
      assert_in_range(flushed, 1, 16 << 10);
      assert_int_equal(context_used_bytes(context), before);
    }
  }
}

/* How many in a thousand absent values the first filter lets through, and the bytes around it. */
static uint32_t false_positives(WrittenFile *file, uint64_t *other_bytes) {
  ParquetFile *footer = written_footer(file);
  assert_true(parquet_file_next_row_group(footer));
  const ParquetField *field = footer->schema.leaves[0];
  BloomFilter *filter = bloom_filter_open(footer, &file->fixture->arena, field,
                                          conversion_choose(field, T_LONG, false));
  uint32_t passed = 0;
  for (uint32_t i = 0; i < 1000; i++) {
    assert_true(bloom_filter_may_hold_integer(filter, evens(i)));
    passed += bloom_filter_may_hold_integer(filter, evens(i) + 1);
  }
  *other_bytes = file->metrics.bytes - file->metrics.leaves[0].bytes;
  return passed;
}

static void test_bloom_filters_are_sized_as_asked(void **state) {
  Fixture *fixture = *state;
  const struct {
    uint64_t ndv;
    double fpp;
    size_t max_bytes;
    uint64_t bytes;
    uint32_t most_passed;
    bool adaptive;
  } cases[] = {{0, 0, 100000, 65536, 1, false},
               {0, 0, 100000, 8192, 15, true},
               {5000, 0, 100000, 8192, 15, false},
               {5000, 0.2, 100000, 4096, 200, true},
               {5000, 0.0001, 10000, 8192, 15, false}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    ParquetColumn *column = written_columns(fixture, SCHEMA(T_LONG));
    column->bloom_filter = true;
    column->bloom_ndv = cases[i].ndv;
    column->bloom_fpp = cases[i].fpp;
    ParquetOptions options = written_options(column, 1);
    options.bloom_max_bytes = cases[i].max_bytes;
    options.bloom_adaptive = cases[i].adaptive;
    uint64_t bytes = 0;
    WrittenFile *file = written_file(fixture, options, longs(fixture, 5000, evens));
    assert_in_range(false_positives(file, &bytes), 0, cases[i].most_passed);
    assert_in_range(bytes, cases[i].bytes, cases[i].bytes + 400);
  }
}

static Batch one_long_value(Fixture *fixture, Type type, const char *unit, size_t repeats) {
  size_t size = strlen(unit);
  char *text = arena_allocate_zeroed(&fixture->arena, size * repeats + 1);
  for (size_t i = 0; i < size * repeats; i++) {
    text[i] = unit[i % size];
  }
  return fixture_batch(fixture, SCHEMA(type), text);
}

static void test_long_bounds_are_shortened(void **state) {
  Fixture *fixture = *state;
  const struct {
    TypeKind kind;
    const char *unit;
    size_t lowest_size;
    size_t highest_size; /* zero if nothing is above */
    const char *highest_end;
  } cases[] = {{TYPE_STRING, "a", 2048, 2048, "ab"},
               {TYPE_STRING, "\xE2\x82\xAC", 2046, 2046, "\xE2\x82\xAD"},
               {TYPE_STRING, "z\x7F\xC3\xBF", 2048, 2045, "\xBF{"},
               {TYPE_STRING, "\xF4\x8F\xBF\xBF", 0, 0, ""},
               {TYPE_BINARY, "\x7F\xFF", 2048, 2047, "\xFF\x80"},
               {TYPE_BINARY, "\xFF", 0, 0, ""}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Type type = {.kind = cases[i].kind};
    Batch rows = one_long_value(fixture, type, cases[i].unit, 3000);
    WrittenFile *file = written_file(fixture, options_for(fixture, SCHEMA(type)), rows);
    assert_int_equal(file->metrics.leaves[0].highest.size, 3000 * strlen(cases[i].unit));
    ParquetChunk chunk = first_chunk(file);
    const SeracBytes *bounds = chunk.statistics.bounds;
    assert_int_equal(bounds[0].size, cases[i].lowest_size);
    assert_int_equal(bounds[1].size, cases[i].highest_size);
    if (cases[i].highest_size == 0) {
      assert_int_equal(chunk.column_index.size, 0);
      continue;
    }
    size_t end_size = strlen(cases[i].highest_end);
    assert_memory_equal(bounds[1].data + bounds[1].size - end_size, cases[i].highest_end, end_size);
    assert_in_range(chunk.column_index.size, 128, 160);
  }
}

static void test_huge_strings(void **state) {
  Fixture *fixture = *state;
  Vector huge = one_long_value(fixture, T_STRING, "0123456789", 500000).columns[0];
  huge.form = VECTOR_CONSTANT;
  Batch rows = {&huge, 1, 3, NULL};
  ParquetOptions options = options_for(fixture, SCHEMA(T_STRING));
  options.codec = CODEC_ZSTD;
  written_assert_rows(written_file(fixture, options, rows), rows);
}

static void test_two_thousand_columns(void **state) {
  Fixture *fixture = *state;
  enum {
    COUNT = 2000
  };
  Type *types = ARENA_NEW(&fixture->arena, Type, COUNT);
  for (uint32_t i = 0; i < COUNT; i++) {
    types[i] = i % 2 == 0 ? T_STRING : T_LONG;
  }
  Batch rows = varied_rows(fixture, (Schema){types, COUNT}, 30);
  WrittenFile *file = written_file(fixture, options_for(fixture, (Schema){types, COUNT}), rows);
  assert_int_equal(written_footer(file)->schema.leaf_count, COUNT);
  file->options.columns += COUNT - 5;
  file->options.column_count = 5;
  written_assert_rows(file, (Batch){rows.columns + COUNT - 5, 5, 30, NULL});
}

typedef struct {
  Fixture *fixture;
  ParquetOptions options;
  Batch rows;
} Attempt;

static void attempt_to_write(void *argument) {
  Attempt *attempt = argument;
  written_file(attempt->fixture, attempt->options, attempt->rows);
}

static void assert_refused(Attempt attempt, SeracErrorKind kind, const char *message) {
  assert_false(context_try(attempt.fixture->context, attempt_to_write, &attempt));
  assert_string_equal(context_error(attempt.fixture->context)->message, message);
  assert_int_equal(context_error(attempt.fixture->context)->kind, kind);
}

static void test_values_that_do_not_fit(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA({.kind = TYPE_BINARY});
  ParquetColumn *column = written_columns(fixture, schema);
  Attempt attempt = {fixture, written_options(column, 1),
                     fixture_batch(fixture, schema, "abc;null")};
  column->required = true;
  assert_refused(attempt, SERAC_ERROR_FILE,
                 "cannot write a null to the required field `c0`, whose id is 1");
  column->required = false;
  column->store_as = STORE_AS_FIXED;
  column->fixed_bytes = 2;
  assert_refused(attempt, SERAC_ERROR_ARGUMENT,
                 "c0: Fixed Binary size 3 does not match field type length 2");
  *column = (ParquetColumn){.name = "c0", .type = T_INT};
  assert_refused(attempt, SERAC_ERROR_PLAN, "the field `c0` is given another type's values");
}

static void test_layouts_that_cannot_be_written(void **state) {
  Fixture *fixture = *state;
  Attempt attempt = {.fixture = fixture, .options = options_for(fixture, SCHEMA(T_INT))};
  attempt.options.codec = CODEC_LZO;
  assert_refused(attempt, SERAC_ERROR_PLAN, "Serac cannot write with codec number 3");
  Type lists[126] = {[125] = {.kind = TYPE_NULL}};
  for (size_t i = 0; i < 125; i++) {
    lists[i] = (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &lists[i + 1]};
  }
  attempt.options = options_for(fixture, (Schema){&lists[124], 1});
  assert_refused(attempt, SERAC_ERROR_PLAN, "Parquet cannot store the type of `c0`");
  lists[125] = T_INT;
  attempt.options = options_for(fixture, (Schema){lists, 1});
  assert_refused(attempt, SERAC_ERROR_PLAN, "Serac cannot write a schema of over 250 levels");
}

typedef struct {
  Context *context;
  const char *text;
  uint8_t bytes[UUID_BYTES];
} UuidCase;

static void parse_case(void *argument) {
  UuidCase *uuid = argument;
  uuid_parse(uuid->context, (SeracBytes){(const uint8_t *)uuid->text, strlen(uuid->text)},
             uuid->bytes);
}

static void test_uuids_are_parsed_as_java_does(void **state) {
  Context *context = ((Fixture *)*state)->context;
  UuidCase lenient = {context, "1-+2-Ab-12345-7fffffffffffffff", {0}};
  parse_case(&lenient);
  assert_memory_equal(lenient.bytes, "\0\0\0\1\0\2\0\xAB\x23\x45\xFF\xFF\xFF\xFF\xFF\xFF", 16);
  const char *faulty[] = {"",           "1-2-3-4",   "1-2-3-4-5-6",
                          "1-2--4-5",   "1-2-3-4-g", "1-2-3-4-8000000000000000",
                          "1-2-3-4-5 ", "1-2-3-4-+", "000000000-0000-0000-0000-000000000000"};
  for (size_t i = 0; i < COUNT_OF(faulty); i++) {
    assert_false(context_try(context, parse_case, &(UuidCase){context, faulty[i], {0}}));
    assert_non_null(strstr(context_error(context)->message, "Invalid UUID string"));
  }
}

static void write_several_groups(void *argument) {
  Fixture *fixture = argument;
  Schema schema = SCHEMA(T_LONG, T_STRING, T_BOOLEAN);
  ParquetColumn *columns = written_columns(fixture, schema);
  columns[0].bloom_filter = true;
  ParquetOptions options = written_options(columns, schema.count);
  options.codec = CODEC_ZSTD;
  options.page_rows = 30;
  options.dictionary_bytes = 100;
  options.row_group_bytes = 1;
  options.bloom_max_bytes = 256;
  Batch rows = varied_rows(fixture, schema, 250);
  ((Vector *)rows.columns)[0] = longs(fixture, 250, pairs).columns[0];
  parquet_writer_free(written_file(fixture, options, rows)->writer);
}

static void test_every_allocation_and_write_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(write_several_groups);
  fixture_fail_each_call(write_several_groups);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(test_dictionary_is_kept_dropped_or_closed),
      FIXTURE_TEST(test_writers_share_a_layout_and_an_input_dictionary),
      FIXTURE_TEST(test_selection_may_be_in_any_order),
      FIXTURE_TEST(test_sizes_are_estimated_and_kept),
      FIXTURE_TEST(test_levels_change_the_size),
      FIXTURE_TEST(test_memory_is_small_known_and_freed),
      FIXTURE_TEST(test_bloom_filters_are_sized_as_asked),
      FIXTURE_TEST(test_long_bounds_are_shortened),
      FIXTURE_TEST(test_huge_strings),
      FIXTURE_TEST(test_two_thousand_columns),
      FIXTURE_TEST(test_values_that_do_not_fit),
      FIXTURE_TEST(test_layouts_that_cannot_be_written),
      FIXTURE_TEST(test_uuids_are_parsed_as_java_does),
      cmocka_unit_test(test_every_allocation_and_write_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
