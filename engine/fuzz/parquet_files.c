#include "parquet_files.h"

#include "scan_natural.h"
#include "scan_nested_table.h"
#include "scan_table.h"
#include "scan_text.h"
#include "scan_variant_file.h"

enum {
  SEED_ROWS = 12,
  MOST_BATCHES = 16, /* since a few bytes can declare billions of rows */
  VARIANT_SEEDS = 4,
};

SeracBytes seed_file(Fixture *fixture, uint32_t number) {
  Buffer file;
  if (number < VARIANT_SEEDS) {
    VariantFile variants = variant_file();
    variants.columns[number].dictionary_pages = 2;
    file = variant_file_write(fixture, variants);
  } else if (number % 2 == 0) {
    NestedTable table = nested_table(fixture, SEED_ROWS);
    table.layout.page_rows = SEED_ROWS / 2;
    file = parquet_write(fixture, table.leaves, table.layout);
  } else {
    RandomTable table = random_table(fixture, SEED_ROWS);
    uint32_t skipped = number / 2 % (table.rows.column_count - 1);
    table.rows = (Batch){table.rows.columns + skipped, 2, SEED_ROWS, NULL};
    table.layout.columns += skipped;
    table.layout.group_rows = 0;
    table.layout.page_rows = SEED_ROWS / 2;
    table.layout.page_checksums = false;
    table.layout.bloom_filters = number % 16 == 1;
    table.layout.codec = number % 3 == 0 ? table.layout.codec : CODEC_NONE;
    file = parquet_write(fixture, table.rows, table.layout);
  }
  return (SeracBytes){file.data, file.size};
}

static void drain(Fixture *fixture, Operator *scan) {
  Buffer text = {.context = fixture->context};
  const Batch *batch = NULL;
  for (int i = 0; i < MOST_BATCHES && (batch = operator_next(scan)) != NULL; i++) {
    for (uint32_t cell = 0; cell < batch->row_count * batch->column_count; cell++) {
      nested_text(&fixture->arena, &batch->columns[cell % batch->column_count],
                  cell / batch->column_count, &text);
    }
  }
}

static void scan_twice(void *state) {
  Fixture *fixture = state;
  fixture->execution.batch_rows = 7;
  ScanSetup *setup = scan_natural(fixture, "input");
  drain(fixture, scan_setup_start(setup));
  if (setup->request.schema.count > 0) {
    Type first = setup->types[0];
    bool compares = !type_is_packed(first) && first.kind != TYPE_BOOLEAN;
    scan_setup_where(setup, compares ? "(or (in $0 1 3 4) (greater $0 8))" : "(is_not_null $0)");
    drain(fixture, scan_setup_start(setup));
  }
}

void fuzz_parquet_file(SeracBytes file) {
  Fixture *fixture = fuzz_fixture_create();
  fuzz_serve_file(fixture, file);
  fuzz_run(fixture, scan_twice);
}
