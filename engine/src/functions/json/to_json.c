/* The arguments of `to_json` are a value, whether null fields are written, and a layout, in which a
 * null stands for each scalar that needs no lambda. A row fails if Spark must write its variant.
 *
 * All parts of the value become flat vectors first, so that writing a row only indexes them. */
#include "functions/cast/write_text.h"
#include "functions/json/json_writer.h"
#include "functions/json/layout.h"
#include "functions/nested/collections.h"
#include "functions/variant/variant_writer.h"

typedef struct Part {
  Type type;
  Expr *conversion; /* to text; may be NULL */
  Text label;       /* of a field: a comma, its quoted name and a colon */
  struct Part *children;

  /* For one batch. */
  Vector values;           /* flat, and of a struct, array or map only its nulls */
  const uint32_t *offsets; /* of an array's or a map's members */
} Part;

static Text make_label(Context *context, Text name) {
  Arena scratch = {.context = context};
  Writer label = writer_start(&scratch, 0);
  write_byte(&label, ',');
  json_write_string(&label, name, false);
  write_byte(&label, ':');
  Text kept = {memcpy(context_allocate_zeroed(context, label.size), label.data, label.size),
               label.size};
  arena_release(&scratch);
  return kept;
}

static void set_up(Part *part, Layout *layout, Type type) {
  const Call *call = layout->call;
  part->type = type;
  part->children = CONTEXT_NEW(call->context, Part, type.child_count);
  if (!type_is_packed(type) && !layout_blank(layout)) {
    part->conversion = layout_conversion(layout);
    call_require(call, part->conversion != NULL && part->conversion->type.kind == TYPE_STRING);
  }
  call_require(call, type.kind != TYPE_DECIMAL || part->conversion != NULL);
  for (uint32_t i = 0; i < type.child_count; i++) {
    if (type.kind == TYPE_STRUCT) {
      part->children[i].label = make_label(call->context, layout_name(layout));
    }
    set_up(&part->children[i], layout, type.children[i]);
  }
}

/* A conversion that fails, on a date beyond all timestamps, fails every row. */
static void load(Part *part, const Invocation *invocation, Vector values, uint32_t count) {
  Arena *arena = invocation->arena;
  if (count == 0) {
    return;
  }
  if (part->conversion != NULL) {
    values = lambda_evaluate(part->conversion, arena, &(Batch){&values, 1, count},
                             invocation->batch, NULL);
  }
  part->values = vector_flatten(arena, &values, count);
  if (part->type.kind == TYPE_STRUCT) {
    for (uint32_t i = 0; i < part->type.child_count; i++) {
      load(&part->children[i], invocation, struct_field(arena, &values, count, i), count);
    }
  } else if (part->type.kind == TYPE_ARRAY) {
    Elements elements = array_elements(arena, &values, count);
    part->offsets = elements.offsets;
    load(part->children, invocation, elements.values, elements.offsets[count]);
  } else if (part->type.kind == TYPE_MAP) {
    Vector items;
    Elements keys = map_entries(arena, &values, count, &items);
    part->offsets = keys.offsets;
    load(&part->children[0], invocation, keys.values, keys.offsets[count]);
    load(&part->children[1], invocation, items, keys.offsets[count]);
  }
}

typedef struct {
  Writer *out;
  bool writes_null_fields;
  bool failed;
} Printing;

ALWAYS_INLINE bool is_null(const Part *part, uint32_t index) {
  return part->values.nulls != NULL && part->values.nulls[index];
}

static void print(Printing *self, const Part *part, uint32_t index);

/* Each member is written after a comma, of which the first becomes the bracket. */
ALWAYS_INLINE void enclose(Writer *out, size_t start, uint8_t opener, uint8_t closer) {
  if (out->size == start) {
    writer_extend(out, 1);
  }
  out->data[start] = opener;
  write_byte(out, closer);
}

static void print_struct(Printing *self, const Part *part, uint32_t index) {
  size_t start = self->out->size;
  for (uint32_t i = 0; i < part->type.child_count; i++) {
    const Part *field = &part->children[i];
    if (self->writes_null_fields || !is_null(field, index)) {
      write_text(self->out, field->label);
      print(self, field, index);
    }
  }
  enclose(self->out, start, '{', '}');
}

static void print_collection(Printing *self, const Part *part, uint32_t index) {
  bool is_map = part->type.kind == TYPE_MAP;
  size_t start = self->out->size;
  for (uint32_t i = part->offsets[index]; i < part->offsets[index + 1]; i++) {
    write_byte(self->out, ',');
    print(self, &part->children[0], i);
    if (is_map) {
      write_byte(self->out, ':');
      print(self, &part->children[1], i);
    }
  }
  enclose(self->out, start, is_map ? '{' : '[', is_map ? '}' : ']');
}

static void print_integer(Writer *out, int64_t value) {
  uint8_t *end = write_signed(writer_extend(out, sizeof "-9223372036854775808"), value, 1);
  out->size = (size_t)(end - out->data);
}

static void print_text(Printing *self, const Part *part, Text text) {
  if (part->type.kind == TYPE_VARIANT) {
    VariantReader reader;
    VariantValue value = variant_open(&reader, text);
    variant_write_json(self->out, &reader, &value);
    self->failed |= reader.failed;
  } else if (part->type.kind == TYPE_DECIMAL) {
    write_text(self->out, text);
  } else {
    json_write_string(self->out, text, false);
  }
}

static void print(Printing *self, const Part *part, uint32_t index) {
  const void *values = part->values.values;
  Storage storage = part->values.storage;
  if (is_null(part, index)) {
    write_string(self->out, "null");
  } else if (part->type.kind == TYPE_STRUCT) {
    print_struct(self, part, index);
  } else if (part->type.kind == TYPE_ARRAY || part->type.kind == TYPE_MAP) {
    print_collection(self, part, index);
  } else if (storage == STORAGE_STRING) {
    print_text(self, part, text_of((const StringView *)values + index));
  } else if (storage == STORAGE_INT64) {
    print_integer(self->out, ((const int64_t *)values)[index]);
  } else if (storage == STORAGE_INT32) {
    print_integer(self->out, ((const int32_t *)values)[index]);
  } else if (storage == STORAGE_DOUBLE) {
    json_write_real(self->out, ((const double *)values)[index], false);
  } else if (storage == STORAGE_FLOAT) {
    json_write_real(self->out, ((const float *)values)[index], true);
  } else {
    write_string(self->out, ((const uint8_t *)values)[index] ? "true" : "false");
  }
}

static Outcome print_row(Row *row, StringView *result) {
  Printing printing = {&row->out, row_flag(row, 1), false};
  print(&printing, row->call->state, (uint32_t)row->index);
  return printing.failed ? ROW_FAILED : row_written(row, result);
}

KERNEL(print_row, STRING, LIVE_ROWS)

static void to_json_kernel(Invocation *invocation) {
  load((Part *)invocation->call->state, invocation, invocation->operands[0], invocation->count);
  print_row_kernel(invocation);
}

static void prepare_to_json(Call *call) {
  Part *root = CONTEXT_NEW(call->context, Part, 1);
  Layout layout = {call, 2};
  set_up(root, &layout, argument_type(call, 0));
  call_require(call, layout.next == call->expr.argument_count);
  call->state = root;
  call->reads_children = true;
}

const Function to_json_functions[] = {
    {"to_json", 0, prepare_to_json, .signature = "sb:s", .kernel = to_json_kernel},
    {0},
};
