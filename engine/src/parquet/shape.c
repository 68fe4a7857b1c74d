#include "parquet/shape.h"

const ParquetField *shape_repeated_field(const ParquetField *group) {
  bool annotated = group->annotation == ANNOTATION_LIST || group->annotation == ANNOTATION_MAP;
  return annotated && group->child_count == 1 && group->children->repeated ? group->children : NULL;
}

/* parquet-thrift names a list's element after the list. */
static bool is_tuple_of(SeracBytes name, SeracBytes list) {
  static const char suffix[] = "_tuple";
  return list.data != NULL && name.size == list.size + strlen(suffix) &&
         memcmp(name.data, list.data, list.size) == 0 &&
         memcmp(name.data + list.size, suffix, strlen(suffix)) == 0;
}

const ParquetField *shape_list_element(const ParquetField *group) {
  const ParquetField *repeated = group->children;
  bool is_element = repeated->child_count != 1 || repeated->children->repeated ||
                    parquet_field_is_named(repeated, "array") ||
                    is_tuple_of(repeated->name, group->name);
  return is_element ? repeated : repeated->children;
}
