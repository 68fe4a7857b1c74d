/* The orders in which Spark's hash tables hold a group's values. They show in collect_set, and in
 * which of two values that tie a mode or a percentile returns. Spark promises none, but they follow
 * from the values, so a job can come to depend on them. */
#ifndef SERAC_EXEC_AGGREGATE_SET_ORDER_H
#define SERAC_EXEC_AGGREGATE_SET_ORDER_H

#include "vector/packed.h"

/* Reorders each of `count` sets, whose values are flat and not null. Decimals may have up to 15
 * digits. Values of one hash keep their order. */
Elements in_set_order(Arena *arena, Elements sets, uint32_t count);

/* For each value of `count` such sets, its slot in the map in which Spark counts that set, were it
 * the first to arrive. Of values that tie, Spark meets the one in the lowest slot first. */
const uint32_t *counting_slots(Arena *arena, Elements sets, uint32_t count);

#endif
