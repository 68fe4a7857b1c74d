/* Builds a column chunk's split-block Bloom filter. */
#ifndef SERAC_PARQUET_WRITE_BLOOM_BUILDER_H
#define SERAC_PARQUET_WRITE_BLOOM_BUILDER_H

#include "parquet/write/leaf_values.h"

/* Start one as `(BloomBuilder){.blocks.context = context}`. */
typedef struct {
  Buffer blocks;           /* a power of two of bytes; empty until values are added */
  uint64_t distinct_count; /* about */
} BloomBuilder;

/* Adds values, if the leaf is to have a filter. Booleans never do. */
void bloom_builder_add(BloomBuilder *builder, const ParquetOptions *options, const Leaf *leaf,
                       PlainValues values);

/* Shrinks the blocks if the options allow, and appends the header that goes before them. */
void bloom_builder_finish(BloomBuilder *builder, const ParquetOptions *options, const Leaf *leaf,
                          Buffer *header);

#endif
