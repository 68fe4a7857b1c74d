#include "stream/row_order.h"

RowOrder row_order_build(const Builder *builder, const Shape *shape,
                         Serac__StreamSortKey *const *keys, size_t count) {
  uint32_t *fields = CONTEXT_NEW(builder->context, uint32_t, count);
  for (size_t i = 0; i < count; i++) {
    fields[i] = keys[i]->field;
    builder_require(builder, fields[i] < shape->count && shape->slots[fields[i]] != SLOT_NESTED,
                    "a sort key that is not nested");
  }
  return (RowOrder){keys, fields_of(builder->context, shape, fields, count), *shape};
}

bool row_order_is_certain(const RowOrder *order, BinaryRow row) {
  for (uint32_t i = 0; i < order->fields.shape.count; i++) {
    if (field_is_odd_real(&order->shape, row, order->fields.fields[i])) {
      return false;
    }
  }
  return true;
}

int row_order_compare(const RowOrder *order, BinaryRow left, BinaryRow right) {
  const Shape *shape = &order->shape;
  for (uint32_t i = 0; i < order->fields.shape.count; i++) {
    const Serac__StreamSortKey *key = order->keys[i];
    bool left_is_null = field_is_null(left, key->field);
    if (left_is_null != field_is_null(right, key->field)) {
      return left_is_null == (key->nulls_last != 0) ? 1 : -1;
    }
    int sign = left_is_null ? 0
                            : scalar_compare((Slot)shape->slots[key->field],
                                             field_scalar(shape, left, key->field),
                                             field_scalar(shape, right, key->field));
    if (sign != 0) {
      return (sign > 0) == (key->descending != 0) ? -1 : 1;
    }
  }
  return 0;
}
