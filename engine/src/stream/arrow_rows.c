/* Turns a scan's batch into binary rows, straight into the host's memory. */
#include "serac_stream.h"
#include "stream/row_writer.h"

enum {
  MICROS_PER_MILLI = 1000
};

static bool bit_at(const uint8_t *bits, size_t index) {
  return bits[index / 8] >> index % 8 & 1;
}

static bool has_value(const struct ArrowArray *column, size_t row) {
  return column->buffers[0] == NULL || bit_at(column->buffers[0], row);
}

static SeracBytes text_at(const struct ArrowArray *column, size_t row) {
  const int64_t *offsets = column->buffers[1];
  return (SeracBytes){(const uint8_t *)column->buffers[2] + offsets[row],
                      (size_t)(offsets[row + 1] - offsets[row])};
}

bool serac_stream_can_hold(SeracBytes shape, const struct ArrowArray *batch) {
  for (size_t field = 0; field < shape.size; field++) {
    const struct ArrowArray *column = batch->children[field];
    const int64_t *micros = column->buffers[1];
    for (size_t i = 0; shape.data[field] == SLOT_MILLIS && i < (size_t)batch->length; i++) {
      if (micros[i] % MICROS_PER_MILLI != 0 && has_value(column, i)) {
        return false;
      }
    }
  }
  return true;
}

ALWAYS_INLINE size_t long_value_room(Slot slot, const struct ArrowArray *column, size_t row) {
  if (!has_value(column, row)) {
    return 0;
  }
  if (slot != SLOT_TEXT) {
    return slot == SLOT_NANOS ? SLOT_BYTES : sizeof(Int128);
  }
  size_t size = text_at(column, row).size;
  return size <= SHORT_TEXT_BYTES ? 0 : round_up(size, SLOT_BYTES);
}

uint32_t serac_stream_measure(SeracBytes shape, const struct ArrowArray *batch, uint32_t first,
                              size_t most_bytes, size_t *size) {
  size_t fixed = SIZE_BYTES + shape_of(shape.data, shape.size).fixed_bytes;
  size_t total = 0;
  uint32_t count = 0;
  for (size_t row = first; row < (size_t)batch->length; row++) {
    total += fixed;
    for (size_t field = 0; field < shape.size; field++) {
      if (shape.data[field] >= SLOT_WIDE_DECIMAL) {
        total += long_value_room((Slot)shape.data[field], batch->children[field], row);
      }
    }
    if (total > most_bytes && count > 0) {
      break;
    }
    count++;
    *size = total;
  }
  return count;
}

/* Writes any long value `*used` bytes into the row. */
ALWAYS_INLINE uint64_t slot_of(Slot slot, const struct ArrowArray *column, size_t index,
                               uint8_t *row, size_t *used) {
  const uint8_t *values = column->buffers[1];
  size_t offset = *used;
  uint64_t location = offset * (1ULL << 32);
  switch (slot) {
  case SLOT_BOOLEAN:
    return bit_at(values, index);
  case SLOT_INT:
  case SLOT_FLOAT:
    return load32(values + sizeof(int32_t) * index);
  case SLOT_DECIMAL:
    return load64(values + sizeof(Int128) * index);
  case SLOT_MILLIS:
    return (uint64_t)(((const int64_t *)values)[index] / MICROS_PER_MILLI);
  case SLOT_WIDE_DECIMAL:
    *used += sizeof(Int128);
    return location | wide_decimal_write(((const Int128 *)values)[index], row + offset);
  case SLOT_NANOS: {
    int64_t micros = ((const int64_t *)values)[index];
    int64_t rest = micros % MICROS_PER_MILLI;
    memcpy(row + offset, &(int64_t){micros / MICROS_PER_MILLI - (rest < 0)}, SLOT_BYTES);
    *used += SLOT_BYTES;
    return location | (uint64_t)(rest < 0 ? rest + MICROS_PER_MILLI : rest) * 1000;
  }
  case SLOT_TEXT: {
    SeracBytes text = text_at(column, index);
    if (text.size <= SHORT_TEXT_BYTES) {
      return short_text_slot(text);
    }
    memcpy(row + offset, text.data, text.size);
    *used += round_up(text.size, SLOT_BYTES);
    return location | text.size;
  }
  default:
    return load64(values + sizeof(int64_t) * index);
  }
}

void serac_stream_encode(SeracBytes shape, const struct ArrowArray *batch, uint32_t first,
                         uint32_t count, uint8_t *destination) {
  Shape fields = shape_of(shape.data, shape.size);
  size_t start = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint8_t *row = destination + start + SIZE_BYTES;
    size_t used = fields.fixed_bytes;
    for (uint32_t field = 0; field < fields.count; field++) {
      const struct ArrowArray *column = batch->children[field];
      if (has_value(column, first + i)) {
        uint64_t slot = slot_of((Slot)fields.slots[field], column, first + i, row, &used);
        memcpy(row + fields.first_slot + (size_t)SLOT_BYTES * field, &slot, sizeof slot);
      } else {
        row[1 + field / 8] |= (uint8_t)(1 << field % 8);
      }
    }
    memcpy(row - SIZE_BYTES, &(uint32_t){(uint32_t)used}, SIZE_BYTES);
    start += SIZE_BYTES + used;
  }
}
