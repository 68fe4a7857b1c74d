#include "line_items.h"

#include "scan_files.h"
#include "written_file.h"

enum {
  BATCH_ROWS = 4096,
  FIRST_DAY = 8036,
  DAYS = 2526,
  LAST_CLOSED_DAY = 9298,
  NAME_BYTES = 32
};

#define MONEY                                                                                      \
  { .kind = TYPE_DECIMAL, .precision = 15, .scale = 2 }

static const Type TYPES[] = {MONEY,
                             MONEY,
                             MONEY,
                             MONEY,
                             {.kind = TYPE_STRING},
                             {.kind = TYPE_STRING},
                             {.kind = TYPE_DATE},
                             {.kind = TYPE_LONG}};
static const Type PART_TYPES[] = {{.kind = TYPE_LONG}, {.kind = TYPE_STRING}};

typedef struct {
  int64_t quantities[BATCH_ROWS];
  int64_t prices[BATCH_ROWS];
  int64_t discounts[BATCH_ROWS];
  int64_t taxes[BATCH_ROWS];
  StringView flags[BATCH_ROWS];
  StringView statuses[BATCH_ROWS];
  int32_t days[BATCH_ROWS];
  int64_t parts[BATCH_ROWS];
} Items;

static int64_t below(Fixture *fixture, uint32_t limit) {
  return (int64_t)((fixture_random(fixture) >> 8) % limit);
}

static StringView letter(char value) {
  return (StringView){.inline_size = 1, .inline_bytes = {(uint8_t)value}};
}

static void draw(Fixture *fixture, uint32_t part_count, Items *items) {
  for (size_t i = 0; i < BATCH_ROWS; i++) {
    int64_t quantity = 1 + below(fixture, 50);
    items->quantities[i] = quantity * 100;
    items->prices[i] = quantity * (90000 + below(fixture, 120000));
    items->discounts[i] = below(fixture, 11);
    items->taxes[i] = below(fixture, 9);
    items->days[i] = FIRST_DAY + (int32_t)below(fixture, DAYS);
    bool is_open = items->days[i] > LAST_CLOSED_DAY;
    items->flags[i] = letter("ARN"[is_open ? 2 : below(fixture, 2)]);
    items->statuses[i] = letter("FO"[is_open]);
    items->parts[i] = 1 + below(fixture, part_count);
  }
}

QueryInput line_items_write(Fixture *fixture, LineItems table) {
  Schema schema = {TYPES, COUNT_OF(TYPES)};
  ParquetOptions options = written_options(written_columns(fixture, schema), schema.count);
  options.codec = table.codec;
  WrittenFile *file =
      written_open(fixture, parquet_layout_create(fixture->context, &options), options);
  Items *items = MESSAGE_NEW(fixture, Items, 1);
  const void *arrays[] = {items->quantities, items->prices,   items->discounts, items->taxes,
                          items->flags,      items->statuses, items->days,      items->parts};
  Vector columns[COUNT_OF(TYPES)];
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i] = vector_flat(TYPES[i], arrays[i], NULL);
  }
  for (uint32_t done = 0; done < table.row_count; done += BATCH_ROWS) {
    draw(fixture, table.part_count, items);
    parquet_writer_append(file->writer, &(Batch){columns, schema.count,
                                                 MIN(table.row_count - done, BATCH_ROWS), NULL});
  }
  parquet_writer_close(file->writer);
  QueryInput input = {.schema = schema,
                      .splits = MESSAGE_NEW(fixture, Serac__FileTask *, 1),
                      .split_count = 1,
                      .built_schema = {PART_TYPES, COUNT_OF(PART_TYPES)}};
  input.splits[0] = whole_file(
      fixture, save_temporary(fixture, (SeracBytes){file->bytes.data, file->bytes.size}));
  buffer_release(&file->bytes);
  return input;
}

Batch line_items_parts(Fixture *fixture, uint32_t count) {
  static const char names[][NAME_BYTES + MEMORY_PADDING] = {
      "PROMO BRUSHED TIN",     "STANDARD POLISHED BRASS", "SMALL PLATED COPPER",
      "MEDIUM ANODIZED STEEL", "LARGE BURNISHED NICKEL",  "ECONOMY PLATED TIN"};
  int64_t *keys = MESSAGE_NEW(fixture, int64_t, count);
  StringView *types = MESSAGE_NEW(fixture, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    const char *name = names[below(fixture, COUNT_OF(names))];
    keys[i] = i + 1;
    types[i] = string_view((const uint8_t *)name, (uint32_t)strlen(name));
  }
  Vector *columns = MESSAGE_NEW(fixture, Vector, 2);
  columns[0] = vector_flat(PART_TYPES[0], keys, NULL);
  columns[1] = vector_flat(PART_TYPES[1], types, NULL);
  return (Batch){columns, 2, count, NULL};
}
