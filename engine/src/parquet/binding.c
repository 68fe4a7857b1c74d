#include "parquet/binding.h"

#include "base/refusal.h"
#include "parquet/shredding.h"

typedef struct {
  ParquetFile *file;
  const Split *split;
  FieldFinder *find;
  ParquetDialect dialect;
} Binder;

/* A file's fields, and how a finder sees them. */
typedef struct {
  const ParquetField *fields;
  StoredGroup stored;
} Members;

/* Those of a group, or with `group` NULL those at the top level. */
static Members members_of(ParquetFile *file, const ParquetField *group) {
  const ParquetField *fields = group == NULL ? file->schema.fields : group->children;
  uint32_t count = group == NULL ? file->schema.field_count : group->child_count;
  StoredField *stored = ARENA_NEW(&file->arena, StoredField, count);
  for (uint32_t i = 0; i < count; i++) {
    stored[i] = (StoredField){fields[i].name, fields[i].has_id, fields[i].id};
  }
  return (Members){fields, {stored, count, group == NULL, file->schema.has_ids}};
}

static const ParquetField *find_field(Binder binder, Members members, const ScanColumn *column) {
  uint32_t place = binder.find(column, members.stored);
  if (place == FIELD_IN_DOUBT) {
    source_raise(&binder.file->source, "which of its fields is %s is in doubt", column->name);
  }
  return place < members.stored.count ? &members.fields[place] : NULL;
}

static void require_readable(Binder binder, const ScanColumn *column, bool condition) {
  if (!condition) {
    source_raise(&binder.file->source,
                 "it stores column %s as a type that cannot be read as the table's", column->name);
  }
}

static ParquetBinding bind_constant(Binder binder, Type type, SeracBytes value) {
  return (ParquetBinding){.constant = vector_constant(&binder.file->arena, type, value)};
}

static ParquetBinding bind_missing(Binder binder, const ScanColumn *column) {
  if (column->required && column->initial_default.data == NULL) {
    const Source *source = &binder.file->source;
    refusal_raise_argument(source->context, source->location, "Missing required field: %s",
                           column->name);
  }
  return bind_constant(binder, column->type, column->initial_default);
}

static ParquetBinding group_binding(const ScanColumn *column, const ParquetField *field,
                                    Shape shape, const ParquetBinding *children) {
  return (ParquetBinding){.field = field,
                          .conversion.type = column->type,
                          .shape = shape,
                          .child_count = column->child_count,
                          .children = children};
}

static ParquetBinding bind_field(Binder binder, const ScanColumn *column,
                                 const ParquetField *field);

static ParquetBinding bind_value(Binder binder, const ScanColumn *column,
                                 const ParquetField *field);

static ParquetBinding bind_member(Binder binder, const ScanColumn *column, Members members) {
  for (uint32_t i = 0; i < binder.split->nested_constant_count; i++) {
    if (binder.split->nested_constants[i].field_id == column->field_id) {
      return bind_constant(binder, column->type, binder.split->nested_constants[i].value);
    }
  }
  return bind_field(binder, column, find_field(binder, members, column));
}

static ParquetBinding bind_struct(Binder binder, const ScanColumn *column,
                                  const ParquetField *group) {
  require_readable(binder, column, !group->primitive && shape_repeated_field(group) == NULL);
  ParquetBinding *children = ARENA_NEW(&binder.file->arena, ParquetBinding, column->child_count);
  Members members = members_of(binder.file, group);
  for (uint32_t i = 0; i < column->child_count; i++) {
    children[i] = bind_member(binder, &column->children[i], members);
  }
  if (!column->unwrap) {
    return group_binding(column, group, SHAPE_STRUCT, children);
  }
  /* A stored child is already null wherever the struct is. */
  if (children->field != NULL || vector_is_null(&children->constant, 0) || group->definition == 0) {
    return *children;
  }
  return (ParquetBinding){.field = group, .constant = children->constant, .shape = SHAPE_DEFAULT};
}

static ParquetBinding bind_list(Binder binder, const ScanColumn *column,
                                const ParquetField *repeated, const ParquetField *element) {
  ParquetBinding *child = ARENA_NEW(&binder.file->arena, ParquetBinding, 1);
  *child = bind_value(binder, column->children, element);
  return group_binding(column, repeated, SHAPE_LIST, child);
}

/* A map that stores no values has null ones. */
static ParquetBinding bind_map(Binder binder, const ScanColumn *column,
                               const ParquetField *repeated) {
  require_readable(binder, column, repeated->child_count == 1 || repeated->child_count == 2);
  ParquetBinding *children = ARENA_NEW(&binder.file->arena, ParquetBinding, 2);
  for (uint32_t i = 0; i < 2; i++) {
    children[i] = bind_field(binder, &column->children[i],
                             i < repeated->child_count ? &repeated->children[i] : NULL);
  }
  return group_binding(column, repeated, SHAPE_MAP, children);
}

static ParquetBinding checked(Binder binder, const ScanColumn *column, const ParquetField *field,
                              ParquetBinding binding) {
  if (binder.dialect.check != NULL) {
    binder.dialect.check(binder.file, field, column, &binding);
  }
  return binding;
}

static ParquetBinding bind_by_type(Binder binder, const ScanColumn *column,
                                   const ParquetField *field) {
  TypeKind kind = column->type.kind;
  if (kind == TYPE_NULL || field->leaf_count == 0) {
    return bind_constant(binder, column->type, (SeracBytes){0});
  }
  if (column->unwrap || kind == TYPE_STRUCT) {
    return bind_struct(binder, column, field);
  }
  if (kind == TYPE_VARIANT) {
    return shredding_bind(binder.file, field);
  }
  if (kind == TYPE_ARRAY || kind == TYPE_MAP) {
    const ParquetField *repeated = shape_repeated_field(field);
    require_readable(binder, column, repeated != NULL);
    return kind == TYPE_MAP ? bind_map(binder, column, repeated)
                            : bind_list(binder, column, repeated, shape_list_element(field));
  }
  ParquetDialect dialect = binder.dialect;
  Conversion conversion = dialect.convert == NULL
                              ? conversion_choose(field, column->type, column->uuid)
                              : dialect.convert(dialect.state, binder.file, field, column->type);
  require_readable(binder, column, conversion.kind != CONVERT_IMPOSSIBLE);
  return (ParquetBinding){.field = field, .conversion = conversion};
}

/* Binds one value of a field, even if the field is repeated. */
static ParquetBinding bind_value(Binder binder, const ScanColumn *column,
                                 const ParquetField *field) {
  return checked(binder, column, field, bind_by_type(binder, column, field));
}

/* The field may be NULL. One that is repeated with no list around it is a list of itself. */
static ParquetBinding bind_field(Binder binder, const ScanColumn *column,
                                 const ParquetField *field) {
  if (field == NULL) {
    return bind_missing(binder, column);
  }
  if (!field->repeated || field->leaf_count == 0) {
    return bind_value(binder, column, field);
  }
  require_readable(binder, column, column->type.kind == TYPE_ARRAY && !column->unwrap);
  return bind_list(binder, column, field, field);
}

const ParquetBinding *parquet_bind(const Projection *projection, const Split *split,
                                   ParquetFile *file) {
  return parquet_bind_as((ParquetDialect){0}, projection, split, file);
}

const ParquetBinding *parquet_bind_as(ParquetDialect dialect, const Projection *projection,
                                      const Split *split, ParquetFile *file) {
  Binder binder = {file, split, projection->find, dialect};
  Members members = members_of(file, NULL);
  ParquetBinding *bindings = ARENA_NEW(&file->arena, ParquetBinding, projection->count);
  for (uint32_t i = 0; i < projection->count; i++) {
    const ScanColumn *column = &projection->columns[i];
    const SplitConstant *constant = split_constant(split, i);
    bindings[i] = constant == NULL ? bind_field(binder, column, find_field(binder, members, column))
                                   : bind_constant(binder, column->type, constant->value);
  }
  return bindings;
}
