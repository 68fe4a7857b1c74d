/* Functions of JSON text, whose first operands are the text and its index. A malformed document
 * gives a null, and an unusual one fails. */
#include "expr/mask.h"
#include "functions/json/json_writer.h"
#include "functions/json/path.h"
#include "vector/nested.h"

/* How a value at the end of the path is written. */
typedef enum {
  STYLE_RAW,    /* a string without its quotes */
  STYLE_QUOTED, /* as JSON */
  STYLE_FLAT    /* an array as its elements, however deep they lie */
} Style;

typedef struct {
  JsonDocument document;
  Writer *out;
  uint32_t open_arrays; /* that wildcards have started in the output */
  bool held_back;       /* Spark collects this part in chars, to learn how many matches it has */
} Extraction;

/* A repeated field can leave several values outside any array, which Jackson parts with spaces. */
static void separate(Extraction *self) {
  Writer *out = self->out;
  if (out->size > 0 && out->data[out->size - 1] != '[') {
    write_byte(out, self->open_arrays == 0 ? ' ' : ',');
  }
}

static bool extract(Extraction *self, const JsonToken *value, const Step *path, Style style);

/* Returns how many of the elements matched. */
static size_t extract_each(Extraction *self, const JsonToken *array, const Step *path,
                           Style style) {
  size_t matches = 0;
  JSON_EACH_ELEMENT(element, array) {
    matches += extract(self, element, path, style);
  }
  return matches;
}

static size_t extract_as_array(Extraction *self, const JsonToken *array, const Step *path,
                               Style style) {
  write_byte(self->out, '[');
  self->open_arrays++;
  size_t matches = extract_each(self, array, path, style);
  self->open_arrays--;
  write_byte(self->out, ']');
  return matches;
}

/* Two wildcards in a row flatten. One gives an array, but drops the brackets around a single match
 * unless it is within quoted output. */
static bool extract_every(Extraction *self, const JsonToken *array, const Step *path, Style style) {
  Writer *out = self->out;
  size_t before = out->size;
  separate(self);
  if (path[1].kind == STEP_EVERY) {
    return extract_as_array(self, array, path + 2, STYLE_FLAT) > 0;
  }
  if (style == STYLE_QUOTED) {
    return extract_as_array(self, array, path + 1, style) > 0;
  }
  size_t bracket = out->size;
  bool held_back = self->held_back;
  self->held_back = true;
  size_t matches =
      extract_as_array(self, array, path + 1, style == STYLE_RAW ? STYLE_QUOTED : style);
  self->held_back = held_back;
  if (matches == 0) {
    out->size = before;
  } else if (matches == 1) {
    out->size -= 2;
    memmove(out->data + bracket, out->data + bracket + 1, out->size - bracket);
  }
  return matches > 0;
}

/* Of fields with one name, the first that matches counts. A null never does. */
static bool extract_field(Extraction *self, const JsonToken *object, const Step *path,
                          Style style) {
  JSON_EACH_NAME(name, object) {
    if (json_names_equal(json_string(&self->document, name), path->name) &&
        name[1].kind != JSON_NULL && extract(self, name + 1, path + 1, style)) {
      return true;
    }
  }
  return false;
}

/* Writes whatever the path finds in a value. */
static bool extract(Extraction *self, const JsonToken *value, const Step *path, Style style) {
  if (path->kind == STEP_END) {
    if (value->kind == JSON_ARRAY && style == STYLE_FLAT) {
      return extract_each(self, value, path, style) > 0;
    }
    if (json_is_string(value) && style == STYLE_RAW) {
      write_text(self->out, json_string(&self->document, value));
    } else {
      separate(self);
      json_write_value(self->out, &self->document, value, !self->held_back);
    }
    return true;
  }
  if (value->kind != (path->kind == STEP_FIELD ? JSON_OBJECT : JSON_ARRAY)) {
    return false;
  }
  if (path->kind != STEP_INDEX) {
    return (path->kind == STEP_FIELD ? extract_field : extract_every)(self, value, path, style);
  }
  const JsonToken *element = json_find_element(value, path->index);
  return element != NULL &&
         extract(self, element, path + 1, path[1].kind == STEP_EVERY ? STYLE_QUOTED : style);
}

static Outcome outcome_of(const JsonDocument *document, bool found) {
  return document->status == JSON_UNUSUAL ? ROW_FAILED : found ? ROW_VALUE : ROW_NULL;
}

static bool root_is(const JsonDocument *document, JsonKind kind) {
  return document->status == JSON_FINE && document->root->kind == kind;
}

/* The second operand is the dialect. */
static Outcome index_text(Row *row, StringView *result) {
  json_index(&row->out, &row->scratch, row_text(row, 0), (unsigned)row_int(row, 1));
  return row_written(row, result);
}

static Outcome get_json_object(Row *row, StringView *result) {
  Extraction extraction = {.document = row_document(row), .out = &row->out};
  const JsonDocument *document = &extraction.document;
  bool matched = document->status == JSON_FINE &&
                 extract(&extraction, document->root, row->call->state, STYLE_RAW);
  Outcome outcome = outcome_of(document, matched);
  return outcome == ROW_VALUE ? row_written(row, result) : outcome;
}

static Outcome array_length(Row *row, int32_t *result) {
  JsonDocument document = row_document(row);
  if (!root_is(&document, JSON_ARRAY)) {
    return outcome_of(&document, false);
  }
  JSON_EACH_ELEMENT(element, document.root) {
    ++*result;
  }
  return ROW_VALUE;
}

static Outcome object_keys(Row *row, UNUSED void *result) {
  JsonDocument document = row_document(row);
  if (!root_is(&document, JSON_OBJECT)) {
    return outcome_of(&document, false);
  }
  JSON_EACH_NAME(name, document.root) {
    row_add_element(row, json_string_view(&row->out, &document, name));
  }
  return outcome_of(&document, true);
}

/* Of fields with one name, the last that is not null counts. */
static Outcome fill_tuple(Row *row, void *state) {
  Vector *fields = state;
  const Step *wanted = row->call->state;
  JsonDocument document = row_document(row);
  if (!root_is(&document, JSON_OBJECT)) {
    return outcome_of(&document, false);
  }
  JSON_EACH_NAME(name, document.root) {
    Text characters = json_string(&document, name);
    for (size_t i = 0; wanted[i].kind != STEP_END; i++) {
      if (json_names_equal(characters, wanted[i].name) && name[1].kind != JSON_NULL) {
        characters = wanted[i].name; /* which outlasts the value's reading */
        ((StringView *)fields[i].values)[row->index] =
            json_value_as_string(&row->out, &document, name + 1);
        ((uint8_t *)fields[i].nulls)[row->index] = false;
      }
    }
  }
  return outcome_of(&document, true);
}

static void tuple_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  Type type = invocation->result.type;
  uint32_t count = invocation->count;
  Vector *fields = ARENA_NEW(arena, Vector, type.child_count);
  for (uint32_t i = 0; i < type.child_count; i++) {
    fields[i] =
        vector_flat(type.children[i], arena_allocate_zeroed(arena, sizeof(StringView) * count),
                    mask_filled(arena, true, count));
  }
  invocation_output(invocation, STORAGE_BOOL); /* for a failure to write to */
  Row row;
  for (row_start(&row, invocation, LIVE_ROWS); row.index < count; row.index++) {
    run_row(&row, fill_tuple, fields);
  }
  invocation->result = structs_of(arena, type, fields, invocation->result.nulls, count);
}

KERNEL(index_text, STRING, LIVE_ROWS)
KERNEL(get_json_object, STRING, LIVE_ROWS)
KERNEL(array_length, INT32, LIVE_ROWS)
KERNEL(object_keys, STRINGS, LIVE_ROWS)

static void prepare_path(Call *call) {
  json_require_index(call);
  call->state = path_of(call, 2);
}

/* The further arguments are the names of the result's fields, which are strings. */
static void prepare_tuple(Call *call) {
  prepare_path(call);
  Type type = call->expr.type;
  call_require(call,
               type.kind == TYPE_STRUCT && type.child_count + 2U == call->expr.argument_count);
  for (uint32_t i = 0; i < type.child_count; i++) {
    call_require(call, type.children[i].kind == TYPE_STRING &&
                           argument_type(call, i + 2).kind == TYPE_STRING);
  }
}

const Function json_functions[] = {
    {"json_index", 2, .signature = "si:s", .kernel = index_text_kernel},
    {"get_json_object", 0, prepare_path, .signature = "ss:s", .kernel = get_json_object_kernel},
    {"json_array_length", 2, json_require_index, .signature = "ss:i",
     .kernel = array_length_kernel},
    {"json_object_keys", 2, json_require_index, .signature = "ss:a", .kernel = object_keys_kernel},
    {"json_tuple", 0, prepare_tuple, .signature = "ss:s", .kernel = tuple_kernel},
    {0},
};
