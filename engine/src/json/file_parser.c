#include "json/file_parser.h"

#include "expr/evaluation.h"
#include "vector/nested.h"

typedef struct {
  RecordParser base;
  Expr *record;
} JsonParser;

static void parse(RecordParser *base, Arena *arena, Records records, Vector *fields,
                  uint8_t *verdicts) {
  Expr *record = ((JsonParser *)base)->record;
  Vector texts = vector_flat((Type){.kind = TYPE_STRING}, records.texts, NULL);
  Evaluation evaluation;
  evaluation_start(&evaluation, arena, &(Batch){&texts, 1, records.count});
  evaluation.needs_every_row = true;
  Vector structs = expr_evaluate_columnar(record, arena, &evaluation.rows);
  for (uint32_t i = 0; i < record->type.child_count; i++) {
    fields[i] = struct_field(arena, &structs, records.count, i);
  }
  for (uint32_t row = 0; row < records.count; row++) {
    if (batch_failure(&evaluation.rows, row) != NULL) {
      verdicts[row] = RECORD_UNSURE;
    } else if (vector_is_null(&structs, row)) {
      verdicts[row] = RECORD_SKIPPED;
    }
  }
}

RecordParser *json_parser_create(Context *context, Expr *record) {
  JsonParser *parser = CONTEXT_NEW(context, JsonParser, 1);
  *parser = (JsonParser){{.parse = parse}, record};
  return &parser->base;
}
