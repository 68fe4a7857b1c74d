/* Finds a table's columns in one of its data files, by the rules of Iceberg's own reader. */
#ifndef SERAC_ICEBERG_BINDING_H
#define SERAC_ICEBERG_BINDING_H

#include "parquet/reader.h"

/* A column of a table, or a field inside one. */
typedef struct IcebergColumn {
  Type type;
  const char *name;                /* for messages */
  const char *const *mapped_names; /* its names in the table's name mapping */
  uint32_t mapped_name_count;
  int32_t field_id;
  SeracBytes initial_default; /* a value; null if its data is NULL */
  bool uuid;                  /* stored as 16 bytes, read as text */
  bool required;
  bool unwrap; /* a struct that stands for its one child, whose type it has */
  uint32_t child_count;
  const struct IcebergColumn *children; /* else one for each of the type's */
} IcebergColumn;

/* The columns that a scan reads. */
typedef struct {
  const IcebergColumn *columns;
  uint32_t count;
  bool has_name_mapping;
} IcebergProjection;

/* An identity partition's value. */
typedef struct {
  uint32_t column;
  SeracBytes value; /* null if its data is NULL */
} IcebergConstant;

/* The same, for a source inside a struct. */
typedef struct {
  int32_t field_id;
  SeracBytes value;
} IcebergNestedConstant;

/* A split of a data file. */
typedef struct {
  const char *location;
  const char *local_path; /* NULL unless the engine may read the file itself */
  ByteRange split;
  const IcebergConstant *constants;
  uint32_t constant_count;
  uint32_t nested_constant_count;
  const IcebergNestedConstant *nested_constants;
} IcebergTask;

/* The partition value that a task gives a column, or NULL. */
const IcebergConstant *iceberg_constant(const IcebergTask *task, uint32_t column);

/* A binding for each column, in the arena of the task's newly opened file. A partition's value
 * comes first; then the field with the column's id, or in a file without ids the one that the name
 * mapping or else its top-level position names; then the initial default. The fields of structs are
 * found in the same way, and elements, keys and values by their places. Raises if a required field
 * is missing, or one cannot be read as its type. */
const ParquetBinding *iceberg_bind(const IcebergProjection *projection, const IcebergTask *task,
                                   ParquetFile *file);

#endif
