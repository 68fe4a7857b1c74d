#include "gpu/cells.h"

bool cell_of_number(const Vector *vector, uint32_t row, Cell *cell) {
  const void *value = vector_value(vector, row);
  if (vector->storage == STORAGE_BOOL) {
    *cell = *(const uint8_t *)value;
  } else {
    *cell = storage_width(vector->storage) == 4 ? (int32_t)load32(value) : (Cell)load64(value);
  }
  return vector->storage != STORAGE_INT128 || *cell == *(const Int128 *)value;
}

static void write_strings(DeviceSlot *slot, Pool *pool, Arena *arena, const Vector *vector,
                          uint32_t count, Cell *cells) {
  size_t size = 0;
  for (uint32_t i = 0; i < count; i++) {
    cells[i] = (Cell)size;
    size += 4 + (size_t)((const StringView *)vector_value(vector, i))->size;
  }
  uint8_t *bytes = ARENA_NEW(arena, uint8_t, size);
  Address start = slot_allocate(slot, pool, size);
  for (uint32_t i = 0; i < count; i++) {
    const StringView *string = vector_value(vector, i);
    memcpy(bytes + cells[i], &string->size, 4);
    memcpy(bytes + cells[i] + 4, string_data(string), string->size);
    cells[i] += (Cell)start;
  }
  slot_write(slot, start, bytes, size);
}

Cell *cells_of_vector(DeviceSlot *slot, Pool *pool, Arena *arena, const Vector *vector,
                      uint32_t count) {
  Cell *cells = ARENA_NEW(arena, Cell, count);
  if (vector->storage == STORAGE_STRING) {
    write_strings(slot, pool, arena, vector, count, cells);
    return cells;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (!cell_of_number(vector, i, &cells[i]) && !vector_is_null(vector, i)) {
      reason_give(slot->failure, "a decimal has more than 64 bits");
    }
  }
  return cells;
}
