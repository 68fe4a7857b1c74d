/* Appends a binary row, after its size, to a buffer: begin, put each field in turn, end. Nothing
 * that is put may lie in that buffer. */
#ifndef SERAC_STREAM_ROW_WRITER_H
#define SERAC_STREAM_ROW_WRITER_H

#include "stream/binary_row.h"

/* A row in the making. */
typedef struct {
  Buffer *out;
  const Shape *shape;
  size_t start;   /* of the row in the buffer */
  uint32_t field; /* the next */
} RowWriter;

/* Starts a row. */
ALWAYS_INLINE RowWriter row_begin(Buffer *out, const Shape *shape, Change change) {
  uint8_t *row = (uint8_t *)buffer_extend(out, SIZE_BYTES + shape->fixed_bytes) + SIZE_BYTES;
  memcpy(row, &(uint64_t){change}, SLOT_BYTES);
  if (UNLIKELY(shape->first_slot > SLOT_BYTES)) {
    memset(row + SLOT_BYTES, 0, shape->first_slot - SLOT_BYTES);
  }
  return (RowWriter){out, shape, out->size - shape->fixed_bytes, 0};
}

/* Ends a row, and returns it. It lasts until the buffer changes. */
ALWAYS_INLINE BinaryRow row_end(const RowWriter *writer) {
  uint32_t size = (uint32_t)(writer->out->size - writer->start);
  memcpy(writer->out->data + writer->start - SIZE_BYTES, &size, SIZE_BYTES);
  return (BinaryRow){writer->out->data + writer->start, size};
}

/* Puts a slot's bits. */
ALWAYS_INLINE void row_put_slot(RowWriter *writer, uint64_t slot) {
  size_t place = writer->start + writer->shape->first_slot + (size_t)SLOT_BYTES * writer->field++;
  memcpy(writer->out->data + place, &slot, sizeof slot);
}

/* Puts a null. */
ALWAYS_INLINE void row_put_null(RowWriter *writer) {
  writer->out->data[writer->start + 1 + writer->field / 8] |= (uint8_t)(1 << writer->field % 8);
  row_put_slot(writer, 0);
}

/* The slot of a text that fits in one. */
ALWAYS_INLINE uint64_t short_text_slot(SeracBytes text) {
  uint64_t slot = (uint64_t)(text.size | 0x80) << 56;
  for (size_t i = 0; i < text.size; i++) {
    slot |= (uint64_t)text.data[i] << 8 * i;
  }
  return slot;
}

/* Puts a long value, whose slot ends with `tag`. */
ALWAYS_INLINE void row_put_long_value(RowWriter *writer, SeracBytes bytes, uint64_t tag) {
  size_t room = round_up(bytes.size, SLOT_BYTES);
  row_put_slot(writer, (uint64_t)(writer->out->size - writer->start) << 32 | tag);
  uint8_t *place = buffer_extend(writer->out, room);
  if (room > 0) {
    memset(place + room - SLOT_BYTES, 0, SLOT_BYTES);
    memcpy(place, bytes.data, bytes.size);
  }
}

/* Puts a wide decimal or a timestamp with nanoseconds. */
void row_put_wide(RowWriter *writer, Int128 number);

/* Puts a value, and cuts an integer to its slot's width. */
ALWAYS_INLINE void row_put_scalar(RowWriter *writer, Scalar value) {
  Slot slot = (Slot)writer->shape->slots[writer->field];
  if (slot == SLOT_TEXT && value.text.size <= SHORT_TEXT_BYTES) {
    row_put_slot(writer, short_text_slot(value.text));
  } else if (slot >= SLOT_TEXT) {
    row_put_long_value(writer, value.text, value.text.size);
  } else if (slot >= SLOT_WIDE_DECIMAL) {
    row_put_wide(writer, value.number);
  } else if (slot == SLOT_FLOAT) {
    row_put_slot(writer, load32(&(float){(float)value.real}));
  } else if (slot == SLOT_DOUBLE) {
    row_put_slot(writer, load64(&value.real));
  } else {
    row_put_slot(writer, (uint64_t)value.number & slot_mask(slot));
  }
}

/* Puts another row's field, which has the same kind of slot. */
ALWAYS_INLINE void row_put_field(RowWriter *writer, const Shape *shape, BinaryRow row,
                                 uint32_t field) {
  Slot slot = (Slot)shape->slots[field];
  uint64_t bits = load64(field_slot(shape, row, field));
  if (field_is_null(row, field)) {
    row_put_null(writer);
  } else if (slot < SLOT_WIDE_DECIMAL) {
    row_put_slot(writer, bits & slot_mask(slot));
  } else if (bits >> 63) {
    row_put_slot(writer, bits);
  } else {
    row_put_scalar(writer, field_scalar(shape, row, field));
  }
}

/* Puts all of another row's fields, or as many nulls if its data is NULL. */
void row_put_fields(RowWriter *writer, const Shape *shape, BinaryRow row);

/* Appends a whole row with some of another's fields, as Flink makes its keys: there, a null keeps
 * the room that a wide value would take. */
BinaryRow row_write_key(Buffer *out, const Fields *key, const Shape *shape, BinaryRow row);

/* Appends a copy of a row, as another change. */
BinaryRow row_write_copy(Buffer *out, BinaryRow row, Change change);

#endif
