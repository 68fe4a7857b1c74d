/* The key by which Iceberg's compaction sorts in z-order, with the same bytes. The arguments are
 * the columns, then two literals: the bytes that a string or binary contributes, and the key's
 * size.
 *
 * Each column becomes bytes of a fixed width that sort as its values do, and zeros for a null. The
 * key takes a bit from each column in turn, passing over those that have run out. */
#include <math.h>

#include "functions/row.h"

enum {
  NUMBER_BYTES = 8,
  TRUE_BYTE = 0x81
};

static const uint64_t SIGN_BIT = (uint64_t)1 << 63;
static const uint64_t CANONICAL_NAN = 0x7FF8000000000000;

/* Where the bits of one of a column's bytes go in the key, highest first. */
typedef struct {
  size_t first;
  size_t step;
} BitPlaces;

typedef struct {
  uint32_t column_count;
  size_t text_bytes;
  size_t key_bytes;
  BitPlaces **places; /* by column, then by byte */
} ZOrder;

static size_t column_width(const Call *call, const ZOrder *self, uint32_t column) {
  bool is_text = type_storage(argument_type(call, column)) == STORAGE_STRING;
  return is_text ? self->text_bytes : NUMBER_BYTES;
}

static uint64_t ordered_real(double value) {
  uint64_t bits = isnan(value) ? CANONICAL_NAN : load64(&value);
  return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static uint64_t ordered_number(Storage storage, const void *value) {
  switch (storage) {
  case STORAGE_BOOL:
    return *(const uint8_t *)value ? (uint64_t)TRUE_BYTE << 56 : 0;
  case STORAGE_INT32:
    return (uint64_t)(int32_t)load32(value) ^ SIGN_BIT;
  case STORAGE_FLOAT:
    return ordered_real(*(const float *)value);
  case STORAGE_DOUBLE:
    return ordered_real(*(const double *)value);
  default:
    return load64(value) ^ SIGN_BIT;
  }
}

/* A string has been through Java, and loses a character that does not fit whole. */
static Text leading_bytes(Arena *arena, const Vector *column, uint32_t row, size_t width) {
  Text text = text_of(vector_value(column, row));
  bool is_string = column->type.kind == TYPE_STRING;
  if (is_string) {
    text.size = MIN(text.size, width + UTF8_MOST_BYTES);
    text = utf8_repair(arena, text, REPAIR_AS_JAVA);
  }
  size_t end = MIN(text.size, width);
  while (is_string && end < text.size && (text.data[end] & 0xC0) == 0x80) {
    end--;
  }
  return text_slice(text, 0, end);
}

static void spread(SeracBytes bytes, const BitPlaces *places, uint8_t *key, size_t key_bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    for (uint32_t bits = bytes.data[i]; bits != 0; bits &= bits - 1) {
      size_t place = places[i].first + places[i].step * (7 - (size_t)__builtin_ctz(bits));
      if (place / 8 < key_bytes) {
        key[place / 8] |= 0x80 >> place % 8;
      }
    }
  }
}

static Vector z_order(Call *call, Arena *arena, const Batch *batch) {
  const ZOrder *self = call->state;
  size_t size = self->key_bytes;
  uint8_t *keys = arena_allocate_zeroed(arena, size * batch->row_count);
  for (uint32_t i = 0; i < self->column_count; i++) {
    Vector column = expr_evaluate(call->expr.arguments[i], arena, batch);
    for (uint32_t row = 0; row < batch->row_count; row++) {
      if (vector_is_null(&column, row)) {
        continue;
      }
      uint64_t number = 0;
      SeracBytes bytes = {(const uint8_t *)&number, sizeof number};
      if (column.storage == STORAGE_STRING) {
        bytes = leading_bytes(arena, &column, row, self->text_bytes);
      } else {
        number = __builtin_bswap64(ordered_number(column.storage, vector_value(&column, row)));
      }
      spread(bytes, self->places[i], keys + size * row, size);
    }
  }
  StringView *views = ARENA_NEW(arena, StringView, batch->row_count);
  for (size_t row = 0; row < batch->row_count; row++) {
    views[row] = string_view(keys + size * row, (uint32_t)size);
  }
  return vector_flat(call->expr.type, views, NULL);
}

static void place_bits(const Call *call, ZOrder *self) {
  size_t start = 0;
  for (size_t byte = 0; byte < MAX(self->text_bytes, NUMBER_BYTES); byte++) {
    size_t takers = 0;
    for (uint32_t i = 0; i < self->column_count; i++) {
      takers += byte < column_width(call, self, i);
    }
    size_t next = start;
    for (uint32_t i = 0; i < self->column_count; i++) {
      if (byte < column_width(call, self, i)) {
        self->places[i][byte] = (BitPlaces){next++, takers};
      }
    }
    start += 8 * takers;
  }
}

static void prepare_z_order(Call *call) {
  call_require(call, call->expr.argument_count > 2 && call->expr.type.kind == TYPE_BINARY);
  uint32_t column_count = call->expr.argument_count - 2;
  int32_t text_bytes = literal_int(call, column_count);
  int32_t key_bytes = literal_int(call, column_count + 1);
  call_require(call, text_bytes > 0 && key_bytes > 0);
  ZOrder *self = CONTEXT_NEW(call->context, ZOrder, 1);
  *self = (ZOrder){column_count, (size_t)text_bytes, (size_t)key_bytes,
                   CONTEXT_NEW(call->context, BitPlaces *, column_count)};
  for (uint32_t i = 0; i < column_count; i++) {
    Type type = argument_type(call, i);
    call_require(call, type.kind != TYPE_DECIMAL && !type_is_packed(type));
    self->places[i] = CONTEXT_NEW(call->context, BitPlaces, column_width(call, self, i));
  }
  place_bits(call, self);
  call->state = self;
  call->evaluate = z_order;
}

const Function z_order_functions[] = {
    {"iceberg_z_order", 0, prepare_z_order},
    {0},
};
