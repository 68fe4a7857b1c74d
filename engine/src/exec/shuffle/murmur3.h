/* Spark's partition hash, bit for bit: 32-bit Murmur3, chained from column to column. */
#ifndef SERAC_EXEC_SHUFFLE_MURMUR3_H
#define SERAC_EXEC_SHUFFLE_MURMUR3_H

#include "vector/vector.h"

/* The hash of each of the first `count` rows of the columns, which may have any form. */
uint32_t *murmur3_hash_rows(Arena *arena, const Vector *columns, uint32_t column_count,
                            uint32_t count);

#endif
