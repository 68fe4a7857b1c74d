#include "parquet/schema.h"

enum {
  MAX_ELEMENTS = 100000,
  REPETITION_OPTIONAL = 1,
  REPETITION_REPEATED = 2,
  TYPE_DEFINED_ORDER = 1,
};

/* The members of the format's LogicalType union that matter here. */
enum {
  LOGICAL_STRING = 1,
  LOGICAL_ENUM = 4,
  LOGICAL_DECIMAL = 5,
  LOGICAL_DATE = 6,
  LOGICAL_TIME = 7,
  LOGICAL_TIMESTAMP = 8,
  LOGICAL_INTEGER = 10,
  LOGICAL_JSON = 12,
  LOGICAL_BSON = 13,
};

typedef struct {
  ParquetField field;
  bool primitive;
  uint32_t child_count;
} Element;

static Annotation converted_annotation(uint32_t converted) {
  static const Annotation annotations[] = {
      [5] = ANNOTATION_DECIMAL,   [6] = ANNOTATION_DATE,      [9] = ANNOTATION_MILLIS,
      [10] = ANNOTATION_MICROS,   [11] = ANNOTATION_UNSIGNED, [12] = ANNOTATION_UNSIGNED,
      [13] = ANNOTATION_UNSIGNED, [14] = ANNOTATION_UNSIGNED, [21] = ANNOTATION_UNORDERED};
  return converted < COUNT_OF(annotations) ? annotations[converted] : ANNOTATION_UNORDERED;
}

static Annotation logical_annotation(int16_t member) {
  switch (member) {
  case LOGICAL_DECIMAL:
    return ANNOTATION_DECIMAL;
  case LOGICAL_DATE:
    return ANNOTATION_DATE;
  case LOGICAL_STRING:
  case LOGICAL_ENUM:
  case LOGICAL_TIME:
  case LOGICAL_INTEGER:
  case LOGICAL_JSON:
  case LOGICAL_BSON:
    return ANNOTATION_NONE;
  default:
    return ANNOTATION_UNORDERED;
  }
}

static void parse_logical_member(Thrift *thrift, ThriftField member, ParquetField *result) {
  result->annotation = logical_annotation(member.id);
  for (ThriftField field = thrift_struct(thrift, member.type); thrift_next_field(thrift, &field);) {
    if (member.id == LOGICAL_DECIMAL && field.id == 1) {
      result->scale = thrift_count(thrift, field.type);
    } else if (member.id == LOGICAL_TIMESTAMP && field.id == 2) {
      int16_t unit = thrift_union(thrift, field.type);
      result->annotation = unit == 1   ? ANNOTATION_MILLIS
                           : unit == 2 ? ANNOTATION_MICROS
                                       : ANNOTATION_NANOS;
    } else if (member.id == LOGICAL_INTEGER && field.id == 2 && field.type == THRIFT_FALSE) {
      result->annotation = ANNOTATION_UNSIGNED;
    } else {
      thrift_skip(thrift, field.type);
    }
  }
}

static void parse_element_field(Thrift *thrift, ThriftField field, Element *element) {
  ParquetField *result = &element->field;
  switch (field.id) {
  case 1:
    result->physical = thrift_count(thrift, field.type);
    element->primitive = true;
    break;
  case 2:
    result->width = (uint32_t)thrift_integer(thrift, field.type);
    break;
  case 3: {
    uint32_t repetition = thrift_count(thrift, field.type);
    result->optional = repetition == REPETITION_OPTIONAL;
    result->flat = repetition != REPETITION_REPEATED;
    break;
  }
  case 4:
    result->name = thrift_binary(thrift, field.type);
    break;
  case 5:
    element->child_count = thrift_count(thrift, field.type);
    break;
  case 6:
    result->annotation = converted_annotation(thrift_count(thrift, field.type));
    break;
  case 7:
    result->scale = (uint32_t)thrift_integer(thrift, field.type);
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

static Element parse_element(Thrift *thrift, ThriftType type) {
  static const uint8_t widths[] = {0, 4, 8, 12, 4, 8, 0};
  Element element = {.field.flat = true};
  for (ThriftField field = thrift_struct(thrift, type); thrift_next_field(thrift, &field);) {
    parse_element_field(thrift, field, &element);
  }
  ParquetField *result = &element.field;
  element.primitive = element.primitive && element.child_count == 0;
  result->flat = result->flat && element.primitive;
  if (result->physical < PHYSICAL_FIXED) {
    result->width = widths[result->physical];
  } else if (element.primitive) {
    thrift_require(thrift, result->physical == PHYSICAL_FIXED && (int32_t)result->width > 0);
  }
  return element;
}

ParquetSchema parquet_schema_parse(Thrift *thrift, Arena *arena) {
  ParquetSchema schema = {0};
  ThriftList list = thrift_list(thrift, THRIFT_LIST);
  thrift_require(thrift, list.count <= MAX_ELEMENTS);
  uint32_t top_count = parse_element(thrift, list.type).child_count;
  thrift_require(thrift, top_count < list.count);
  if (thrift->failed) {
    return schema;
  }
  schema.fields = ARENA_NEW(arena, ParquetField, top_count);
  uint64_t descendants = 0; /* of the latest top-level field, still to come */
  for (uint32_t i = 1; i < list.count && (descendants > 0 || schema.field_count < top_count); i++) {
    Element element = parse_element(thrift, list.type);
    element.field.leaf = schema.leaf_count;
    if (descendants == 0) {
      schema.fields[schema.field_count++] = element.field;
    } else {
      descendants--;
    }
    descendants += element.child_count;
    schema.leaf_count += element.primitive;
    schema.has_ids = schema.has_ids || element.field.has_id;
  }
  thrift_require(thrift, descendants == 0 && schema.field_count == top_count);
  return schema;
}

void parquet_schema_parse_orders(Thrift *thrift, ParquetSchema *schema) {
  ThriftList list = thrift_list(thrift, THRIFT_LIST);
  uint32_t next = 0;
  for (uint32_t leaf = 0; leaf < list.count; leaf++) {
    bool ordered = thrift_union(thrift, list.type) == TYPE_DEFINED_ORDER;
    for (; next < schema->field_count && schema->fields[next].leaf <= leaf; next++) {
      schema->fields[next].ordered = ordered;
    }
  }
}
