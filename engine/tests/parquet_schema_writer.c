#include "parquet_schema_writer.h"

enum {
  LOGICAL_TIMESTAMP = 8,
  UNIT_NANOS = 3,
};

/* A union whose member is an empty struct. */
static void put_bare_union(Buffer *footer, int id, int member) {
  put_field(footer, id, THRIFT_STRUCT);
  put_field(footer, member, THRIFT_STRUCT);
  put_stop(footer);
  put_stop(footer);
}

static void put_leaf_type(Buffer *footer, const TestColumn *column, Type type) {
  uint32_t converted = type.kind == TYPE_DECIMAL ? CONVERTED_DECIMAL : column->converted;
  put_integer_field(footer, 1, THRIFT_INT32, column->physical);
  put_integer_field(footer, 2, THRIFT_INT32, column->width);
  if (converted != 0) {
    put_integer_field(footer, 6, THRIFT_INT32, converted);
    put_integer_field(footer, 7, THRIFT_INT32, type.scale);
    put_integer_field(footer, 8, THRIFT_INT32, type.precision);
  }
  if (column->logical != 0) {
    put_bare_union(footer, 10, column->logical);
  } else if (column->nanoseconds) {
    put_field(footer, 10, THRIFT_STRUCT);
    put_field(footer, LOGICAL_TIMESTAMP, THRIFT_STRUCT);
    put_field(footer, 1, THRIFT_FALSE);
    put_bare_union(footer, 2, UNIT_NANOS);
    put_stop(footer);
    put_stop(footer);
  }
}

/* An element's last fields. */
static void put_element(Buffer *footer, TestElement element, bool with_id) {
  put_integer_field(footer, 3, THRIFT_INT32, element.repetition);
  put_field(footer, 4, THRIFT_BINARY);
  put_binary(footer, (SeracBytes){(const uint8_t *)element.name, strlen(element.name)});
  if (element.child_count > 0) {
    put_integer_field(footer, 5, THRIFT_INT32, element.child_count);
  }
  if (element.converted != 0) {
    put_integer_field(footer, 6, THRIFT_INT32, element.converted);
  }
  if (element.id > 0 && with_id) {
    put_integer_field(footer, 9, THRIFT_INT32, element.id);
  }
  put_stop(footer);
}

static void put_flat_schema(Buffer *footer, Batch rows, TestLayout layout) {
  uint32_t nested = layout.nested_first;
  put_list_field(footer, 2, THRIFT_STRUCT, 1 + nested * 3 + rows.column_count);
  put_element(footer, (TestElement){.name = "T", .child_count = nested + rows.column_count}, false);
  if (nested) {
    put_element(footer, (TestElement){.name = "S", .child_count = 2, .id = 100}, !layout.no_ids);
    for (int leaf = 0; leaf < 2; leaf++) {
      put_integer_field(footer, 1, THRIFT_INT32, PHYSICAL_INT32);
      put_element(footer, (TestElement){.name = leaf == 0 ? "a" : "b", .id = 101 + leaf},
                  !layout.no_ids);
    }
  }
  for (uint32_t i = 0; i < rows.column_count; i++) {
    char name[] = {(char)('a' + i), 0};
    TestRepetition repetition = layout.columns[i].required ? REQUIRED : OPTIONAL;
    put_leaf_type(footer, &layout.columns[i], rows.columns[i].type);
    put_element(footer, (TestElement){.name = name, .repetition = repetition, .id = (int)i + 1},
                !layout.no_ids);
  }
}

void put_schema(Buffer *footer, Batch rows, TestLayout layout) {
  if (layout.elements == NULL) {
    put_flat_schema(footer, rows, layout);
    return;
  }
  put_list_field(footer, 2, THRIFT_STRUCT, layout.element_count);
  for (uint32_t i = 0, leaf = 0; i < layout.element_count; i++) {
    if (layout.elements[i].child_count == 0) {
      put_leaf_type(footer, &layout.columns[leaf], rows.columns[leaf].type);
      leaf++;
    }
    put_element(footer, layout.elements[i], !layout.no_ids);
  }
}
