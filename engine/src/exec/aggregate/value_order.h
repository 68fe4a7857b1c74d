/* Spark's order of single values: NaN is greatest, and zeros tie. */
#ifndef SERAC_EXEC_AGGREGATE_VALUE_ORDER_H
#define SERAC_EXEC_AGGREGATE_VALUE_ORDER_H

#include <math.h>

#include "vector/vector.h"

/* Whether one double comes before another. */
ALWAYS_INLINE bool real_is_less(double left, double right) {
  return !isnan(left) && !(left >= right);
}

/* Whether one value comes before another of the same storage. */
ALWAYS_INLINE bool value_is_less(Storage storage, const void *left, const void *right) {
  switch (storage) {
  case STORAGE_BOOL:
    return *(const uint8_t *)left < *(const uint8_t *)right;
  case STORAGE_INT32:
    return *(const int32_t *)left < *(const int32_t *)right;
  case STORAGE_INT64:
    return *(const int64_t *)left < *(const int64_t *)right;
  case STORAGE_INT128:
    return *(const Int128 *)left < *(const Int128 *)right;
  case STORAGE_FLOAT:
    return real_is_less(*(const float *)left, *(const float *)right);
  case STORAGE_DOUBLE:
    return real_is_less(*(const double *)left, *(const double *)right);
  default:
    return string_compare(left, right) < 0;
  }
}

/* A row of a flat vector of integers or decimals. */
ALWAYS_INLINE Int128 integer_at(const Vector *flat, size_t row) {
  if (flat->storage == STORAGE_INT64) {
    return ((const int64_t *)flat->values)[row];
  }
  return flat->storage == STORAGE_INT32 ? ((const int32_t *)flat->values)[row]
                                        : ((const Int128 *)flat->values)[row];
}

#endif
