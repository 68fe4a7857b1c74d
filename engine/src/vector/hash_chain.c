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

static uint64_t chain_slot(HashStep step, uint64_t seed, Type type, Layout layout,
                           const uint8_t *owner, size_t index) {
  if (layout_is_null(layout, owner, index)) {
    return seed;
  }
  const uint8_t *slot = owner + layout_slot(layout, index);
  if (!is_long_value(type)) {
    return chain_number(step, seed, type, slot);
  }
  return chain_bytes(step, seed, type, long_slot_bytes(owner, load64(slot)));
}

static uint64_t chain_element(HashStep step, uint64_t seed, Type type, const uint8_t *array,
                              size_t index) {
  Layout layout = array_layout(layout_length(array), slot_width(type));
  return chain_slot(step, seed, type, layout, array, index);
}

static uint64_t chain_bytes(HashStep step, uint64_t seed, Type type, SeracBytes value) {
  if (type_is_packed(type) && value.size == 0) {
    return seed;
  }
  if (type.kind == TYPE_STRUCT) {
    for (size_t i = 0; i < type.child_count; i++) {
      seed =
          chain_slot(step, seed, type.children[i], struct_layout(type.child_count), value.data, i);
    }
  } else if (type.kind == TYPE_ARRAY) {
    for (size_t i = 0, length = layout_length(value.data); i < length; i++) {
      seed = chain_element(step, seed, type.children[0], value.data, i);
    }
  } else if (type.kind == TYPE_MAP) {
    const uint8_t *keys = layout_map_part(value, 0).data;
    const uint8_t *values = layout_map_part(value, 1).data;
    for (size_t i = 0, length = layout_length(keys); i < length; i++) {
      seed = chain_element(step, seed, type.children[0], keys, i);
      seed = chain_element(step, seed, type.children[1], values, i);
    }
  } else {
    seed = step(seed, value.data, value.size);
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
