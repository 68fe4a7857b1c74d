/* Each format of lines is named here, and nowhere else. */
#include "plan/build_lines.h"

#include "csv/file_parser.h"
#include "csv/witnesses.h"
#include "lines/host_records.h"
#include "lines/line_reader.h"
#include "lines/text_parser.h"
#include "json/file_parser.h"
#include "json/witnesses.h"

static void require_line(const Builder *builder, Schema fields) {
  builder_require(builder, fields.count == 1 && fields.types[0].kind == TYPE_STRING,
                  "a string for a line of text");
}

static RecordParser *build_csv_witnesses(const Builder *builder, const Serac__CsvWitnesses *message,
                                         Schema fields) {
  require_line(builder, fields);
  Expr *host_types = build_expression(builder, message->host_types, fields);
  builder_require(builder, host_types->type.kind == TYPE_BINARY, "the host's types as bytes");
  return csv_witnesses_create(builder->context, message->format, host_types);
}

/* Whether a type is a struct that starts with the fields. */
static bool holds_fields(Type row, Schema fields) {
  bool fits = row.kind == TYPE_STRUCT && row.child_count >= fields.count;
  for (uint32_t i = 0; fits && i < fields.count; i++) {
    fits = row.children[i].kind == fields.types[i].kind;
  }
  return fits;
}

static RecordParser *build_json(const Builder *builder, const Serac__Expression *message,
                                Schema fields) {
  static const Type line = {.kind = TYPE_STRING};
  Expr *record = build_expression(builder, message, (Schema){&line, 1});
  builder_require(builder,
                  holds_fields(record->type, fields) && record->type.child_count == fields.count,
                  "a struct of the fields from a line of JSON");
  return json_parser_create(builder->context, record);
}

static RecordParser *build_parser(const Builder *builder, const Serac__LineFiles *message,
                                  Schema fields) {
  switch (message->parser_case) {
  case SERAC__LINE_FILES__PARSER_TEXT:
    if (fields.count > 0) {
      require_line(builder, fields);
    }
    return text_parser_create(builder->context, fields.count > 0);
  case SERAC__LINE_FILES__PARSER_CSV:
    return csv_parser_create(builder->context, message->csv, fields);
  case SERAC__LINE_FILES__PARSER_CSV_WITNESSES:
    return build_csv_witnesses(builder, message->csv_witnesses, fields);
  case SERAC__LINE_FILES__PARSER_JSON:
    return build_json(builder, message->json, fields);
  case SERAC__LINE_FILES__PARSER_JSON_WITNESSES:
    require_line(builder, fields);
    return json_witnesses_create(builder->context, message->json_witnesses);
  default:
    context_raise(builder->context, SERAC_ERROR_PLAN, "a scan of lines has no parser");
  }
}

static Expr *build_host_parser(const Builder *builder, const Serac__Expression *message,
                               Schema fields) {
  if (message == NULL) {
    return NULL;
  }
  Expr *parser = build_expression(builder, message, HOST_PARSER_INPUT);
  bool fits = parser->type.kind == TYPE_ARRAY && holds_fields(parser->type.children[0], fields);
  builder_require(builder, fits, "an array of rows from the host's parser");
  return parser;
}

FileReader *build_line_reader(const Builder *builder, const Serac__LineFiles *message,
                              const ReadRequest *request) {
  builder_require(builder, message->field_count <= request->schema.count,
                  "a record's fields among the scan's columns");
  Schema fields = {request->schema.types, message->field_count};
  CompressedSuffix *suffixes = CONTEXT_NEW(builder->context, CompressedSuffix, message->n_suffixes);
  for (size_t i = 0; i < message->n_suffixes; i++) {
    const Serac__LineFiles__Suffix *suffix = message->suffixes[i];
    suffixes[i] =
        (CompressedSuffix){suffix->text, MIN((uint32_t)suffix->compression, COMPRESSION_OTHER)};
  }
  LineFormat format = {.field_count = fields.count,
                       .separator = {message->separator.data, message->separator.len},
                       .suffixes = suffixes,
                       .suffix_count = (uint32_t)message->n_suffixes,
                       .parser = build_parser(builder, message, fields),
                       .host_parser = build_host_parser(builder, message->host_parser, fields)};
  return line_reader_create(builder->context, request, format, builder->execution->batch_rows);
}
