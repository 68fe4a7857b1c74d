/* A stable radix sort of row numbers by normalized keys. */
#ifndef SERAC_EXEC_SORT_RADIX_SORT_H
#define SERAC_EXEC_SORT_RADIX_SORT_H

#include "base/buffer.h"
#include "exec/sort/sort_key.h"

/* For each row. */
enum {
  RADIX_WORKSPACE_BYTES = 2 * sizeof(uint64_t) + sizeof(uint32_t)
};

/* Returns the numbers of `count` rows in the order of the keys' flat values, for the caller to
 * free. Only the first `wanted` are sure to be in place. The workspace grows if need be. */
uint32_t *radix_sort(Buffer *workspace, const SortKeys *keys, const Vector *values, uint32_t count,
                     uint32_t wanted);

#endif
