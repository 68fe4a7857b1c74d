#include "parquet/shredding.h"

#include <stdlib.h>

#include "parquet/variant.h"

static const Type BYTES = {.kind = TYPE_BINARY};

static void require(const ParquetFile *file, const ParquetField *field, bool condition) {
  if (!condition) {
    source_raise(&file->source, "its field %.*s is not laid out as a variant or a part of one",
                 (int)field->name.size,
                 field->name.size == 0 ? "" : (const char *)field->name.data);
  }
}

static const ParquetField *find_child(const ParquetFile *file, const ParquetField *group,
                                      const char *name) {
  for (uint32_t i = 0; i < group->child_count; i++) {
    const ParquetField *child = &group->children[i];
    if (parquet_field_is_named(child, name)) {
      require(file, child, !child->repeated && child->leaf_count > 0);
      return child;
    }
  }
  return NULL;
}

static ParquetBinding bind_bytes(ParquetFile *file, const ParquetField *field) {
  if (field == NULL) {
    return (ParquetBinding){.constant = vector_constant(&file->arena, BYTES, (SeracBytes){0})};
  }
  require(file, field, field->primitive && field->physical == PHYSICAL_BYTES);
  return (ParquetBinding){.field = field, .conversion = {CONVERT_NOTHING, BYTES, field}};
}

static int compare_fields(const void *left, const void *right) {
  return variant_compare_names(((const ParquetBinding *)left)->field->name,
                               ((const ParquetBinding *)right)->field->name);
}

static ParquetBinding bind_shredded(ParquetFile *file, const ParquetField *group);

static ParquetBinding bind_object(ParquetFile *file, const ParquetField *group) {
  ParquetBinding *fields = ARENA_NEW(&file->arena, ParquetBinding, group->child_count);
  for (uint32_t i = 0; i < group->child_count; i++) {
    require(file, &group->children[i], !group->children[i].repeated);
    fields[i] = bind_shredded(file, &group->children[i]);
  }
  qsort(fields, group->child_count, sizeof *fields, compare_fields);
  for (uint32_t i = 1; i < group->child_count; i++) {
    require(file, fields[i].field, compare_fields(&fields[i - 1], &fields[i]) != 0);
  }
  return (ParquetBinding){
      .field = group, .shape = SHAPE_STRUCT, .child_count = group->child_count, .children = fields};
}

static ParquetBinding bind_typed(ParquetFile *file, const ParquetField *field) {
  if (field->primitive) {
    Conversion conversion = variant_conversion(field);
    require(file, field, conversion.kind != CONVERT_IMPOSSIBLE);
    return (ParquetBinding){.field = field, .conversion = conversion};
  }
  if (field->annotation != ANNOTATION_LIST) {
    return bind_object(file, field);
  }
  const ParquetField *repeated = shape_repeated_field(field);
  require(file, field, repeated != NULL);
  ParquetBinding *element = ARENA_NEW(&file->arena, ParquetBinding, 1);
  *element = bind_shredded(file, shape_list_element(field));
  return (ParquetBinding){
      .field = repeated, .shape = SHAPE_LIST, .child_count = 1, .children = element};
}

static ParquetBinding bind_shredded(ParquetFile *file, const ParquetField *group) {
  const ParquetField *value = find_child(file, group, "value");
  const ParquetField *typed = find_child(file, group, "typed_value");
  require(file, group, value != NULL || typed != NULL);
  ParquetBinding *parts = ARENA_NEW(&file->arena, ParquetBinding, SHREDDED_PARTS);
  parts[SHREDDED_VALUE] = bind_bytes(file, value);
  parts[SHREDDED_TYPED_VALUE] = typed == NULL ? bind_bytes(file, NULL) : bind_typed(file, typed);
  return (ParquetBinding){
      .field = group, .shape = SHAPE_SHREDDED, .child_count = SHREDDED_PARTS, .children = parts};
}

ParquetBinding shredding_bind(ParquetFile *file, const ParquetField *group) {
  const ParquetField *metadata = find_child(file, group, "metadata");
  require(file, group, metadata != NULL);
  ParquetBinding *parts = ARENA_NEW(&file->arena, ParquetBinding, 2);
  parts[0] = bind_bytes(file, metadata);
  parts[1] = bind_shredded(file, group);
  return (ParquetBinding){.field = group,
                          .conversion.type.kind = TYPE_VARIANT,
                          .shape = SHAPE_VARIANT,
                          .child_count = 2,
                          .children = parts};
}
