/* Where one file keeps a column, and how the format lays lists and maps out. */
#ifndef SERAC_PARQUET_SHAPE_H
#define SERAC_PARQUET_SHAPE_H

#include "parquet/conversion.h"

/* What a binding makes of its field and its children. */
typedef enum {
  SHAPE_VALUE,    /* the field is a leaf, or NULL */
  SHAPE_DEFAULT,  /* the constant wherever the field, a group, is present */
  SHAPE_STRUCT,   /* a child for each of the type's fields */
  SHAPE_LIST,     /* the field is the repeated one; the child is its element */
  SHAPE_MAP,      /* the same, with a key and a value */
  SHAPE_VARIANT,  /* the metadata, then a SHAPE_SHREDDED */
  SHAPE_SHREDDED, /* a part of a variant: see shredding.h */
} Shape;

/* A column, or a part of one. A column's own field is not beneath a repeated one. */
typedef struct ParquetBinding {
  const ParquetField *field; /* NULL if every row is `constant`; else it has a leaf */
  Conversion conversion; /* of a leaf, and not CONVERT_IMPOSSIBLE; else it holds only the type */
  Vector constant;
  Shape shape;
  uint32_t child_count;
  const struct ParquetBinding *children;
} ParquetBinding;

/* The repeated field of a group that is annotated as a list or a map; NULL if it has none. */
const ParquetField *shape_repeated_field(const ParquetField *group);

/* The element of a group that has a repeated field. In the layouts of older writers it is the
 * repeated field itself. */
const ParquetField *shape_list_element(const ParquetField *group);

#endif
