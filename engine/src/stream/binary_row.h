/* Flink's binary rows, which are its format for shuffles, keys and state:
 *
 *   the kind of change, a byte | null bits, padded to 8 bytes | an 8-byte slot per field | long
 * values
 *
 * Flink hashes and compares rows by their bytes, so rows written here are its own to the bit. */
#ifndef SERAC_STREAM_BINARY_ROW_H
#define SERAC_STREAM_BINARY_ROW_H

#include "base/arena.h"
#include "base/buffer.h"

/* What a field's slot holds. Those from SLOT_WIDE_DECIMAL on locate a long value. */
typedef enum {
  SLOT_BOOLEAN,
  SLOT_BYTE,
  SLOT_SHORT,
  SLOT_INT,
  SLOT_LONG,
  SLOT_FLOAT,
  SLOT_DOUBLE,
  SLOT_DECIMAL,      /* of up to 18 digits */
  SLOT_MILLIS,       /* a timestamp of up to three places */
  SLOT_WIDE_DECIMAL, /* the fewest big-endian bytes, in room for 16 */
  SLOT_NANOS,        /* the nanoseconds, in place of the size of the milliseconds */
  SLOT_TEXT,         /* a string or a binary; up to 7 bytes lie in the slot itself */
  SLOT_NESTED        /* any other value, as bytes that stand alone */
} Slot;

/* Numbered as Flink's RowKind. */
typedef enum {
  CHANGE_INSERT,
  CHANGE_BEFORE,
  CHANGE_AFTER,
  CHANGE_DELETE
} Change;

enum {
  SLOT_BYTES = 8,
  SIZE_BYTES = 4, /* before each row of a batch */
  SHORT_TEXT_BYTES = 7,
  NANOS_PER_MILLI = 1000000
};

/* The fields of a row. */
typedef struct {
  const uint8_t *slots;
  uint32_t count;
  uint32_t first_slot; /* in bytes from the row's start */
  uint32_t fixed_bytes;
} Shape;

/* Some fields of a shape, in some order. */
typedef struct {
  const uint32_t *fields;
  Shape shape; /* of a row of these alone */
} Fields;

typedef SeracBytes BinaryRow;

/* A value that is not null or nested. A timestamp is a number in its slot's own unit. */
typedef union {
  Int128 number;
  double real;
  SeracBytes text;
} Scalar;

/* A shape whose slots are not copied. */
static inline Shape shape_of(const uint8_t *slots, size_t count) {
  uint32_t first_slot = (uint32_t)round_up(count + 8, 64) / 8;
  return (Shape){slots, (uint32_t)count, first_slot, first_slot + SLOT_BYTES * (uint32_t)count};
}

/* The same from a message, which raises if it is malformed. */
Shape shape_checked(Context *context, const uint8_t *slots, size_t count);

/* Picks fields, and raises unless the shape has them. The numbers are not copied. */
Fields fields_of(Context *context, const Shape *shape, const uint32_t *fields, size_t count);

/* Whether a slot holds a float or a double. */
static inline bool slot_is_real(Slot slot) {
  return slot == SLOT_FLOAT || slot == SLOT_DOUBLE;
}

/* The bits that a value fills, in a slot that holds it itself. */
ALWAYS_INLINE uint64_t slot_mask(Slot slot) {
  static const uint64_t masks[] = {UINT8_MAX,  UINT8_MAX,  UINT16_MAX, UINT32_MAX, UINT64_MAX,
                                   UINT32_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  return masks[slot];
}

/* Raises unless all of a row's fields lie within it. Whatever else reads rows trusts them. */
void row_check(Context *context, const Shape *shape, BinaryRow row);

/* Takes a run, which is a size and that many bytes, off the front of some bytes. Raises. */
SeracBytes bytes_take_run(Context *context, SeracBytes *bytes);

/* Appends a run. */
void buffer_append_run(Buffer *buffer, SeracBytes bytes);

/* Finds and checks the rows of a batch, and sets their number. */
BinaryRow *rows_index(Arena *arena, const Shape *shape, SeracBytes rows, uint32_t *count);

/* The row of a checked batch whose size lies at `position`. */
ALWAYS_INLINE BinaryRow row_at(const uint8_t *position) {
  return (BinaryRow){position + SIZE_BYTES, load32(position)};
}

/* What a row does to its table. */
ALWAYS_INLINE Change row_change(BinaryRow row) {
  return (Change)row.data[0];
}

/* Whether a row is taken out of its table. */
ALWAYS_INLINE bool row_retracts(BinaryRow row) {
  return row_change(row) == CHANGE_BEFORE || row_change(row) == CHANGE_DELETE;
}

/* Whether two runs of bytes are the same. */
ALWAYS_INLINE bool bytes_equal(SeracBytes left, SeracBytes right) {
  return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

/* Whether two rows are the same but for their changes. */
ALWAYS_INLINE bool rows_have_same_fields(BinaryRow left, BinaryRow right) {
  return left.size == right.size && memcmp(left.data + 1, right.data + 1, left.size - 1) == 0;
}

/* Whether a field is null. */
ALWAYS_INLINE bool field_is_null(BinaryRow row, uint32_t field) {
  return row.data[1 + field / 8] >> field % 8 & 1;
}

/* Where a field's slot lies. */
ALWAYS_INLINE const uint8_t *field_slot(const Shape *shape, BinaryRow row, uint32_t field) {
  return row.data + shape->first_slot + (size_t)SLOT_BYTES * field;
}

/* Whether a boolean field is true, and so not null. */
ALWAYS_INLINE bool field_is_true(const Shape *shape, BinaryRow row, uint32_t field) {
  return !field_is_null(row, field) && *field_slot(shape, row, field) != 0;
}

/* The bytes of a text, a wide decimal or a nested value. */
ALWAYS_INLINE SeracBytes field_bytes(const Shape *shape, BinaryRow row, uint32_t field) {
  const uint8_t *place = field_slot(shape, row, field);
  uint64_t slot = load64(place);
  return slot >> 63 ? (SeracBytes){place, slot >> 56 & 0x7F}
                    : (SeracBytes){row.data + (slot >> 32), (uint32_t)slot};
}

/* The value of a wide decimal's bytes. */
Int128 wide_decimal_read(SeracBytes bytes);

/* Writes a wide decimal's bytes, and returns how many. */
size_t wide_decimal_write(Int128 value, uint8_t *bytes);

/* The value of a field that is not null. A nested one is its bytes. */
ALWAYS_INLINE Scalar field_scalar(const Shape *shape, BinaryRow row, uint32_t field) {
  const uint8_t *place = field_slot(shape, row, field);
  uint64_t slot = load64(place);
  Scalar value = {0};
  float single;
  switch ((Slot)shape->slots[field]) {
  case SLOT_BOOLEAN:
    return (Scalar){.number = (uint8_t)slot != 0};
  case SLOT_BYTE:
    return (Scalar){.number = (int64_t)(slot << 56) >> 56};
  case SLOT_SHORT:
    return (Scalar){.number = (int16_t)slot};
  case SLOT_INT:
    return (Scalar){.number = (int32_t)slot};
  case SLOT_FLOAT:
    memcpy(&single, place, sizeof single);
    return (Scalar){.real = single};
  case SLOT_DOUBLE:
    memcpy(&value.real, place, sizeof value.real);
    return value;
  case SLOT_WIDE_DECIMAL:
    return (Scalar){.number = wide_decimal_read(field_bytes(shape, row, field))};
  case SLOT_NANOS:
    value.number = (Int128)(int64_t)load64(row.data + (slot >> 32)) * NANOS_PER_MILLI;
    return (Scalar){.number = value.number + (uint32_t)slot};
  case SLOT_TEXT:
  case SLOT_NESTED:
    return (Scalar){.text = field_bytes(shape, row, field)};
  default:
    return (Scalar){.number = (int64_t)slot};
  }
}

/* Orders two values: negative, zero or positive. As in Java, a NaN ties with everything. */
ALWAYS_INLINE int scalar_compare(Slot slot, Scalar left, Scalar right) {
  if (slot_is_real(slot)) {
    return (left.real > right.real) - (left.real < right.real);
  }
  if (slot < SLOT_TEXT) {
    return (left.number > right.number) - (left.number < right.number);
  }
  int order = memcmp(left.text.data, right.text.data, MIN(left.text.size, right.text.size));
  return order != 0 ? order
                    : (left.text.size > right.text.size) - (left.text.size < right.text.size);
}

/* Whether a field is a NaN or a negative zero, on which Flink's orders and equalities disagree. */
bool field_is_odd_real(const Shape *shape, BinaryRow row, uint32_t field);

#endif
