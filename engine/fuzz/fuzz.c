#include "fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static SeracBytes served;

void fuzz_add_seed(SeracBytes seed) {
  static uint32_t count;
  const char *folder = getenv("SERAC_FUZZ_SEEDS");
  if (folder == NULL) {
    return;
  }
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/seed-%u", folder, count++);
  FILE *file = fopen(path, "wb");
  if (file == NULL || fwrite(seed.data, 1, seed.size, file) != seed.size || fclose(file) != 0) {
    perror(path);
    abort();
  }
}

Fixture *fuzz_fixture_create(void) {
  Fixture *fixture = fixture_create();
  fixture->budget_bytes = 64 << 20;
  return fixture;
}

static bool served_size(void *state, const char *location, uint64_t *size) {
  (void)state;
  (void)location;
  *size = served.size;
  return true;
}

/* A read past the end is the engine's fault, and is left for AddressSanitizer to report. */
static bool served_read(void *state, const char *location, uint64_t offset, size_t size,
                        uint8_t *destination) {
  (void)state;
  (void)location;
  memcpy(destination, served.data + offset, size);
  return true;
}

void fuzz_serve_file(Fixture *fixture, SeracBytes file) {
  served = file;
  fixture->host.file_size = served_size;
  fixture->host.file_read = served_read;
}

void fuzz_run(Fixture *fixture, void (*body)(void *fixture)) {
  if (!context_try(fixture->context, body, fixture)) {
    const SeracError *error = context_error(fixture->context);
    if (error->kind != SERAC_ERROR_FILE && error->kind != SERAC_ERROR_ARGUMENT &&
        error->kind != SERAC_ERROR_MEMORY) {
      (void)fprintf(stderr, "unexpected error: %s\n", error->message);
      abort();
    }
  }
  fixture_destroy(fixture);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
  static Fixture *fixture;
  (void)argument_count;
  (void)arguments;
  fixture = fixture_create();
  fuzz_make_seeds(fixture);
  return 0;
}
