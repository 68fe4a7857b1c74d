#include "lines/text_parser.h"

typedef struct {
  RecordParser base;
  bool has_field;
} TextParser;

// NOLINTBEGIN(readability-non-const-parameter)
static void parse(RecordParser *base, Arena *arena, Records records, Vector *fields,
                  uint8_t *verdicts) {
  (void)arena;
  (void)verdicts;
  if (((TextParser *)base)->has_field) {
    fields[0] = vector_flat((Type){.kind = TYPE_STRING}, records.texts, NULL);
  }
}
// NOLINTEND(readability-non-const-parameter)

RecordParser *text_parser_create(Context *context, bool has_field) {
  TextParser *parser = CONTEXT_NEW(context, TextParser, 1);
  *parser = (TextParser){{.parse = parse}, has_field};
  return &parser->base;
}
