#include "plan/build_projection.h"

IcebergProjection build_projection(const Builder *builder, Serac__Field *const *fields,
                                   size_t count, bool has_name_mapping) {
  IcebergColumn *columns = CONTEXT_NEW(builder->context, IcebergColumn, count);
  for (size_t i = 0; i < count; i++) {
    const Serac__Field *column = fields[i];
    columns[i] = (IcebergColumn){
        .field_id = column->field_id,
        .type = build_type(builder, column->type),
        .name = column->name,
        .mapped_names = (const char *const *)column->mapped_names,
        .mapped_name_count = (uint32_t)column->n_mapped_names,
        .initial_default = build_value(column->has_initial_default, column->initial_default),
        .uuid = column->uuid,
        .required = column->required};
    builder_require(builder, !column->uuid || type_storage(columns[i].type) == STORAGE_STRING,
                    "a UUID column that is read as text");
  }
  return (IcebergProjection){columns, (uint32_t)count, has_name_mapping};
}
