/* An input is the number of a seed file, then bytes to lay over that file's pages and indexes. The
 * footer stays whole, so every input reaches the decoders. */
#include <stdlib.h>

#include "parquet_files.h"

enum {
  TRAILER_BYTES = 8
};

static SeracBytes files[SEED_FILE_COUNT];

static size_t body_size(SeracBytes file) {
  return file.size - TRAILER_BYTES - load32(file.data + file.size - TRAILER_BYTES);
}

void fuzz_make_seeds(Fixture *fixture) {
  for (uint32_t i = 0; i < SEED_FILE_COUNT; i++) {
    files[i] = seed_file(fixture, i);
    size_t size = body_size(files[i]);
    uint8_t *seed = arena_allocate(&fixture->arena, size + 1);
    seed[0] = (uint8_t)i;
    memcpy(seed + 1, files[i].data, size);
    fuzz_add_seed((SeracBytes){seed, size + 1});
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) {
    return 0;
  }
  SeracBytes original = files[data[0] % SEED_FILE_COUNT];
  uint8_t *file = memcpy(malloc(original.size), original.data, original.size);
  memcpy(file, data + 1, MIN(size - 1, body_size(original)));
  fuzz_parquet_file((SeracBytes){file, original.size});
  free(file);
  return 0;
}
