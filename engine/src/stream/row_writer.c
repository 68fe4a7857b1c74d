#include "stream/row_writer.h"

void row_put_wide(RowWriter *writer, Int128 number) {
  uint8_t bytes[sizeof(Int128)] = {0};
  if (writer->shape->slots[writer->field] == SLOT_WIDE_DECIMAL) {
    size_t size = wide_decimal_write(number, bytes);
    row_put_long_value(writer, (SeracBytes){bytes, sizeof bytes}, size);
    return;
  }
  int64_t millis = number == (int64_t)number ? (int64_t)number / NANOS_PER_MILLI
                                             : (int64_t)(number / NANOS_PER_MILLI);
  millis -= (Int128)millis * NANOS_PER_MILLI > number;
  uint64_t nanos = (uint64_t)(number - (Int128)millis * NANOS_PER_MILLI);
  row_put_long_value(writer, (SeracBytes){(const uint8_t *)&millis, sizeof millis}, nanos);
}

void row_put_fields(RowWriter *writer, const Shape *shape, BinaryRow row) {
  for (uint32_t i = 0; i < shape->count; i++) {
    if (row.data == NULL) {
      row_put_null(writer);
    } else {
      row_put_field(writer, shape, row, i);
    }
  }
}

BinaryRow row_write_key(Buffer *out, const Fields *key, const Shape *shape, BinaryRow row) {
  static const uint8_t zeros[sizeof(Int128)];
  RowWriter writer = row_begin(out, &key->shape, CHANGE_INSERT);
  for (uint32_t i = 0; i < key->shape.count; i++) {
    row_put_field(&writer, shape, row, key->fields[i]);
    Slot slot = (Slot)key->shape.slots[i];
    if ((slot == SLOT_WIDE_DECIMAL || slot == SLOT_NANOS) && field_is_null(row, key->fields[i])) {
      writer.field--;
      row_put_long_value(&writer,
                         (SeracBytes){zeros, slot == SLOT_NANOS ? SLOT_BYTES : sizeof zeros}, 0);
    }
  }
  return row_end(&writer);
}

BinaryRow row_write_copy(Buffer *out, BinaryRow row, Change change) {
  buffer_append_run(out, row);
  uint8_t *copy = out->data + out->size - row.size;
  copy[0] = (uint8_t)change;
  return (BinaryRow){copy, row.size};
}
