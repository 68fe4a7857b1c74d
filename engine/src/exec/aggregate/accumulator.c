#include "exec/aggregate/accumulator.h"

void *group_array(GroupArray *array, size_t width, size_t count) {
  array->width = width;
  if (width * count > array->bytes.size) {
    size_t added = width * count - array->bytes.size;
    memset(buffer_extend(&array->bytes, added), 0, added);
  }
  return array->bytes.data;
}

Vector narrowest_decimals(Arena *arena, Type type, const Int128 *values, const uint8_t *nulls,
                          uint32_t count) {
  int64_t *narrow = ARENA_NEW(arena, int64_t, count);
  bool fit = true;
  for (size_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)values[i];
    fit &= narrow[i] == values[i];
  }
  if (fit) {
    return vector_flat(type, narrow, nulls);
  }
  return (Vector){.type = type, .storage = STORAGE_INT128, .values = values, .nulls = nulls};
}
