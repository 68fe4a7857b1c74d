/* Deletion vectors, whole and damaged, read from files. */
#include "iceberg/scan/delete_reader.h"
#include "scan_files.h"
#include "vector_writer.h"

typedef struct {
  DeleteReader *reader;
  DeleteFile file;
  PositionSet set;
} Read;

static uint64_t few[] = {0, 1, 2, 63, 64, 65535, 65536, 1 << 20, 1 << 21, (uint64_t)5 << 32};
static const Positions FEW = {few, COUNT_OF(few)};

static void read_vector(void *argument) {
  Read *read = argument;
  read->set.words.size = 0;
  delete_reader_vector(read->reader, &read->file, &read->set);
}

static Read saved(Fixture *fixture, Buffer blob, uint64_t cardinality) {
  const char *path = save_temporary(fixture, (SeracBytes){blob.data, blob.size});
  return (Read){delete_reader_create(fixture->context, (KeyColumns){0}),
                {path, path, true, {0, blob.size}, cardinality},
                {.words.context = fixture->context}};
}

static void assert_holds(const PositionSet *set, Positions expected) {
  size_t found = 0;
  for (size_t i = 0; i < position_set_size(set); i++) {
    PositionWord word = position_set_words(set)[i];
    for (; word.bits != 0; word.bits &= word.bits - 1) {
      assert_true(found < expected.count);
      assert_int_equal(word.index * 64 + (uint64_t)__builtin_ctzll(word.bits),
                       expected.items[found++]);
    }
  }
  assert_int_equal(found, expected.count);
}

static void assert_fails(Fixture *fixture, Read read, const char *cause) {
  assert_false(context_try(fixture->context, read_vector, &read));
  const SeracError *error = context_error(fixture->context);
  assert_int_equal(error->kind, SERAC_ERROR_FILE);
  if (strstr(error->message, cause) == NULL || strstr(error->message, read.file.location) == NULL) {
    fail_msg("expected the file and '%s': %s", cause, error->message);
  }
}

static void every_kind_of_container_is_read(void **state) {
  Fixture *fixture = *state;
  const uint64_t gaps[] = {100, 200000, (uint64_t)1 << 32};
  for (uint32_t round = 0; round < 18; round++) {
    Positions positions = positions_draw(fixture, round, gaps[round % COUNT_OF(gaps)]);
    Read read = saved(fixture, vector_write(fixture, positions, round % 2), positions.count);
    read_vector(&read);
    assert_holds(&read.set, positions);
  }
}

static void vectors_in_one_file_are_told_apart_by_offset(void **state) {
  Fixture *fixture = *state;
  Buffer file = vector_write(fixture, (Positions){few, 3}, false);
  Buffer second = vector_write(fixture, (Positions){few + 3, 3}, false);
  size_t offset = file.size;
  memcpy(buffer_extend(&file, second.size), second.data, second.size);
  Read read = saved(fixture, file, 3);
  read.file.local_path = NULL;
  read.file.vector = (ByteRange){offset, second.size};
  read_vector(&read);
  assert_holds(&read.set, (Positions){few + 3, 3});
  read.file.vector = (ByteRange){0, offset};
  read_vector(&read);
  assert_holds(&read.set, (Positions){few, 3});
}

static void what_the_manifest_says_is_checked(void **state) {
  Fixture *fixture = *state;
  Buffer blob = vector_write(fixture, FEW, true);
  assert_fails(fixture, saved(fixture, blob, FEW.count - 1), "number of positions");
  assert_fails(fixture, saved(fixture, blob, FEW.count + 1), "number of positions");
  Read read = saved(fixture, blob, FEW.count);
  read.file.vector = (ByteRange){0, blob.size - 1};
  assert_fails(fixture, read, "length");
  read.file.vector = (ByteRange){1, blob.size};
  assert_fails(fixture, read, "does not hold");
  read.file.vector = (ByteRange){UINT64_MAX, 16};
  assert_fails(fixture, read, "does not hold");
  read.file.vector = (ByteRange){0, (uint64_t)1 << 31};
  assert_fails(fixture, read, "limit of 2 GiB");
}

static void any_changed_byte_is_noticed(void **state) {
  Fixture *fixture = *state;
  Buffer blob = vector_write(fixture, FEW, true);
  for (size_t i = 0; i < blob.size; i++) {
    blob.data[i] ^= 4;
    const char *cause = i < 4 ? "length" : i < 8 ? "magic" : "checksum";
    assert_fails(fixture, saved(fixture, blob, FEW.count), cause);
    blob.data[i] ^= 4;
  }
}

static void a_malformed_bitmap_with_a_good_checksum_is_refused(void **state) {
  Fixture *fixture = *state;
  size_t size = vector_write(fixture, FEW, true).size;
  for (size_t kept = 12; kept < size; kept++) {
    Buffer blob = vector_write(fixture, FEW, true);
    blob.size = kept;
    vector_seal(blob.data, blob.size);
    assert_fails(fixture, saved(fixture, blob, FEW.count), "cut short");
  }
  Buffer repeating = vector_write(fixture, (Positions){(uint64_t[]){7, 7}, 2}, false);
  assert_fails(fixture, saved(fixture, repeating, 2), "out of order");
  Buffer overlong = vector_write(fixture, (Positions){(uint64_t[]){65534, 65535}, 2}, true);
  overlong.data[overlong.size - 8]++; /* the run's start */
  vector_seal(overlong.data, overlong.size);
  assert_fails(fixture, saved(fixture, overlong, 2), "malformed container");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(every_kind_of_container_is_read),
      FIXTURE_TEST(vectors_in_one_file_are_told_apart_by_offset),
      FIXTURE_TEST(what_the_manifest_says_is_checked),
      FIXTURE_TEST(any_changed_byte_is_noticed),
      FIXTURE_TEST(a_malformed_bitmap_with_a_good_checksum_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
