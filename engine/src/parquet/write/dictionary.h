/* The dictionary of one column chunk, as it grows. Floating-point values differ by their bits. */
#ifndef SERAC_PARQUET_WRITE_DICTIONARY_H
#define SERAC_PARQUET_WRITE_DICTIONARY_H

#include "parquet/write/leaf_values.h"

/* A value's code is its place among the entries. */
typedef struct {
  Leaf *leaf;
  uint64_t id;
  Buffer entries; /* of the leaf's `value_bytes` each */
  Arena strings;
  uint32_t count;
  size_t plain_bytes; /* of all entries */
  uint32_t *slots;    /* open addressing: a code plus one, or zero; NULL until the first value */
  uint32_t slot_bits;
  uint32_t capacity; /* the entries that the slots are good for */
} ChunkDictionary;

/* Starts an empty dictionary for a leaf of any type but boolean. It holds no memory yet. */
ChunkDictionary chunk_dictionary_start(Context *context, Leaf *leaf);

/* Sets the code of each value, and adds those that are new. */
void chunk_dictionary_encode(ChunkDictionary *dictionary, LeafValues values, uint32_t *codes);

/* The values of some codes, or with `codes` NULL the first entries, until the next encoding. */
static inline LeafValues chunk_dictionary_values(const ChunkDictionary *dictionary,
                                                 const uint32_t *codes, uint32_t count) {
  return (LeafValues){.values = dictionary->entries.data, .positions = codes, .count = count};
}

/* The bits that its codes take. */
static inline uint32_t chunk_dictionary_code_bits(const ChunkDictionary *dictionary) {
  return bit_width(MAX(dictionary->count, 2) - 1);
}

/* The memory that it holds. */
size_t chunk_dictionary_memory_bytes(const ChunkDictionary *dictionary);

/* Frees the memory, and leaves an empty dictionary. */
void chunk_dictionary_release(ChunkDictionary *dictionary);

#endif
