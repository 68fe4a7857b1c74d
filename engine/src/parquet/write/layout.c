/* Turns columns into the footer's schema elements, and a list of leaves. */
#include "parquet/write/layout.h"

#include "parquet/write/thrift_writer.h"

enum {
  DECIMAL_INT32_PRECISION = 9,
  FOOTER_OVERHEAD_BYTES = 64,
};

/* Numbered as in the format, as are the next two. */
typedef enum {
  REPETITION_REQUIRED,
  REPETITION_OPTIONAL,
  REPETITION_REPEATED,
} Repetition;

typedef enum {
  LOGICAL_NONE = 0,
  LOGICAL_STRING = 1,
  LOGICAL_MAP = 2,
  LOGICAL_LIST = 3,
  LOGICAL_DECIMAL = 5,
  LOGICAL_DATE = 6,
  LOGICAL_TIME = 7,
  LOGICAL_TIMESTAMP = 8,
  LOGICAL_INTEGER = 10,
  LOGICAL_UUID = 14,
  LOGICAL_VARIANT = 16,
} Logical;

/* The converted type that older readers know in place of each logical one. */
static const int8_t CONVERTED[LOGICAL_TIMESTAMP + 1] = {
    [LOGICAL_STRING] = 0, [LOGICAL_MAP] = 1,  [LOGICAL_LIST] = 3,      [LOGICAL_DECIMAL] = 5,
    [LOGICAL_DATE] = 6,   [LOGICAL_TIME] = 8, [LOGICAL_TIMESTAMP] = 10};

/* Those that depend on more than the logical type. */
enum {
  CONVERTED_TIMESTAMP_MILLIS = 9,
  CONVERTED_INT_8 = 15,
  CONVERTED_INT_16 = 16
};

/* A schema element. One without children is a leaf. */
typedef struct {
  const char *name;
  Repetition repetition;
  const ParquetColumn *column; /* NULL for the inner parts of lists, maps and variants */
  uint32_t child_count;
  Logical logical;
  PhysicalType physical;
  uint32_t width;
} Element;

/* Where the walk has come to. */
typedef struct {
  uint32_t depth;
  uint8_t definition;
  uint8_t repetition;
  size_t path_bytes;
} Place;

typedef struct {
  ParquetLayout *layout;
  Buffer leaves;
  Buffer path;
  Arena paths;
} Walk;

static uint32_t decimal_bytes(uint32_t precision) {
  uint32_t bytes = 1;
  while ((power_of_ten(precision) - 1) >> (8 * bytes - 1) != 0) {
    bytes++;
  }
  return bytes;
}

static Element stored_decimal(uint32_t precision) {
  Element element = {.logical = LOGICAL_DECIMAL, .physical = PHYSICAL_INT32, .width = 4};
  if (precision > DECIMAL_INT64_PRECISION) {
    element.physical = PHYSICAL_FIXED;
    element.width = decimal_bytes(precision);
  } else if (precision > DECIMAL_INT32_PRECISION) {
    element.physical = PHYSICAL_INT64;
    element.width = 8;
  }
  return element;
}

/* How a leaf's values are stored. A fixed width of zero means that they cannot be. */
static Element stored_form(const ParquetColumn *column) {
  static const Element by_kind[] = {
      [TYPE_BOOLEAN] = {.physical = PHYSICAL_BOOLEAN, .width = 1},
      [TYPE_BYTE] = {.physical = PHYSICAL_INT32, .width = 4},
      [TYPE_SHORT] = {.physical = PHYSICAL_INT32, .width = 4},
      [TYPE_INT] = {.physical = PHYSICAL_INT32, .width = 4},
      [TYPE_LONG] = {.physical = PHYSICAL_INT64, .width = 8},
      [TYPE_FLOAT] = {.physical = PHYSICAL_FLOAT, .width = 4},
      [TYPE_DOUBLE] = {.physical = PHYSICAL_DOUBLE, .width = 8},
      [TYPE_DATE] = {.logical = LOGICAL_DATE, .physical = PHYSICAL_INT32, .width = 4},
      [TYPE_TIMESTAMP] = {.logical = LOGICAL_TIMESTAMP, .physical = PHYSICAL_INT64, .width = 8},
      [TYPE_TIMESTAMP_NTZ] = {.logical = LOGICAL_TIMESTAMP, .physical = PHYSICAL_INT64, .width = 8},
      [TYPE_STRING] = {.logical = LOGICAL_STRING, .physical = PHYSICAL_BYTES},
      [TYPE_BINARY] = {.physical = PHYSICAL_BYTES}};
  TypeKind kind = column->type.kind;
  if (column->store_as == STORE_AS_TYPE) {
    return kind == TYPE_DECIMAL ? stored_decimal(column->type.precision) : by_kind[kind];
  }
  if (column->store_as == STORE_AS_UUID && kind == TYPE_STRING) {
    return (Element){.logical = LOGICAL_UUID, .physical = PHYSICAL_FIXED, .width = UUID_BYTES};
  }
  if (column->store_as == STORE_AS_TIME && kind == TYPE_LONG) {
    return (Element){.logical = LOGICAL_TIME, .physical = PHYSICAL_INT64, .width = 8};
  }
  if (column->store_as == STORE_AS_SMALL_INTEGER && (kind == TYPE_BYTE || kind == TYPE_SHORT)) {
    return (Element){.logical = LOGICAL_INTEGER, .physical = PHYSICAL_INT32, .width = 4};
  }
  if (column->store_as == STORE_AS_MILLISECONDS && kind == TYPE_TIMESTAMP) {
    return by_kind[kind];
  }
  if (column->store_as == STORE_AS_INT96 && kind == TYPE_TIMESTAMP) {
    return (Element){.physical = PHYSICAL_INT96, .width = INT96_BYTES};
  }
  bool fixed = column->store_as == STORE_AS_FIXED && kind == TYPE_BINARY;
  return (Element){.physical = PHYSICAL_FIXED, .width = fixed ? column->fixed_bytes : 0};
}

static void write_converted(ThriftWriter *element, Logical logical, const ParquetColumn *column) {
  if (logical == LOGICAL_INTEGER) {
    thrift_field_int32(element, 6,
                       column->type.kind == TYPE_BYTE ? CONVERTED_INT_8 : CONVERTED_INT_16);
  } else if (column->store_as == STORE_AS_MILLISECONDS) {
    thrift_field_int32(element, 6, CONVERTED_TIMESTAMP_MILLIS);
  } else if (logical != LOGICAL_NONE && logical < COUNT_OF(CONVERTED)) {
    thrift_field_int32(element, 6, CONVERTED[logical]);
  }
}

static void write_logical(ThriftWriter *element, Logical logical, const ParquetColumn *column) {
  Type type = column->type;
  ThriftWriter choice = thrift_field_struct(element, 10);
  ThriftWriter member = thrift_field_struct(&choice, (int)logical);
  if (logical == LOGICAL_DECIMAL) {
    thrift_field_int32(&member, 1, type.scale);
    thrift_field_int32(&member, 2, type.precision);
  } else if (logical == LOGICAL_TIME || logical == LOGICAL_TIMESTAMP) {
    thrift_field_boolean(&member, 1, type.kind == TYPE_TIMESTAMP); /* an instant */
    thrift_field_choice(&member, 2, column->store_as == STORE_AS_MILLISECONDS ? 1 : 2);
  } else if (logical == LOGICAL_INTEGER) {
    thrift_field(&member, 1, THRIFT_BYTE);
    thrift_write_varint(member.out, type.kind == TYPE_BYTE ? 8 : 16);
    thrift_field_boolean(&member, 2, true); /* signed */
  } else if (logical == LOGICAL_VARIANT) {
    thrift_field(&member, 1, THRIFT_BYTE); /* the version of its specification */
    thrift_write_varint(member.out, 1);
  }
  thrift_end(&member);
  thrift_end(&choice);
}

static void write_element(ParquetLayout *layout, Element element) {
  ThriftWriter writer = {.out = &layout->elements};
  if (element.child_count == 0) {
    thrift_field_int32(&writer, 1, element.physical);
  }
  if (element.physical == PHYSICAL_FIXED) {
    thrift_field_int32(&writer, 2, element.width);
  }
  thrift_field_int32(&writer, 3, element.repetition);
  thrift_field_text(&writer, 4, element.name);
  if (element.child_count > 0) {
    thrift_field_int32(&writer, 5, element.child_count);
  }
  if (element.column != NULL) {
    write_converted(&writer, element.logical, element.column);
    if (element.logical == LOGICAL_DECIMAL) {
      thrift_field_int32(&writer, 7, element.column->type.scale);
      thrift_field_int32(&writer, 8, element.column->type.precision);
    }
    if (!element.column->no_id) {
      thrift_field_int32(&writer, 9, element.column->id);
    }
    if (element.logical != LOGICAL_NONE) {
      write_logical(&writer, element.logical, element.column);
    }
  }
  thrift_end(&writer);
  layout->element_count++;
}

/* Adds an element, and returns the place inside it. */
static Place enter(Walk *walk, Place place, Element element) {
  if (place.depth == MAX_SCHEMA_DEPTH) {
    context_raise(walk->layout->context, SERAC_ERROR_PLAN,
                  "Serac cannot write a schema of over %d levels", MAX_SCHEMA_DEPTH);
  }
  write_element(walk->layout, element);
  walk->path.size = place.path_bytes;
  thrift_write_binary(&walk->path,
                      (SeracBytes){(const uint8_t *)element.name, strlen(element.name)});
  place.depth++;
  place.definition += element.repetition != REPETITION_REQUIRED;
  place.repetition += element.repetition == REPETITION_REPEATED;
  place.path_bytes = walk->path.size;
  return place;
}

static void add_leaf(Walk *walk, Place parent, const ParquetColumn *column, Element element) {
  Place place = enter(walk, parent, element);
  uint8_t *path = arena_allocate(&walk->paths, place.path_bytes);
  bool views = physical_is_bytes(element.physical);
  walk->layout->has_int96 |= element.physical == PHYSICAL_INT96;
  *(Leaf *)buffer_extend(&walk->leaves, sizeof(Leaf)) =
      (Leaf){.column = column,
             .physical = element.physical,
             .width = element.width,
             .value_bytes = views ? sizeof(StringView) : element.width,
             .definition = place.definition,
             .repetition = place.repetition,
             .depth = place.depth,
             .path = {memcpy(path, walk->path.data, place.path_bytes), place.path_bytes},
             .known_codes.codes.context = walk->layout->context};
}

static void require(const Walk *walk, const char *name, bool condition) {
  if (!condition) {
    context_raise(walk->layout->context, SERAC_ERROR_PLAN, "Parquet cannot store the type of `%s`",
                  name);
  }
}

static uint32_t count_stored(const ParquetColumn *columns, uint32_t count) {
  uint32_t stored = 0;
  for (uint32_t i = 0; i < count; i++) {
    stored += column_is_stored(&columns[i]);
  }
  return stored;
}

static Element named_after(const ParquetColumn *column, Element element) {
  element.name = column->name;
  element.repetition = column->required ? REPETITION_REQUIRED : REPETITION_OPTIONAL;
  element.column = column;
  return element;
}

/* Adds the groups of a struct, a list or a map, and returns the place of its children. */
static Place enter_groups(Walk *walk, Place place, const ParquetColumn *column) {
  uint32_t stored = count_stored(column->children, column->child_count);
  if (column->type.kind == TYPE_STRUCT) {
    require(walk, column->name, stored > 0);
    return enter(walk, place, named_after(column, (Element){.child_count = stored}));
  }
  bool map = column->type.kind == TYPE_MAP;
  require(walk, column->name, stored == column->child_count && stored == (map ? 2U : 1U));
  Element outer = {.child_count = 1, .logical = map ? LOGICAL_MAP : LOGICAL_LIST};
  Element inner = {
      .name = map ? "key_value" : "list", .repetition = REPETITION_REPEATED, .child_count = stored};
  return enter(walk, enter(walk, place, named_after(column, outer)), inner);
}

static void add_variant(Walk *walk, Place place, const ParquetColumn *column) {
  Element group = {.child_count = 2, .logical = LOGICAL_VARIANT};
  place = enter(walk, place, named_after(column, group));
  add_leaf(walk, place, column, (Element){.name = "metadata", .physical = PHYSICAL_BYTES});
  add_leaf(walk, place, column, (Element){.name = "value", .physical = PHYSICAL_BYTES});
}

static void add_columns(Walk *walk, Place place, const ParquetColumn *columns, uint32_t count) {
  for (const ParquetColumn *column = columns; column < columns + count; column++) {
    walk->layout->nested |= type_is_packed(column->type);
    if (column->type.kind == TYPE_VARIANT) {
      add_variant(walk, place, column);
    } else if (type_is_packed(column->type)) {
      add_columns(walk, enter_groups(walk, place, column), column->children, column->child_count);
    } else if (column_is_stored(column)) {
      Element element = stored_form(column);
      require(walk, column->name, element.physical != PHYSICAL_FIXED || element.width > 0);
      add_leaf(walk, place, column, named_after(column, element));
    }
  }
}

static void add_schema(ParquetLayout *layout) {
  const ParquetOptions *options = &layout->options;
  Context *context = layout->context;
  Walk walk = {layout, {.context = context}, {.context = context}, {.context = context}};
  uint32_t stored = count_stored(options->columns, options->column_count);
  require(&walk, options->name, stored > 0);
  ThriftWriter root = {.out = &layout->elements};
  thrift_field_text(&root, 4, options->name);
  thrift_field_int32(&root, 5, stored);
  thrift_end(&root);
  layout->element_count = 1;
  add_columns(&walk, (Place){0}, options->columns, options->column_count);
  layout->leaves = (Leaf *)walk.leaves.data;
  layout->leaf_count = (uint32_t)(walk.leaves.size / sizeof(Leaf));
  buffer_release(&walk.path);
}

ParquetLayout *parquet_layout_create(Context *context, const ParquetOptions *options) {
  if (options->page_bytes == 0 || options->page_rows == 0 || options->row_group_bytes == 0) {
    context_raise(context, SERAC_ERROR_PLAN, "pages and row groups must have room for a row");
  }
  ParquetLayout *layout = CONTEXT_NEW(context, ParquetLayout, 1);
  *layout = (ParquetLayout){.context = context,
                            .options = *options,
                            .elements.context = context,
                            .column_scratch.context = context,
                            .page_scratch.context = context,
                            .codes.context = context,
                            .body.context = context,
                            .header.context = context,
                            .outgoing.context = context};
  /* Each entry of a page weighs at least a byte, and its last row may take as much again. */
  layout->options.page_bytes = MIN(options->page_bytes, MAX_NESTED_ENTRIES / 2);
  layout->options.dictionary_bytes = MIN(options->dictionary_bytes, MAX_PAGE_BYTES);
  layout->compressor = compressor_create(context, options->codec, options->level);
  add_schema(layout);
  layout->footer_bytes = FOOTER_OVERHEAD_BYTES + layout->elements.size;
  for (uint32_t i = 0; i < options->property_count; i++) {
    ParquetProperty property = options->properties[i];
    layout->footer_bytes += strlen(property.key) + strlen(property.value);
  }
  return layout;
}
