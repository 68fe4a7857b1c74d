/* Functions of JSON text. A malformed document gives a null, and an unusual one fails. */
#include "functions/cast/real_text.h"
#include "functions/json/json_reader.h"
#include "functions/json/json_writer.h"
#include "functions/json/path.h"

/* How a value at the end of the path is written. */
typedef enum {
  STYLE_RAW,    /* a string without its quotes */
  STYLE_QUOTED, /* as JSON */
  STYLE_FLAT    /* an array as its elements, however deep they lie */
} Style;

typedef struct {
  JsonReader reader;
  Writer *out;
  uint32_t open_arrays; /* that wildcards have started in the output */
  bool held_back;       /* Spark collects this part in chars, to learn how many matches it has */
} Extraction;

/* Integers stay as they are written, and other numbers pass through a double. */
static void copy_number(Extraction *self) {
  Text word = json_read_word(&self->reader);
  size_t whole = 0;
  while (whole < word.size && word.data[whole] != '.' && word.data[whole] <= '9') {
    whole++;
  }
  double value;
  if (whole == word.size) {
    bool negative_zero = word.size == 2 && word.data[0] == '-' && word.data[1] == '0';
    write_text(self->out, text_slice(word, negative_zero, word.size));
  } else if (real_from_text((Reader){word.data, word.data + word.size}, false, &value)) {
    json_write_real(self->out, value, false);
  }
}

static void copy_value(Extraction *self) {
  JsonReader *reader = &self->reader;
  JsonKind kind = json_peek(reader);
  if (kind == JSON_OBJECT || kind == JSON_ARRAY) {
    bool is_object = kind == JSON_OBJECT;
    json_enter(reader);
    write_byte(self->out, is_object ? '{' : '[');
    Text name;
    for (bool first = true; is_object ? json_next_field(reader, &name) : json_next_element(reader);
         first = false) {
      write_string(self->out, first ? "" : ",");
      if (is_object) {
        json_write_string(self->out, name, !self->held_back);
        write_byte(self->out, ':');
      }
      copy_value(self);
    }
    write_byte(self->out, is_object ? '}' : ']');
  } else if (kind == JSON_STRING) {
    json_write_string(self->out, json_read_string(reader), !self->held_back);
  } else if (kind == JSON_NUMBER) {
    copy_number(self);
  } else if (kind != JSON_NOTHING) {
    write_text(self->out, json_read_word(reader));
  }
}

/* A repeated field can leave several values outside any array, which Jackson parts with spaces. */
static void separate(Extraction *self) {
  Writer *out = self->out;
  if (out->size > 0 && out->data[out->size - 1] != '[') {
    write_byte(out, self->open_arrays == 0 ? ' ' : ',');
  }
}

static bool extract(Extraction *self, const Step *path, Style style);

/* Returns how many of the elements matched. */
static size_t extract_each(Extraction *self, const Step *path, Style style) {
  size_t matches = 0;
  json_enter(&self->reader);
  while (json_next_element(&self->reader)) {
    matches += extract(self, path, style);
  }
  return matches;
}

static size_t extract_as_array(Extraction *self, const Step *path, Style style) {
  write_byte(self->out, '[');
  self->open_arrays++;
  size_t matches = extract_each(self, path, style);
  self->open_arrays--;
  write_byte(self->out, ']');
  return matches;
}

/* Two wildcards in a row flatten. One gives an array, but drops the brackets around a single match
 * unless it is within quoted output. */
static bool extract_every(Extraction *self, const Step *path, Style style) {
  Writer *out = self->out;
  size_t before = out->size;
  separate(self);
  if (path[1].kind == STEP_EVERY) {
    return extract_as_array(self, path + 2, STYLE_FLAT) > 0;
  }
  if (style == STYLE_QUOTED) {
    return extract_as_array(self, path + 1, style) > 0;
  }
  size_t bracket = out->size;
  bool held_back = self->held_back;
  self->held_back = true;
  size_t matches = extract_as_array(self, path + 1, style == STYLE_RAW ? STYLE_QUOTED : style);
  self->held_back = held_back;
  if (matches == 0) {
    out->size = before;
  } else if (matches == 1) {
    out->size -= 2;
    memmove(out->data + bracket, out->data + bracket + 1, out->size - bracket);
  }
  return matches > 0;
}

static bool extract_element(Extraction *self, const Step *path, Style style) {
  bool matched = false;
  json_enter(&self->reader);
  for (size_t index = 0; json_next_element(&self->reader); index++) {
    if (index == path->index) {
      matched = extract(self, path + 1, path[1].kind == STEP_EVERY ? STYLE_QUOTED : style);
    } else {
      json_skip(&self->reader);
    }
  }
  return matched;
}

/* Of fields with one name, the first that matches counts. A null never does. */
static bool extract_field(Extraction *self, const Step *path, Style style) {
  JsonReader *reader = &self->reader;
  bool matched = false;
  json_enter(reader);
  for (Text name; json_next_field(reader, matched ? NULL : &name);) {
    if (!matched && text_equal(name, path->name) && json_peek(reader) != JSON_NULL) {
      matched = extract(self, path + 1, style);
    } else {
      json_skip(reader);
    }
  }
  return matched;
}

/* Reads one value, and writes whatever the path finds in it. */
static bool extract(Extraction *self, const Step *path, Style style) {
  JsonKind kind = json_peek(&self->reader);
  if (path->kind == STEP_END) {
    if (kind == JSON_ARRAY && style == STYLE_FLAT) {
      return extract_each(self, path, style) > 0;
    }
    if (kind == JSON_STRING && style == STYLE_RAW) {
      write_text(self->out, json_read_string(&self->reader));
    } else {
      separate(self);
      copy_value(self);
    }
    return true;
  }
  if (kind != (path->kind == STEP_FIELD ? JSON_OBJECT : JSON_ARRAY)) {
    json_skip(&self->reader);
    return false;
  }
  if (path->kind == STEP_FIELD) {
    return extract_field(self, path, style);
  }
  return path->kind == STEP_INDEX ? extract_element(self, path, style)
                                  : extract_every(self, path, style);
}

static Outcome outcome_of(const JsonReader *reader, bool found) {
  if (reader->status == JSON_UNUSUAL) {
    return ROW_FAILED;
  }
  return found && reader->status == JSON_FINE ? ROW_VALUE : ROW_NULL;
}

static Outcome get_json_object(Row *row, StringView *result) {
  Extraction extraction = {.reader = json_start(row_java_text(row, 0), &row->scratch),
                           .out = &row->out};
  bool matched = extract(&extraction, row->call->state, STYLE_RAW);
  Outcome outcome = outcome_of(&extraction.reader, matched);
  return outcome == ROW_VALUE ? row_written(row, result) : outcome;
}

static Outcome array_length(Row *row, int32_t *result) {
  JsonReader reader = json_start(row_java_text(row, 0), &row->scratch);
  if (json_peek(&reader) != JSON_ARRAY) {
    return ROW_NULL;
  }
  for (json_enter(&reader); json_next_element(&reader); ++*result) {
    json_skip(&reader);
  }
  return outcome_of(&reader, true);
}

static Outcome object_keys(Row *row, UNUSED void *result) {
  JsonReader reader = json_start(row_java_text(row, 0), &row->scratch);
  if (json_peek(&reader) != JSON_OBJECT) {
    return ROW_NULL;
  }
  json_enter(&reader);
  for (Text name; json_next_field(&reader, &name); json_skip(&reader)) {
    write_text(&row->out, name);
    row_add_element(row, writer_finish(&row->out));
  }
  return outcome_of(&reader, true);
}

KERNEL(get_json_object, STRING, LIVE_ROWS)
KERNEL(array_length, INT32, LIVE_ROWS)
KERNEL(object_keys, STRINGS, LIVE_ROWS)

static void prepare_path(Call *call) {
  call->state = path_of(call, 1);
}

const Function json_functions[] = {
    {"get_json_object", 0, prepare_path, .signature = "s:s", .kernel = get_json_object_kernel},
    {"json_array_length", 1, .signature = "s:i", .kernel = array_length_kernel},
    {"json_object_keys", 1, .signature = "s:a", .kernel = object_keys_kernel},
    {0},
};
