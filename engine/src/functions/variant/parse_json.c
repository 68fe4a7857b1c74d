/* The arguments of `parse_json` are a text, its index, whether a malformed one is an error, and a
 * path, whose value alone is built. Those of `parse_json_fields` end with the names of the root's
 * fields to keep. If anything is left out, the index must have checked for repeated names. */
#include "functions/json/path.h"
#include "functions/variant/variant_parser.h"

enum {
  FIRST_STEP = 3
};

/* What the steps are. */
enum {
  STEPS_ARE_PATH,
  STEPS_ARE_FIELDS
};

static const JsonToken *follow_path(JsonDocument *document, const Step *step) {
  const JsonToken *value = document->root;
  for (; value != NULL && step->kind != STEP_END; step++) {
    if (step->kind == STEP_FIELD) {
      value = value->kind == JSON_OBJECT ? json_find_field(document, value, step->name) : NULL;
    } else {
      value = value->kind == JSON_ARRAY ? json_find_element(value, step->index) : NULL;
    }
  }
  return value;
}

/* Where a row's variant goes. */
typedef struct {
  VariantParser parser;
  StringView *results;
} Variants;

static Outcome parse_row(Row *row, void *state) {
  Variants *variants = state;
  JsonDocument document = row_document(row);
  if (document.status == JSON_UNUSUAL || row_text(row, 0).size > VARIANT_MOST_JSON_BYTES) {
    return ROW_FAILED;
  }
  if (document.status != JSON_FINE) {
    return row_flag(row, 2) ? ROW_FAILED : ROW_NULL;
  }
  const JsonToken *value = row->call->variant == STEPS_ARE_PATH
                               ? follow_path(&document, row->call->state)
                               : document.root;
  if (value != NULL) {
    variants->results[row->index] = variant_parse(&variants->parser, &row->out, &document, value);
  }
  return document.status != JSON_FINE ? ROW_FAILED : value == NULL ? ROW_NULL : ROW_VALUE;
}

static void parse_kernel(Invocation *invocation) {
  Variants variants = {variant_parser_start(invocation->arena),
                       invocation_output(invocation, STORAGE_STRING)};
  variants.parser.kept =
      invocation->call->variant == STEPS_ARE_FIELDS ? invocation->call->state : NULL;
  memset(variants.results, 0, sizeof(StringView) * invocation->count);
  Row row;
  for (row_start(&row, invocation, LIVE_ROWS); row.index < invocation->count; row.index++) {
    run_row(&row, parse_row, &variants);
  }
}

static void prepare_parse(Call *call) {
  json_require_index(call);
  call->state = path_of(call, FIRST_STEP);
}

const Function parse_json_functions[] = {
    {"parse_json", 0, prepare_parse, STEPS_ARE_PATH, .signature = "ssb:s", .kernel = parse_kernel},
    {"parse_json_fields", 0, prepare_parse, STEPS_ARE_FIELDS, .signature = "ssb:s",
     .kernel = parse_kernel},
    {0},
};
