#include "parquet/pick.h"

enum {
  BLOCK = 8,
  RARE_GAP = 24, /* with under one value in this many left out, most blocks have no gap */
};

ALWAYS_INLINE void copy_blocks_of(size_t width, const uint8_t *restrict values,
                                  const uint32_t *restrict positions, size_t count,
                                  uint8_t *restrict picked) {
  for (size_t start = 0; start < count; start += BLOCK) {
    if (LIKELY(positions[start + BLOCK - 1] - positions[start] == BLOCK - 1)) {
      for (size_t half = 0; half < BLOCK; half += BLOCK / 2) {
        memcpy(picked + (start + half) * width, values + (positions[start] + half) * width,
               BLOCK / 2 * width);
      }
      continue;
    }
    for (size_t i = start; i < start + BLOCK; i++) {
      memcpy(picked + i * width, values + positions[i] * width, width);
    }
  }
}

void *pick_values(Pick pick, Arena *arena, size_t width, const void *values) {
  uint8_t *picked = arena_allocate(arena, width * pick.count);
  if (pick.positions == NULL) {
    return memcpy(picked, values, width * pick.count);
  }
  bool nearly_all = !pick.repeats && pick.span - pick.count < pick.span / RARE_GAP;
  uint32_t copied = nearly_all && (width == 4 || width == 8) ? pick.count / BLOCK * BLOCK : 0;
  if (width == 4) {
    copy_blocks_of(4, values, pick.positions, copied, picked);
  } else {
    copy_blocks_of(8, values, pick.positions, copied, picked);
  }
  values_gather(width, values, pick.positions + copied, pick.count - copied,
                picked + copied * width);
  return picked;
}

Vector pick_rows(Pick pick, Arena *arena, Vector vector) {
  if (pick.positions == NULL || vector.form == VECTOR_CONSTANT) {
    return vector;
  }
  if (vector.nulls != NULL) {
    vector.nulls = pick_values(pick, arena, 1, vector.nulls);
  }
  if (vector.form == VECTOR_DICTIONARY) {
    vector.indices = pick_values(pick, arena, sizeof(uint32_t), vector.indices);
  } else {
    vector.values = pick_values(pick, arena, storage_width(vector.storage), vector.values);
  }
  return vector;
}
