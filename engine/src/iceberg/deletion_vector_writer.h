/* Makes the blobs that deletion_vector.h parses. Each container takes the smallest of its forms. */
#ifndef SERAC_ICEBERG_DELETION_VECTOR_WRITER_H
#define SERAC_ICEBERG_DELETION_VECTOR_WRITER_H

#include "scan/position_set.h"

/* Replaces the buffer's contents with the blob of a sorted set, and returns its cardinality. */
uint64_t deletion_vector_write(const PositionSet *positions, Buffer *blob);

#endif
