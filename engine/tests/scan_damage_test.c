/* Damaged and unsupported files, and failures of memory and of the host. */
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

#include "scan_support.h"
#include "scan_table.h"

static const TestColumn ONE_LONG[] = {{.physical = PHYSICAL_INT64, .required = true}};

static SeracBytes bytes_of(Buffer buffer) {
  return (SeracBytes){buffer.data, buffer.size};
}

static void assert_error(ScanSetup *setup, const char *cause) {
  const char *message = scan_setup_error(setup);
  if (message == NULL || strstr(message, cause) == NULL) {
    fail_msg("expected \"%s\", and got: %s", cause, message == NULL ? "rows" : message);
  }
}

static void assert_refused(Fixture *fixture, Buffer file, const char *cause) {
  assert_error(scan_setup(fixture, save_temporary(fixture, bytes_of(file)), SCHEMA(T_LONG)), cause);
}

static Buffer counting_file(Fixture *fixture, uint32_t row_count, TestLayout layout) {
  int64_t *values = ARENA_NEW(&fixture->arena, int64_t, row_count);
  for (uint32_t i = 0; i < row_count; i++) {
    values[i] = i;
  }
  Vector column = vector_flat(T_LONG, values, NULL);
  layout.columns = ONE_LONG;
  return parquet_write(fixture, (Batch){&column, 1, row_count, NULL}, layout);
}

/* Wraps a footer as a file. */
static Buffer footer_file(Fixture *fixture, Buffer footer) {
  Buffer file = {.context = fixture->context};
  put_bytes(&file, "PAR1", 4);
  put_bytes(&file, footer.data, footer.size);
  put_bytes(&file, &footer.size, 4);
  put_bytes(&file, "PAR1", 4);
  return file;
}

static void errors_name_their_cause(void **state) {
  Fixture *fixture = *state;
  assert_error(scan_setup(fixture, "/no/such/file", SCHEMA(T_LONG)), "No such file");
  assert_refused(fixture, counting_file(fixture, 9, (TestLayout){.codec = CODEC_LZO}), "lzo");
  assert_refused(fixture, counting_file(fixture, 9, (TestLayout){.codec = 77}), "number 77");
  Buffer file = counting_file(fixture, 100, (TestLayout){.page_checksums = true});
  file.data[200]++;
  assert_refused(fixture, file, "checksum");
  file.data[file.size - 5] = 255;
  assert_refused(fixture, file, "footer is larger");
  file.data[file.size - 1] = 'E';
  assert_refused(fixture, file, "encrypted");
  file.size--;
  assert_refused(fixture, file, "cut short");
  file.size = 0;
  assert_refused(fixture, file, "too short");
}

static void hostile_footers_are_refused_before_allocating(void **state) {
  Fixture *fixture = *state;
  Buffer footer = {.context = fixture->context};
  put_list_field(&footer, 2, THRIFT_STRUCT, INT32_MAX);
  assert_refused(fixture, footer_file(fixture, footer), "malformed");
  footer.size = 0;
  put_field(&footer, 8, THRIFT_STRUCT);
  assert_refused(fixture, footer_file(fixture, footer), "encrypted");
  footer.size = 0;
  for (int depth = 0; depth < 300000; depth++) {
    put_field(&footer, 20, THRIFT_STRUCT);
  }
  assert_refused(fixture, footer_file(fixture, footer), "malformed");
  assert_true(context_peak_bytes(fixture->context) < 8 << 20);
}

static void save_hadoop_checksums(Fixture *fixture, const char *path, Buffer file, uint32_t step) {
  Buffer sums = {.context = fixture->context};
  put_bytes(&sums, "crc", 4);
  put_bytes(&sums, &(uint32_t){__builtin_bswap32(step)}, 4);
  for (size_t start = 0; start < file.size; start += step) {
    uint32_t sum = libdeflate_crc32(0, file.data + start, MIN(step, file.size - start));
    put_bytes(&sums, &(uint32_t){__builtin_bswap32(sum)}, 4);
  }
  const char *name = strrchr(path, '/') + 1;
  size_t size = strlen(path) + sizeof "..crc";
  char *sums_path = context_allocate(fixture->context, size);
  (void)snprintf(sums_path, size, "%.*s.%s.crc", (int)(name - path), path, name);
  save_at(fixture, sums_path, bytes_of(sums));
}

static void hadoop_checksums_catch_any_changed_byte(void **state) {
  Fixture *fixture = *state;
  Buffer file = counting_file(fixture, 30000, (TestLayout){.page_rows = 3000});
  const char *path = save_temporary(fixture, bytes_of(file));
  ScanSetup *setup = scan_setup(fixture, path, SCHEMA(T_LONG));
  const char *expected = scan_setup_rows(setup);
  for (uint32_t step = 512; step < 2000; step += 777) {
    save_at(fixture, path, bytes_of(file));
    save_hadoop_checksums(fixture, path, file, step);
    assert_string_equal(scan_setup_rows(setup), expected);
    for (size_t place = 0; place < file.size; place += file.size / 7) {
      file.data[place] ^= 1;
      save_at(fixture, path, bytes_of(file));
      assert_error(setup, "checksum error");
      file.data[place] ^= 1;
    }
  }
  file.size /= 2;
  save_hadoop_checksums(fixture, path, file, 512);
  assert_error(setup, "checksum");
}

static Buffer mutate(Fixture *fixture, Buffer file) {
  Buffer copy = {.context = fixture->context};
  put_bytes(&copy, file.data, file.size);
  uint32_t place = random_below(fixture, (uint32_t)file.size);
  if (random_below(fixture, 10) == 0) { /* loses a stretch, or the whole end */
    size_t lost = random_below(fixture, 2) == 0 ? file.size - place : MIN(file.size - place, 30);
    memmove(copy.data + place, copy.data + place + lost, file.size - place - lost);
    copy.size -= lost;
    return copy;
  }
  for (uint32_t i = 1 + random_below(fixture, 3); i > 0; i--) {
    uint8_t *byte = &copy.data[random_below(fixture, (uint32_t)file.size)];
    uint32_t kind = random_below(fixture, 3);
    *byte = kind == 0 ? *byte ^ (uint8_t)(1 << random_below(fixture, 8))
                      : (uint8_t)(kind == 1 ? 255 : fixture_random(fixture));
  }
  return copy;
}

/* SERAC_MUTATED_FILES asks for a longer run. */
static void mutated_files_give_rows_or_a_file_error(void **state) {
  (void)state;
  const char *asked = getenv("SERAC_MUTATED_FILES");
  uint64_t file_count = asked == NULL ? 30 : strtoull(asked, NULL, 10);
  uint64_t refused = 0;
  for (uint64_t seed = 0; seed < file_count; seed++) {
    Fixture *source = fixture_create();
    source->random = seed;
    RandomTable table = random_table(source, 90);
    table.layout.page_checksums = false;
    table.layout.bloom_filters = seed % 8 == 0;
    table.layout.codec = seed % 2 == 0 ? CODEC_NONE : table.layout.codec;
    Buffer file = parquet_write(source, table.rows, table.layout);
    for (int round = 0; round < 60; round++) {
      Fixture *fixture = fixture_create();
      fixture->random = fixture_random(source);
      const char *path = save_temporary(fixture, bytes_of(mutate(fixture, file)));
      ScanSetup *setup = scan_setup(fixture, path, table.schema);
      if (round % 2 == 0) {
        scan_setup_where(setup, random_condition(fixture));
      }
      setup->tasks[0].local_path = round % 3 == 0 ? NULL : path;
      refused += scan_setup_error(setup) != NULL;
      fixture_destroy(fixture);
    }
    fixture_destroy(source);
  }
  assert_true(refused > file_count * 10);
}

static struct {
  const char *path;
  Schema schema;
  bool local;
} subject;

static void scan_subject(void *fixture) {
  ScanSetup *setup = scan_setup(fixture, subject.path, subject.schema);
  setup->tasks[0].local_path = subject.local ? subject.path : NULL;
  scan_setup_where(setup, "(or (is_null $2) (in $0 1001 2002 -3003))");
  scan_setup_where(setup, "(not (equal $2 7))");
  scan_setup_rows(setup);
}

static void each_failed_allocation_or_read_is_a_clean_error(void **state) {
  Fixture *fixture = *state;
  RandomTable table = random_table(fixture, 60);
  table.layout.codec = CODEC_ZSTD;
  table.layout.bloom_filters = true;
  subject.path = parquet_save(fixture, table.rows, table.layout);
  subject.schema = table.schema;
  for (int local = 0; local < 2; local++) {
    subject.local = local;
    fixture_fail_each_allocation(scan_subject);
  }
  subject.local = false;
  fixture_fail_each_call(scan_subject);
}

static void read_all(void *setup) {
  scan_setup_rows(setup);
}

static void a_failed_callback_is_the_hosts_error(void **state) {
  Fixture *fixture = *state;
  ScanSetup *setup = scan_setup(fixture, "/no/such/file", SCHEMA(T_LONG));
  setup->tasks[0].local_path = NULL;
  assert_false(context_try(fixture->context, read_all, setup));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_HOST);
  assert_non_null(strstr(context_error(fixture->context)->message, "/no/such/file"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(errors_name_their_cause),
      FIXTURE_TEST(hostile_footers_are_refused_before_allocating),
      FIXTURE_TEST(hadoop_checksums_catch_any_changed_byte),
      cmocka_unit_test(mutated_files_give_rows_or_a_file_error),
      FIXTURE_TEST(each_failed_allocation_or_read_is_a_clean_error),
      FIXTURE_TEST(a_failed_callback_is_the_hosts_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
