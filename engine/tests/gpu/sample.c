#include "sample.h"

#include <math.h>
#include <stdio.h>

#include "scan_files.h"

enum {
  STORED_COLUMNS = 14,
  BUILT_ROWS = 40,
  ROW_BYTES = 320
};

static const char *const WORDS[] = {"",     "a", "ab",           "PROMO BRUSHED COPPER", "PROMO",
                                    "\xff", "b", "twelve bytes", "PROMO PLATED"};
static const Type TYPES[] = {{.kind = TYPE_INT},
                             {.kind = TYPE_INT},
                             {.kind = TYPE_LONG},
                             {.kind = TYPE_DECIMAL, .precision = 15, .scale = 2},
                             {.kind = TYPE_DECIMAL, .precision = 30, .scale = 4},
                             {.kind = TYPE_DATE},
                             {.kind = TYPE_TIMESTAMP},
                             {.kind = TYPE_DOUBLE},
                             {.kind = TYPE_DOUBLE},
                             {.kind = TYPE_STRING},
                             {.kind = TYPE_STRING},
                             {.kind = TYPE_BOOLEAN},
                             {.kind = TYPE_LONG},
                             {.kind = TYPE_DOUBLE},
                             {.kind = TYPE_LONG},
                             {.kind = TYPE_STRING}};
static const Type BUILT_TYPES[] = {{.kind = TYPE_INT},
                                   {.kind = TYPE_STRING},
                                   {.kind = TYPE_LONG},
                                   {.kind = TYPE_DECIMAL, .precision = 15, .scale = 2}};

static long long within(Fixture *fixture, long long most) {
  return (long long)(fixture_random(fixture) % (2 * (uint64_t)most + 1)) - most;
}

static int print_value(Fixture *fixture, uint32_t column, char *text) {
  static const long long MOST[STORED_COLUMNS] = {
      [2] = 1LL << 40, [3] = 99999999,  [4] = 1LL << 50,
      [5] = 800000,    [6] = 1LL << 55, [12] = INT32_MAX};
  static const double ODD[] = {NAN, -0.0, 0.0, INFINITY, -INFINITY, 1.5, -2.5};
  uint64_t pick = fixture_random(fixture) >> 8;
  switch (column) {
  case 1:
    return sprintf(text, "%d", (int)(pick % 20) - 5);
  case 7:
  case 13:
    return sprintf(text, "%.17g", ldexp((double)within(fixture, 1 << 22) + 0.5, (int)(pick % 60)));
  case 8:
    return sprintf(text, "%g", ODD[pick % COUNT_OF(ODD)]);
  case 9:
    return sprintf(text, "%s", WORDS[pick % COUNT_OF(WORDS)]);
  case 10:
    return sprintf(text, "%s%lld", WORDS[pick % COUNT_OF(WORDS)], within(fixture, 9999));
  case 11:
    return sprintf(text, "%d", (int)(pick % 2));
  default:
    return sprintf(text, "%lld", within(fixture, MOST[column]));
  }
}

/* Some stretches have no nulls, some a few, and some nothing else. */
static const char *rows_text(Fixture *fixture) {
  char *text = MESSAGE_NEW(fixture, char, (size_t)SAMPLE_ROWS *ROW_BYTES);
  char *end = text;
  for (uint32_t row = 0; row < SAMPLE_ROWS; row++) {
    end += sprintf(end, row == 0 ? "%u" : ";%u", row);
    for (uint32_t column = 1; column < STORED_COLUMNS; column++) {
      uint32_t stretch = (row / 700 + column) % 6;
      bool is_null = stretch == 0 || (stretch > 2 && (fixture_random(fixture) >> 8) % 8 == 0);
      *end++ = '|';
      end += is_null ? sprintf(end, "null") : print_value(fixture, column, end);
    }
  }
  return text;
}

static const char *built_text(Fixture *fixture) {
  char *text = MESSAGE_NEW(fixture, char, (size_t)BUILT_ROWS *ROW_BYTES);
  char *end = stpcpy(text, "null|null|null|null");
  for (uint32_t row = 1; row < BUILT_ROWS; row++) {
    end += sprintf(end, ";%u|%s|%d|%lld", row % 11, WORDS[row % 7], (int)row - 2,
                   within(fixture, 9999));
  }
  return text;
}

static WrittenFile *write_rows(Fixture *fixture, Schema schema, Batch rows, SampleLayout layout) {
  ParquetColumn *columns = written_columns(fixture, schema);
  columns[0].required = true;
  for (uint32_t i = 0; i < schema.count; i++) {
    columns[i].no_dictionary = layout.no_dictionary;
  }
  ParquetOptions options = written_options(columns, schema.count);
  options.codec = layout.codec;
  options.pages_v2 = layout.pages_v2;
  options.page_rows = 333;
  options.dictionary_bytes = 6000;
  WrittenFile *file =
      written_open(fixture, parquet_layout_create(fixture->context, &options), options);
  for (uint32_t first = 0; first < SAMPLE_ROWS; first += SAMPLE_GROUP_ROWS) {
    Batch slice = batch_slice(&fixture->arena, &rows, first, SAMPLE_GROUP_ROWS);
    parquet_writer_append(file->writer, &slice);
    parquet_writer_flush(file->writer);
  }
  file->metrics = parquet_writer_close(file->writer);
  return file;
}

Sample *sample_create(Fixture *fixture, SampleLayout layout) {
  Type *stored =
      memcpy(MESSAGE_NEW(fixture, Type, STORED_COLUMNS), TYPES, STORED_COLUMNS * sizeof(Type));
  stored[12] = T_INT;
  stored[13] = T_FLOAT;
  Schema schema = {stored, STORED_COLUMNS};
  Sample *sample = MESSAGE_NEW(fixture, Sample, 1);
  sample->fixture = fixture;
  sample->input = (QueryInput){.schema = {TYPES, COUNT_OF(TYPES)},
                               .last_default = "a-default-of-some-length:string",
                               .splits = MESSAGE_NEW(fixture, Serac__FileTask *, 1),
                               .split_count = 1,
                               .built_schema = {BUILT_TYPES, COUNT_OF(BUILT_TYPES)}};
  sample->rows = fixture_batch(fixture, schema, rows_text(fixture));
  sample->built = fixture_batch(fixture, sample->input.built_schema, built_text(fixture));
  sample->file = write_rows(fixture, schema, sample->rows, layout);
  SeracBytes bytes = {sample->file->bytes.data, sample->file->bytes.size};
  sample->input.splits[0] = whole_file(fixture, save_temporary(fixture, bytes));
  return sample;
}

void sample_compare(Sample *sample, const Query *query, Placement placement, int64_t gpu_rows,
                    const char *note) {
  query_share(sample->fixture, query, sample->built, &sample->input);
  Fixture *tasks[] = {fixture_create(), fixture_create()};
  QueryResult cpu = query_run(tasks[0], query, &sample->input, (Placement){.device = ON_CPU});
  QueryResult gpu = query_run(tasks[1], query, &sample->input, placement);
  bool is_as_expected =
      note == NULL ? !cpu.has_failed && gpu.note[0] == '\0' : strstr(gpu.note, note) != NULL;
  if (!is_as_expected || strcmp(gpu.rows, cpu.rows) != 0 || gpu.scan.gpu_rows != gpu_rows) {
    fail_msg("%s by %s\nGPU, %lld rows, \"%s\": %.300s\nCPU: %.300s", query->aggregates,
             query->keys == NULL ? "nothing" : query->keys, (long long)gpu.scan.gpu_rows, gpu.note,
             gpu.rows, cpu.rows);
  }
  if (!cpu.has_failed) {
    assert_int_equal(gpu.scan.rows, cpu.scan.rows);
    assert_int_equal(gpu.aggregated_rows, cpu.aggregated_rows);
  }
  fixture_destroy(tasks[0]);
  fixture_destroy(tasks[1]);
}
