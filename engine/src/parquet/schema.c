#include "parquet/schema.h"

#include "parquet/format.h"

enum {
  MAX_ELEMENTS = 100000,
  REPETITION_OPTIONAL = 1,
  REPETITION_REPEATED = 2,
  TYPE_DEFINED_ORDER = 1,
  CONVERTED_UINT8 = 11, /* then 16, 32 and 64 bits */
};

/* The members of the format's LogicalType union that matter here. */
enum {
  LOGICAL_STRING = 1,
  LOGICAL_MAP = 2,
  LOGICAL_LIST = 3,
  LOGICAL_ENUM = 4,
  LOGICAL_DECIMAL = 5,
  LOGICAL_DATE = 6,
  LOGICAL_TIME = 7,
  LOGICAL_TIMESTAMP = 8,
  LOGICAL_INTEGER = 10,
  LOGICAL_JSON = 12,
  LOGICAL_BSON = 13,
  LOGICAL_UUID = 14,
  LOGICAL_FLOAT16 = 15,
};

/* The members of its TimeUnit union. */
enum {
  UNIT_MILLIS = 1,
  UNIT_MICROS = 2,
};

/* The elements, which list the tree depth first. */
typedef struct {
  Thrift *thrift;
  ThriftType type;
  ParquetField *unclaimed; /* room for the fields that no group has declared yet */
  uint32_t unclaimed_count;
  ParquetSchema schema;
} Parser;

static Annotation converted_annotation(uint32_t converted) {
  static const Annotation annotations[] = {
      [0] = ANNOTATION_STRING,    [1] = ANNOTATION_MAP,       [2] = ANNOTATION_MAP,
      [3] = ANNOTATION_LIST,      [4] = ANNOTATION_ORDERED,   [5] = ANNOTATION_DECIMAL,
      [6] = ANNOTATION_DATE,      [7] = ANNOTATION_ORDERED,   [8] = ANNOTATION_TIME,
      [9] = ANNOTATION_MILLIS,    [10] = ANNOTATION_MICROS,   [11] = ANNOTATION_UNSIGNED,
      [12] = ANNOTATION_UNSIGNED, [13] = ANNOTATION_UNSIGNED, [14] = ANNOTATION_UNSIGNED,
      [15] = ANNOTATION_INT8,     [16] = ANNOTATION_INT16,    [19] = ANNOTATION_ORDERED,
      [20] = ANNOTATION_ORDERED};
  return converted < COUNT_OF(annotations) ? annotations[converted] : ANNOTATION_UNORDERED;
}

static Annotation logical_annotation(int16_t member) {
  switch (member) {
  case LOGICAL_STRING:
    return ANNOTATION_STRING;
  case LOGICAL_MAP:
    return ANNOTATION_MAP;
  case LOGICAL_LIST:
    return ANNOTATION_LIST;
  case LOGICAL_DECIMAL:
    return ANNOTATION_DECIMAL;
  case LOGICAL_DATE:
    return ANNOTATION_DATE;
  case LOGICAL_INTEGER:
    return ANNOTATION_NONE;
  case LOGICAL_UUID:
    return ANNOTATION_UUID;
  case LOGICAL_FLOAT16:
    return ANNOTATION_FLOAT16;
  case LOGICAL_ENUM:
  case LOGICAL_JSON:
  case LOGICAL_BSON:
    return ANNOTATION_ORDERED;
  default:
    return ANNOTATION_UNORDERED;
  }
}

static Annotation unit_annotation(int16_t member, int16_t unit) {
  if (member == LOGICAL_TIME) {
    return unit == UNIT_MICROS ? ANNOTATION_TIME : ANNOTATION_ORDERED;
  }
  return unit == UNIT_MILLIS   ? ANNOTATION_MILLIS
         : unit == UNIT_MICROS ? ANNOTATION_MICROS
                               : ANNOTATION_NANOS;
}

static void parse_logical_member(Thrift *thrift, ThriftField member, ParquetField *result) {
  bool temporal = member.id == LOGICAL_TIME || member.id == LOGICAL_TIMESTAMP;
  result->annotation = logical_annotation(member.id);
  for (ThriftField field = thrift_struct(thrift, member.type); thrift_next_field(thrift, &field);) {
    if (member.id == LOGICAL_DECIMAL && field.id == 1) {
      result->scale = thrift_count(thrift, field.type);
    } else if (member.id == LOGICAL_DECIMAL && field.id == 2) {
      result->precision = thrift_count(thrift, field.type);
    } else if (temporal && field.id == 1 && field.type == THRIFT_FALSE) {
      result->utc = false;
    } else if (temporal && field.id == 2) {
      result->annotation = unit_annotation(member.id, thrift_union(thrift, field.type));
    } else if (member.id == LOGICAL_INTEGER && field.id == 1) {
      int64_t bits = thrift_integer(thrift, field.type);
      result->bits = (uint32_t)bits;
      result->annotation = bits == 8    ? ANNOTATION_INT8
                           : bits == 16 ? ANNOTATION_INT16
                                        : ANNOTATION_NONE;
    } else if (member.id == LOGICAL_INTEGER && field.id == 2 && field.type == THRIFT_FALSE) {
      result->annotation = ANNOTATION_UNSIGNED;
    } else {
      thrift_skip(thrift, field.type);
    }
  }
}

static void parse_element_field(Thrift *thrift, ThriftField field, ParquetField *result) {
  switch (field.id) {
  case 1:
    result->physical = thrift_count(thrift, field.type);
    result->primitive = true;
    break;
  case 2:
    result->width = (uint32_t)thrift_integer(thrift, field.type);
    break;
  case 3: {
    uint32_t repetition = thrift_count(thrift, field.type);
    result->repeated = repetition == REPETITION_REPEATED;
    result->definition = repetition == REPETITION_OPTIONAL || result->repeated;
    break;
  }
  case 4:
    result->name = thrift_binary(thrift, field.type);
    break;
  case 5:
    result->child_count = thrift_count(thrift, field.type);
    break;
  case 6: {
    uint32_t converted = thrift_count(thrift, field.type);
    result->annotation = converted_annotation(converted);
    result->bits =
        result->annotation == ANNOTATION_UNSIGNED ? 8U << (converted - CONVERTED_UINT8) : 0;
    break;
  }
  case 7:
    result->scale = (uint32_t)thrift_integer(thrift, field.type);
    break;
  case 8:
    result->precision = (uint32_t)thrift_integer(thrift, field.type);
    break;
  case 9:
    result->id = (int32_t)thrift_integer(thrift, field.type);
    result->has_id = true;
    break;
  case 10:
    for (ThriftField member = thrift_struct(thrift, field.type);
         thrift_next_field(thrift, &member);) {
      parse_logical_member(thrift, member, result);
    }
    break;
  default:
    thrift_skip(thrift, field.type);
  }
}

/* Its definition level counts only itself. */
static ParquetField parse_element(Thrift *thrift, ThriftType type) {
  static const uint8_t widths[] = {0, 4, 8, 12, 4, 8, 0};
  ParquetField result = {.utc = true};
  for (ThriftField field = thrift_struct(thrift, type); thrift_next_field(thrift, &field);) {
    parse_element_field(thrift, field, &result);
  }
  result.primitive = result.primitive && result.child_count == 0;
  if (result.physical < PHYSICAL_FIXED) {
    result.width = widths[result.physical];
  } else if (result.primitive) {
    thrift_require(thrift, result.physical == PHYSICAL_FIXED && (int32_t)result.width > 0);
  }
  return result;
}

static void parse_children(Parser *parser, ParquetField *group, uint32_t depth) {
  ParquetSchema *schema = &parser->schema;
  thrift_require(parser->thrift, group->child_count <= parser->unclaimed_count &&
                                     (depth < MAX_SCHEMA_DEPTH || group->child_count == 0));
  if (parser->thrift->failed) {
    return;
  }
  group->children = parser->unclaimed;
  parser->unclaimed += group->child_count;
  parser->unclaimed_count -= group->child_count;
  for (uint32_t i = 0; i < group->child_count && !parser->thrift->failed; i++) {
    ParquetField *field = &group->children[i];
    *field = parse_element(parser->thrift, parser->type);
    field->definition += group->definition;
    field->repetition = group->repetition + field->repeated;
    field->leaf = schema->leaf_count;
    schema->has_ids = schema->has_ids || field->has_id;
    if (field->primitive) {
      schema->leaves[schema->leaf_count++] = field;
    }
    parse_children(parser, field, depth + 1);
    field->leaf_count = schema->leaf_count - field->leaf;
  }
}

ParquetSchema parquet_schema_parse(Thrift *thrift, Arena *arena) {
  ThriftList list = thrift_list(thrift, THRIFT_LIST);
  thrift_require(thrift, list.count > 0 && list.count <= MAX_ELEMENTS);
  ParquetField root = {.child_count = parse_element(thrift, list.type).child_count};
  if (thrift->failed) {
    return (ParquetSchema){0};
  }
  Parser parser = {.thrift = thrift,
                   .type = list.type,
                   .unclaimed = ARENA_NEW(arena, ParquetField, list.count),
                   .unclaimed_count = list.count - 1,
                   .schema.leaves = ARENA_NEW(arena, ParquetField *, list.count)};
  parse_children(&parser, &root, 0);
  parser.schema.fields = root.children;
  parser.schema.field_count = root.child_count;
  return parser.schema;
}

void parquet_schema_parse_orders(Thrift *thrift, ParquetSchema *schema) {
  ThriftList list = thrift_list(thrift, THRIFT_LIST);
  for (uint32_t leaf = 0; leaf < MIN(list.count, schema->leaf_count); leaf++) {
    schema->leaves[leaf]->ordered = thrift_union(thrift, list.type) == TYPE_DEFINED_ORDER;
  }
}
