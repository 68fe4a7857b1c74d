/* An input is an Arrow batch of nested columns. Every value of one that is accepted is read. */
#include "arrow_chunks.h"
#include "fuzz.h"
#include "vector/arrow_import.h"
#include "vector/nested.h"

static SeracBytes input;

void fuzz_make_seeds(Fixture *fixture) {
  for (uint32_t count = 1; count < 12; count += 2) {
    Buffer seed = {.context = fixture->context};
    Batch rows = arrow_draw_rows(fixture, arrow_nested_schema(), count + 3);
    arrow_write(fixture, &seed, rows, 3, count);
    fuzz_add_seed((SeracBytes){seed.data, seed.size});
  }
}

static void parse(void *argument) {
  Fixture *fixture = argument;
  Buffer chunk = {.context = fixture->context};
  buffer_append(&chunk, input.data, input.size);
  Batch rows =
      arrow_import(&fixture->arena, arrow_nested_schema(), (SeracBytes){chunk.data, chunk.size});
  batch_pack(&fixture->arena, &rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input = (SeracBytes){data, size};
  fuzz_run(fuzz_fixture_create(), parse);
  return 0;
}
