/* An input is a cardinality of four bytes, then a blob. The blob's length and checksum are made to
 * fit, or no input would reach the bitmap. A blob that is accepted must keep its promises. */
#include <stdlib.h>

#include "fuzz.h"
#include "iceberg/deletion_vector.h"
#include "vector_writer.h"

static SeracBytes blob;
static uint32_t cardinality;

static void add_seed(Fixture *fixture, Positions positions, bool runs) {
  Buffer written = vector_write(fixture, positions, runs);
  uint8_t *seed = arena_allocate(&fixture->arena, written.size + sizeof cardinality);
  memcpy(seed, &(uint32_t){(uint32_t)positions.count}, sizeof cardinality);
  memcpy(seed + sizeof cardinality, written.data, written.size);
  fuzz_add_seed((SeracBytes){seed, written.size + sizeof cardinality});
}

void fuzz_make_seeds(Fixture *fixture) {
  uint64_t few[] = {0, 1, 2, 65535, 65536, 1 << 20, 1 << 21, 1 << 22, (uint64_t)5 << 32};
  for (int runs = 0; runs < 2; runs++) {
    for (size_t count = 0; count <= COUNT_OF(few); count += 3) {
      add_seed(fixture, (Positions){few, count}, runs);
    }
    add_seed(fixture, positions_draw(fixture, 1, 10), runs);
  }
}

static void parse(void *argument) {
  Fixture *fixture = argument;
  Source source = {.context = fixture->context, .location = "input"};
  PositionSet set = {.words.context = fixture->context};
  deletion_vector_parse(&source, blob, cardinality, &set);
  const PositionWord *words = position_set_words(&set);
  uint64_t found = 0;
  for (size_t i = 0; i < position_set_size(&set); i++) {
    found += (uint64_t)__builtin_popcountll(words[i].bits);
    if (i > 0 && words[i].index <= words[i - 1].index) {
      abort();
    }
  }
  if (found != cardinality) {
    abort();
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size <= sizeof cardinality) {
    return 0;
  }
  cardinality = load32(data);
  size -= sizeof cardinality;
  uint8_t *copy = memcpy(malloc(size), data + sizeof cardinality, size);
  if (size >= 8) {
    vector_seal(copy, size);
  }
  blob = (SeracBytes){copy, size};
  fuzz_run(fuzz_fixture_create(), parse);
  free(copy);
  return 0;
}
