/* A stable radix sort of row numbers by normalized keys. */
#ifndef SERAC_EXEC_SORT_RADIX_SORT_H
#define SERAC_EXEC_SORT_RADIX_SORT_H

#include "exec/sort/sort_key.h"

/* Returns the numbers of `count` rows in the order of the keys' flat values, for the caller to
 * free. Only the first `wanted` are sure to be in place. It takes 24 bytes a row while it runs. */
uint32_t *radix_sort(Context *context, const SortKeys *keys, const Vector *values, uint32_t count,
                     uint32_t wanted);

#endif
