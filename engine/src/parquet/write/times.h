/* Dates and timestamps as Spark's own files store them. */
#ifndef SERAC_PARQUET_WRITE_TIMES_H
#define SERAC_PARQUET_WRITE_TIMES_H

#include "parquet/write/leaf_values.h"

/* Raises if a date or a timestamp lies before its column's earliest. The error's operand is
 * "too early", and then " for INT96" if it was to be stored so. */
void times_check(const Leaf *leaf, Context *context, const LeafValues *values);

/* Timestamps as StringViews of their INT96 form. */
const uint8_t *times_as_int96(Arena *arena, const LeafValues *values);

/* Timestamps in whole milliseconds. */
const uint8_t *times_as_milliseconds(Arena *arena, const LeafValues *values);

#endif
