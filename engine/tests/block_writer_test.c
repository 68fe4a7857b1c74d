#include "long_inputs.h"
#include "varied_rows.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exec/shuffle/block.h"
#include "exec/shuffle/block_source.h"
#include "exec/shuffle/block_writer.h"
#include "vector/murmur3.h"
#include "vector/store.h"

static char folder[] = "/tmp/serac-shuffle-XXXXXX";
static char path[sizeof folder + 8];

static int create_folder(void **state) {
  (void)state;
  return mkdtemp(folder) == NULL || snprintf(path, sizeof path, "%s/data", folder) < 0;
}

static int remove_folder(void **state) {
  (void)state;
  unlink(path);
  return rmdir(folder);
}

/* Hashes one column. */
static BlockWriter *hash_writer(Operator *input, uint32_t column, uint32_t partition_count) {
  Expr **key = CONTEXT_NEW(input->context, Expr *, 1);
  *key = expr_column(input->context, input->schema.types[column], column);
  Partitioning partitioning = {PARTITION_HASH, partition_count, .hash_keys = {key, 1}};
  return block_writer_create(input, partitioning, true);
}

static SeracBytes read_output(Fixture *fixture, const int64_t *sizes, uint32_t partition_count) {
  size_t total = 0;
  for (uint32_t i = 0; i < partition_count; i++) {
    total += (size_t)sizes[i];
  }
  uint64_t size = 0;
  assert_true(fixture->host.file_size(fixture, path, &size));
  assert_int_equal(size, total);
  uint8_t *bytes = context_allocate(fixture->context, total);
  FILE *file = fopen(path, "rbe");
  assert_int_equal(fread(bytes, 1, total, file), total);
  assert_int_equal(fclose(file), 0);
  return (SeracBytes){bytes, total};
}

/* Checks that each partition of the file holds just its own rows, in their order. */
static void check_hashed_file(Fixture *fixture, Batch rows, uint32_t key, int32_t partition_count) {
  Operator *input = varied_source(fixture, rows);
  int64_t *sizes = ARENA_NEW(&fixture->arena, int64_t, partition_count);
  block_writer_write_file(hash_writer(input, key, partition_count), path, sizes);
  SeracBytes file = read_output(fixture, sizes, partition_count);
  int32_t *places =
      (int32_t *)murmur3_hash_rows(&fixture->arena, &rows.columns[key], 1, rows.row_count);
  for (uint32_t i = 0; i < rows.row_count; i++) {
    places[i] = (places[i] % partition_count + partition_count) % partition_count;
  }
  uint32_t *selection = ARENA_NEW(&fixture->arena, uint32_t, rows.row_count);
  for (int32_t partition = 0; partition < partition_count; partition++) {
    Batch expected = {rows.columns, rows.column_count, 0, selection};
    for (uint32_t i = 0; i < rows.row_count; i++) {
      selection[expected.row_count] = i;
      expected.row_count += places[i] == partition;
    }
    fixture_add_chunk(fixture, 0, (SeracBytes){file.data, (size_t)sizes[partition]});
    file.data += sizes[partition];
    varied_assert_equal(
        varied_collect(block_source_create(&fixture->execution, input->schema, 0, true)), expected);
  }
}

static void files_hold_each_partitions_rows_in_order(void **state) {
  (void)state;
  static const int32_t partition_counts[] = {1, 2, 3, 200, 1000};
  static const uint32_t row_counts[] = {0, 5, 2000, 20000};
  for (uint32_t seed = 0; seed < 40; seed++) {
    Fixture *fixture = fixture_create();
    fixture->random = seed;
    fixture->execution.batch_rows = seed % 3 == 0 ? 16384 : 40;
    fixture->execution.spill_threshold = seed < 20 ? 0 : 20 << 10;
    Batch rows = varied_rows(fixture, varied_schema(), row_counts[seed % 4]);
    check_hashed_file(fixture, rows, 4 + seed % 11, partition_counts[seed % 5]);
    assert_true(seed < 20 ? fixture->spilled_bytes == 0
                          : fixture->spilled_bytes > 0 || rows.row_count < 2000);
    assert_null(fixture->spill_files);
    fixture_destroy(fixture);
  }
}

/* Rows of one column of strings that differ and do not compress. */
static Batch noise(Fixture *fixture, uint32_t count, uint32_t size) {
  uint8_t *bytes = ARENA_NEW(&fixture->arena, uint8_t, (size_t)count * size);
  for (size_t i = 0; i < (size_t)count * size; i += sizeof(uint64_t)) {
    *(uint64_t *)(bytes + i) = fixture_random(fixture);
  }
  StringView *strings = ARENA_NEW(&fixture->arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    strings[i] = string_view(bytes + (size_t)i * size, size);
  }
  Vector *column = ARENA_NEW(&fixture->arena, Vector, 1);
  *column = vector_flat(T_STRING, strings, NULL);
  return (Batch){column, 1, count, NULL};
}

static void a_large_output_waits_on_disk(void **state) {
  Fixture *fixture = *state;
  check_hashed_file(fixture, noise(fixture, 40000, 1000), 0, 5);
  assert_in_range(fixture->spilled_bytes, 40000000, 41000000);
  assert_null(fixture->spill_files);
}

enum {
  MANY_PARTITIONS = 10000
};

/* Checks that a block's rows are its partition's, and follow those before. Returns their count. */
static uint32_t check_block(Arena *arena, const Operator *input, LongInput size, SeracBlock block,
                            int64_t *next_numbers) {
  Batch rows = block_decode(arena, input->schema, block.bytes);
  const int32_t *hashes =
      (const int32_t *)murmur3_hash_rows(arena, rows.columns, 1, rows.row_count);
  for (uint32_t i = 0; i < rows.row_count; i++) {
    int64_t number = long_input_check_row(&rows, i, size);
    assert_int_equal((hashes[i] % MANY_PARTITIONS + MANY_PARTITIONS) % MANY_PARTITIONS,
                     block.partition);
    assert_true(number >= next_numbers[block.partition]);
    next_numbers[block.partition] = number + 1;
  }
  return rows.row_count;
}

static void ten_thousand_partitions_fit_a_small_budget(void **state) {
  (void)state;
  const LongInput size = {200000, 100, 0};
  for (uint32_t to_file = 0; to_file < 2; to_file++) {
    Fixture *fixture = fixture_create();
    limit_memory(fixture, 4 << 20);
    Operator *input = long_input_source(fixture, size);
    BlockWriter *writer = hash_writer(input, LONG_INPUT_NUMBER, MANY_PARTITIONS);
    int64_t *sizes = CONTEXT_NEW(fixture->context, int64_t, MANY_PARTITIONS);
    int64_t *next_numbers = CONTEXT_NEW(fixture->context, int64_t, MANY_PARTITIONS);
    if (to_file) {
      block_writer_write_file(writer, path, sizes);
    }
    Arena arena = {.context = fixture->context};
    uint32_t rows = 0;
    SeracBlock block;
    for (block_writer_next(writer, &block); block.bytes.size > 0;
         block_writer_next(writer, &block)) {
      rows += check_block(&arena, input, size, block, next_numbers);
      arena_reset(&arena);
    }
    assert_spilled_and_tidy(fixture);
    assert_int_equal(input->metrics->spilled_bytes, fixture->spilled_bytes);
    limit_memory(fixture, 64 << 20);
    const uint8_t *next = to_file ? read_output(fixture, sizes, MANY_PARTITIONS).data : NULL;
    for (block.partition = 0; to_file && block.partition < MANY_PARTITIONS; block.partition++) {
      for (const uint8_t *end = next + sizes[block.partition]; next < end; next += load32(next)) {
        block.bytes = (SeracBytes){next, (size_t)(end - next)};
        rows += check_block(&arena, input, size, block, next_numbers);
        arena_reset(&arena);
      }
    }
    assert_int_equal(rows, size.row_count);
    fixture_destroy(fixture);
  }
}

static void memory_and_blocks_are_bounded(void **state) {
  Fixture *fixture = *state;
  Batch rows = noise(fixture, 60000, 1000);
  int64_t before = context_used_bytes(fixture->context);
  for (uint32_t partition_count = 1; partition_count <= 10000; partition_count *= 10000) {
    BlockWriter *writer = hash_writer(fixture_source(fixture, rows), 0, partition_count);
    uint32_t row_count = 0;
    SeracBlock block;
    for (block_writer_next(writer, &block); block.bytes.size > 0;
         block_writer_next(writer, &block)) {
      assert_in_range(block.bytes.size, 0, (1 << 20) + 2000);
      row_count += load32(block.bytes.data + 4);
    }
    assert_int_equal(row_count, rows.row_count);
  }
  assert_in_range(context_peak_bytes(fixture->context) - before, 0, 40 << 20);
  assert_in_range(context_used_bytes(fixture->context) - before, 0, 8 << 20);
}

enum {
  DEALT_PARTITIONS = 7
};

/* Returns the checksum. */
static uint64_t deal(Fixture *fixture, Batch rows, RowStore *partitions) {
  static const uint32_t first = 3;
  fixture_add_chunk(fixture, 0, (SeracBytes){(const uint8_t *)&first, sizeof first});
  Operator *input = varied_source(fixture, rows);
  BlockWriter *writer = block_writer_create(
      input,
      (Partitioning){PARTITION_ROUND_ROBIN, .partition_count = DEALT_PARTITIONS, .checksum = true},
      false);
  for (uint32_t i = 0; i < DEALT_PARTITIONS; i++) {
    row_store_init(&partitions[i], fixture->context, input->schema);
  }
  SeracBlock block;
  for (block_writer_next(writer, &block); block.bytes.size > 0; block_writer_next(writer, &block)) {
    Batch decoded = block_decode(&fixture->arena, input->schema, block.bytes);
    row_store_append(&partitions[block.partition], &decoded);
  }
  return block_writer_checksum(writer);
}

static void round_robin_is_even_and_ignores_spills_and_the_order_of_rows(void **state) {
  Fixture *fixture = *state;
  const uint32_t count = 100 * DEALT_PARTITIONS;
  uint32_t *reversed = ARENA_NEW(&fixture->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    reversed[i] = count - 1 - i;
  }
  for (uint32_t trial = 0; trial < 120; trial++) {
    Schema schema = {varied_schema().types + trial % 13, trial % 3};
    Batch rows = varied_rows(fixture, schema, count);
    RowStore first[DEALT_PARTITIONS];
    RowStore retry[DEALT_PARTITIONS];
    fixture->execution.spill_threshold = 0;
    uint64_t checksum = deal(fixture, rows, first);
    rows.selection = reversed;
    fixture->execution.spill_threshold = trial % 2;
    assert_int_equal(deal(fixture, rows, retry), checksum);
    for (uint32_t i = 0; i < DEALT_PARTITIONS; i++) {
      assert_int_equal(first[i].row_count, count / DEALT_PARTITIONS);
      varied_assert_equal(row_store_batch(&retry[i]), row_store_batch(&first[i]));
    }
    rows.row_count--;
    assert_int_not_equal(deal(fixture, rows, retry), checksum);
  }
  assert_true(fixture->spilled_bytes > 0);
}

static void write_noise(void *argument) {
  int64_t sizes[2];
  Operator *input = fixture_source(argument, noise(argument, 10000, 16));
  block_writer_write_file(hash_writer(input, 0, 2), path, sizes);
  assert_in_range(sizes[0] + sizes[1], 160000, 161000);
}

static void assert_file_error(Fixture *fixture, const char *cause) {
  const SeracError *error = context_error(fixture->context);
  assert_int_equal(error->kind, SERAC_ERROR_FILE);
  assert_non_null(strstr(error->message, path));
  assert_non_null(strstr(error->message, cause));
}

static void failures_to_write_name_the_path_and_cause(void **state) {
  Fixture *fixture = *state;
  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  (void)signal(SIGXFSZ, SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
  bool written = context_try(fixture->context, write_noise, fixture);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
  assert_false(written);
  assert_file_error(fixture, strerror(EFBIG));

  assert_int_equal(remove_folder(NULL), 0);
  written = context_try(fixture->context, write_noise, fixture);
  assert_int_equal(mkdir(folder, S_IRWXU), 0);
  assert_false(written);
  assert_file_error(fixture, strerror(ENOENT));
}

static void write_through_a_spill_file(void *argument) {
  Fixture *fixture = argument;
  fixture->execution.batch_rows = 10;
  fixture->execution.spill_threshold = 1;
  int64_t sizes[3];
  Operator *input = long_input_source(fixture, (LongInput){30, 20, 0});
  block_writer_write_file(hash_writer(input, LONG_INPUT_NUMBER, 3), path, sizes);
  fixture_add_chunk(fixture, 0, read_output(fixture, sizes, 3));
  Operator *reader = block_source_create(&fixture->execution, input->schema, 0, true);
  assert_int_equal(varied_collect(reader).row_count, 30);
  assert_spilled_and_tidy(fixture);
}

static void each_allocation_read_and_write_may_fail_or_be_cancelled(void **state) {
  (void)state;
  fixture_fail_each_allocation(write_noise);
  fixture_fail_each_allocation(write_through_a_spill_file);
  fixture_fail_each_call(write_through_a_spill_file);
  cancel_at_each_spill_call(write_through_a_spill_file);
}

static bool (*read_faithfully)(void *, uint32_t, uint64_t, size_t, uint8_t *);

static bool read_damaged(void *state, uint32_t file, uint64_t offset, size_t size,
                         uint8_t *destination) {
  bool success = read_faithfully(state, file, offset, size, destination);
  memset(destination + size / 4, 0xFF, size - size / 4);
  return success;
}

static void a_damaged_spill_file_is_an_error(void **state) {
  Fixture *fixture = *state;
  read_faithfully = fixture->host.spill_read;
  fixture->host.spill_read = read_damaged;
  assert_false(context_try(fixture->context, write_through_a_spill_file, fixture));
  assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_FILE);
  assert_non_null(strstr(context_error(fixture->context)->message, "spill file"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(files_hold_each_partitions_rows_in_order),
      FIXTURE_TEST(a_large_output_waits_on_disk),
      cmocka_unit_test(ten_thousand_partitions_fit_a_small_budget),
      FIXTURE_TEST(memory_and_blocks_are_bounded),
      FIXTURE_TEST(round_robin_is_even_and_ignores_spills_and_the_order_of_rows),
      FIXTURE_TEST(failures_to_write_name_the_path_and_cause),
      cmocka_unit_test(each_allocation_read_and_write_may_fail_or_be_cancelled),
      FIXTURE_TEST(a_damaged_spill_file_is_an_error),
  };
  return cmocka_run_group_tests(tests, create_folder, remove_folder);
}
