/* Parses a deletion vector: a length, a magic number, a 64-bit Roaring bitmap in its portable
 * format, and a CRC-32 of the last two. */
#ifndef SERAC_ICEBERG_DELETION_VECTOR_H
#define SERAC_ICEBERG_DELETION_VECTOR_H

#include "scan/position_set.h"
#include "source/source.h"

/* The largest blob, as in Iceberg's own reader. */
static const uint64_t DELETION_VECTOR_MAX_BYTES = INT32_MAX;

/* Adds a blob's positions to a set, in ascending order. Raises about `source` if the blob is
 * damaged, or does not hold exactly `cardinality` of them; it never adds more. */
void deletion_vector_parse(const Source *source, SeracBytes blob, uint64_t cardinality,
                           PositionSet *positions);

#endif
