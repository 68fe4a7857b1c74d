/* An input is the number of a seed file, then a footer to put after that file's pages. */
#include <stdlib.h>

#include "parquet_files.h"

enum {
  TRAILER_BYTES = 8
};

static SeracBytes bodies[SEED_FILE_COUNT];

void fuzz_make_seeds(Fixture *fixture) {
  for (uint32_t i = 0; i < SEED_FILE_COUNT; i++) {
    SeracBytes file = seed_file(fixture, i);
    size_t size = load32(file.data + file.size - TRAILER_BYTES);
    bodies[i] = (SeracBytes){file.data, file.size - TRAILER_BYTES - size};
    uint8_t *seed = arena_allocate(&fixture->arena, size + 1);
    seed[0] = (uint8_t)i;
    memcpy(seed + 1, file.data + bodies[i].size, size);
    fuzz_add_seed((SeracBytes){seed, size + 1});
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) {
    return 0;
  }
  SeracBytes body = bodies[data[0] % SEED_FILE_COUNT];
  uint32_t trailer[] = {(uint32_t)size - 1, load32("PAR1")};
  size_t file_size = body.size + trailer[0] + sizeof trailer;
  uint8_t *file = malloc(file_size);
  memcpy(mempcpy(mempcpy(file, body.data, body.size), data + 1, trailer[0]), trailer,
         sizeof trailer);
  fuzz_parquet_file((SeracBytes){file, file_size});
  free(file);
  return 0;
}
