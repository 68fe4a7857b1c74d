/* Hashes for the engine's own tables and filters. They have 32 bits, so that a vector instruction
 * makes eight, and have nothing in common with the Murmur3 that chose a task's rows. */
#ifndef SERAC_VECTOR_HASH_H
#define SERAC_VECTOR_HASH_H

#include "vector/vector.h"

/* Mixes words[i] into hashes[i], which may start as anything. No information is lost from either
 * the old hash or one half of the word: given the result and the rest, it could be recovered. */
void hash_mix_words(const uint64_t *words, uint32_t count, uint32_t *hashes);

/* Hashes the first `count` rows of some vectors of any form. Equal values hash alike whatever
 * their form or storage, and so do nulls. Floating-point values are hashed by their bits. */
uint32_t *hash_vectors(Arena *arena, const Vector *vectors, uint32_t vector_count, uint32_t count);

#endif
