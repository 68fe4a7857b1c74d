/* The order in which Spark's collect_set returns values. Spark promises none, but it follows from
 * the values alone, so a job can come to depend on it. */
#ifndef SERAC_EXEC_AGGREGATE_SET_ORDER_H
#define SERAC_EXEC_AGGREGATE_SET_ORDER_H

#include "vector/packed.h"

/* Reorders each of `count` sets, whose values are flat and not null. Decimals may have up to 15
 * digits. Values of one hash keep their order. */
Elements in_set_order(Arena *arena, Elements sets, uint32_t count);

#endif
