#include "plan/build_projection.h"

static bool types_agree(Type left, Type right) {
  bool same = left.kind == right.kind && left.precision == right.precision &&
              left.scale == right.scale && left.child_count == right.child_count;
  for (uint32_t i = 0; same && i < left.child_count; i++) {
    same = types_agree(left.children[i], right.children[i]);
  }
  return same;
}

static void check_children(const Builder *builder, const ScanColumn *column) {
  builder_require(builder, column->child_count == (column->unwrap ? 1 : column->type.child_count),
                  "a field with its type's children");
  for (uint32_t i = 0; i < column->child_count; i++) {
    const ScanColumn *child = &column->children[i];
    builder_require(builder, column->unwrap || !child->unwrap,
                    "no unwrapped struct inside a nested value");
    builder_require(
        builder, types_agree(child->type, column->unwrap ? column->type : column->type.children[i]),
        "a field of the type that its parent gives it");
  }
}

static const ScanColumn *build_columns(const Builder *builder, Serac__Field *const *fields,
                                       size_t count) {
  ScanColumn *columns = CONTEXT_NEW(builder->context, ScanColumn, count);
  for (size_t i = 0; i < count; i++) {
    const Serac__Field *field = fields[i];
    columns[i] = (ScanColumn){.field_id = field->field_id,
                              .type = build_type(builder, field->type),
                              .name = field->name,
                              .mapped_names = (const char *const *)field->mapped_names,
                              .mapped_name_count = (uint32_t)field->n_mapped_names,
                              .initial_default =
                                  build_value(field->has_initial_default, field->initial_default),
                              .uuid = field->uuid,
                              .required = field->required,
                              .unwrap = field->unwrap,
                              .child_count = (uint32_t)field->n_children};
    if (field->n_children > 0) {
      columns[i].children = build_columns(builder, field->children, field->n_children);
    }
    check_children(builder, &columns[i]);
    builder_require(builder, !field->uuid || columns[i].type.kind == TYPE_STRING,
                    "a UUID column that is read as text");
  }
  return columns;
}

Projection build_projection(const Builder *builder, Serac__Field *const *fields, size_t count) {
  return (Projection){.columns = build_columns(builder, fields, count), .count = (uint32_t)count};
}

Schema projection_schema(Context *context, Projection projection) {
  Type *types = CONTEXT_NEW(context, Type, projection.count);
  for (uint32_t i = 0; i < projection.count; i++) {
    types[i] = projection.columns[i].type;
  }
  return (Schema){types, projection.count};
}
