/* SQL types, and the few storage forms that their values take. */
#ifndef SERAC_VECTOR_TYPE_H
#define SERAC_VECTOR_TYPE_H

#include "base/common.h"

/* Numbered as Type.Kind in expression.proto. */
typedef enum {
  TYPE_NULL,
  TYPE_BOOLEAN,
  TYPE_BYTE,
  TYPE_SHORT,
  TYPE_INT,
  TYPE_LONG,
  TYPE_FLOAT,
  TYPE_DOUBLE,
  TYPE_DATE,          /* days since 1970 */
  TYPE_TIMESTAMP,     /* microseconds since 1970 UTC */
  TYPE_TIMESTAMP_NTZ, /* microseconds since 1970 on a wall clock */
  TYPE_DECIMAL,
  TYPE_STRING, /* any bytes: UTF-8 is not checked */
  TYPE_BINARY,
  TYPE_STRUCT, /* these four are nested: see nested.h. A variant is always packed */
  TYPE_ARRAY,
  TYPE_MAP,
  TYPE_VARIANT,
} TypeKind;

/* How values lie in memory. Kernels are written per storage, not per type. */
typedef enum {
  STORAGE_BOOL,   /* uint8_t, 0 or 1: boolean and null */
  STORAGE_INT32,  /* byte, short, int, date */
  STORAGE_INT64,  /* long, timestamps, decimals */
  STORAGE_INT128, /* decimals of over 18 digits, in vectors whose values may need it */
  STORAGE_FLOAT,
  STORAGE_DOUBLE,
  STORAGE_STRING, /* StringView: string, binary and packed values */
  STORAGE_SPAN,   /* Span: structs, arrays and maps, in vectors with children */
} Storage;

enum {
  DECIMAL_MAX_PRECISION = 38,
  DECIMAL_INT64_PRECISION = 18
};

/* A type. Precision and scale are zero except for decimals. */
typedef struct Type {
  TypeKind kind;
  uint8_t precision;
  uint8_t scale;
  uint16_t child_count;
  const struct Type *children; /* a struct's fields, an array's element, a map's key and value */
} Type;

/* The types of a batch's columns. */
typedef struct {
  const Type *types;
  uint32_t count;
} Schema;

/* The storage in which a type is stored: STORAGE_INT64 for every decimal, and never a span. */
Storage type_storage(Type type);

/* Whether vectors of the type may come as STORAGE_INT64 or STORAGE_INT128, batch by batch. */
static inline bool type_is_wide_decimal(Type type) {
  return type.kind == TYPE_DECIMAL && type.precision > DECIMAL_INT64_PRECISION;
}

/* Whether the type's values hold other values. */
static inline bool type_is_packed(Type type) {
  return type.kind >= TYPE_STRUCT;
}

/* The type of a map's keys (part 0) or values (part 1), as an array. */
static inline Type map_part_type(Type map, uint32_t part) {
  return (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &map.children[part]};
}

/* Bytes per value. */
static inline size_t storage_width(Storage storage) {
  static const uint8_t widths[] = {1, 4, 8, 16, 4, 8, 16, 8};
  return widths[storage];
}

/* Ten to the power of 0 to 38. */
Int128 power_of_ten(uint32_t exponent);

#endif
