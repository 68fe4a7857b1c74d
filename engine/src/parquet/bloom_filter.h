/* A column chunk's split-block Bloom filter, read when it is first asked. One that is faulty, of an
 * unknown kind, or over 16 MiB holds everything. */
#ifndef SERAC_PARQUET_BLOOM_FILTER_H
#define SERAC_PARQUET_BLOOM_FILTER_H

#include "parquet/conversion.h"
#include "parquet/file.h"

typedef struct BloomFilter BloomFilter;

/* The filter of a field in the current row group, in the arena. NULL if there is none, or if the
 * conversion hides what was hashed. */
BloomFilter *bloom_filter_open(ParquetFile *file, Arena *arena, const ParquetField *field,
                               Conversion conversion);

/* Whether a column of integers may hold this one. */
bool bloom_filter_may_hold_integer(BloomFilter *filter, Int128 value);

/* Whether a column of strings may hold this one. */
bool bloom_filter_may_hold_string(BloomFilter *filter, const StringView *value);

#endif
