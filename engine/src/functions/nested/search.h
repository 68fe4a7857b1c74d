/* Finds values in arrays, which is all that lookups and set functions need. An array is searched
 * from its start, or through a hash table if enough values are sought in it: by one row, or by
 * neighbours that share it. */
#ifndef SERAC_FUNCTIONS_NESTED_SEARCH_H
#define SERAC_FUNCTIONS_NESTED_SEARCH_H

#include "vector/nested.h"

/* Keeps the hash table of an array that all rows share, for as long as later batches bring it. */
typedef struct SearchCache SearchCache;

/* An empty cache. With `is_literal`, the only array that it will see is never checked or copied. */
SearchCache *search_cache_create(Context *context, bool is_literal);

/* What a search finds. */
typedef struct {
  const uint32_t *indices;   /* of each sought value's first equal in its array, or NO_ELEMENT */
  const uint8_t *holds_null; /* a mask of the arrays with a null element; NULL if there are none */
} Found;

/* Seeks each row's values in its array: those at `sought.offsets`, or with those NULL one for each
 * row. Values are equal as in SQL, and a null equals a null. The cache may be NULL. */
Found search_arrays(Arena *arena, SearchCache *cache, const Vector *arrays, uint32_t count,
                    Elements sought);

/* A mask of the `count` sought values that were not found. */
uint8_t *mask_of_absent(Arena *arena, Found found, uint32_t count);

/* A mask of the elements that equal no earlier one of their row. */
uint8_t *first_occurrences(Arena *arena, Elements elements, uint32_t count);

#endif
