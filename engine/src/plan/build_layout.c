#include "plan/build_layout.h"

static const ParquetColumn *build_columns(const Builder *builder,
                                          Serac__LayoutColumn *const *messages, size_t count,
                                          Schema schema);

/* A file whose types were not the table's could not be read. */
static bool has_type(const Serac__Type *expected, Type type) {
  TypeKind kind = type.kind == TYPE_BYTE || type.kind == TYPE_SHORT ? TYPE_INT : type.kind;
  return (TypeKind)expected->kind == kind && expected->precision == type.precision &&
         expected->scale == type.scale;
}

static ParquetColumn build_column(const Builder *builder, const Serac__LayoutColumn *message,
                                  Type type) {
  builder_require(builder, has_type(message->type, type), "rows with the types of their table");
  StoreAs store_as = message->has_fixed_bytes ? STORE_AS_FIXED : (StoreAs)message->form;
  return (ParquetColumn){.name = message->name,
                         .id = message->field_id,
                         .no_id = !message->has_field_id,
                         .required = message->required,
                         .type = type,
                         .children = build_columns(builder, message->children, message->n_children,
                                                   (Schema){type.children, type.child_count}),
                         .child_count = type.child_count,
                         .store_as = message->uuid ? STORE_AS_UUID : store_as,
                         .fixed_bytes = message->fixed_bytes,
                         .has_earliest = message->has_earliest,
                         .earliest = message->earliest,
                         .no_dictionary = message->no_dictionary,
                         .no_statistics = message->no_statistics,
                         .bloom_filter = message->bloom_filter,
                         .bloom_fpp = message->bloom_fpp,
                         .bloom_ndv = message->bloom_ndv};
}

static const ParquetColumn *build_columns(const Builder *builder,
                                          Serac__LayoutColumn *const *messages, size_t count,
                                          Schema schema) {
  builder_require(builder, count == schema.count, "rows with the fields of their table");
  ParquetColumn *columns = CONTEXT_NEW(builder->context, ParquetColumn, count);
  for (size_t i = 0; i < count; i++) {
    columns[i] = build_column(builder, messages[i], schema.types[i]);
  }
  return columns;
}

const ParquetOptions *build_layout(const Builder *builder, const Serac__FileLayout *message,
                                   Schema schema) {
  builder_require(builder,
                  message->page_bytes > 0 && message->page_rows > 0 &&
                      message->dictionary_bytes > 0 && message->row_group_bytes > 0,
                  "positive sizes of pages and row groups");
  ParquetProperty *properties =
      CONTEXT_NEW(builder->context, ParquetProperty, message->n_properties);
  for (size_t i = 0; i < message->n_properties; i++) {
    properties[i] = (ParquetProperty){message->properties[i]->key, message->properties[i]->value};
  }
  ParquetOptions *options = CONTEXT_NEW(builder->context, ParquetOptions, 1);
  *options = (ParquetOptions){
      .name = message->name,
      .columns = build_columns(builder, message->columns, message->n_columns, schema),
      .column_count = schema.count,
      .properties = properties,
      .property_count = (uint32_t)message->n_properties,
      .codec = message->codec,
      .level = message->has_level ? message->level : PARQUET_DEFAULT_LEVEL,
      .pages_v2 = message->pages_v2,
      .page_bytes = message->page_bytes,
      .page_rows = message->page_rows,
      .dictionary_bytes = message->dictionary_bytes,
      .row_group_bytes = message->row_group_bytes,
      .row_group_uncompressed = message->row_group_uncompressed,
      .bloom_max_bytes = message->bloom_max_bytes,
      .bloom_adaptive = message->bloom_adaptive};
  return options;
}
