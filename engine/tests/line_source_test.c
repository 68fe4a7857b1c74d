#include "base/cpu.h"
#include "lines_support.h"

static const Compression COMPRESSIONS[] = {COMPRESSION_GZIP, COMPRESSION_ZLIB, COMPRESSION_ZSTD,
                                           COMPRESSION_SNAPPY_BLOCKS, COMPRESSION_LZ4_BLOCKS};

/* The records of all of a file's splits. */
static const char *read_all(Fixture *fixture, SeracBytes file, SeracBytes separator,
                            Compression compression, size_t split_bytes) {
  LineSource *lines = CONTEXT_NEW(fixture->context, LineSource, 1);
  line_source_init(lines, fixture->context, separator, NULL);
  lines_serve(fixture, file);
  Buffer records = {.context = fixture->context};
  for (size_t start = 0; start < file.size; start += split_bytes) {
    lines_read(lines, (ByteRange){start, MIN(split_bytes, file.size - start)}, compression,
               &records);
  }
  line_source_release(lines);
  buffer_append(&records, "", 1);
  return (const char *)records.data;
}

static void check_every_split(Fixture *fixture, SeracBytes file, SeracBytes separator,
                              const char *expected) {
  for (size_t size = 1; size <= file.size; size++) {
    cpu_allow_simd(size % 2 == 0);
    assert_string_equal(read_all(fixture, file, separator, COMPRESSION_NONE, size), expected);
  }
  cpu_allow_simd(true);
}

static void each_line_is_in_one_split(void **state) {
  SeracBytes usual = {0};
  check_every_split(*state, BYTES("a\nbb\r\nc\rd\n\r\n\n\re"), usual, "<a><bb><c><d><><><><e>");
  check_every_split(*state, BYTES("\r\n\r\r"), usual, "<><><>");
  check_every_split(*state, BYTES("\uFEFFa,b\r\n\uFEFFc\r\n"), usual, "<a,b><\uFEFFc>");
  check_every_split(*state, BYTES("\uFEFF"), usual, "");
  check_every_split(*state, BYTES("\uFEFF\n"), usual, "<>");
  check_every_split(*state, BYTES("a\n|b||c"), BYTES("|"), "<a\n><b><><c>");
  check_every_split(*state, BYTES("a<=>b<=<=><=>c=><=>"), BYTES("<=>"), "<a><b<=><><c=>>");
}

/* Lines of every length up to a few windows, with every kind of break. */
static Buffer draw_lines(Fixture *fixture, size_t size, Buffer *expected) {
  static const char *const breaks[] = {"\n", "\r\n", "\r"};
  Buffer file = {.context = fixture->context};
  while (file.size < size) {
    size_t most = fixture_random(fixture) % 5000 == 0 ? size / 3 : 130;
    size_t length = 1 + fixture_random(fixture) % most;
    uint8_t *line = memset(buffer_extend(&file, length), (int)('a' + length % 26), length);
    buffer_append(expected, "<", 1);
    buffer_append(expected, line, length);
    buffer_append(expected, ">", 1);
    const char *line_break = breaks[fixture_random(fixture) % COUNT_OF(breaks)];
    buffer_append(&file, line_break, strlen(line_break));
  }
  buffer_append(expected, "", 1);
  return file;
}

static void long_files_read_alike_in_every_form(void **state) {
  Fixture *fixture = *state;
  Buffer expected = {.context = fixture->context};
  Buffer text = draw_lines(fixture, 4 << 20, &expected);
  for (size_t size = 70001; size < 2 * text.size; size *= 5) {
    SeracBytes file = {text.data, text.size};
    assert_int_equal(strcmp(read_all(fixture, file, (SeracBytes){0}, COMPRESSION_NONE, size),
                            (const char *)expected.data),
                     0);
  }
  for (size_t i = 0; i < COUNT_OF(COMPRESSIONS); i++) {
    Buffer file = {.context = fixture->context};
    for (size_t done = 0, size = 1; done < text.size; done += size, size *= 9) {
      SeracBytes stream = {text.data + done, MIN(size, text.size - done)};
      lines_compress(&file, COMPRESSIONS[i], stream, 100000);
    }
    SeracBytes bytes = {file.data, file.size};
    assert_int_equal(strcmp(read_all(fixture, bytes, (SeracBytes){0}, COMPRESSIONS[i], SIZE_MAX),
                            (const char *)expected.data),
                     0);
  }
}

typedef struct {
  Fixture *fixture;
  SeracBytes file;
  Compression compression;
} Attempt;

static void attempt(void *argument) {
  const Attempt *what = argument;
  read_all(what->fixture, what->file, (SeracBytes){0}, what->compression, SIZE_MAX);
}

static void check_refused(Attempt what, const char *cause) {
  assert_false(context_try(what.fixture->context, attempt, &what));
  const SeracError *error = context_error(what.fixture->context);
  assert_int_equal(error->kind, SERAC_ERROR_FILE);
  assert_non_null(strstr(error->message, "cannot read lines"));
  assert_non_null(strstr(error->message, cause));
}

static void a_file_that_is_cut_short_is_refused(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(COMPRESSIONS); i++) {
    Fixture *fixture = fixture_create();
    Buffer file = {.context = fixture->context};
    lines_compress(&file, COMPRESSIONS[i], BYTES("one\ntwo\nthree\n"), 6);
    for (size_t size = 1; size < file.size; size++) {
      check_refused((Attempt){fixture, {file.data, size}, COMPRESSIONS[i]}, "damaged");
    }
    fixture_destroy(fixture);
  }
}

static void a_record_past_the_limit_is_refused(void **state) {
  Fixture *fixture = *state;
  SeracBytes text = {CONTEXT_NEW(fixture->context, uint8_t, 2 * RECORD_MOST_BYTES),
                     (size_t)2 * RECORD_MOST_BYTES};
  Buffer file = {.context = fixture->context};
  lines_compress(&file, COMPRESSION_ZSTD, text, 0);
  check_refused((Attempt){fixture, text, COMPRESSION_NONE}, "a record of over 32 MiB");
  check_refused((Attempt){fixture, {file.data, file.size}, COMPRESSION_ZSTD}, "a record of over");
  check_refused((Attempt){fixture, BYTES("BZh"), COMPRESSION_OTHER}, "not supported");
}

static void read_small_files(void *argument) {
  Fixture *fixture = argument;
  for (size_t i = 0; i < COUNT_OF(COMPRESSIONS); i++) {
    Buffer file = {.context = fixture->context};
    lines_compress(&file, COMPRESSIONS[i], BYTES("one\ntwo"), 6);
    SeracBytes bytes = {file.data, file.size};
    assert_string_equal(read_all(fixture, bytes, (SeracBytes){0}, COMPRESSIONS[i], SIZE_MAX),
                        "<one><two>");
  }
}

static void failures_are_clean(void **state) {
  (void)state;
  fixture_fail_each_allocation(read_small_files);
  fixture_fail_each_call(read_small_files);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(each_line_is_in_one_split),
      FIXTURE_TEST(long_files_read_alike_in_every_form),
      cmocka_unit_test(a_file_that_is_cut_short_is_refused),
      FIXTURE_TEST(a_record_past_the_limit_is_refused),
      cmocka_unit_test(failures_are_clean),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
