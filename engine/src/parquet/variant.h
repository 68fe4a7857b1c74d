/* Writes shredded values back in the variant encoding, with the bytes that Iceberg's reader gives.
 *
 * A vector of encoded values is binary, flat or constant, and null where a value is missing. Each
 * has a row for each of the slots. Faults raise about the slots' source. */
#ifndef SERAC_PARQUET_VARIANT_H
#define SERAC_PARQUET_VARIANT_H

#include "parquet/conversion.h"
#include "parquet/levels.h"
#include "vector/packed.h"

/* A field that objects keep in a column of its own. */
typedef struct {
  SeracBytes name;
  Vector values; /* encoded */
} ShreddedField;

/* The parts of some objects. */
typedef struct {
  const ShreddedField *fields; /* in the order of variant_compare_names */
  uint32_t field_count;
  const uint8_t *nulls; /* where the value is not a shredded object; may be NULL */
  const Vector *rest;   /* encoded: the object's other fields, or else the whole value */
  const Vector *metadata;
} ShreddedObjects;

/* Orders names by their UTF-16 units, as Iceberg sorts and Spark searches an object's fields. */
int variant_compare_names(SeracBytes left, SeracBytes right);

/* How to read a `typed_value` leaf; CONVERT_IMPOSSIBLE if variants have no such type. */
Conversion variant_conversion(const ParquetField *field);

/* Encodes the flat values of such a leaf. */
Vector variant_primitives(Slots slots, const ParquetField *field, Vector values);

/* Encodes arrays of encoded elements. A missing element becomes a variant null. */
Vector variant_arrays(Slots slots, Elements elements, const uint8_t *nulls);

/* Encodes objects, and passes other values through. A shredded field hides one of the same name in
 * the rest, even where it is missing. */
Vector variant_objects(Slots slots, ShreddedObjects objects);

/* Whichever of two encoded values is present. Both is a fault. */
Vector variant_either(Slots slots, const Vector *first, const Vector *second);

/* Packed variants. A missing value becomes a variant null. */
Vector variant_pack(Slots slots, const Vector *values, const Vector *metadata,
                    const uint8_t *nulls);

#endif
