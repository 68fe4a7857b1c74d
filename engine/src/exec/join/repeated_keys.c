#include "exec/join/repeated_keys.h"

#include "functions/logic/compare.h"
#include "vector/hash.h"
#include "vector/selection.h"

enum {
  SLOTS = 1024
};

/* For each row, the one before it that has the same few bits of hash; itself if there is none. */
static uint32_t *likely_twins(Arena *arena, const Vector *keys, uint32_t key_count,
                              uint32_t count) {
  uint32_t *twins = hash_vectors(arena, keys, key_count, count);
  uint32_t *latest = arena_allocate_zeroed(arena, sizeof *latest * SLOTS); /* rows, from 1 on */
  for (uint32_t row = 0; row < count; row++) {
    uint32_t *slot = &latest[twins[row] % SLOTS];
    twins[row] = *slot == 0 ? row : *slot - 1;
    *slot = row + 1;
  }
  return twins;
}

Batch without_repeated_keys(Arena *arena, const KeptColumns *kept, const Batch *rows) {
  uint32_t count = rows->row_count;
  Vector *keys = ARENA_NEW(arena, Vector, kept->key_count);
  kept_columns_keys(kept, rows->columns, keys);
  for (uint32_t key = 0; key < kept->key_count; key++) {
    if (type_is_packed(keys[key].type)) {
      return *rows;
    }
    keys[key] = vector_take(arena, &keys[key], rows->selection, count);
  }
  const uint32_t *twins = likely_twins(arena, keys, kept->key_count, count);
  uint8_t *is_new = ARENA_NEW(arena, uint8_t, count);
  for (uint32_t row = 0; row < count; row++) {
    is_new[row] = twins[row] == row;
  }
  for (uint32_t key = 0; key < kept->key_count; key++) {
    Vector earlier = vector_take(arena, &keys[key], twins, count);
    const uint8_t *differs =
        compare_vectors(arena, RELATION_EQUAL, true, &keys[key], &earlier, count);
    for (uint32_t row = 0; row < count; row++) {
      is_new[row] |= differs[row] | vector_is_null(&earlier, row);
    }
  }
  uint32_t *selection = ARENA_NEW(arena, uint32_t, count);
  return (Batch){rows->columns, rows->column_count,
                 selection_from_mask(is_new, rows->selection, count, selection), selection};
}
