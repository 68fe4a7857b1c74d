/* The sort operator: stable, and on disk if memory is short. */
#ifndef SERAC_EXEC_SORT_SORT_H
#define SERAC_EXEC_SORT_SORT_H

#include "exec/operator.h"
#include "exec/sort/sort_key.h"

/* The limit of a sort that returns every row. */
static const uint64_t SORT_NO_LIMIT = UINT64_MAX;

/* Returns the first `limit` rows of the input in the keys' order, and holds memory in proportion
 * to the limit. The keys' arrays are not copied. */
Operator *sort_create(Operator *input, SortKeys keys, uint64_t limit);

#endif
