/* Columns that the host has copied into chunks. */
#include "exec/column_source.h"

#include "base/buffer.h"
#include "support.h"

static void add_section(Buffer *chunk, const void *bytes, size_t size) {
  buffer_append(chunk, bytes, size);
  memset(buffer_extend(chunk, -size & 15), 0xFF, -size & 15);
}

/* Reads three rows, from a chunk that lacks its last `missing_bytes`. */
static const char *read_rows(Fixture *fixture, size_t missing_bytes) {
  Buffer chunk = {.context = fixture->context};
  add_section(&chunk, (uint8_t[]){3, 0, 0, 0, 1, 2, 0}, 7);
  add_section(&chunk, (uint8_t[]){0, 1, 0}, 3);
  add_section(&chunk, (uint32_t[]){1, 0, 16}, 12);
  add_section(&chunk, "aa longer string.", 17);
  add_section(&chunk, (int32_t[]){-7}, 4);
  add_section(&chunk, (Int128[]){-1, 0, (Int128)1 << 64}, 48);
  fixture_add_chunk(fixture, 0, (SeracBytes){chunk.data, chunk.size - missing_bytes});
  fixture->execution.batch_rows = 2;
  Schema schema = SCHEMA(T_STRING, T_INT, T_DECIMAL(38, 0));
  return fixture_drain(fixture, column_source_create(&fixture->execution, schema, 0), false);
}

static void nulls_constants_and_wide_decimals(void **state) {
  assert_string_equal(read_rows(*state, 0),
                      "a|-7|-1;null|-7|0;a longer string.|-7|18446744073709551616");
}

static void read_cut_chunk(void *fixture) {
  read_rows(fixture, 1);
}

static void a_short_chunk_is_refused(void **state) {
  Fixture *fixture = *state;
  assert_false(context_try(fixture->context, read_cut_chunk, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_PLAN);
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(nulls_constants_and_wide_decimals),
                                     FIXTURE_TEST(a_short_chunk_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
