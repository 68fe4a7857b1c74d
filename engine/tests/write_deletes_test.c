/* Rows on their way to position delete files and deletion vectors. */
#include "iceberg/deletion_vector.h"
#include "iceberg/deletion_vector_writer.h"
#include "iceberg/scan/delete_reader.h"
#include "vector/packed.h"
#include "vector_writer.h"
#include "write_support.h"

static const Type PARTITION_FIELDS[] = {{.kind = TYPE_STRING}};
static const Type PARTITION = {.kind = TYPE_STRUCT, .child_count = 1, .children = PARTITION_FIELDS};

/* Each row is a value to write, an operation, a file, a position, a spec and a partition value. */
static const char CHANGES[] = "null|1|file b|70|0|x;null|1|file a|9|0|x;7|3|null|null|null|null;"
                              "null|1|file c|1|0|null;null|1|file b|2|0|x;8|4|file b|2|0|x;"
                              "null|1|file d|5|1|x;null|1|file a|9|0|x";

static Operator *changes(Fixture *fixture, const char *table) {
  Batch rows =
      fixture_batch(fixture, SCHEMA(T_LONG, T_INT, T_STRING, T_LONG, T_INT, T_STRING), table);
  Vector *last = (Vector *)&rows.columns[5];
  *last = pack_structs(&fixture->arena, PARTITION, last, NULL, rows.row_count);
  fixture->execution.batch_rows = 3;
  return fixture_source(fixture, rows);
}

static WriteSetup *delta_setup(Fixture *fixture, bool vectors) {
  WriteSetup *setup = write_setup(fixture);
  write_setup_data(setup, SCHEMA(T_LONG));
  write_setup_deletes(setup, 2, vectors);
  setup->write.has_operation_column = true;
  setup->write.operation_column = 1;
  return setup;
}

static void add_earlier(Fixture *fixture, Positions positions) {
  Buffer blob = vector_write(fixture, positions, false);
  uint8_t *chunk = ARENA_NEW(&fixture->arena, uint8_t, sizeof(uint64_t) + blob.size);
  memcpy(chunk, &(uint64_t){positions.count}, sizeof(uint64_t));
  memcpy(chunk + sizeof(uint64_t), blob.data, blob.size);
  fixture_add_chunk(fixture, WRITE_EARLIER_INPUT,
                    (SeracBytes){chunk, sizeof(uint64_t) + blob.size});
}

/* For the second data file, in the order of partitions and paths. */
static void add_earlier_to_second(Fixture *fixture) {
  fixture_add_chunk(fixture, WRITE_EARLIER_INPUT, (SeracBytes){(const uint8_t *)"", 0});
  add_earlier(fixture, (Positions){(uint64_t[]){3, 9, 1000}, 3});
}

static void assert_deletes(Fixture *fixture, const WrittenFile *file, int32_t spec_id,
                           const char *partition, const char *expected) {
  assert_int_equal(file->start->kind, SERAC__OUTPUT_START__KIND__POSITION_DELETES);
  assert_int_equal(file->start->spec_id, spec_id);
  assert_string_equal(written_partition(fixture, file, SCHEMA(T_STRING)), partition);
  const char *path = written_path(fixture, file);
  DeleteReader *reader = delete_reader_create(fixture->context, (KeyColumns){0});
  fixture->execution.batch_rows = 1024;
  delete_reader_open(reader, &(DeleteFile){.location = path, .local_path = path}, (KeyIds){0});
  Batch rows;
  assert_true(delete_reader_next(reader, &rows));
  assert_string_equal(fixture_format(fixture, &rows), expected);
  assert_false(delete_reader_next(reader, &rows));
}

static void assert_vector(Fixture *fixture, SeracBytes blob, Positions expected) {
  PositionSet set = {.words.context = fixture->context};
  deletion_vector_parse(&(Source){.context = fixture->context, .location = "a test's vector"}, blob,
                        expected.count, &set);
  size_t found = 0;
  for (size_t i = 0; i < position_set_size(&set); i++) {
    PositionWord word = position_set_words(&set)[i];
    for (; word.bits != 0; word.bits &= word.bits - 1) {
      assert_int_equal(word.index * 64 + (uint64_t)__builtin_ctzll(word.bits),
                       expected.items[found++]);
    }
  }
  assert_int_equal(found, expected.count);
}

static void deletes_of_a_partition_share_a_sorted_file(void **state) {
  Fixture *fixture = *state;
  const Written *written = write_run(delta_setup(fixture, false), changes(fixture, CHANGES));
  assert_int_equal(written->count, 4);
  assert_int_equal(written->files[0].end->row_count, 2);
  assert_deletes(fixture, &written->files[1], 0, "x", "file a|9;file b|2;file b|70");
  assert_int_equal(written->files[1].start->n_data_files, 2);
  assert_deletes(fixture, &written->files[2], 0, "null", "file c|1");
  assert_deletes(fixture, &written->files[3], 1, "x", "file d|5");
}

static void deletes_of_a_data_file_join_its_earlier_ones(void **state) {
  Fixture *fixture = *state;
  WriteSetup *setup = delta_setup(fixture, false);
  setup->deletes.by_file = true;
  add_earlier_to_second(fixture);
  const Written *written = write_run(setup, changes(fixture, CHANGES));
  assert_int_equal(written->count, 5);
  assert_deletes(fixture, &written->files[1], 0, "x", "file a|9");
  assert_deletes(fixture, &written->files[2], 0, "x",
                 "file b|2;file b|3;file b|9;file b|70;file b|1000");
}

static void vectors_join_earlier_ones(void **state) {
  Fixture *fixture = *state;
  add_earlier_to_second(fixture);
  const Written *written = write_run(delta_setup(fixture, true), changes(fixture, CHANGES));
  assert_int_equal(written->count, 5);
  const WrittenFile *vector = &written->files[2];
  assert_int_equal(vector->start->kind, SERAC__OUTPUT_START__KIND__DELETION_VECTOR);
  assert_memory_equal(vector->start->data_files->data, "file b", 6);
  assert_int_equal(vector->end->row_count, 5);
  assert_vector(fixture, (SeracBytes){vector->bytes, vector->size},
                (Positions){(uint64_t[]){2, 3, 9, 70, 1000}, 5});
}

static void spill_after_each_batch(void *state) {
  Fixture *fixture = state;
  fixture->execution.spill_threshold = 1;
  deletes_of_a_data_file_join_its_earlier_ones(&state);
  assert_true(fixture->spilled_bytes > 0);
}

static void spilled_positions_are_written_alike(void **state) {
  Fixture *fixture = *state;
  spill_after_each_batch(fixture);
  deletes_of_a_partition_share_a_sorted_file(state);
  vectors_join_earlier_ones(state);
  assert_null(fixture->spill_files);
  fixture_fail_each_allocation(spill_after_each_batch);
}

static void positions_come_in_any_order_and_files_roll(void **state) {
  enum {
    COUNT = 20011 /* a prime */
  };
  Fixture *fixture = *state;
  int64_t *positions = ARENA_NEW(&fixture->arena, int64_t, COUNT);
  for (int64_t i = 0; i < COUNT; i++) {
    positions[i] = i * 7919 % COUNT * 5;
  }
  Vector columns[] = {vector_constant(&fixture->arena, T_STRING, (SeracBytes){(uint8_t *)"f", 1}),
                      vector_flat(T_LONG, positions, NULL),
                      vector_constant(&fixture->arena, T_INT, (SeracBytes){(uint8_t *)"\0\0\0", 4}),
                      vector_constant(&fixture->arena, PARTITION, (SeracBytes){0})};
  WriteSetup *setup = write_setup(fixture);
  write_setup_deletes(setup, 0, false);
  setup->deletes.target_bytes = 1;
  const Written *written =
      write_run(setup, fixture_source(fixture, (Batch){columns, 4, COUNT, NULL}));
  assert_int_equal(written->count, 21);
  for (uint64_t i = 0; i < written->count; i++) {
    const Serac__OutputEnd *end = written->files[i].end;
    assert_int_equal(end->row_count, MIN(COUNT - i * 1000, 1000));
    assert_int_equal(load64(end->leaves[1]->lowest.data), i * 5000);
    assert_int_equal(load64(end->leaves[1]->highest.data), i * 5000 + (end->row_count - 1) * 5);
  }
}

static void every_kind_of_container_is_written(void **state) {
  Fixture *fixture = *state;
  const uint64_t gaps[] = {100, 200000, (uint64_t)1 << 32};
  Buffer blob = {.context = fixture->context};
  for (uint32_t round = 1; round < 19; round++) {
    Positions positions = positions_draw(fixture, round, gaps[round % COUNT_OF(gaps)]);
    PositionSet set = {.words.context = fixture->context};
    for (size_t i = 0; i < positions.count; i++) {
      position_set_add(&set, positions.items[i]);
    }
    assert_int_equal(deletion_vector_write(&set, &blob), positions.count);
    assert_vector(fixture, (SeracBytes){blob.data, blob.size}, positions);
  }
}

typedef struct {
  Fixture *fixture;
  const char *table;
} Attempt;

static void attempt_changes(void *argument) {
  const Attempt *attempt = argument;
  write_run(delta_setup(attempt->fixture, true), changes(attempt->fixture, attempt->table));
}

static void malformed_rows_are_refused(void **state) {
  (void)state;
  static const char *const tables[] = {"1|2|f|1|0|x",    "1|null|f|1|0|x", "1|1|f|-1|0|x",
                                       "1|1|f|null|0|x", "1|1|null|1|0|x", "1|1|f|1|null|x"};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    Fixture *fixture = fixture_create();
    assert_false(context_try(fixture->context, attempt_changes, &(Attempt){fixture, tables[i]}));
    assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_PLAN);
    fixture_destroy(fixture);
  }
}

static void write_both_kinds(void *fixture) {
  for (int vectors = 0; vectors < 2; vectors++) {
    WriteSetup *setup = delta_setup(fixture, vectors);
    setup->deletes.by_file = true;
    add_earlier_to_second(fixture);
    write_run(setup, changes(fixture, CHANGES));
  }
}

static void every_failure_is_clean(void **state) {
  (void)state;
  fixture_fail_each_allocation(write_both_kinds);
  fixture_fail_each_call(write_both_kinds);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(deletes_of_a_partition_share_a_sorted_file),
      FIXTURE_TEST(deletes_of_a_data_file_join_its_earlier_ones),
      FIXTURE_TEST(vectors_join_earlier_ones),
      FIXTURE_TEST(spilled_positions_are_written_alike),
      FIXTURE_TEST(positions_come_in_any_order_and_files_roll),
      FIXTURE_TEST(every_kind_of_container_is_written),
      cmocka_unit_test(malformed_rows_are_refused),
      cmocka_unit_test(every_failure_is_clean),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
