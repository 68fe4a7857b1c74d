/* The arguments of `from_json` are a text, its index, the ParseOption bits, the number of the field
 * for a bad row's text or -1, and a layout.
 *
 * A blank text and a dropped row give a null. A bad row keeps what fits; if nothing does, it is a
 * struct of nulls, or a null array or map. A row fails if only Spark can say what it is. */
#include "expr/mask.h"
#include "functions/json/json_columns.h"
#include "vector/nested.h"

enum {
  OPTIONS = 2,
  CORRUPT_FIELD = 3,
  FIRST_OF_LAYOUT = 4
};

static bool wraps_objects(Type type) {
  return type.kind == TYPE_ARRAY && type.children[0].kind == TYPE_STRUCT;
}

/* Whether Spark goes into a root of this kind. */
static bool is_entered(Type type, const JsonToken *root) {
  return root->kind == JSON_ARRAY
             ? type.kind == TYPE_ARRAY
             : root->kind == JSON_OBJECT && (type.kind != TYPE_ARRAY || wraps_objects(type));
}

/* Spark catches a fault that it meets while it converts a field, and reads on from wherever Jackson
 * stopped. Only it can tell what is then left of the row. */
static Fit judge_malformed(JsonFilling *self, const JsonColumn *column, Type type) {
  JsonDocument *document = &self->document;
  if ((self->options & PARSE_DOUBTS_SYNTAX) != 0) {
    return FIT_UNSURE;
  }
  if (document->status == JSON_CUT) {
    return FIT_NOT;
  }
  const JsonToken *name = document->broken_name;
  if (type.kind != TYPE_STRUCT || name == NULL) {
    return type.kind == TYPE_STRUCT ? FIT_NOT : FIT_UNSURE;
  }
  bool is_converted = (self->options & PARSE_SKIPS_FIELDS) != 0 ||
                      json_column_has_field(column, json_string(document, name));
  return is_converted ? FIT_UNSURE : FIT_NOT;
}

static Fit fill_row(JsonFilling *self, JsonColumn *column, Type type) {
  const JsonToken *root = self->document.root;
  if (!is_entered(type, root)) {
    bool has_rows = root->kind == JSON_ARRAY;
    return has_rows && (self->options & PARSE_READS_LINES) != 0 ? FIT_UNSURE : FIT_NOT;
  }
  if (self->document.status != JSON_FINE) {
    return judge_malformed(self, column, type);
  }
  bool wraps = root->kind == JSON_OBJECT && type.kind == TYPE_ARRAY;
  return (wraps ? json_column_fill_singleton : json_column_fill)(self, column, self->row, root);
}

static void fill_rows(JsonFilling *self, JsonColumn *column) {
  Invocation *invocation = self->invocation;
  Row row;
  for (row_start(&row, invocation, LIVE_ROWS); row.index < invocation->count; row.index++) {
    if (row.skipped != NULL && row.skipped[row.index]) {
      continue;
    }
    self->row = (uint32_t)row.index;
    self->document = row_document(&row);
    if (self->document.status == JSON_BLANK) {
      invocation_set_null(invocation, row.index);
    } else {
      Fit fit = self->document.status == JSON_UNUSUAL
                    ? FIT_UNSURE
                    : fill_row(self, column, invocation->result.type);
      self->fits[row.index] = self->document.status == JSON_UNUSUAL ? FIT_UNSURE : fit;
    }
  }
}

static void settle_bad_rows(const JsonFilling *self) {
  Invocation *invocation = self->invocation;
  bool is_struct = invocation->result.type.kind == TYPE_STRUCT;
  for (uint32_t row = 0; row < invocation->count; row++) {
    Fit fit = self->fits[row];
    if (LIKELY(fit == FIT_WHOLE)) {
      continue;
    }
    if (fit == FIT_UNSURE || (self->options & PARSE_DOUBTS_BAD_ROWS) != 0) {
      invocation_fail(invocation, row);
    } else if ((self->options & PARSE_DROPS_BAD_ROWS) != 0 || (fit == FIT_NOT && !is_struct)) {
      invocation_set_null(invocation, row);
    }
  }
}

static Vector bad_texts(const JsonFilling *self) {
  const Invocation *invocation = self->invocation;
  Vector texts = vector_flatten(invocation->arena, &invocation->operands[0], invocation->count);
  uint8_t *nulls = ARENA_NEW(invocation->arena, uint8_t, invocation->count);
  for (uint32_t row = 0; row < invocation->count; row++) {
    nulls[row] = self->fits[row] == FIT_WHOLE;
  }
  texts.nulls = nulls;
  return texts;
}

static void from_json_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  JsonColumn *column = (JsonColumn *)invocation->call->state;
  JsonFilling filling = {.invocation = invocation,
                         .options = (unsigned)literal_int(invocation->call, OPTIONS),
                         .fits = arena_allocate_zeroed(arena, invocation->count),
                         .out = writer_start(arena, 0),
                         .variants = variant_parser_start(arena)};
  invocation_output(invocation, STORAGE_BOOL); /* for a failure to write to */
  json_column_start(column, arena, invocation->count);
  fill_rows(&filling, column);
  Vector result = json_column_finish(&filling, column, invocation->count);
  settle_bad_rows(&filling);
  int32_t corrupt_field = literal_int(invocation->call, CORRUPT_FIELD);
  if (corrupt_field >= 0) {
    ((Vector *)result.children)[corrupt_field] = bad_texts(&filling);
  }
  result.nulls = invocation->result.nulls;
  invocation->result = result;
}

static void prepare_from_json(Call *call) {
  json_require_index(call);
  Type type = call->expr.type;
  int32_t corrupt_field = literal_int(call, CORRUPT_FIELD);
  call_require(call, call->expr.mode == EVAL_ANSI && literal_int(call, OPTIONS) >= 0 &&
                         type.kind >= TYPE_STRUCT && type.kind <= TYPE_MAP);
  call_require(call,
               corrupt_field < 0 || (type.kind == TYPE_STRUCT && corrupt_field < type.child_count &&
                                     type.children[corrupt_field].kind == TYPE_STRING));
  Layout layout = {call, FIRST_OF_LAYOUT};
  call->state = json_column_create(&layout, type);
  call_require(call, layout.next == call->expr.argument_count);
}

const Function from_json_functions[] = {
    {"from_json", 0, prepare_from_json, .signature = "ss:s", .kernel = from_json_kernel},
    {0},
};
