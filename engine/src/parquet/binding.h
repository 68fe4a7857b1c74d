/* Finds a scan's columns in a Parquet file. */
#ifndef SERAC_PARQUET_BINDING_H
#define SERAC_PARQUET_BINDING_H

#include "parquet/reader.h"

/* A binding for each column, in the arena of the split's newly opened file. The split's constant
 * comes first; then the field that the projection finds; then the initial default. The fields of
 * structs are found in the same way, and elements, keys and values by their places. Raises if a
 * required field is missing, or one cannot be read as its type. */
const ParquetBinding *parquet_bind(const Projection *projection, const Split *split,
                                   ParquetFile *file);

#endif
