/* Shortens long text keys to their SHA-256 digests, so that memory follows the number of equality
 * deletes and not their length. */
#ifndef SERAC_ICEBERG_SCAN_KEY_DIGESTS_H
#define SERAC_ICEBERG_SCAN_KEY_DIGESTS_H

#include "vector/vector.h"

/* The bytes that digests would save in a batch that has no selection. */
size_t key_digests_saving(const Batch *keys);

/* A key with digests for its long values. No digest equals a value that is left as it is. */
Vector key_digests_apply(Arena *arena, const Vector *key, uint32_t count);

#endif
