#include "lines/line_reader.h"

#include <strings.h>

#include "lines/host_records.h"
#include "parquet/row_filter.h"
#include "vector/batch_bytes.h"

typedef struct {
  FileReader base;
  ReadRequest request;
  LineFormat format;
  uint32_t most_rows;
  RowFilter *filter;
  LineSource lines;
  int64_t reported_bytes;
  int64_t filtered_rows; /* since the last report */

  const Split *split;
  Arena arena;        /* holds `rows` */
  RecordRows rows;    /* of the latest records */
  uint32_t used_rows; /* of those */
  int64_t first_row;  /* the number of the first */
} LineReader;

/* Hadoop's versions disagree on whether a suffix may be in another case. */
static Compression compression_of(const LineFormat *format, const char *location) {
  size_t size = strlen(location);
  for (uint32_t i = 0; i < format->suffix_count; i++) {
    const CompressedSuffix *suffix = &format->suffixes[i];
    size_t suffix_size = strlen(suffix->text);
    if (size >= suffix_size && strcasecmp(location + size - suffix_size, suffix->text) == 0) {
      bool is_exact = strcmp(location + size - suffix_size, suffix->text) == 0;
      return is_exact ? suffix->compression : COMPRESSION_OTHER;
    }
  }
  return COMPRESSION_NONE;
}

static void forget_rows(LineReader *reader) {
  reader->rows = (RecordRows){0};
  reader->used_rows = 0;
}

static void open_split(FileReader *base, const Split *split) {
  LineReader *reader = (LineReader *)base;
  RecordParser *parser = reader->format.parser;
  forget_rows(reader);
  reader->split = split;
  reader->first_row = 0;
  row_filter_revive(reader->filter);
  if (parser->start != NULL) {
    parser->start(parser, split->range.offset == 0);
  }
  line_source_open(&reader->lines, split, compression_of(&reader->format, split->location));
}

/* Returns false at the split's end. */
static bool parse_records(LineReader *reader) {
  Arena *arena = &reader->arena;
  const LineFormat *format = &reader->format;
  reader->first_row += reader->rows.counted;
  forget_rows(reader);
  arena_reset(arena);
  context_check_cancelled(arena->context);
  StringView *texts = ARENA_NEW(arena, StringView, reader->most_rows);
  Records records = {texts, line_source_next(&reader->lines, texts, reader->most_rows)};
  if (records.count == 0) {
    return false;
  }
  Vector *fields = ARENA_NEW(arena, Vector, format->field_count);
  uint8_t *verdicts = arena_allocate_zeroed(arena, records.count + MEMORY_PADDING);
  format->parser->parse(format->parser, arena, records, fields, verdicts);
  ParsedRecords parsed = {records, verdicts, {fields, format->field_count, records.count}};
  reader->rows = records_to_rows(arena, &reader->lines, format->host_parser, &parsed);
  return true;
}

/* The next of the latest rows, with all of the scan's columns. */
static Batch take_rows(LineReader *reader, Arena *arena) {
  const Batch *rows = &reader->rows.batch;
  Schema schema = reader->request.schema;
  uint32_t count = MIN(rows->row_count - reader->used_rows, reader->most_rows);
  Vector *columns = ARENA_NEW(arena, Vector, schema.count);
  for (uint32_t i = 0; i < rows->column_count; i++) {
    columns[i] = vector_slice(&rows->columns[i], reader->used_rows);
  }
  for (uint32_t i = rows->column_count; i < schema.count; i++) {
    const SplitConstant *constant = split_constant(reader->split, i);
    columns[i] = vector_constant(arena, schema.types[i],
                                 constant == NULL ? (SeracBytes){0} : constant->value);
  }
  reader->used_rows += count;
  return (Batch){columns, schema.count, count};
}

static void already_parsed(void *state, uint32_t column) {
  (void)state;
  (void)column;
}

/* The rows that have passed, of those from `first` on. */
static FileRows output_of(const LineReader *reader, Arena *arena, const Batch *passed,
                          uint32_t first) {
  const ReadRequest *request = &reader->request;
  Vector *output = ARENA_NEW(arena, Vector, request->output_count);
  for (uint32_t i = 0; i < request->output_count; i++) {
    output[i] = batch_column(arena, passed, request->output[i]);
  }
  Batch batch = {output, request->output_count, passed->row_count};
  if (reader->rows.offsets == NULL) {
    return (FileRows){batch, reader->first_row + first, passed->selection};
  }
  uint32_t *offsets = ARENA_NEW(arena, uint32_t, batch.row_count);
  for (uint32_t i = 0; i < batch.row_count; i++) {
    offsets[i] = reader->rows.offsets[first + batch_position(passed, i)];
  }
  return (FileRows){batch, reader->first_row, offsets};
}

static bool next_rows(FileReader *base, Arena *arena, FileRows *rows) {
  LineReader *reader = (LineReader *)base;
  for (;;) {
    uint32_t first = reader->used_rows;
    if (first < reader->rows.batch.row_count) {
      Batch batch = take_rows(reader, &reader->arena);
      reader->filtered_rows +=
          row_filter_apply(reader->filter, &reader->arena, &batch, already_parsed, NULL);
      if (batch.row_count > 0) {
        *rows = output_of(reader, arena, &batch, first);
        return true;
      }
    } else if (!parse_records(reader)) {
      return false;
    }
  }
}

static void report(FileReader *base, SeracMetrics *metrics) {
  LineReader *reader = (LineReader *)base;
  metrics->bytes += reader->lines.source.bytes_read - reader->reported_bytes;
  metrics->filtered_rows += reader->filtered_rows;
  reader->reported_bytes = reader->lines.source.bytes_read;
  reader->filtered_rows = 0;
}

static void release(FileReader *base) {
  LineReader *reader = (LineReader *)base;
  forget_rows(reader);
  arena_release(&reader->arena);
  line_source_release(&reader->lines);
}

FileReader *line_reader_create(Context *context, const ReadRequest *request, LineFormat format,
                               uint32_t batch_rows) {
  LineReader *reader = CONTEXT_NEW(context, LineReader, 1);
  *reader = (LineReader){.base = {open_split, next_rows, report, release},
                         .request = *request,
                         .format = format,
                         .most_rows = schema_rows_within(request->schema, batch_rows),
                         .filter = row_filter_create(context, request->schema, request->conditions),
                         .arena.context = context};
  line_source_init(&reader->lines, context, format.separator, format.parser->finder);
  return &reader->base;
}
