#include "exec/table/key_packing.h"

#include "base/cpu_kernel.h"
#include "vector/hash.h"

enum {
  STEP_ROWS = 4096
};

bool keys_are_packable(Schema keys) {
  for (uint32_t i = 0; i < keys.count; i++) {
    if (type_storage(keys.types[i]) == STORAGE_STRING) {
      return false;
    }
  }
  return true;
}

Integers *keys_as_integers(Arena *arena, const Vector *keys, uint32_t key_count, uint32_t count) {
  Integers *integers = ARENA_NEW(arena, Integers, key_count);
  for (uint32_t i = 0; i < key_count; i++) {
    integers[i] = vector_integers(arena, &keys[i], count);
  }
  return integers;
}

Vector *keys_slice(Arena *arena, const Vector *keys, uint32_t key_count, uint32_t offset) {
  Vector *slices = ARENA_NEW(arena, Vector, key_count);
  for (uint32_t i = 0; i < key_count; i++) {
    slices[i] = vector_slice(&keys[i], offset);
  }
  return slices;
}

bool keys_find_ranges(Context *context, const Vector *keys, uint32_t key_count, uint32_t count,
                      IntegerRange *ranges) {
  Arena arena = {.context = context};
  bool lossy = false;
  for (uint32_t key = 0; key < key_count; key++) {
    ranges[key] = INTEGER_RANGE_EMPTY;
    for (uint32_t done = 0; done < count && !lossy; done += STEP_ROWS) {
      context_check_cancelled(context);
      arena_reset(&arena);
      uint32_t step = MIN(count - done, STEP_ROWS);
      Vector slice = vector_slice(&keys[key], done);
      Integers integers = vector_integers(&arena, &slice, step);
      integer_range_include(&ranges[key], integers, step);
      lossy = integers.lossy;
    }
  }
  arena_release(&arena);
  return !lossy;
}

/* Places the fields that need more than 32 bits, or the others. `used` counts the bits taken from
 * the word and from the extra bits. */
static bool place_fields(KeyPacking *packing, bool large, uint32_t used[2]) {
  for (uint32_t i = 0; i < packing->key_count; i++) {
    KeyField *field = &packing->fields[i];
    uint64_t largest = 0;
    if (__builtin_add_overflow(integer_range_span(field->range), (uint64_t)field->range.has_nulls,
                               &largest)) {
      return false;
    }
    uint32_t bits = bit_width(largest);
    if ((bits > 32) != large) {
      continue;
    }
    field->in_extra = used[0] + bits > 64;
    field->shift = bits == 0 ? 0 : used[field->in_extra];
    used[field->in_extra] += bits;
    if (used[1] > 32) {
      return false;
    }
    packing->largest |= field->in_extra ? UINT64_MAX : largest << field->shift;
  }
  return true;
}

bool key_packing_plan(KeyPacking *packing) {
  uint32_t used[2] = {0, 0};
  packing->largest = 0;
  for (uint32_t i = 0; i < packing->key_count; i++) {
    IntegerRange *range = &packing->fields[i].range;
    if (range->lowest > range->highest) {
      range->lowest = 0;
      range->highest = 0;
    }
  }
  return place_fields(packing, true, used) && place_fields(packing, false, used);
}

/* Adds one key's codes to the words. Returns whether all were in range. */
ALWAYS_INLINE bool pack_field_body(const KeyField *field, Integers key, uint32_t count,
                                   uint64_t *restrict words) {
  uint64_t lowest = (uint64_t)field->range.lowest;
  uint64_t span = integer_range_span(field->range);
  uint64_t shift = field->shift;
  uint64_t outside = 0;
  if (key.nulls == NULL) {
    for (size_t i = 0; i < count; i++) {
      uint64_t code = (uint64_t)key.values[i] - lowest;
      outside |= -(uint64_t)(code > span);
      words[i] |= code << shift;
    }
    return outside == 0;
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t if_null = -(uint64_t)key.nulls[i];
    uint64_t code = ((uint64_t)key.values[i] - lowest) & ~if_null;
    outside |= -(uint64_t)(code > span);
    words[i] |= (code | ((span + 1) & if_null)) << shift;
  }
  return outside == 0 && field->range.has_nulls && !key.lossy;
}
CPU_KERNEL(bool, pack_field, (const KeyField *field, Integers key, uint32_t count, uint64_t *words),
           (field, key, count, words))

PackedKeys key_packing_pack(const KeyPacking *packing, Arena *arena, const Integers *keys,
                            uint32_t count) {
  PackedKeys packed = {arena_allocate_zeroed(arena, sizeof(uint64_t) * count), NULL, count, true};
  uint64_t *extras = NULL;
  for (uint32_t i = 0; i < packing->key_count; i++) {
    const KeyField *field = &packing->fields[i];
    if (field->in_extra && extras == NULL) {
      extras = arena_allocate_zeroed(arena, sizeof(uint64_t) * count);
    }
    packed.all_fit &= pack_field(field, keys[i], count, field->in_extra ? extras : packed.words);
  }
  if (extras != NULL) {
    packed.extras = ARENA_NEW(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
      packed.extras[i] = (uint32_t)extras[i];
    }
  }
  return packed;
}

ALWAYS_INLINE void reject_field_body(IntegerRange range, Integers key, uint32_t count,
                                     uint32_t *restrict ids) {
  uint64_t span = integer_range_span(range);
  for (size_t i = 0; i < count; i++) {
    ids[i] |= -(uint32_t)((uint64_t)key.values[i] - (uint64_t)range.lowest > span);
  }
  for (size_t i = 0; key.nulls != NULL && i < count; i++) {
    ids[i] |= -(uint32_t)key.nulls[i];
  }
}
CPU_KERNEL(void, reject_field, (IntegerRange range, Integers key, uint32_t count, uint32_t *ids),
           (range, key, count, ids))

void key_packing_reject(const KeyPacking *packing, const Integers *keys, uint32_t count,
                        uint32_t *ids) {
  for (uint32_t i = 0; i < packing->key_count; i++) {
    reject_field(packing->fields[i].range, keys[i], count, ids);
  }
}

HashedKeys packed_keys_hash(Arena *arena, PackedKeys keys) {
  uint32_t *hashes = keys.extras;
  if (hashes == NULL) {
    hashes = arena_allocate_zeroed(arena, sizeof(uint32_t) * keys.count);
  }
  hash_mix_words(keys.words, keys.count, hashes);
  return (HashedKeys){hashes, keys.words, keys.count};
}
