/* Finds the parts of a variant column, by Parquet's rules for shredding.
 *
 * A variant is a group of `metadata` and a shredded value. A shredded value is a group that has
 * `value`, in the variant encoding, or `typed_value`, or both. The latter is a leaf, a list of
 * shredded values, or a group of them that are named as an object's fields. */
#ifndef SERAC_PARQUET_SHREDDING_H
#define SERAC_PARQUET_SHREDDING_H

#include "parquet/file.h"
#include "parquet/shape.h"

/* The children of a SHAPE_SHREDDED. One that the file lacks is a null constant. An object's fields
 * are in the order of variant_compare_names. */
enum {
  SHREDDED_VALUE,
  SHREDDED_TYPED_VALUE,
  SHREDDED_PARTS
};

/* The binding of a variant's group, in the file's arena. Raises if the layout breaks the rules. */
ParquetBinding shredding_bind(ParquetFile *file, const ParquetField *group);

#endif
