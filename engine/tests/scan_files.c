#include "scan_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void remove_file(void *path) {
  unlink(path);
}

void save_at(Fixture *fixture, const char *path, SeracBytes bytes) {
  context_defer(fixture->context, remove_file, (void *)path);
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
  assert_int_equal(fclose(file), 0);
}

const char *save_temporary(Fixture *fixture, SeracBytes bytes) {
  static const char pattern[] = P_tmpdir "/serac-test-XXXXXX";
  char *path = memcpy(context_allocate(fixture->context, sizeof pattern), pattern, sizeof pattern);
  assert_int_equal(close(mkstemp(path)), 0);
  save_at(fixture, path, bytes);
  return path;
}
