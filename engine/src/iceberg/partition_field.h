/* Computes one field of a partition spec for rows that are being written. Two rows get the same
 * bytes exactly if Iceberg's Java would put them in the same partition. */
#ifndef SERAC_ICEBERG_PARTITION_FIELD_H
#define SERAC_ICEBERG_PARTITION_FIELD_H

#include "expr/expr.h"

/* Numbered as PartitionSource.Transform in write.proto. */
typedef enum {
  TRANSFORM_IDENTITY,
  TRANSFORM_BUCKET,
  TRANSFORM_TRUNCATE,
  TRANSFORM_YEAR,
  TRANSFORM_MONTH,
  TRANSFORM_DAY,
  TRANSFORM_HOUR,
  TRANSFORM_COUNT
} Transform;

/* Where a field comes from. */
typedef struct {
  Transform transform;
  int32_t parameter;    /* the number of buckets, or the width */
  const uint32_t *path; /* a column, then positions in structs */
  uint32_t path_length;
  const char *name; /* of what the path leads to, as are the next two */
  Type type;
  bool is_uuid;
} PartitionSource;

/* A field. Read `type`; leave the rest. */
typedef struct {
  Type type; /* a float is the integer of its bits, and a UUID its 16 bytes */
  PartitionSource source;
  Type operand_type;
  Expr *transform;
  uint64_t valid_dictionary; /* the id of one whose entries are all well-formed text */
} PartitionField;

/* Raises SERAC_ERROR_PLAN if the transform does not suit the type. */
PartitionField partition_field_create(Context *context, PartitionSource source);

/* The value for each live row, in any form. Raises SERAC_ERROR_FILE if a row can have none. */
Vector partition_field_evaluate(PartitionField *field, Arena *arena, const Batch *rows);

#endif
