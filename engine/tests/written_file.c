#include "written_file.h"

#include <stdio.h>

#include "parquet_encoder.h"
#include "scan_files.h"
#include "varied_rows.h"

enum {
  NAME_BYTES = 16
};

static ParquetColumn *describe(Arena *arena, Schema schema, TypeKind parent, int32_t *last_id) {
  ParquetColumn *columns = ARENA_NEW(arena, ParquetColumn, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    char *name = arena_allocate(arena, NAME_BYTES);
    (void)snprintf(name, NAME_BYTES, "c%u", i);
    const char *part = parent == TYPE_ARRAY ? "element" : i == 0 ? "key" : "value";
    columns[i] = (ParquetColumn){.name = parent == TYPE_STRUCT ? name : part,
                                 .id = ++*last_id,
                                 .required = parent == TYPE_MAP && i == 0,
                                 .type = schema.types[i],
                                 .child_count = schema.types[i].child_count};
  }
  for (uint32_t i = 0; i < schema.count; i++) {
    Type type = schema.types[i];
    if (type.child_count > 0) {
      columns[i].children =
          describe(arena, (Schema){type.children, type.child_count}, type.kind, last_id);
    }
  }
  return columns;
}

ParquetColumn *written_columns(Fixture *fixture, Schema schema) {
  int32_t last_id = 0;
  return describe(&fixture->arena, schema, TYPE_STRUCT, &last_id);
}

ParquetOptions written_options(const ParquetColumn *columns, uint32_t count) {
  static const ParquetProperty property = {"a key", "its value"};
  return (ParquetOptions){.name = "table",
                          .columns = columns,
                          .column_count = count,
                          .properties = &property,
                          .property_count = 1,
                          .level = PARQUET_DEFAULT_LEVEL,
                          .page_bytes = 1 << 20,
                          .page_rows = 20000,
                          .dictionary_bytes = 2 << 20,
                          .row_group_bytes = 128 << 20,
                          .bloom_max_bytes = 1 << 20};
}

/* The usual size half of the time, else one from 1 to a limit. */
static size_t perhaps_small(Fixture *fixture, size_t usual, uint32_t most) {
  return varied_below(fixture, 2) ? usual : 1 + varied_below(fixture, most);
}

ParquetOptions written_random_options(Fixture *fixture, const ParquetColumn *columns,
                                      uint32_t count) {
  static const uint32_t codecs[] = {CODEC_NONE, CODEC_SNAPPY, CODEC_GZIP, CODEC_ZSTD,
                                    CODEC_LZ4_RAW};
  ParquetOptions options = written_options(columns, count);
  options.codec = codecs[varied_below(fixture, COUNT_OF(codecs))];
  options.level = varied_below(fixture, 2) ? options.level : (int32_t)varied_below(fixture, 7) - 1;
  options.pages_v2 = varied_below(fixture, 2);
  options.page_bytes = perhaps_small(fixture, options.page_bytes, 3000);
  options.page_rows = (uint32_t)perhaps_small(fixture, options.page_rows, 400);
  options.dictionary_bytes = perhaps_small(fixture, options.dictionary_bytes, 1000);
  options.row_group_bytes = perhaps_small(fixture, options.row_group_bytes, 60000);
  options.row_group_uncompressed = varied_below(fixture, 2);
  options.bloom_max_bytes = perhaps_small(fixture, 1 << 14, 5000);
  options.bloom_adaptive = varied_below(fixture, 2);
  return options;
}

static void write_bytes(void *state, SeracBytes bytes) {
  WrittenFile *file = state;
  if (!fixture_call_succeeds(file->fixture)) {
    context_raise(file->fixture->context, SERAC_ERROR_HOST, "the disk is full");
  }
  put_bytes(&file->bytes, bytes.data, bytes.size);
}

WrittenFile *written_open(Fixture *fixture, ParquetLayout *layout, ParquetOptions options) {
  WrittenFile *file = CONTEXT_NEW(fixture->context, WrittenFile, 1);
  *file = (WrittenFile){.fixture = fixture, .options = options, .bytes.context = fixture->context};
  file->writer = parquet_writer_open(layout, (ParquetSink){file, write_bytes});
  return file;
}

WrittenFile *written_file(Fixture *fixture, ParquetOptions options, Batch rows) {
  WrittenFile *file =
      written_open(fixture, parquet_layout_create(fixture->context, &options), options);
  Operator *source = varied_source(fixture, rows);
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    parquet_writer_append(file->writer, batch);
  }
  file->metrics = parquet_writer_close(file->writer);
  assert_int_equal(file->metrics.bytes, file->bytes.size);
  assert_int_equal(file->metrics.row_count, rows.row_count);
  return file;
}

static ScanColumn as_read(Arena *arena, const ParquetColumn *column) {
  ScanColumn *children = ARENA_NEW(arena, ScanColumn, column->child_count);
  for (uint32_t i = 0; i < column->child_count; i++) {
    children[i] = as_read(arena, &column->children[i]);
  }
  bool small = column->type.kind == TYPE_BYTE || column->type.kind == TYPE_SHORT;
  return (ScanColumn){.type = small ? T_INT : column->type,
                      .name = column->name,
                      .field_id = column->id,
                      .uuid = column->store_as == STORE_AS_UUID,
                      .child_count = column->child_count,
                      .children = children};
}

static const char *saved(const WrittenFile *file) {
  return save_temporary(file->fixture, (SeracBytes){file->bytes.data, file->bytes.size});
}

ScanSetup *written_scan(const WrittenFile *file) {
  uint32_t count = MIN(file->options.column_count, SCAN_MAX_COLUMNS);
  ScanColumn columns[SCAN_MAX_COLUMNS];
  Type types[SCAN_MAX_COLUMNS];
  for (uint32_t i = 0; i < count; i++) {
    columns[i] = as_read(&file->fixture->arena, &file->options.columns[i]);
    types[i] = columns[i].type;
  }
  ScanSetup *setup = scan_setup(file->fixture, saved(file), (Schema){types, count});
  memcpy(setup->columns, columns, sizeof *columns * count);
  return setup;
}

void written_assert_rows(const WrittenFile *file, Batch rows) {
  varied_assert_equal(varied_collect(scan_setup_start(written_scan(file))), rows);
}

ParquetFile *written_footer(const WrittenFile *file) {
  ParquetFile *footer = parquet_file_create(file->fixture->context);
  const char *path = saved(file);
  parquet_file_open(footer, path, path);
  return footer;
}
