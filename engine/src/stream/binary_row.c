#include "stream/binary_row.h"

#include <math.h>

static _Noreturn void raise_malformed(Context *context) {
  context_raise(context, SERAC_ERROR_BLOCK, "a row from Flink does not have the planned fields");
}

Shape shape_checked(Context *context, const uint8_t *slots, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (slots[i] > SLOT_NESTED) {
      context_raise(context, SERAC_ERROR_PLAN, "malformed plan: expected a known slot");
    }
  }
  return shape_of(slots, count);
}

Fields fields_of(Context *context, const Shape *shape, const uint32_t *fields, size_t count) {
  uint8_t *slots = CONTEXT_NEW(context, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    if (fields[i] >= shape->count) {
      context_raise(context, SERAC_ERROR_PLAN, "malformed plan: expected a field of the input");
    }
    slots[i] = shape->slots[fields[i]];
  }
  return (Fields){fields, shape_of(slots, count)};
}

static bool long_value_fits(Slot kind, uint64_t slot, size_t row_size) {
  if (slot >> 63) {
    return kind == SLOT_TEXT && (slot >> 56 & 0x7F) <= SHORT_TEXT_BYTES;
  }
  uint64_t size = kind == SLOT_NANOS ? SLOT_BYTES : (uint32_t)slot;
  return (slot >> 32) + size <= row_size &&
         (kind != SLOT_WIDE_DECIMAL || (size >= 1 && size <= sizeof(Int128)));
}

void row_check(Context *context, const Shape *shape, BinaryRow row) {
  if (row.size < shape->fixed_bytes || row.data[0] > CHANGE_DELETE) {
    raise_malformed(context);
  }
  for (uint32_t i = 0; i < shape->count; i++) {
    Slot kind = (Slot)shape->slots[i];
    if (kind >= SLOT_WIDE_DECIMAL &&
        !long_value_fits(kind, load64(field_slot(shape, row, i)), row.size) &&
        !field_is_null(row, i)) {
      raise_malformed(context);
    }
  }
}

SeracBytes bytes_take_run(Context *context, SeracBytes *bytes) {
  if (bytes->size < SIZE_BYTES || load32(bytes->data) > bytes->size - SIZE_BYTES) {
    raise_malformed(context);
  }
  SeracBytes run = row_at(bytes->data);
  *bytes = (SeracBytes){run.data + run.size, bytes->size - SIZE_BYTES - run.size};
  return run;
}

void buffer_append_run(Buffer *buffer, SeracBytes bytes) {
  buffer_append(buffer, &(uint32_t){(uint32_t)bytes.size}, SIZE_BYTES);
  buffer_append(buffer, bytes.data, bytes.size);
}

BinaryRow *rows_index(Arena *arena, const Shape *shape, SeracBytes rows, uint32_t *count) {
  BinaryRow *index = ARENA_NEW(arena, BinaryRow, rows.size / (SIZE_BYTES + shape->fixed_bytes));
  for (*count = 0; rows.size > 0; ++*count) {
    BinaryRow row = bytes_take_run(arena->context, &rows);
    row_check(arena->context, shape, row);
    index[*count] = row;
  }
  return index;
}

Int128 wide_decimal_read(SeracBytes bytes) {
  UInt128 value = bytes.data[0] & 0x80 ? ~(UInt128)0 : 0;
  for (size_t i = 0; i < bytes.size; i++) {
    value = value << 8 | bytes.data[i];
  }
  return (Int128)value;
}

size_t wide_decimal_write(Int128 value, uint8_t *bytes) {
  UInt128 magnitude = (UInt128)(value < 0 ? ~value : value);
  uint64_t high = (uint64_t)(magnitude >> 64);
  size_t size = (high != 0 ? 64 + bit_width(high) : bit_width((uint64_t)magnitude)) / 8 + 1;
  for (size_t i = size; i-- > 0; value >>= 8) {
    bytes[i] = (uint8_t)value;
  }
  return size;
}

bool field_is_odd_real(const Shape *shape, BinaryRow row, uint32_t field) {
  if (!slot_is_real((Slot)shape->slots[field]) || field_is_null(row, field)) {
    return false;
  }
  double value = field_scalar(shape, row, field).real;
  return isnan(value) || (value == 0 && signbit(value));
}
