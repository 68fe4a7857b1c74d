/* Plain files: where one ends and the next begins, and what is announced before each. */
#include "exec/write/file_write.h"

#include <stdio.h>

#include "write.pb-c.h"
#include "written_file.h"

/* The keys that were returned and the row counts of the files, in the order of events. */
static char events[256];

static void note(const char *event) {
  size_t size = strlen(events);
  (void)snprintf(events + size, sizeof events - size, "%s ", event);
}

static bool accept_bytes(void *state, uint32_t file, SeracBytes bytes) {
  (void)file, (void)bytes;
  return fixture_call_succeeds(state);
}

static bool note_end(void *state, uint32_t file, SeracBytes message) {
  Serac__OutputEnd *end = serac__output_end__unpack(NULL, message.size, message.data);
  char text[32];
  (void)snprintf(text, sizeof text, "(%u)", (uint32_t)end->row_count);
  serac__output_end__free_unpacked(end, NULL);
  note(text);
  return accept_bytes(state, file, message);
}

/* Writes a column of timestamps as INT96, from the year 1970 on. Other columns are keys. */
static void write_rows(Fixture *fixture, Schema schema, const char *table, uint64_t most_rows) {
  events[0] = 0;
  fixture->host.output_open = fixture->host.output_write = accept_bytes;
  fixture->host.output_close = note_end;
  ParquetColumn *column = written_columns(fixture, (Schema){schema.types, 1});
  column->store_as = STORE_AS_INT96;
  column->has_earliest = true;
  ParquetOptions options = written_options(column, 1);
  Operator *writer =
      file_write_create(fixture_source(fixture, fixture_batch(fixture, schema, table)),
                        parquet_layout_create(fixture->context, &options), 1, most_rows);
  for (const Batch *keys; (keys = operator_next(writer)) != NULL;) {
    note(fixture_format(fixture, keys));
  }
}

static void write_keyed(void *fixture) {
  write_rows(fixture, SCHEMA({.kind = TYPE_TIMESTAMP}, T_STRING, T_DOUBLE),
             "1|null|0;null|null|0;2|null|0;3|a text that is long|0;4|a text that is long|-0;"
             "9223372036854775807|b|nan;6|b|nan",
             2);
  assert_string_equal(events, "null|0 (2) null|0 (1) a text that is long|0 (1) "
                              "a text that is long|-0 (1) b|nan (2) ");
}

static void a_file_ends_at_other_bytes_of_a_key_or_when_full(void **state) {
  write_keyed(*state);
}

static void any_failure_is_clean(void **state) {
  (void)state;
  fixture_fail_each_allocation(write_keyed);
  fixture_fail_each_call(write_keyed);
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(a_file_ends_at_other_bytes_of_a_key_or_when_full),
                                     cmocka_unit_test(any_failure_is_clean)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
