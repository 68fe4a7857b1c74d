/* A runtime filter: the set of a join's build keys, perhaps with false positives. Once built it is
 * read-only, and any thread may use it. Keys are of any type but float, double and wide decimal. */
#ifndef SERAC_EXPR_KEY_FILTER_H
#define SERAC_EXPR_KEY_FILTER_H

#include "vector/vector.h"

typedef struct KeyFilter KeyFilter;

/* Builds from the first `count` rows of a flat vector, which is not needed afterwards. Nulls are
 * left out. It takes about `most_bytes` at most, a limit that is kept within 64 KiB and 64 MiB. */
KeyFilter *key_filter_build(Context *context, const Vector *keys, uint32_t count,
                            size_t most_bytes);

/* Sets mask[i] to 1 where row i of a vector of any form may be in the set, else to 0. The mask has
 * writable padding. */
void key_filter_test(const KeyFilter *filter, Arena *arena, const Vector *keys, uint32_t count,
                     uint8_t *mask);

/* Whether any key may lie within inclusive bounds. Always true for keys that are not integers,
 * unless the set is empty. */
bool key_filter_overlaps(const KeyFilter *filter, int64_t lowest, int64_t highest);

/* Whether the set has no key at all. */
bool key_filter_is_empty(const KeyFilter *filter);

#endif
