/* What a leaf's repetition and definition levels say of the fields above it.
 *
 * A leaf has an entry for each value, and for each null or empty list on the way to it. A field has
 * a slot for each element of the nearest list or map around it, or for each row if there is none.
 * Every leaf beneath a field tells the same about it, so any one will do. */
#ifndef SERAC_PARQUET_LEVELS_H
#define SERAC_PARQUET_LEVELS_H

#include "parquet/schema.h"
#include "source/source.h"
#include "vector/vector.h"

/* A leaf's entries in some whole rows. */
typedef struct {
  uint32_t count;
  const uint8_t *repetitions;
  const uint8_t *definitions;
  Vector values; /* flat or a dictionary of strings, of the entries that have one */
  uint32_t value_count;
} LeafEntries;

/* The slots of the fields in one list, or of those in none. The functions below raise about
 * `source` if a leaf has another number of them. */
typedef struct {
  const Source *source;
  Arena *arena;
  uint8_t repetition; /* the levels of the list's repeated field, or zeros */
  uint8_t definition;
  uint32_t count;
} Slots;

/* The lists of a repeated field. */
typedef struct {
  const uint8_t *nulls;
  const uint32_t *offsets; /* into `elements`, as in packed.h */
  Slots elements;
} Lists;

/* Where a field that is present from this level is null; NULL if nowhere. */
const uint8_t *levels_nulls(Slots slots, const LeafEntries *leaf, uint8_t definition);

/* The lists that a repeated field makes. */
Lists levels_lists(Slots slots, const LeafEntries *leaf, const ParquetField *repeated);

/* The leaf's values, each in its slot. */
Vector levels_values(Slots slots, const LeafEntries *leaf, const ParquetField *field);

#endif
