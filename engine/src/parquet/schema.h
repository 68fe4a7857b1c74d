/* A Parquet file's schema, as a tree. */
#ifndef SERAC_PARQUET_SCHEMA_H
#define SERAC_PARQUET_SCHEMA_H

#include "base/arena.h"
#include "parquet/thrift.h"

/* How values are stored, numbered as in the format. */
typedef enum {
  PHYSICAL_BOOLEAN,
  PHYSICAL_INT32,
  PHYSICAL_INT64,
  PHYSICAL_INT96,
  PHYSICAL_FLOAT,
  PHYSICAL_DOUBLE,
  PHYSICAL_BYTES,
  PHYSICAL_FIXED,
} PhysicalType;

/* What the logical or converted type changes about reading or ordering values. */
typedef enum {
  ANNOTATION_NONE,
  ANNOTATION_STRING,
  ANNOTATION_DECIMAL,
  ANNOTATION_DATE,
  ANNOTATION_TIME,   /* in microseconds */
  ANNOTATION_MILLIS, /* timestamps, as are the next two */
  ANNOTATION_MICROS,
  ANNOTATION_NANOS,
  ANNOTATION_INT8,
  ANNOTATION_INT16,
  ANNOTATION_UNSIGNED,
  ANNOTATION_UUID,
  ANNOTATION_FLOAT16,
  ANNOTATION_LIST,
  ANNOTATION_MAP,
  ANNOTATION_ORDERED,   /* any other whose order is that of its physical type */
  ANNOTATION_UNORDERED, /* any other */
} Annotation;

/* A group, or a leaf that has values. */
typedef struct ParquetField {
  SeracBytes name; /* in the footer */
  bool has_id;
  int32_t id;
  Annotation annotation;
  bool repeated;
  uint8_t definition;  /* the level from which it is present; zero if it always is */
  uint8_t repetition;  /* how many fields are repeated, of it and those above it */
  uint32_t leaf;       /* the place of its first leaf among a row group's chunks */
  uint32_t leaf_count; /* zero only for a group with nothing in it */
  uint32_t child_count;
  struct ParquetField *children;

  bool primitive; /* the rest is set only if so */
  PhysicalType physical;
  uint32_t width; /* bytes per value; zero for booleans and byte arrays */
  uint32_t bits;  /* of an integer that is annotated as unsigned */
  uint32_t precision;
  uint32_t scale;
  bool utc;     /* a time or timestamp is an instant */
  bool ordered; /* the footer says that bounds follow the type's own order */
} ParquetField;

/* A file's top-level fields, in order. */
typedef struct {
  ParquetField *fields;
  uint32_t field_count;
  ParquetField **leaves;
  uint32_t leaf_count;
  bool has_ids; /* on any field, at any depth */
} ParquetSchema;

/* Parses the footer's list of schema elements. A fault, over 100,000 elements, or groups over 250
 * deep fail `thrift`. */
ParquetSchema parquet_schema_parse(Thrift *thrift, Arena *arena);

/* Parses the footer's list of column orders into the leaves. */
void parquet_schema_parse_orders(Thrift *thrift, ParquetSchema *schema);

/* Whether a field has exactly this name. */
static inline bool parquet_field_is_named(const ParquetField *field, const char *name) {
  return field->name.data != NULL && field->name.size == strlen(name) &&
         memcmp(field->name.data, name, field->name.size) == 0;
}

#endif
