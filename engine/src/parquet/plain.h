/* Values in the PLAIN encoding, but for booleans. */
#ifndef SERAC_PARQUET_PLAIN_H
#define SERAC_PARQUET_PLAIN_H

#include "parquet/pick.h"
#include "parquet/schema.h"
#include "source/source.h"

/* A position among the values. The bytes have readable padding. Running out of them raises. */
typedef struct {
  const Source *source; /* to blame */
  const ParquetField *field;
  const uint8_t *next;
  const uint8_t *end;
} Plain;

/* Whether plain_read gives a field's values as string views, rather than as numbers. */
static inline bool plain_gives_views(const ParquetField *field) {
  return field->physical == PHYSICAL_INT96 || field->physical >= PHYSICAL_BYTES;
}

/* The wanted values as an aligned array. It, or the views in it, may point into the bytes. */
const void *plain_read(Plain *plain, Arena *arena, Pick pick);

/* Passes over values. */
void plain_skip(Plain *plain, uint32_t count);

#endif
