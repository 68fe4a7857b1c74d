/* An input is two bytes of options, then a file. It is read as CSV of every type, as a scan would.
 */
#include "csv/file_parser.h"
#include "fuzz.h"
#include "lines_support.h"
#include "vector/nested.h"

enum {
  OPTION_BYTES = 2,
  BATCH_RECORDS = 200,
};

static const Type TYPES[] = {
    {.kind = TYPE_STRING},    {.kind = TYPE_INT},           {.kind = TYPE_DOUBLE},
    {TYPE_DECIMAL, 9, 2},     {TYPE_DECIMAL, 38, 18},       {.kind = TYPE_DATE},
    {.kind = TYPE_TIMESTAMP}, {.kind = TYPE_TIMESTAMP_NTZ}, {.kind = TYPE_BOOLEAN},
    {.kind = TYPE_LONG},      {.kind = TYPE_FLOAT},         {.kind = TYPE_STRING}};

static SeracBytes file;
static Compression compression;
static uint8_t flags;

void fuzz_make_seeds(Fixture *fixture) {
  SeracBytes text =
      BYTES("\uFEFF#c\r\n\"a,\\\"b\"\"\r\n\",-1,2.5e3,1.005,0E-18,2020-02-29,"
            "2020-01-01T01:02:03.4Z,2020-01-01 01:02,true,123456789012,NaN, \u00e9 \r\n");
  for (int kind = COMPRESSION_NONE; kind < COMPRESSION_OTHER; kind++) {
    Buffer seed = {.context = fixture->context};
    buffer_append(&seed, (uint8_t[]){(uint8_t)kind, 1}, OPTION_BYTES);
    if (kind == COMPRESSION_NONE) {
      buffer_append(&seed, text.data, text.size);
    } else {
      lines_compress(&seed, (Compression)kind, text, 50);
    }
    fuzz_add_seed((SeracBytes){seed.data, seed.size});
  }
}

static RecordParser *create_parser(Fixture *fixture) {
  static uint32_t upper_half[128] = {0xFFFD};
  Serac__CsvFormat *format = csv_default_format(fixture, COUNT_OF(TYPES));
  Serac__CsvSyntax *syntax = format->syntax;
  bool spans_lines = flags & 1;
  syntax->escape = flags & 2 ? '"' : '\\';
  syntax->trims_leading = flags & 4;
  syntax->trims_trailing = flags & 8;
  syntax->delimiter.len = flags & 16 && !spans_lines ? 2 : 1;
  syntax->delimiter.data = (uint8_t *)",;";
  syntax->n_upper_half = flags & 32 ? COUNT_OF(upper_half) : 0;
  syntax->upper_half = upper_half;
  syntax->has_comment = true;
  syntax->comment = '#';
  format->has_column_count = flags & 64;
  format->columns[0] = flags & 64 ? 0 : 100;
  Serac__CsvLines *message = CONTEXT_NEW(fixture->context, Serac__CsvLines, 1);
  *message = (Serac__CsvLines){.format = format, .header = flags & 128, .spans_lines = spans_lines};
  return csv_parser_create(fixture->context, message, (Schema){TYPES, COUNT_OF(TYPES)});
}

/* Copying reads every value, also those beneath nulls. */
static void parse(void *argument) {
  Fixture *fixture = argument;
  Arena *arena = &fixture->arena;
  RecordParser *parser = create_parser(fixture);
  LineSource *lines = CONTEXT_NEW(fixture->context, LineSource, 1);
  line_source_init(lines, fixture->context, (SeracBytes){0}, parser->finder);
  parser->start(parser, true);
  line_source_open(lines, &(Split){.location = "input", .range = {0, file.size}}, compression);
  StringView *texts = CONTEXT_NEW(fixture->context, StringView, BATCH_RECORDS);
  for (int batch = 0; batch < 20; batch++, arena_reset(arena)) {
    Records records = {texts, line_source_next(lines, texts, BATCH_RECORDS)};
    if (records.count == 0) {
      return;
    }
    Vector fields[COUNT_OF(TYPES)];
    parser->parse(parser, arena, records, fields, arena_allocate_zeroed(arena, records.count));
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
      vector_copy(arena, &fields[i], records.count);
    }
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size <= OPTION_BYTES) {
    return 0;
  }
  compression = data[0] < COMPRESSION_OTHER ? (Compression)data[0] : COMPRESSION_NONE;
  flags = data[1];
  file = (SeracBytes){data + OPTION_BYTES, size - OPTION_BYTES};
  Fixture *fixture = fuzz_fixture_create();
  fuzz_serve_file(fixture, file);
  fuzz_run(fixture, parse);
  return 0;
}
