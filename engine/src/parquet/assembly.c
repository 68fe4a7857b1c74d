#include "parquet/assembly.h"

#include "parquet/shredding.h"
#include "parquet/variant.h"
#include "vector/nested.h"

/* The next leaf that a walk of the binding will come to. */
typedef const LeafEntries *Cursor;

bool assembly_needs_witness(const ParquetBinding *group) {
  for (uint32_t i = 0; i < group->child_count; i++) {
    if (group->children[i].field != NULL) {
      return false;
    }
  }
  return true;
}

/* The first leaf beneath a group that the walk is entering. */
static const LeafEntries *enter(const ParquetBinding *group, Cursor *next) {
  return assembly_needs_witness(group) ? (*next)++ : *next;
}

static const uint8_t *enter_group(const ParquetBinding *group, Slots slots, Cursor *next) {
  return levels_nulls(slots, enter(group, next), group->field->definition);
}

static Vector build(const ParquetBinding *binding, Slots slots, Cursor *next);

static Vector build_shredded(const ParquetBinding *binding, Slots slots, const Vector *metadata,
                             Cursor *next);

static Vector build_variant_arrays(const ParquetBinding *list, Slots slots, const Vector *metadata,
                                   Cursor *next) {
  Lists lists = levels_lists(slots, enter(list, next), list->field);
  uint32_t *owners = arena_allocate_zeroed(slots.arena, sizeof *owners * lists.elements.count);
  for (uint32_t slot = 0; slot < slots.count; slot++) {
    for (uint32_t i = lists.offsets[slot]; i < lists.offsets[slot + 1]; i++) {
      owners[i] = slot;
    }
  }
  source_require(slots.source, lists.offsets[0] == 0, "an element lies outside any list");
  Vector spread = vector_take(slots.arena, metadata, owners, lists.elements.count);
  Elements elements = {lists.offsets,
                       build_shredded(list->children, lists.elements, &spread, next)};
  return variant_arrays(slots, elements, lists.nulls);
}

static Vector build_variant_objects(const ParquetBinding *group, Slots slots,
                                    const Vector *metadata, const Vector *rest, Cursor *next) {
  const uint8_t *nulls = enter_group(group, slots, next);
  ShreddedField *fields = ARENA_NEW(slots.arena, ShreddedField, group->child_count);
  for (uint32_t i = 0; i < group->child_count; i++) {
    const ParquetBinding *child = &group->children[i];
    fields[i] = (ShreddedField){child->field->name, build_shredded(child, slots, metadata, next)};
  }
  return variant_objects(slots,
                         (ShreddedObjects){fields, group->child_count, nulls, rest, metadata});
}

static Vector build_shredded(const ParquetBinding *binding, Slots slots, const Vector *metadata,
                             Cursor *next) {
  enter(binding, next);
  Vector encoded = build(&binding->children[SHREDDED_VALUE], slots, next);
  const ParquetBinding *typed = &binding->children[SHREDDED_TYPED_VALUE];
  if (typed->field == NULL) {
    return encoded;
  }
  if (typed->shape == SHAPE_STRUCT) {
    return build_variant_objects(typed, slots, metadata, &encoded, next);
  }
  Vector rebuilt = typed->shape == SHAPE_LIST
                       ? build_variant_arrays(typed, slots, metadata, next)
                       : variant_primitives(slots, typed->field, build(typed, slots, next));
  return variant_either(slots, &rebuilt, &encoded);
}

static Vector build_variants(const ParquetBinding *binding, Slots slots, Cursor *next) {
  const uint8_t *nulls = enter_group(binding, slots, next);
  Vector metadata = build(&binding->children[0], slots, next);
  Vector values = build_shredded(&binding->children[1], slots, &metadata, next);
  return variant_pack(slots, &values, &metadata, nulls);
}

static Vector build_structs(const ParquetBinding *binding, Slots slots, Cursor *next) {
  const uint8_t *nulls = enter_group(binding, slots, next);
  Vector *fields = ARENA_NEW(slots.arena, Vector, binding->child_count);
  for (uint32_t i = 0; i < binding->child_count; i++) {
    fields[i] = build(&binding->children[i], slots, next);
  }
  return structs_of(slots.arena, binding->conversion.type, fields, nulls, slots.count);
}

static Vector build_collections(const ParquetBinding *binding, Slots slots, Cursor *next) {
  Type type = binding->conversion.type;
  Lists lists = levels_lists(slots, enter(binding, next), binding->field);
  Elements elements = {lists.offsets, build(&binding->children[0], lists.elements, next)};
  if (binding->shape == SHAPE_LIST) {
    return arrays_of(slots.arena, type, elements, lists.nulls, slots.count);
  }
  for (uint32_t i = 0; elements.values.nulls != NULL && i < lists.elements.count; i++) {
    source_require(slots.source, !vector_is_null(&elements.values, i), "a map has a null key");
  }
  Vector values = build(&binding->children[1], lists.elements, next);
  return maps_of(slots.arena, type, elements, &values, lists.nulls, slots.count);
}

static Vector build(const ParquetBinding *binding, Slots slots, Cursor *next) {
  if (binding->field == NULL) {
    return binding->constant;
  }
  switch (binding->shape) {
  case SHAPE_VALUE:
    return levels_values(slots, (*next)++, binding->field);
  case SHAPE_DEFAULT: {
    Vector values = vector_flatten(slots.arena, &binding->constant, slots.count);
    values.nulls = enter_group(binding, slots, next);
    return values;
  }
  case SHAPE_STRUCT:
    return build_structs(binding, slots, next);
  case SHAPE_VARIANT:
    return build_variants(binding, slots, next);
  default:
    return build_collections(binding, slots, next);
  }
}

Vector assembly_build(const ParquetBinding *binding, Slots rows, const LeafEntries *leaves) {
  return build(binding, rows, &leaves);
}
