/* What sorts and range partitionings share. */
#ifndef SERAC_PLAN_BUILD_SORT_H
#define SERAC_PLAN_BUILD_SORT_H

#include "exec/sort/sort_key.h"
#include "plan/builder.h"

/* Sort keys over the columns of `input`. */
SortKeys build_sort_keys(const Builder *builder, Serac__SortKey *const *messages, size_t count,
                         Schema input);

#endif
