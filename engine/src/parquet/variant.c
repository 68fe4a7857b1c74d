/* Primitives, arrays and whole variants. */
#include "parquet/variant_format.h"

/* The encoding's primitive types. */
typedef enum {
  PRIMITIVE_NULL,
  PRIMITIVE_TRUE,
  PRIMITIVE_FALSE,
  PRIMITIVE_INT8,
  PRIMITIVE_INT16,
  PRIMITIVE_INT32,
  PRIMITIVE_INT64,
  PRIMITIVE_DOUBLE,
  PRIMITIVE_DECIMAL4,
  PRIMITIVE_DECIMAL8,
  PRIMITIVE_DECIMAL16,
  PRIMITIVE_DATE,
  PRIMITIVE_MICROS,
  PRIMITIVE_MICROS_NTZ,
  PRIMITIVE_FLOAT,
  PRIMITIVE_BINARY,
  PRIMITIVE_STRING,
  PRIMITIVE_TIME,
  PRIMITIVE_NANOS,
  PRIMITIVE_NANOS_NTZ,
  PRIMITIVE_UUID,
} Primitive;

enum {
  LONGEST_SHORT_STRING = 63,
  LONGEST_HEAD = 18, /* a wide decimal, which is more than the length before a string */
  METADATA_VERSION = 1,
};

/* A leaf that variants can be shredded to. */
typedef struct {
  PhysicalType physical;
  Annotation annotation;
  TypeKind kind; /* that it is read as */
  Primitive primitive;
  uint32_t size; /* of the value's bytes, if fixed */
} LeafKind;

static const LeafKind LEAF_KINDS[] = {
    {PHYSICAL_BOOLEAN, ANNOTATION_NONE, TYPE_BOOLEAN, PRIMITIVE_TRUE, 0},
    {PHYSICAL_INT32, ANNOTATION_INT8, TYPE_INT, PRIMITIVE_INT8, 1},
    {PHYSICAL_INT32, ANNOTATION_INT16, TYPE_INT, PRIMITIVE_INT16, 2},
    {PHYSICAL_INT32, ANNOTATION_NONE, TYPE_INT, PRIMITIVE_INT32, 4},
    {PHYSICAL_INT32, ANNOTATION_DATE, TYPE_INT, PRIMITIVE_DATE, 4},
    {PHYSICAL_INT32, ANNOTATION_DECIMAL, TYPE_INT, PRIMITIVE_DECIMAL4, 4},
    {PHYSICAL_INT64, ANNOTATION_NONE, TYPE_LONG, PRIMITIVE_INT64, 8},
    {PHYSICAL_INT64, ANNOTATION_DECIMAL, TYPE_LONG, PRIMITIVE_DECIMAL8, 8},
    {PHYSICAL_INT64, ANNOTATION_TIME, TYPE_LONG, PRIMITIVE_TIME, 8},
    {PHYSICAL_INT64, ANNOTATION_MICROS, TYPE_LONG, PRIMITIVE_MICROS, 8},
    {PHYSICAL_INT64, ANNOTATION_NANOS, TYPE_LONG, PRIMITIVE_NANOS, 8},
    {PHYSICAL_FLOAT, ANNOTATION_NONE, TYPE_FLOAT, PRIMITIVE_FLOAT, 4},
    {PHYSICAL_DOUBLE, ANNOTATION_NONE, TYPE_DOUBLE, PRIMITIVE_DOUBLE, 8},
    {PHYSICAL_BYTES, ANNOTATION_NONE, TYPE_BINARY, PRIMITIVE_BINARY, 0},
    {PHYSICAL_BYTES, ANNOTATION_STRING, TYPE_BINARY, PRIMITIVE_STRING, 0},
    {PHYSICAL_BYTES, ANNOTATION_DECIMAL, TYPE_DECIMAL, PRIMITIVE_DECIMAL16, 16},
    {PHYSICAL_FIXED, ANNOTATION_DECIMAL, TYPE_DECIMAL, PRIMITIVE_DECIMAL16, 16},
    {PHYSICAL_FIXED, ANNOTATION_UUID, TYPE_BINARY, PRIMITIVE_UUID, 16},
};

static const LeafKind *find_kind(const ParquetField *field) {
  for (const LeafKind *kind = LEAF_KINDS; kind < LEAF_KINDS + COUNT_OF(LEAF_KINDS); kind++) {
    if (kind->physical == field->physical && kind->annotation == field->annotation) {
      return kind;
    }
  }
  return NULL;
}

Conversion variant_conversion(const ParquetField *field) {
  const LeafKind *kind = find_kind(field);
  if (kind == NULL ||
      (field->annotation == ANNOTATION_DECIMAL && field->scale > DECIMAL_MAX_PRECISION) ||
      (field->annotation == ANNOTATION_UUID && field->width != kind->size) ||
      (field->annotation == ANNOTATION_TIME && field->utc)) {
    return (Conversion){0};
  }
  Type type = {.kind = kind->kind};
  if (type.kind == TYPE_DECIMAL) {
    type.precision = DECIMAL_MAX_PRECISION;
    type.scale = (uint8_t)field->scale;
  }
  return conversion_choose(field, type, false);
}

Vector variant_vector(Slots slots, const StringView *views) {
  uint8_t *nulls = ARENA_NEW(slots.arena, uint8_t, slots.count);
  for (uint32_t i = 0; i < slots.count; i++) {
    nulls[i] = views[i].size == 0;
  }
  return vector_flat((Type){.kind = TYPE_BINARY}, views, nulls);
}

/* Returns the value's end. */
static uint8_t *put_primitive(uint8_t *next, const ParquetField *field, const LeafKind *kind,
                              SeracBytes value) {
  Primitive primitive = kind->primitive;
  if (primitive == PRIMITIVE_STRING && value.size <= LONGEST_SHORT_STRING) {
    *next++ = (uint8_t)(value.size << 2 | BASIC_SHORT_STRING);
    return mempcpy(next, value.data, value.size);
  }
  bool timestamp = primitive == PRIMITIVE_MICROS || primitive == PRIMITIVE_NANOS;
  bool next_type = primitive == PRIMITIVE_TRUE ? !*value.data : timestamp && !field->utc;
  *next++ = (uint8_t)((primitive + next_type) << 2 | BASIC_PRIMITIVE);
  if (field->annotation == ANNOTATION_DECIMAL) {
    *next++ = (uint8_t)field->scale;
  } else if (field->physical == PHYSICAL_BYTES) {
    return mempcpy(variant_put_number(next, value.size, 4), value.data, value.size);
  }
  return mempcpy(next, value.data, kind->size);
}

Vector variant_primitives(Slots slots, const ParquetField *field, Vector values) {
  const LeafKind *kind = find_kind(field);
  size_t room = (size_t)slots.count * LONGEST_HEAD;
  for (uint32_t i = 0; values.storage == STORAGE_STRING && i < slots.count; i++) {
    room += vector_value_bytes(&values, i).size;
  }
  StringView *views = variant_views(slots);
  uint8_t *next = arena_allocate(slots.arena, room);
  for (uint32_t i = 0; i < slots.count; i++) {
    SeracBytes value = vector_value_bytes(&values, i);
    if (value.data != NULL) {
      uint8_t *start = next;
      next = put_primitive(start, field, kind, value);
      views[i] = string_view(start, (uint32_t)(next - start));
    }
  }
  return variant_vector(slots, views);
}

static SeracBytes value_or_null(const Source *source, const Vector *values, uint32_t row) {
  static const uint8_t null = PRIMITIVE_NULL << 2 | BASIC_PRIMITIVE;
  SeracBytes value = variant_value_at(source, values, row);
  return value.data == NULL ? (SeracBytes){&null, 1} : value;
}

static StringView encode_array(Slots slots, const Vector *values, uint32_t first, uint32_t count) {
  uint64_t data_size = 0;
  for (uint32_t i = 0; i < count; i++) {
    data_size += value_or_null(slots.source, values, first + i).size;
  }
  bool large = count > SMALL_COUNT;
  uint32_t offset_bytes = variant_number_bytes(data_size);
  uint64_t head_size = (large ? 5 : 2) + ((uint64_t)count + 1) * offset_bytes;
  uint8_t *start = variant_allocate(slots, head_size + data_size);
  *start = (uint8_t)(large << 4 | (offset_bytes - 1) << 2 | BASIC_ARRAY);
  uint8_t *offsets = variant_put_number(start + 1, count, large ? 4 : 1);
  size_t offset = 0;
  for (uint32_t i = 0; i < count; i++) {
    SeracBytes value = value_or_null(slots.source, values, first + i);
    offsets = variant_put_number(offsets, offset, offset_bytes);
    memcpy(start + head_size + offset, value.data, value.size);
    offset += value.size;
  }
  variant_put_number(offsets, offset, offset_bytes);
  return string_view(start, (uint32_t)(head_size + data_size));
}

Vector variant_arrays(Slots slots, Elements elements, const uint8_t *nulls) {
  StringView *views = variant_views(slots);
  for (uint32_t i = 0; i < slots.count; i++) {
    if (nulls == NULL || !nulls[i]) {
      uint32_t first = elements.offsets[i];
      views[i] = encode_array(slots, &elements.values, first, elements.offsets[i + 1] - first);
    }
  }
  return variant_vector(slots, views);
}

Vector variant_either(Slots slots, const Vector *first, const Vector *second) {
  StringView *views = variant_views(slots);
  for (uint32_t i = 0; i < slots.count; i++) {
    bool has_first = variant_value_at(slots.source, first, i).data != NULL;
    bool has_second = variant_value_at(slots.source, second, i).data != NULL;
    source_require(slots.source, !has_first || !has_second,
                   "a variant has both a value and a typed value");
    if (has_first || has_second) {
      views[i] = *(const StringView *)vector_value(has_first ? first : second, i);
    }
  }
  return variant_vector(slots, views);
}

Vector variant_pack(Slots slots, const Vector *values, const Vector *metadata,
                    const uint8_t *nulls) {
  StringView *views = variant_views(slots);
  for (uint32_t i = 0; i < slots.count; i++) {
    if (nulls == NULL || !nulls[i]) {
      Variant variant = {value_or_null(slots.source, values, i), vector_value_bytes(metadata, i)};
      source_require(slots.source,
                     variant.metadata.size > 0 && *variant.metadata.data % 16 == METADATA_VERSION,
                     "a variant's metadata is missing or of an unknown version");
      views[i] = pack_variant(slots.arena, variant);
    }
  }
  return vector_flat((Type){.kind = TYPE_VARIANT}, views, nulls);
}
