/* 32-bit Murmur3, as Spark partitions by it and as Iceberg buckets by it. */
#ifndef SERAC_VECTOR_MURMUR3_H
#define SERAC_VECTOR_MURMUR3_H

#include "vector/vector.h"

/* Spark's hash of each of the first `count` rows of the columns, which may have any form. It is
 * chained from column to column, and starts from 42. */
uint32_t *murmur3_hash_rows(Arena *arena, const Vector *columns, uint32_t column_count,
                            uint32_t count);

/* Chains one more column onto hashes that are followed by writable padding. */
void murmur3_add_column(Arena *arena, const Vector *column, uint32_t count, uint32_t *hashes);

/* The published algorithm, with a seed of zero. */
uint32_t murmur3_standard(const uint8_t *bytes, size_t size);

#endif
