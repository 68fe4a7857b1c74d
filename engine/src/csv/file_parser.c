#include "csv/file_parser.h"

#include "csv/finder.h"

typedef struct {
  RecordParser base;
  CsvReader *reader;
  CsvFinder finder;
  bool reads_tokens; /* else rows are only counted, and none is malformed */
  const Serac__CsvLines *message;
  bool awaits_header; /* as its first record */
  bool awaits_first;  /* record that is neither blank nor a comment */
} CsvParser;

static void start(RecordParser *base, bool starts_file) {
  CsvParser *parser = (CsvParser *)base;
  parser->awaits_header = starts_file && parser->message->header;
  parser->awaits_first = true;
  if (base->finder != NULL) {
    csv_finder_start(&parser->finder);
  }
}

/* Where records may span lines, white space is a value unless it is trimmed, or ends the file. */
static bool is_empty_line(const CsvSyntax *syntax, Text line, bool has_break) {
  bool is_trimmed = syntax->trims_leading && text_skip_blanks(line, 0) == line.size &&
                    memchr(line.data, syntax->delimiter.data[0], line.size) == NULL;
  return has_break && (line.size == 0 || is_trimmed);
}

/* Returns the records without their breaks. */
static Records judge_spanning(const CsvSyntax *syntax, Arena *arena, Records records,
                              uint8_t *verdicts) {
  Text line_break = syntax->line_break;
  StringView *texts = ARENA_NEW(arena, StringView, records.count);
  for (uint32_t i = 0; i < records.count; i++) {
    Text text = text_of(&records.texts[i]);
    bool has_own =
        text.size >= line_break.size && text_has_at(text, text.size - line_break.size, line_break);
    size_t break_size = has_own ? line_break.size : text.data[text.size - 1] == '\n';
    Text line = text_slice(text, 0, text.size - break_size);
    texts[i] = text_view(line);
    if (is_empty_line(syntax, line, break_size > 0) || text.data[0] == syntax->comment) {
      verdicts[i] = RECORD_SKIPPED;
    } else if (!has_own && break_size > 0) {
      verdicts[i] = RECORD_UNSURE;
    }
  }
  return (Records){texts, records.count};
}

static bool is_usual_header(const Serac__CsvLines *message, Text line) {
  bool found = false;
  for (size_t i = 0; i < message->n_usual_headers; i++) {
    found |=
        text_equal(line, (Text){message->usual_headers[i].data, message->usual_headers[i].len});
  }
  return found;
}

static void parse(RecordParser *base, Arena *arena, Records records, Vector *fields,
                  uint8_t *verdicts) {
  CsvParser *parser = (CsvParser *)base;
  const CsvSyntax *syntax = csv_reader_syntax(parser->reader);
  if (base->finder != NULL) {
    records = judge_spanning(syntax, arena, records, verdicts);
  }
  for (uint32_t i = 0; base->finder == NULL && i < records.count; i++) {
    verdicts[i] =
        csv_line_is_skipped(syntax, text_of(&records.texts[i])) ? RECORD_SKIPPED : RECORD_PARSED;
  }
  uint32_t first = parser->awaits_first ? 0 : records.count;
  while (first < records.count && verdicts[first] == RECORD_SKIPPED) {
    first++;
  }
  if (first < records.count && parser->awaits_header) {
    bool is_usual = is_usual_header(parser->message, text_of(&records.texts[first]));
    verdicts[first] = is_usual ? RECORD_SKIPPED : RECORD_HEADER;
  }
  if (parser->reads_tokens) {
    csv_read(parser->reader, arena, records, fields, verdicts);
  }
  if (first < records.count) {
    verdicts[first] = verdicts[first] == RECORD_UNSURE ? RECORD_FIRST : verdicts[first];
    parser->awaits_first = false;
  }
}

RecordParser *csv_parser_create(Context *context, const Serac__CsvLines *message, Schema fields) {
  CsvParser *parser = CONTEXT_NEW(context, CsvParser, 1);
  *parser = (CsvParser){.base = {start, parse},
                        .reader = csv_reader_create(context, message->format, fields),
                        .message = message,
                        .reads_tokens = fields.count > 0 || message->format->has_column_count};
  if (message->spans_lines) {
    csv_finder_init(&parser->finder, context, csv_reader_syntax(parser->reader),
                    message->only_line_feeds);
    parser->base.finder = &parser->finder.base;
  }
  return &parser->base;
}
