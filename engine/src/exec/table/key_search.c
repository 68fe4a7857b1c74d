#include "exec/table/key_search.h"

#include "exec/table/key_packing.h"
#include "vector/hash.h"

/* Odd, so that the sequence reaches every hash. */
static const uint32_t HASH_STRIDE = 0x9E3779B9;

enum {
  PREFETCH_ROWS = 16,
  PREFETCH_VIEW_ROWS = 32
};

/* Values to compare: values[positions[i]]. */
typedef struct {
  const void *values;
  const uint32_t *positions;
  Storage storage;
} Side;

static Side side_of(Arena *arena, const Vector *vector, const uint32_t *rows, uint32_t count) {
  if (vector->form == VECTOR_FLAT) {
    return (Side){vector->values, rows, vector->storage};
  }
  uint32_t *positions = arena_allocate_zeroed(arena, sizeof(uint32_t) * count);
  if (vector->form == VECTOR_DICTIONARY) {
    values_gather(sizeof(uint32_t), vector->indices, rows, count, positions);
  }
  return (Side){vector->values, positions, vector->storage};
}

ALWAYS_INLINE void compare_bytes(size_t width, Side left, Side right, uint32_t count,
                                 uint8_t *restrict differs) {
  for (size_t i = 0; i < count; i++) {
    differs[i] |= memcmp((const uint8_t *)left.values + left.positions[i] * width,
                         (const uint8_t *)right.values + right.positions[i] * width, width) != 0;
  }
}

ALWAYS_INLINE Int128 decimal_at(Side side, size_t row) {
  return side.storage == STORAGE_INT128 ? ((const Int128 *)side.values)[side.positions[row]]
                                        : ((const int64_t *)side.values)[side.positions[row]];
}

/* The right side may be far larger than the cache. Its views are asked for well ahead, and once
 * they have come, the first and last of their bytes. */
static void compare_strings(Side left, Side right, uint32_t count, uint8_t *restrict differs) {
  const StringView *stored = right.values;
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(&stored[right.positions[MIN(i + PREFETCH_VIEW_ROWS, count - 1)]]);
    const StringView *ahead = &stored[right.positions[MIN(i + PREFETCH_ROWS, count - 1)]];
    const uint8_t *bytes = string_data(ahead);
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + ahead->size);
    differs[i] |= !string_equal((const StringView *)left.values + left.positions[i],
                                &stored[right.positions[i]]);
  }
}

static void compare_values(Side left, Side right, uint32_t count, uint8_t *restrict differs) {
  if (left.storage == STORAGE_STRING) {
    compare_strings(left, right, count, differs);
  } else if (left.storage == STORAGE_INT128 || right.storage == STORAGE_INT128) {
    for (size_t i = 0; i < count; i++) {
      differs[i] |= decimal_at(left, i) != decimal_at(right, i);
    }
  } else if (storage_width(left.storage) == sizeof(uint64_t)) {
    compare_bytes(sizeof(uint64_t), left, right, count, differs);
  } else if (storage_width(left.storage) == sizeof(uint32_t)) {
    compare_bytes(sizeof(uint32_t), left, right, count, differs);
  } else {
    compare_bytes(1, left, right, count, differs);
  }
}

/* A byte for each of the rows, which is 1 for a null. */
static const uint8_t *nulls_of(Arena *arena, const Vector *key, const uint32_t *rows,
                               uint32_t count) {
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, count);
  if (key->nulls == NULL || key->form == VECTOR_CONSTANT) {
    return memset(nulls, vector_is_null(key, 0), count);
  }
  values_gather(1, key->nulls, rows, count, nulls);
  return nulls;
}

uint8_t *keys_differ(Arena *arena, KeyRows left, KeyRows right, uint32_t key_count,
                     uint32_t count) {
  uint8_t *differs = arena_allocate_zeroed(arena, count);
  for (uint32_t key = 0; key < key_count; key++) {
    const Vector *left_key = &left.keys[key];
    const Vector *right_key = &right.keys[key];
    Side left_side = side_of(arena, left_key, left.rows, count);
    Side right_side = side_of(arena, right_key, right.rows, count);
    if (left_key->nulls == NULL && right_key->nulls == NULL) {
      compare_values(left_side, right_side, count, differs);
      continue;
    }
    const uint8_t *left_nulls = nulls_of(arena, left_key, left.rows, count);
    const uint8_t *right_nulls = nulls_of(arena, right_key, right.rows, count);
    uint8_t *values_differ = arena_allocate_zeroed(arena, count);
    /* Several distinct aggregates make keys that are null for a whole batch. */
    if (memchr(left_nulls, 0, count) != NULL) {
      compare_values(left_side, right_side, count, values_differ);
    }
    for (size_t i = 0; i < count; i++) {
      differs[i] |= (left_nulls[i] ^ right_nulls[i]) | (values_differ[i] & (left_nulls[i] ^ 1));
    }
  }
  return differs;
}

KeySearch key_search_start(Arena *arena, const Vector *keys, uint32_t key_count, uint32_t count) {
  return (KeySearch){.arena = arena,
                     .keys = keys,
                     .key_count = key_count,
                     .count = count,
                     .rows = fill_ascending(ARENA_NEW(arena, uint32_t, count), 0, count),
                     .hashes = hash_vectors(arena, keys, key_count, count),
                     .found = ARENA_NEW(arena, uint32_t, count)};
}

void key_search_verify(KeySearch *search, const Vector *stored, uint32_t *ids) {
  uint32_t *rows = search->rows;
  uint32_t *hashes = search->hashes;
  uint32_t *found = search->found;
  size_t count = search->count;
  uint32_t hit_count = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t row = rows[i];
    uint32_t id = found[i];
    ids[row] = id;
    rows[hit_count] = row;
    hashes[hit_count] = hashes[i];
    found[hit_count] = id;
    hit_count += id != NO_ID;
  }
  const uint8_t *differs = keys_differ(search->arena, (KeyRows){search->keys, rows},
                                       (KeyRows){stored, found}, search->key_count, hit_count);
  search->count = 0;
  if (memchr(differs, 1, hit_count) == NULL) {
    return;
  }
  for (size_t i = 0; i < hit_count; i++) {
    if (differs[i]) {
      rows[search->count] = rows[i];
      hashes[search->count++] = hashes[i] + HASH_STRIDE;
    }
  }
}

void keys_claim(HashIndex *index, Arena *arena, const Vector *stored, uint32_t key_count,
                uint32_t first, uint32_t count, uint32_t *ids) {
  const Vector *keys = keys_slice(arena, stored, key_count, first);
  uint32_t *offered = ARENA_NEW(arena, uint32_t, count);
  KeySearch search = key_search_start(arena, keys, key_count, count);
  while (search.count > 0) {
    for (size_t i = 0; i < search.count; i++) {
      offered[i] = first + search.rows[i];
    }
    hash_index_claim(index, key_search_hashes(&search), offered, search.found);
    key_search_verify(&search, stored, ids);
  }
}
