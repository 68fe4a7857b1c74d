/* Finds a scan's columns in a Parquet file. */
#ifndef SERAC_PARQUET_BINDING_H
#define SERAC_PARQUET_BINDING_H

#include "parquet/reader.h"

/* Another reader's rules for a file. Both calls raise where that reader might give other values. */
typedef struct {
  /* How to read a leaf, in place of conversion_choose. */
  Conversion (*convert)(const void *state, const ParquetFile *file, const ParquetField *leaf,
                        Type type);
  /* Checks what was made of one value of any field. */
  void (*check)(const ParquetFile *file, const ParquetField *field, const ScanColumn *column,
                const ParquetBinding *binding);
  const void *state;
} ParquetDialect;

/* A binding for each column, in the arena of the split's newly opened file. The split's constant
 * comes first; then the field that the projection finds; then the initial default. The fields of
 * structs are found in the same way, and elements, keys and values by their places. Raises if a
 * required field is missing, or one cannot be read as its type. */
const ParquetBinding *parquet_bind(const Projection *projection, const Split *split,
                                   ParquetFile *file);

/* The same, by a dialect's rules unless its calls are NULL. */
const ParquetBinding *parquet_bind_as(ParquetDialect dialect, const Projection *projection,
                                      const Split *split, ParquetFile *file);

#endif
