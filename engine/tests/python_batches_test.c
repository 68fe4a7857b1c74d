/* The way to Python and back: gather.h, arrow_import.h and arrow_source.h. */
#include "arrow_chunks.h"
#include "drawn_rows.h"
#include "exec/arrow_source.h"
#include "exec/gather.h"
#include "exec/shuffle/block.h"
#include "varied_rows.h"
#include "vector/arrow_import.h"
#include "vector/host_rows.h"
#include "vector/nested.h"

static Buffer written(Fixture *fixture, Batch rows, uint32_t first, uint32_t count) {
  Buffer bytes = {.context = fixture->context};
  arrow_write(fixture, &bytes, rows, first, count);
  return bytes;
}

static void any_slice_is_imported(void **state) {
  Fixture *fixture = *state;
  Arena *arena = &fixture->arena;
  for (uint32_t count = 1; count < 120; count++) {
    Schema schema = count % 2 == 0 ? varied_schema() : arrow_nested_schema();
    Batch rows = arrow_draw_rows(fixture, schema, count);
    uint32_t first = varied_below(fixture, count);
    Batch expected = batch_slice(arena, &rows, first, 1 + varied_below(fixture, count - first));
    Buffer bytes = written(fixture, rows, first, expected.row_count);
    Batch actual = arrow_import(arena, schema, (SeracBytes){bytes.data, bytes.size});
    varied_assert_equal(batch_pack(arena, &actual), batch_pack(arena, &expected));
  }
}

typedef struct {
  Fixture *fixture;
  Schema schema;
  SeracBytes bytes;
} Import;

static void import_and_pack(void *argument) {
  Import *import = argument;
  Batch rows = arrow_import(&import->fixture->arena, import->schema, import->bytes);
  batch_pack(&import->fixture->arena, &rows);
}

static void assert_refused(Import import, const char *fault) {
  assert_false(context_try(import.fixture->context, import_and_pack, &import));
  assert_non_null(strstr(context_error(import.fixture->context)->message, fault));
}

static void malformed_batches_are_refused(void **state) {
  Fixture *fixture = *state;
  Schema nested = arrow_nested_schema();
  Buffer whole = written(fixture, arrow_draw_rows(fixture, nested, 9), 0, 9);
  for (size_t size = 0; size < whole.size; size++) {
    assert_refused((Import){fixture, nested, {whole.data, size}}, "ends too soon");
  }
  Schema strings = SCHEMA(T_STRING);
  Buffer texts = written(fixture, fixture_batch(fixture, strings, "ab;c"), 0, 2);
  uint64_t *offsets = (uint64_t *)texts.data + 4;
  offsets[1] = 4;
  assert_refused((Import){fixture, strings, {texts.data, texts.size}}, "offsets fall");
  offsets[2] = 4;
  assert_refused((Import){fixture, strings, {texts.data, texts.size}}, "too few or too many");
  Buffer wide = written(fixture, fixture_batch(fixture, SCHEMA(T_DECIMAL(4, 0)), "-1000"), 0, 1);
  assert_refused((Import){fixture, SCHEMA(T_DECIMAL(3, 0)), {wide.data, wide.size}}, "digits");
}

/* The batch that one of a gather's rows holds; it has no rows if there is none. */
static Batch gathered(Arena *arena, const Batch *event) {
  Elements rows = array_elements(arena, &event->columns[2], 1);
  uint32_t width = rows.values.type.child_count;
  Vector *columns = ARENA_NEW(arena, Vector, width);
  for (uint32_t i = 0; i < width && rows.offsets[1] > 0; i++) {
    columns[i] = struct_field(arena, &rows.values, rows.offsets[1], i);
  }
  return (Batch){columns, width, rows.offsets[1]};
}

/* Each batch's size, after a plus if it starts a group. */
static const char *sizes(Fixture *fixture, const char *table, GatherSpec spec) {
  Batch rows = fixture_batch(fixture, SCHEMA(T_INT, T_STRING), table);
  Operator *gather = gather_create(varied_source(fixture, rows), spec);
  Buffer text = {.context = fixture->context};
  for (const Batch *event = operator_next(gather); event != NULL; event = operator_next(gather)) {
    buffer_append(&text, "+", *(const uint8_t *)vector_value(&event->columns[1], 0));
    buffer_append(&text, &(char){(char)('0' + gathered(&fixture->arena, event).row_count)}, 1);
  }
  buffer_append(&text, "", 1);
  return (const char *)text.data;
}

static void batches_end_at_limits_and_groups(void **state) {
  Fixture *fixture = *state;
  const char *table = "null|a;null|b;1|c;1|d;1|e;1|f;1|a text of more than twelve bytes;2|g";
  ExprList key = first_columns(fixture, SCHEMA(T_INT), 1);
  for (int round = 0; round < 20; round++) {
    assert_string_equal(sizes(fixture, table, (GatherSpec){0, {0}, 3, 1000}), "+332");
    assert_string_equal(sizes(fixture, table, (GatherSpec){0, key, 2, 1000}), "+2+221+1");
    assert_string_equal(sizes(fixture, "1|a;2|b;3|c", (GatherSpec){0, {0}, 9, 1}), "+111");
  }
}

static void send(Fixture *fixture, ChunkKind kind, SeracBytes content) {
  Buffer chunk = {.context = fixture->context};
  buffer_append(&chunk, &(uint64_t){kind}, sizeof(uint64_t));
  buffer_append(&chunk, content.data, content.size);
  fixture_add_chunk(fixture, 0, (SeracBytes){chunk.data, chunk.size});
}

/* Plays a function that returns what it is given, in pieces of any size and either form. */
static void echo(Fixture *fixture, Batch sent, const SeracBytes *blocks) {
  for (uint32_t done = 0, kept_rows = 0; done < sent.row_count;) {
    if (kept_rows == 0) {
      kept_rows = block_header(&fixture->arena, *blocks).row_count;
      send(fixture, CHUNK_KEPT, *blocks++);
    }
    uint32_t count = 1 + varied_below(fixture, kept_rows);
    if (varied_below(fixture, 3) == 0) {
      Batch some = batch_slice(&fixture->arena, &sent, done, count);
      send(fixture, CHUNK_ROWS,
           host_rows_write(&fixture->arena, some.columns, some.column_count, count));
    } else {
      Buffer bytes = written(fixture, sent, done, count);
      send(fixture, CHUNK_ARROW, (SeracBytes){bytes.data, bytes.size});
    }
    done += count;
    kept_rows -= count;
  }
}

static void round_trip(Fixture *fixture, uint32_t count) {
  Arena *arena = &fixture->arena;
  Schema schema = varied_schema();
  Batch rows = arrow_draw_rows(fixture, schema, count);
  GatherSpec spec = {1 + varied_below(fixture, schema.count), {0}, 1 + count / 3, SIZE_MAX};
  Operator *gather = gather_create(varied_source(fixture, rows), spec);
  SeracBytes *blocks = ARENA_NEW(arena, SeracBytes, count);
  uint32_t block_count = 0;
  for (const Batch *event = operator_next(gather); event != NULL; event = operator_next(gather)) {
    Vector *block = ARENA_NEW(arena, Vector, 1);
    *block = vector_copy(arena, &event->columns[0], 1);
    blocks[block_count] = vector_value_bytes(block, 0);
    block_count += !vector_is_null(block, 0);
    echo(fixture, gathered(arena, event), blocks);
    block_count = vector_is_null(&event->columns[2], 0) ? block_count : 0;
  }
  Operator *source = arrow_source_create(&fixture->execution, schema, spec.kept_count, 0);
  varied_assert_equal(varied_collect(source), rows);
}

static void kept_columns_rejoin_their_rows(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < 40; round++) {
    fixture->execution.batch_rows = 1 + varied_below(fixture, 100);
    round_trip(fixture, 1 + varied_below(fixture, 300));
  }
}

static void short_round_trip(void *fixture) {
  round_trip(fixture, 8);
}

static void failures_are_clean(void **state) {
  (void)state;
  fixture_fail_each_allocation(short_round_trip);
  fixture_fail_each_call(short_round_trip);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(any_slice_is_imported),
      FIXTURE_TEST(malformed_batches_are_refused),
      FIXTURE_TEST(batches_end_at_limits_and_groups),
      FIXTURE_TEST(kept_columns_rejoin_their_rows),
      cmocka_unit_test(failures_are_clean),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
