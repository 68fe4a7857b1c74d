/* The top level of a Parquet file's schema. Nested fields are only counted. */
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
  ANNOTATION_DECIMAL,
  ANNOTATION_DATE,
  ANNOTATION_MILLIS, /* timestamps, as are the next two */
  ANNOTATION_MICROS,
  ANNOTATION_NANOS,
  ANNOTATION_UNSIGNED,
  ANNOTATION_UNORDERED, /* any other whose order is not that of its physical type */
} Annotation;

/* A top-level field. */
typedef struct {
  SeracBytes name; /* in the footer */
  bool has_id;
  int32_t id;
  bool flat;     /* primitive and not repeated; the rest is set only if so */
  uint32_t leaf; /* its place among a row group's chunks */
  bool optional;
  PhysicalType physical;
  uint32_t width; /* bytes per value; zero for booleans and byte arrays */
  Annotation annotation;
  uint32_t scale;
  bool ordered; /* the footer says that bounds follow the type's own order */
} ParquetField;

/* A file's top-level fields, in order. */
typedef struct {
  ParquetField *fields;
  uint32_t field_count;
  uint32_t leaf_count;
  bool has_ids; /* on any field, at any depth */
} ParquetSchema;

/* Parses the footer's list of schema elements. A fault, or over 100,000 elements, fails `thrift`.
 */
ParquetSchema parquet_schema_parse(Thrift *thrift, Arena *arena);

/* Parses the footer's list of column orders into the fields. */
void parquet_schema_parse_orders(Thrift *thrift, ParquetSchema *schema);

#endif
