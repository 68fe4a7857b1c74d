/* Where a value lies in a split-block Bloom filter: one bit in each word of one block. */
#ifndef SERAC_PARQUET_BLOOM_BLOCK_H
#define SERAC_PARQUET_BLOOM_BLOCK_H

#include <xxhash.h>

#include "base/common.h"

enum {
  BLOOM_BLOCK_WORDS = 8,
  BLOOM_BLOCK_BYTES = 32,
};

/* The hash of a plain value, without a byte array's size. */
static inline uint64_t bloom_hash(const void *bytes, size_t size) {
  return XXH64(bytes, size, 0);
}

/* The block of a hash. Halving the count joins neighbouring blocks. */
static inline size_t bloom_block(uint64_t hash, uint32_t block_count) {
  return (hash >> 32) * block_count >> 32;
}

/* The bit of a hash in one word of its block. */
static inline uint32_t bloom_bit(uint64_t hash, size_t word) {
  static const uint32_t salts[BLOOM_BLOCK_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                    0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
  return (uint32_t)hash * salts[word] >> 27;
}

#endif
