#include "vector/hash_chain.h"

#include "vector/packed_layout.h"

/* Reads no more of a number than its narrowest slot holds. */
static uint64_t chain_number(HashStep step, uint64_t seed, Type type, const void *value) {
  uint64_t bits = 0;
  memcpy(&bits, value, slot_width(type));
  if (type.kind == TYPE_BYTE) {
    bits = (uint64_t)(int8_t)bits;
  } else if (type.kind == TYPE_SHORT) {
    bits = (uint64_t)(int16_t)bits;
  } else if (type.kind == TYPE_FLOAT) {
    bits = hashed_float(*(const float *)&bits);
  } else if (type.kind == TYPE_DOUBLE) {
    bits = hashed_double(*(const double *)&bits);
  }
  return step(seed, (const uint8_t *)&bits, MAX(slot_width(type), sizeof(int32_t)));
}

static uint64_t chain_bytes(HashStep step, uint64_t seed, Type type, SeracBytes value);

/* The slots of a struct or an array. */
typedef struct {
  const uint8_t *owner;
  const uint8_t *null_bits;
  const uint8_t *first;
  size_t width;
} Slots;

static Slots slots_of_array(const uint8_t *array, Type element) {
  return (Slots){array, array + WORD_BYTES, array + array_header_bytes(load32(array)),
                 slot_width(element)};
}

static uint64_t chain_slot(HashStep step, uint64_t seed, Type type, const Slots *slots,
                           size_t index) {
  if (slots->null_bits[index / 8] >> index % 8 & 1) {
    return seed;
  }
  const uint8_t *slot = slots->first + slots->width * index;
  if (!is_long_value(type)) {
    return chain_number(step, seed, type, slot);
  }
  return chain_bytes(step, seed, type, (SeracBytes){slots->owner + load32(slot + 4), load32(slot)});
}

static uint64_t chain_bytes(HashStep step, uint64_t seed, Type type, SeracBytes value) {
  if (type_is_packed(type) && value.size == 0) {
    return seed;
  }
  const uint8_t *bytes = value.data;
  if (type.kind == TYPE_STRUCT) {
    Slots fields = {bytes, bytes, bytes + packed_bitmap_bytes(type.child_count), WORD_BYTES};
    for (size_t i = 0; i < type.child_count; i++) {
      seed = chain_slot(step, seed, type.children[i], &fields, i);
    }
  } else if (type.kind == TYPE_ARRAY) {
    Slots elements = slots_of_array(bytes, type.children[0]);
    for (size_t i = 0, length = load32(bytes); i < length; i++) {
      seed = chain_slot(step, seed, type.children[0], &elements, i);
    }
  } else if (type.kind == TYPE_MAP) {
    Slots keys = slots_of_array(bytes + WORD_BYTES, type.children[0]);
    Slots values = slots_of_array(keys.owner + load64(bytes), type.children[1]);
    for (size_t i = 0, length = load32(keys.owner); i < length; i++) {
      seed = chain_slot(step, seed, type.children[0], &keys, i);
      seed = chain_slot(step, seed, type.children[1], &values, i);
    }
  } else {
    seed = step(seed, bytes, value.size);
  }
  return seed;
}

uint64_t hash_chain(HashStep step, uint64_t seed, const Vector *vector, uint32_t row) {
  if (vector_is_null(vector, row)) {
    return seed;
  }
  const void *value = vector_value(vector, row);
  if (vector->storage == STORAGE_STRING) {
    const StringView *view = value;
    return chain_bytes(step, seed, vector->type, (SeracBytes){string_data(view), view->size});
  }
  if (!type_is_wide_decimal(vector->type)) {
    return chain_number(step, seed, vector->type, value);
  }
  uint64_t storage[2];
  SeracBytes bytes = shortest_big_endian(
      vector->storage == STORAGE_INT128 ? *(const Int128 *)value : *(const int64_t *)value,
      storage);
  return step(seed, bytes.data, bytes.size);
}
