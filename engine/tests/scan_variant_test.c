/* Shredded variants, down to their bytes. */
#include "parquet/variant.h"
#include "scan_support.h"
#include "scan_text.h"
#include "scan_variant_file.h"

static ScanSetup *scan_of(Fixture *fixture, VariantFile file) {
  Buffer bytes = variant_file_write(fixture, file);
  const char *path = save_temporary(fixture, (SeracBytes){bytes.data, bytes.size});
  return scan_setup(fixture, path, SCHEMA({.kind = TYPE_VARIANT}));
}

static const char *rows_of(Fixture *fixture, VariantFile file) {
  return nested_rows(fixture, scan_setup_start(scan_of(fixture, file)));
}

static void parts_are_merged_in_the_order_of_their_names(void **state) {
  Fixture *fixture = *state;
  for (fixture->execution.batch_rows = 1; fixture->execution.batch_rows < 6;
       fixture->execution.batch_rows++) {
    assert_string_equal(rows_of(fixture, variant_file()),
                        "null;0c07;"
                        "020301000200090e0f" /* three ids and four offsets */
                        "030200030409686900" /* l */
                        "1405000000"         /* n */
                        "04;"                /* x */
                        "0202010000030403000000;00");
  }
}

static void leaves_keep_their_types(void **state) {
  static const struct {
    uint32_t converted;
    const char *encoded;
  } cases[] = {{15, "69000c0504;"},
               {16, "690010050004;"},
               {6, "69002c0500000004;"},
               {CONVERTED_DECIMAL, "690020000500000004;"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    VariantFile file = variant_file();
    file.columns[VARIANT_N_TYPED].converted = cases[i].converted;
    assert_non_null(strstr(rows_of(*state, file), cases[i].encoded));
  }
}

static void assert_refused(Fixture *fixture, VariantFile file, const char *cause) {
  const char *message = scan_setup_error(scan_of(fixture, file));
  if (message == NULL || strstr(message, cause) == NULL) {
    fail_msg("expected \"%s\", and got: %s", cause, message == NULL ? "rows" : message);
  }
}

static void faulty_values_are_refused(void **state) {
  static const struct {
    uint32_t leaf;
    const char *entries;
    const char *cause;
  } cases[] = {
      {VARIANT_N_VALUE, "00 01 0300 0300 01", "both a value and a typed value"},
      {VARIANT_REST, "00 01 020c07 01 01", "not an object"},
      {VARIANT_REST, "00 02 01 01 01", "empty value"},
      {VARIANT_REST, "00 01 0202ff00 01 01", "malformed"},
      {VARIANT_REST, "00 01 02020109000104 01 01", "malformed"},
      {VARIANT_REST, "00 01 02020102000904 01 01", "malformed"},
      {VARIANT_METADATA, "00 01010000 01010000 01010000 01010000", "malformed"},
      {VARIANT_METADATA,
       "00 010203000102036e6c78 010203000102036e6c78 010203000102036e6c78 010203000102036e6c78",
       "unknown version"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    VariantFile file = variant_file();
    file.entries[cases[i].leaf] = cases[i].entries;
    assert_refused(*state, file, cases[i].cause);
  }
}

static void faulty_layouts_are_refused(void **state) {
  VariantFile file = variant_file();
  file.columns[VARIANT_N_TYPED].converted = CONVERTED_UINT32;
  assert_refused(*state, file, "typed_value is not laid out as a variant");
  file = variant_file();
  file.elements[2].name = "other";
  assert_refused(*state, file, "v is not laid out as a variant");
  file = variant_file();
  file.elements[5].name = "l";
  assert_refused(*state, file, "l is not laid out as a variant");
  file.elements[5].name = "unlisted";
  assert_refused(*state, file, "lacks the name");
}

static void names_sort_as_in_java(void **state) {
  (void)state;
  const char *const names[] = {"", "a", "ab", "\xC3\xA9", "\xF0\x9F\x98\x80", "\xEF\xBC\xA1"};
  for (size_t i = 1; i < COUNT_OF(names); i++) {
    SeracBytes before = {(const uint8_t *)names[i - 1], strlen(names[i - 1])};
    SeracBytes after = {(const uint8_t *)names[i], strlen(names[i])};
    assert_true(variant_compare_names(before, after) < 0);
    assert_true(variant_compare_names(after, before) > 0);
  }
}

static const char *subject;

static void scan_subject(void *fixture) {
  scan_setup_rows(scan_setup(fixture, subject, SCHEMA({.kind = TYPE_VARIANT})));
}

static void each_failed_allocation_is_a_clean_error(void **state) {
  subject = scan_of(*state, variant_file())->tasks[0].location;
  fixture_fail_each_allocation(scan_subject);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(parts_are_merged_in_the_order_of_their_names),
      FIXTURE_TEST(leaves_keep_their_types),
      FIXTURE_TEST(faulty_values_are_refused),
      FIXTURE_TEST(faulty_layouts_are_refused),
      cmocka_unit_test(names_sort_as_in_java),
      FIXTURE_TEST(each_failed_allocation_is_a_clean_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
