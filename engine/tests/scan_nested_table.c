#include "scan_nested_table.h"

#include <stdio.h>

#include "parquet/pruning.h"
#include "scan_table.h"
#include "scan_text.h"

enum {
  MAX_DEPTH = 4,
  MAX_CHILDREN = 3,
  MAX_LEAVES = 1 + 3 * 3 * 3 * 3,
  MAX_ELEMENTS = 4 * MAX_LEAVES,
  NAME_BYTES = 16,
  DEFAULT_VALUE = 42,
};

/* A leaf's entries so far. */
typedef struct {
  Type type;
  TestLevels levels;
  Buffer repetitions;
  Buffer definitions;
  Buffer nulls;
  Buffer values;
} Leaf;

/* A field of the file. Its children are those of its type, whatever groups lie between. */
typedef struct Node {
  TypeKind kind;
  int32_t id;
  const char *name;
  bool optional;
  uint8_t definition; /* once it is present */
  uint8_t repetition; /* of its elements, if it has any */
  uint32_t first_leaf;
  uint32_t end_leaf;
  uint32_t child_count;
  struct Node *children;
  const ScanColumn *column; /* NULL if the table has dropped it */
} Node;

typedef struct {
  Fixture *fixture;
  TestElement *elements;
  uint32_t element_count;
  Leaf leaves[MAX_LEAVES];
  uint32_t leaf_count;
  int32_t last_id;
  uint32_t null_odds;
} Maker;

static bool one_in(const Maker *maker, uint32_t odds) {
  return random_below(maker->fixture, odds) == 0;
}

static void put_text(Buffer *text, const char *word) {
  put_bytes(text, word, strlen(word));
}

static const char *name_of(const Maker *maker, int32_t id, const char *suffix) {
  char *name = arena_allocate(&maker->fixture->arena, NAME_BYTES);
  (void)snprintf(name, NAME_BYTES, "f%d%s", id, suffix);
  return name;
}

static void add_element(Maker *maker, TestElement element) {
  assert_in_range(maker->element_count, 0, MAX_ELEMENTS - 1);
  maker->elements[maker->element_count++] = element;
}

static TypeKind random_kind(const Maker *maker, uint32_t depth) {
  static const TypeKind kinds[] = {TYPE_INT,     TYPE_STRING, TYPE_BOOLEAN,
                                   TYPE_DECIMAL, TYPE_STRUCT, TYPE_STRUCT,
                                   TYPE_ARRAY,   TYPE_ARRAY,  TYPE_MAP};
  uint32_t first = depth == 0 ? 4 : 0;
  return kinds[first + random_below(maker->fixture, depth == MAX_DEPTH ? 4 : 9 - first)];
}

/* Where a new field goes. */
typedef struct {
  TestRepetition repetition;
  const char *name; /* NULL for one after its id */
  TestLevels above;
  uint32_t depth;
} Place;

static Node make_node(Maker *maker, TypeKind kind, Place place);

static Place random_place(const Maker *maker, TestLevels above, uint32_t depth) {
  return (Place){one_in(maker, 3) ? REQUIRED : OPTIONAL, NULL, above, depth};
}

/* The element itself is repeated, and a field of a struct may even lack the group around it. */
static void make_old_list(Maker *maker, Node *node, TestElement group, TypeKind kind,
                          Place inside) {
  bool in_struct = strcmp(group.name, name_of(maker, node->id, "")) == 0;
  bool bare = in_struct && group.repetition == REQUIRED && kind != TYPE_ARRAY && kind != TYPE_MAP;
  uint32_t outermost = maker->element_count;
  if (!bare) {
    add_element(maker, group);
  }
  inside.repetition = REPEATED;
  inside.name = in_struct && one_in(maker, 2) ? name_of(maker, node->id, "_tuple") : "array";
  node->children[0] = make_node(maker, kind, inside);
  maker->elements[outermost].name = group.name;
  maker->elements[outermost].id = group.id;
}

static void make_collection(Maker *maker, Node *node, TestElement group, Place inside) {
  TypeKind kind = random_kind(maker, inside.depth);
  node->repetition = inside.above.repetition + 1;
  group.child_count = 1;
  group.converted = node->kind == TYPE_MAP ? CONVERTED_MAP : CONVERTED_LIST;
  if (node->kind == TYPE_ARRAY && one_in(maker, 3)) {
    make_old_list(maker, node, group, kind, inside);
    return;
  }
  add_element(maker, group);
  add_element(maker, (TestElement){
                         .name = "bag", .repetition = REPEATED, .child_count = node->child_count});
  inside.above.repetition++;
  inside.above.definition++;
  if (node->kind == TYPE_MAP) {
    node->children[0] =
        make_node(maker, TYPE_STRING, (Place){REQUIRED, "key", inside.above, MAX_DEPTH});
  }
  inside.name = "value";
  node->children[node->child_count - 1] = make_node(maker, kind, inside);
}

static Node make_node(Maker *maker, TypeKind kind, Place place) {
  TestLevels levels = {.repetition = place.above.repetition + (place.repetition == REPEATED),
                       .definition = place.above.definition + (place.repetition != REQUIRED)};
  Node node = {.kind = kind,
               .id = ++maker->last_id,
               .optional = place.repetition == OPTIONAL,
               .definition = levels.definition,
               .first_leaf = maker->leaf_count,
               .children = ARENA_NEW(&maker->fixture->arena, Node, MAX_CHILDREN)};
  node.name = place.name == NULL ? name_of(maker, node.id, "") : place.name;
  TestElement element = {.name = node.name, .repetition = place.repetition, .id = node.id};
  if (kind == TYPE_STRUCT) {
    element.child_count = node.child_count = 1 + random_below(maker->fixture, MAX_CHILDREN);
    add_element(maker, element);
    for (uint32_t i = 0; i < node.child_count; i++) {
      node.children[i] = make_node(maker, random_kind(maker, place.depth + 1),
                                   random_place(maker, levels, place.depth + 1));
    }
  } else if (kind == TYPE_ARRAY || kind == TYPE_MAP) {
    node.child_count = kind == TYPE_MAP ? 2 : 1;
    make_collection(maker, &node, element, random_place(maker, levels, place.depth + 1));
  } else {
    Buffer empty = {.context = maker->fixture->context};
    Type type = kind == TYPE_DECIMAL ? T_DECIMAL(30, 0) : (Type){.kind = kind};
    add_element(maker, element);
    maker->leaves[maker->leaf_count++] = (Leaf){type, levels, empty, empty, empty, empty};
  }
  node.end_leaf = maker->leaf_count;
  return node;
}

static void describe(Maker *maker, Node *node, bool outer, ScanColumn *column);

/* The table's fields come in reverse, without some of the file's, and perhaps with a new one. */
static uint32_t describe_fields(Maker *maker, Node *node, bool unwrap, ScanColumn *fields) {
  static const int32_t value = DEFAULT_VALUE;
  uint32_t count = 0;
  for (uint32_t i = node->child_count; i > 0 && !(unwrap && count == 1); i--) {
    if (!one_in(maker, 3)) {
      describe(maker, &node->children[i - 1], unwrap, &fields[count++]);
    }
  }
  if (count == 0 || (!unwrap && one_in(maker, 4))) {
    fields[count++] = (ScanColumn){
        .field_id = ++maker->last_id,
        .type = T_INT,
        .initial_default = {one_in(maker, 2) ? NULL : (const uint8_t *)&value, sizeof value}};
  }
  return count;
}

static void describe(Maker *maker, Node *node, bool outer, ScanColumn *column) {
  Arena *arena = &maker->fixture->arena;
  ScanColumn *children = ARENA_NEW(arena, ScanColumn, MAX_CHILDREN + 1);
  Type *types = ARENA_NEW(arena, Type, MAX_CHILDREN + 1);
  const char **names = memcpy(ARENA_NEW(arena, const char *, 1), &node->name, sizeof node->name);
  *column = (ScanColumn){.field_id = node->id,
                         .name = node->name,
                         .mapped_names = names,
                         .mapped_name_count = 1,
                         .unwrap = outer && node->kind == TYPE_STRUCT && !one_in(maker, 3),
                         .children = children};
  node->column = column;
  if (node->kind == TYPE_STRUCT) {
    column->child_count = describe_fields(maker, node, column->unwrap, children);
  }
  while (node->kind != TYPE_STRUCT && column->child_count < node->child_count) {
    describe(maker, &node->children[column->child_count], false, &children[column->child_count]);
    column->child_count++;
  }
  for (uint32_t i = 0; i < column->child_count; i++) {
    types[i] = children[i].type;
  }
  column->type = column->unwrap          ? types[0]
                 : node->child_count > 0 ? (Type){.kind = node->kind,
                                                  .child_count = (uint16_t)column->child_count,
                                                  .children = types}
                 : node->kind == TYPE_INT && one_in(maker, 2)
                     ? T_LONG
                     : maker->leaves[node->first_leaf].type;
}

static size_t value_width(const Leaf *leaf) {
  return leaf->type.kind == TYPE_DECIMAL ? sizeof(Int128) : storage_width(type_storage(leaf->type));
}

static void add_entry(Leaf *leaf, uint8_t repetition, uint8_t definition, const void *value) {
  static const Int128 nothing;
  put_bytes(&leaf->repetitions, &repetition, 1);
  put_bytes(&leaf->definitions, &definition, 1);
  put_bytes(&leaf->nulls, &(uint8_t){value == NULL}, 1);
  put_bytes(&leaf->values, value == NULL ? &nothing : value, value_width(leaf));
}

static Vector leaf_vector(const Leaf *leaf) {
  Vector vector = vector_flat(leaf->type, leaf->values.data, leaf->nulls.data);
  vector.storage = leaf->type.kind == TYPE_DECIMAL ? STORAGE_INT128 : vector.storage;
  return vector;
}

static void add_value(Maker *maker, Leaf *leaf, uint8_t repetition, Buffer *text) {
  uint32_t number = random_below(maker->fixture, 30);
  Scalar value = {.integer =
                      leaf->type.kind == TYPE_BOOLEAN ? (int32_t)number % 2 : (int32_t)number - 9};
  if (leaf->type.kind == TYPE_STRING) {
    uint8_t *bytes =
        memset(arena_allocate(&maker->fixture->arena, number), 'A' + (int)number, number);
    value.string = string_view(bytes, number);
  } else if (leaf->type.kind == TYPE_DECIMAL && number == 0) {
    value.integer *= power_of_ten(25);
  }
  add_entry(leaf, repetition, leaf->levels.definition, &value);
  Vector vector = leaf_vector(leaf);
  nested_text(&maker->fixture->arena, &vector, (uint32_t)leaf->nulls.size - 1, text);
}

static void add_absence(Maker *maker, const Node *node, uint8_t repetition, uint8_t definition) {
  for (uint32_t i = node->first_leaf; i < node->end_leaf; i++) {
    add_entry(&maker->leaves[i], repetition, definition, NULL);
  }
}

static void generate(Maker *maker, const Node *node, uint8_t repetition, Buffer *text);

static void generate_struct(Maker *maker, const Node *node, uint8_t repetition, Buffer *text) {
  bool braces = node->column == NULL || !node->column->unwrap;
  uint32_t shown = 0;
  put_text(text, braces ? "{" : "");
  for (uint32_t i = node->child_count; i > 0; i--) {
    size_t before = text->size;
    put_text(text, shown > 0 ? "," : "");
    generate(maker, &node->children[i - 1], repetition, text);
    shown += node->children[i - 1].column != NULL;
    text->size = node->children[i - 1].column == NULL ? before : text->size;
  }
  if (node->column != NULL && shown < node->column->child_count) {
    put_text(text, shown > 0 ? "," : "");
    put_text(text, node->column->children[shown].initial_default.data == NULL ? "null" : "42");
  }
  put_text(text, braces ? "}" : "");
}

static void generate_collection(Maker *maker, const Node *node, uint8_t repetition, Buffer *text) {
  uint32_t length = random_below(maker->fixture, one_in(maker, 30) ? 12 : 3);
  if (length == 0) {
    add_absence(maker, node, repetition, node->definition);
  }
  put_text(text, node->kind == TYPE_MAP ? "<" : "[");
  for (uint32_t i = 0; i < length; i++) {
    for (uint32_t part = 0; part < node->child_count; part++) {
      put_text(text, part > 0 ? ":" : i > 0 ? "," : "");
      generate(maker, &node->children[part], i == 0 ? repetition : node->repetition, text);
    }
  }
  put_text(text, node->kind == TYPE_MAP ? ">" : "]");
}

/* Adds one random value to the node's leaves, and to the text what the table reads of it. */
static void generate(Maker *maker, const Node *node, uint8_t repetition, Buffer *text) {
  if (node->optional && one_in(maker, maker->null_odds)) {
    add_absence(maker, node, repetition, node->definition - 1);
    put_text(text, "null");
  } else if (node->kind == TYPE_STRUCT) {
    generate_struct(maker, node, repetition, text);
  } else if (node->child_count > 0) {
    generate_collection(maker, node, repetition, text);
  } else {
    add_value(maker, &maker->leaves[node->first_leaf], repetition, text);
  }
}

static TestColumn store_leaf(const Maker *maker, Leaf *leaf) {
  TypeKind kind = leaf->type.kind;
  leaf->levels.count = (uint32_t)leaf->nulls.size;
  leaf->levels.repetitions = leaf->repetitions.data;
  leaf->levels.definitions = leaf->definitions.data;
  uint32_t other = kind == TYPE_BOOLEAN ? ENCODING_RLE
                   : kind == TYPE_INT   ? ENCODING_DELTA_BINARY_PACKED
                                        : ENCODING_DELTA_BYTE_ARRAY;
  return (TestColumn){.physical = kind == TYPE_BOOLEAN ? PHYSICAL_BOOLEAN
                                  : kind == TYPE_INT   ? PHYSICAL_INT32
                                                       : PHYSICAL_BYTES,
                      .encoding = one_in(maker, 3) ? other : ENCODING_PLAIN,
                      .dictionary_pages =
                          kind == TYPE_BOOLEAN ? 0 : random_below(maker->fixture, 3) * 2,
                      .levels = &leaf->levels};
}

static void store(Maker *maker, uint32_t row_count, NestedTable *table) {
  Vector *vectors = ARENA_NEW(&maker->fixture->arena, Vector, maker->leaf_count);
  TestColumn *columns = ARENA_NEW(&maker->fixture->arena, TestColumn, maker->leaf_count);
  for (uint32_t i = 0; i < maker->leaf_count; i++) {
    vectors[i] = leaf_vector(&maker->leaves[i]);
    columns[i] = store_leaf(maker, &maker->leaves[i]);
  }
  table->leaves = (Batch){vectors, maker->leaf_count, row_count, NULL};
  table->layout = (TestLayout){
      .columns = columns, .elements = maker->elements, .element_count = maker->element_count};
  table->layout.group_rows = one_in(maker, 2) ? 0 : row_count / 2 + 1;
  table->layout.page_rows = 1 + random_below(maker->fixture, one_in(maker, 2) ? 4 : row_count);
  table->layout.codec = one_in(maker, 8) ? CODEC_BROTLI : CODEC_NONE;
  table->layout.second_version = one_in(maker, 3);
  table->layout.no_ids = one_in(maker, 4);
  table->layout.no_page_indexes = one_in(maker, 2);
  table->layout.deprecated_levels = one_in(maker, 4);
}

NestedTable nested_table(Fixture *fixture, uint32_t row_count) {
  Maker *maker = CONTEXT_NEW(fixture->context, Maker, 1);
  maker->fixture = fixture;
  maker->elements = ARENA_NEW(&fixture->arena, TestElement, MAX_ELEMENTS);
  maker->null_odds = one_in(maker, 4) ? 1000 : 2 + random_below(fixture, 6);
  add_element(maker, (TestElement){.name = "table", .child_count = 2});
  Node number = make_node(maker, TYPE_INT, (Place){.repetition = REQUIRED});
  Node nested = make_node(maker, random_kind(maker, 0), random_place(maker, (TestLevels){0}, 0));
  NestedTable table = {.values = ARENA_NEW(&fixture->arena, const char *, row_count)};
  describe(maker, &number, true, &table.columns[0]);
  describe(maker, &nested, true, &table.columns[1]);
  for (uint32_t row = 0; row < row_count; row++) {
    Buffer text = {.context = fixture->context};
    add_entry(&maker->leaves[0], 0, 0, &row);
    generate(maker, &nested, 0, &text);
    put_bytes(&text, "", 1);
    table.values[row] = (const char *)text.data;
  }
  store(maker, row_count, &table);
  return table;
}
