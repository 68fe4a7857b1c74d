/* The shape of a HyperLogLog++ sketch. */
#ifndef SERAC_EXEC_AGGREGATE_CARDINALITY_H
#define SERAC_EXEC_AGGREGATE_CARDINALITY_H

#include "base/common.h"

enum {
  LEAST_INDEX_BITS = 4,
  MOST_INDEX_BITS = 18,
  REGISTERS_PER_WORD = 10
};

/* The longs of Spark's buffer. */
static inline uint32_t sketch_words(uint32_t index_bits) {
  return (1U << index_bits) / REGISTERS_PER_WORD + 1;
}

/* The bytes of a group's state. */
static inline size_t sketch_bytes(uint32_t index_bits) {
  return (size_t)sketch_words(index_bits) * REGISTERS_PER_WORD;
}

#endif
