/* Finds a table's columns in one of its data files, by the rules of Iceberg's own reader. */
#ifndef SERAC_ICEBERG_BINDING_H
#define SERAC_ICEBERG_BINDING_H

#include "parquet/reader.h"

/* A top-level column of a table. */
typedef struct {
  int32_t field_id;
  Type type;
  const char *name;                /* for messages */
  const char *const *mapped_names; /* its names in the table's name mapping */
  uint32_t mapped_name_count;
  SeracBytes initial_default; /* a value; null if its data is NULL */
  bool uuid;                  /* stored as 16 bytes, read as text */
  bool required;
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

/* A split of a data file. */
typedef struct {
  const char *location;
  const char *local_path; /* NULL unless the engine may read the file itself */
  ByteRange split;
  const IcebergConstant *constants;
  uint32_t constant_count;
} IcebergTask;

/* The partition value that a task gives a column, or NULL. */
const IcebergConstant *iceberg_constant(const IcebergTask *task, uint32_t column);

/* A binding for each column, in the arena of the task's newly opened file. A partition's value
 * comes first; then the field with the column's id, or in a file without ids the one that the name
 * mapping or else its position names; then the initial default. Raises if a required column is
 * missing, or a field cannot be read as its column's type. */
const ParquetBinding *iceberg_bind(const IcebergProjection *projection, const IcebergTask *task,
                                   ParquetFile *file);

#endif
