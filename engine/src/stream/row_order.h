/* An order of binary rows by some of their fields. */
#ifndef SERAC_STREAM_ROW_ORDER_H
#define SERAC_STREAM_ROW_ORDER_H

#include "stream/operator.h"

/* The sort keys of one shape. */
typedef struct {
  Serac__StreamSortKey *const *keys;
  Fields fields;
  Shape shape;
} RowOrder;

/* Builds an order, and raises unless the shape has such fields. */
RowOrder row_order_build(const Builder *builder, const Shape *shape,
                         Serac__StreamSortKey *const *keys, size_t count);

/* Whether Flink's place for the row is certain: see field_is_odd_real. */
bool row_order_is_certain(const RowOrder *order, BinaryRow row);

/* Negative, zero or positive, as the first row comes before, with or after the second. */
int row_order_compare(const RowOrder *order, BinaryRow left, BinaryRow right);

#endif
