#include "csv/reader.h"

#include "csv/columns.h"
#include "lines/time_reader.h"

struct CsvReader {
  CsvSyntax syntax;
  ValueRules rules;
  Schema fields;
  const int32_t *columns;
  bool checks_count;
  uint32_t column_count;
  Tokens *tokens;
  TimeReader *times[TYPE_TIMESTAMP_NTZ + 1]; /* by kind; NULL if the host reads them */
};

static void add_times(CsvReader *reader, Context *context, TypeKind kind,
                      const Serac__TimeFormat *format) {
  if (format != NULL) {
    reader->times[kind] = time_reader_create(context, (Type){.kind = kind}, format);
  }
}

CsvReader *csv_reader_create(Context *context, const Serac__CsvFormat *message, Schema fields) {
  bool fits = message->n_columns == fields.count;
  for (uint32_t i = 0; fits && i < fields.count; i++) {
    fits = column_reads(fields.types[i]) || fields.types[i].kind == TYPE_NULL;
  }
  if (!fits) {
    context_raise(context, SERAC_ERROR_PLAN, "CSV needs a column and a simple type for each field");
  }
  CsvReader *reader = CONTEXT_NEW(context, CsvReader, 1);
  *reader = (CsvReader){
      .syntax = csv_syntax_create(context, message->syntax),
      .rules = value_rules_create(context, message),
      .fields = fields,
      .columns = message->columns,
      .checks_count = message->has_column_count,
      .column_count = message->column_count,
      .tokens = tokens_create(context, &reader->syntax, message->columns, fields.count)};
  reader->syntax.skips_columns = !reader->checks_count;
  add_times(reader, context, TYPE_DATE, message->dates);
  add_times(reader, context, TYPE_TIMESTAMP, message->timestamps);
  add_times(reader, context, TYPE_TIMESTAMP_NTZ, message->local_timestamps);
  return reader;
}

CsvSyntax *csv_reader_syntax(CsvReader *reader) {
  return &reader->syntax;
}

Verdict csv_reader_malformed(const CsvReader *reader) {
  return reader->rules.malformed;
}

static void check_counts(const CsvReader *reader, TokenChunk chunk) {
  for (uint32_t i = 0; i < chunk.count; i++) {
    uint32_t count = chunk.tokens->rows[i].count;
    if (count != reader->column_count && count > 0) {
      chunk.verdicts[i] = MAX(chunk.verdicts[i], reader->rules.malformed);
    }
  }
}

static Vector read_times(const CsvReader *reader, Arena *arena, Type type, Vector texts,
                         uint32_t count, uint8_t *verdicts) {
  TimeReader *times = reader->times[type.kind];
  Vector values = times == NULL ? vector_constant(arena, type, (SeracBytes){0})
                                : time_reader_read(times, arena, texts, count);
  for (uint32_t i = 0; values.nulls != texts.nulls && i < count; i++) {
    if (vector_is_null(&values, i) && !vector_is_null(&texts, i)) {
      verdicts[i] = MAX(verdicts[i], RECORD_UNSURE);
    }
  }
  return values;
}

void csv_read(CsvReader *reader, Arena *arena, Records records, Vector *fields, uint8_t *verdicts) {
  Schema schema = reader->fields;
  Column *columns = ARENA_NEW(arena, Column, schema.count);
  for (uint32_t i = 0; i < schema.count; i++) {
    bool is_read = reader->columns[i] >= 0 && column_reads(schema.types[i]);
    columns[i] =
        is_read ? column_create(arena, schema.types[i], (uint32_t)reader->columns[i], records.count)
                : (Column){0};
  }
  for (uint32_t first = 0; first < records.count; first += TOKEN_ROWS) {
    TokenChunk chunk = {reader->tokens, first, MIN(records.count - first, TOKEN_ROWS),
                        verdicts + first};
    tokens_cut(reader->tokens, arena, (Records){records.texts + first, chunk.count},
               chunk.verdicts);
    if (reader->checks_count) {
      check_counts(reader, chunk);
    }
    for (uint32_t i = 0; i < schema.count; i++) {
      if (columns[i].values != NULL) {
        column_fill(&columns[i], arena, &reader->rules, chunk);
      }
    }
  }
  for (uint32_t i = 0; i < schema.count; i++) {
    fields[i] = columns[i].values == NULL ? vector_constant(arena, schema.types[i], (SeracBytes){0})
                                          : column_finish(&columns[i], arena, records.count);
    if (fields[i].type.kind != schema.types[i].kind) {
      fields[i] = read_times(reader, arena, schema.types[i], fields[i], records.count, verdicts);
    }
  }
}
