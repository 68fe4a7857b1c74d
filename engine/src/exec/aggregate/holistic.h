/* What holistic aggregates, whose state grows, have in common: lists in an accumulator's memory,
 * buffers in Java's byte order, and percentiles as results. */
#ifndef SERAC_EXEC_AGGREGATE_HOLISTIC_H
#define SERAC_EXEC_AGGREGATE_HOLISTIC_H

#include <math.h>

#include "exec/aggregate/accumulator.h"

/* One group's items. All zeros is empty. */
typedef struct {
  void *items;
  uint32_t count;
  uint32_t capacity;
} List;

/* Makes room for `capacity` items in all. */
void list_reserve(List *list, Accumulator *owner, size_t width, size_t capacity);

/* Shows a visitor the items. */
void list_visit(List *list, size_t width, Visitor *visitor);

/* Orders doubles as Java's Double.compare does: -0.0 before 0.0, and all NaNs last. */
static inline int java_compare(double left, double right) {
  if (left == right) {
    return (signbit(right) != 0) - (signbit(left) != 0);
  }
  if (isnan(left) || isnan(right)) {
    return (isnan(left) != 0) - (isnan(right) != 0);
  }
  return left < right ? -1 : 1;
}

/* Writes an integer or a double of `size` bytes in big-endian order, and returns its end. */
static inline uint8_t *put_big_endian(uint8_t *place, const void *value, size_t size) {
  for (size_t i = 0; i < size; i++) {
    place[i] = ((const uint8_t *)value)[size - 1 - i];
  }
  return place + size;
}

/* Reads one, and returns its end. */
static inline const uint8_t *get_big_endian(const uint8_t *place, void *value, size_t size) {
  put_big_endian(value, place, size);
  return place + size;
}

/* Memory for a buffer that becomes one binary value. */
uint8_t *holistic_allocate(Arena *arena, size_t size);

/* Raises unless the condition, which concerns a buffer being merged, holds. */
void holistic_require(const Accumulator *self, bool condition);

/* The first `count` rows, of the aggregate function's value type, as doubles. */
const double *holistic_doubles(const AggregateCall *aggregate, Arena *arena, const Vector *values,
                               uint32_t count);

/* `each` doubles for every group, as values or arrays of the aggregate function's type. */
Vector holistic_percentiles(const AggregateCall *aggregate, GroupRange groups, const double *values,
                            uint32_t each, const uint8_t *nulls);

#endif
