#include "varied_rows.h"

#include <xxhash.h>

#include "base/cpu.h"
#include "exec/shuffle/block.h"
#include "exec/shuffle/block_source.h"
#include "vector/store.h"

/* Encodes into an allocation of its own, so that AddressSanitizer sees reads beyond it. */
static SeracBytes encode(Fixture *fixture, Batch rows, bool compress) {
  Context *context = fixture->context;
  BlockOutput output = {.bytes.context = context, .scratch.context = context, .compress = compress};
  SeracBytes block = block_encode(&output, &rows);
  block.data = memcpy(context_allocate(context, block.size), block.data, block.size);
  buffer_release(&output.bytes);
  arena_release(&output.scratch);
  return block;
}

static void random_rows_survive_and_vector_code_writes_the_same_bytes(void **state) {
  (void)state;
  for (uint32_t seed = 0; seed < 500; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    uint32_t count =
        seed % 100 == 0 ? BLOCK_MAX_ROWS : 1 + varied_below(fixture, seed % 3 ? 700 : 20);
    Batch rows = varied_rows(fixture, varied_schema(), count);
    Batch disguised = varied_disguise(fixture, &fixture->arena, rows);
    cpu_allow_simd(false);
    SeracBytes portable = encode(fixture, disguised, seed % 2);
    cpu_allow_simd(true);
    SeracBytes block = encode(fixture, disguised, seed % 2);
    assert_int_equal(block.size, portable.size);
    assert_memory_equal(block.data, portable.data, block.size);
    assert_int_equal(load32(block.data), block.size);
    assert_int_equal(load32(block.data + 4), count);
    varied_assert_equal(block_decode(&fixture->arena, varied_schema(), block), rows);
    fixture_destroy(fixture);
  }
}

enum {
  SIZED_ROWS = 4096,
  SIZE_SLACK = 40 /* the header, the checksum and a column's few bytes */
};

static size_t encoded_size(Fixture *fixture, Vector column, bool compress) {
  return encode(fixture, (Batch){&column, 1, SIZED_ROWS, NULL}, compress).size;
}

static void integers_take_only_the_bits_they_need(void **state) {
  Fixture *fixture = *state;
  int64_t *values = ARENA_NEW(&fixture->arena, int64_t, SIZED_ROWS);
  uint8_t *nulls = arena_allocate_zeroed(&fixture->arena, SIZED_ROWS);
  Vector column = vector_flat(T_LONG, values, nulls);
  for (uint32_t i = 0; i < SIZED_ROWS; i++) {
    values[i] = -123456789;
  }
  assert_in_range(encoded_size(fixture, column, false), 0, SIZE_SLACK);
  for (uint32_t i = 1; i < SIZED_ROWS; i++) {
    values[i] = values[i - 1] + 1000 + varied_below(fixture, 4);
  }
  assert_in_range(encoded_size(fixture, column, false), 0, SIZED_ROWS * 2 / 8 + SIZE_SLACK);
  for (uint32_t i = 0; i < SIZED_ROWS; i++) {
    nulls[i] = i % 2;
    values[i] = nulls[i] ? (int64_t)fixture_random(fixture) : 1000000 + varied_below(fixture, 64);
  }
  assert_in_range(encoded_size(fixture, column, false), 0, SIZED_ROWS * 4 / 8 + SIZE_SLACK);
}

static void repeated_strings_become_a_dictionary(void **state) {
  Fixture *fixture = *state;
  Batch words = fixture_batch(fixture, SCHEMA(T_STRING), "a;bb;ccc;a rather long one");
  uint32_t *picks = ARENA_NEW(&fixture->arena, uint32_t, SIZED_ROWS);
  for (uint32_t i = 0; i < SIZED_ROWS; i++) {
    picks[i] = varied_below(fixture, 4);
  }
  Vector column = vector_take(&fixture->arena, words.columns, picks, SIZED_ROWS);
  SeracBytes block = encode(fixture, (Batch){&column, 1, SIZED_ROWS, NULL}, false);
  assert_in_range(block.size, 0, SIZED_ROWS * 2 / 8 + 2 * SIZE_SLACK);
  const Vector *decoded = block_decode(&fixture->arena, SCHEMA(T_STRING), block).columns;
  assert_int_equal(decoded->form, VECTOR_DICTIONARY);
  assert_int_equal(decoded->entry_count, 4);
}

static void payloads_are_compressed_only_when_asked_and_worth_it(void **state) {
  Fixture *fixture = *state;
  double *values = ARENA_NEW(&fixture->arena, double, SIZED_ROWS);
  Vector column = vector_flat(T_DOUBLE, values, NULL);
  for (uint32_t i = 0; i < SIZED_ROWS; i++) {
    values[i] = i % 10;
  }
  size_t raw = encoded_size(fixture, column, false);
  assert_in_range(raw, sizeof *values * SIZED_ROWS, sizeof *values * SIZED_ROWS + SIZE_SLACK);
  assert_in_range(encoded_size(fixture, column, true), 0, raw / 10);
  for (uint32_t i = 0; i < SIZED_ROWS; i++) {
    values[i] = (double)fixture_random(fixture);
  }
  assert_int_equal(encoded_size(fixture, column, true), raw);
}

typedef struct {
  Fixture *fixture;
  Schema schema;
  SeracBytes block;
} Reading;

/* Decodes a block and touches every value. */
static void read_block(void *argument) {
  Reading *reading = argument;
  arena_reset(&reading->fixture->arena);
  Batch rows = block_decode(&reading->fixture->arena, reading->schema, reading->block);
  RowStore store;
  row_store_init(&store, reading->fixture->context, reading->schema);
  row_store_append(&store, &rows);
  row_store_release(&store);
}

static bool is_refused(Fixture *fixture, Schema schema, SeracBytes block) {
  if (context_try(fixture->context, read_block, &(Reading){fixture, schema, block})) {
    return false;
  }
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_BLOCK);
  return true;
}

static void any_changed_byte_or_cut_is_noticed(void **state) {
  Fixture *fixture = *state;
  SeracBytes block = encode(fixture, varied_rows(fixture, varied_schema(), 30), true);
  uint8_t *bytes = (uint8_t *)block.data;
  for (size_t i = 0; i < block.size; i++) {
    uint8_t flip = 1U << varied_below(fixture, 8);
    bytes[i] ^= flip;
    assert_true(is_refused(fixture, varied_schema(), block));
    bytes[i] ^= flip;
    assert_true(is_refused(fixture, varied_schema(), (SeracBytes){bytes, i}));
  }
  assert_false(is_refused(fixture, varied_schema(), block));
}

static void damage_under_a_good_checksum_stays_in_bounds(void **state) {
  (void)state;
  uint32_t refusals = 0;
  for (uint32_t seed = 0; seed < 300; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    Schema schema = {varied_schema().types + seed % varied_schema().count, 1};
    Batch rows = varied_rows(fixture, schema, 1 + varied_below(fixture, 100));
    SeracBytes block = encode(fixture, rows, true);
    uint8_t *bytes = context_allocate(fixture->context, block.size);
    uint32_t covered = (uint32_t)block.size - BLOCK_CHECKSUM_BYTES;
    for (uint32_t trial = 0; trial < 100; trial++) {
      memcpy(bytes, block.data, block.size);
      for (uint32_t change = 0; change <= trial % 3; change++) {
        uint32_t place = varied_below(fixture, trial % 2 ? covered : MIN(covered, 16));
        bytes[place] = (uint8_t)(fixture_random(fixture) >> (56 + varied_below(fixture, 8)));
      }
      uint32_t checksum = (uint32_t)XXH3_64bits(bytes, covered);
      memcpy(bytes + covered, &checksum, sizeof checksum);
      refusals += is_refused(fixture, schema, (SeracBytes){bytes, block.size});
    }
    fixture_destroy(fixture);
  }
  assert_in_range(refusals, 1000, 29000);
}

/* Queues the rows on input 0 as blocks of up to `most` rows, in chunks of any number of blocks. */
static void queue_blocks(Fixture *fixture, Batch rows, uint32_t most) {
  Buffer chunk = {.context = fixture->context};
  buffer_reserve(&chunk, 0);
  for (uint32_t done = 0, count = 0; done < rows.row_count; done += count) {
    count = 1 + varied_below(fixture, varied_below(fixture, 2) ? most : 3);
    count = MIN(count, rows.row_count - done);
    SeracBytes block = encode(fixture, batch_slice(&fixture->arena, &rows, done, count), true);
    memcpy(buffer_extend(&chunk, block.size), block.data, block.size);
    while (varied_below(fixture, 3) == 0) {
      fixture_add_chunk(fixture, 0, (SeracBytes){chunk.data, chunk.size});
      chunk.size = 0;
    }
  }
  fixture_add_chunk(fixture, 0, (SeracBytes){chunk.data, chunk.size});
}

static void the_source_keeps_order_at_any_batch_size(void **state) {
  Fixture *fixture = *state;
  static const uint32_t batch_rows[] = {1, 2, 100, 1024, 65536};
  for (uint32_t i = 0; i < 2 * COUNT_OF(batch_rows); i++) {
    Schema schema = i % 2 ? varied_schema() : (Schema){0};
    fixture->execution.batch_rows = batch_rows[i / 2];
    Batch rows = varied_rows(fixture, schema, 5000);
    queue_blocks(fixture, rows, 1500);
    varied_assert_equal(varied_collect(block_source_create(&fixture->execution, schema, 0, true)),
                        rows);
  }
}

static void the_source_merges_tiny_blocks(void **state) {
  Fixture *fixture = *state;
  Schema schema = SCHEMA(T_LONG, T_STRING);
  queue_blocks(fixture, varied_rows(fixture, schema, 3000), 3);
  Operator *source = block_source_create(&fixture->execution, schema, 0, true);
  uint32_t batches = 0;
  while (operator_next(source) != NULL) {
    batches++;
  }
  assert_int_equal(batches, 3);
  assert_int_equal(source->metrics->rows, 3000);
}

static void run_round_trip(void *argument) {
  Fixture *fixture = argument;
  Schema schema = SCHEMA(T_STRING, T_DOUBLE, T_DECIMAL(38, 0));
  Batch rows = varied_rows(fixture, schema, 800);
  queue_blocks(fixture, rows, 600);
  varied_assert_equal(varied_collect(block_source_create(&fixture->execution, schema, 0, true)),
                      rows);
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(run_round_trip);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_rows_survive_and_vector_code_writes_the_same_bytes),
      FIXTURE_TEST(integers_take_only_the_bits_they_need),
      FIXTURE_TEST(repeated_strings_become_a_dictionary),
      FIXTURE_TEST(payloads_are_compressed_only_when_asked_and_worth_it),
      FIXTURE_TEST(any_changed_byte_or_cut_is_noticed),
      cmocka_unit_test(damage_under_a_good_checksum_stays_in_bounds),
      FIXTURE_TEST(the_source_keeps_order_at_any_batch_size),
      FIXTURE_TEST(the_source_merges_tiny_blocks),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
