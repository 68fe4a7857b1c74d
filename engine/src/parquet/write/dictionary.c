#include "parquet/write/dictionary.h"

#include <xxhash.h>

enum {
  FIRST_SLOT_BITS = 4,
  /* Up to here, slots are a quarter full at most and grow fourfold: a second probe is a
   * mispredicted branch, which costs more than a cache miss in a table this small. */
  SPARSE_SLOT_BITS = 16,
  /* A new input dictionary is worth a table of codes if it has at most this many entries a row. */
  ENTRIES_PER_VALUE = 4,
  /* The dictionaries of all columns share the cache, so from here on lookups are overlapped. */
  LARGE_ENTRY_COUNT = 1024,
  OVERLAPPED_VALUES = 64,
};

static const uint32_t NO_CODE = UINT32_MAX;

ChunkDictionary chunk_dictionary_start(Context *context, Leaf *leaf) {
  return (ChunkDictionary){.leaf = leaf,
                           .id = vector_new_dictionary_id(),
                           .entries.context = context,
                           .strings.context = context};
}

/* Its high bits are the good ones. One multiplication would crowd some evenly spaced values. */
ALWAYS_INLINE uint64_t hash_value(size_t width, const uint8_t *value) {
  static const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  if (width == sizeof(StringView) && load32(value) > STRING_INLINE_BYTES) {
    return XXH3_64bits(((const StringView *)value)->pointer, load32(value));
  }
  uint64_t hash = (width == 4 ? load32(value) : load64(value)) * golden_ratio;
  hash ^= hash >> 32;
  if (width == sizeof(StringView)) {
    hash = (hash + load64(value + 8)) * golden_ratio;
    hash ^= hash >> 32;
  }
  return hash * golden_ratio;
}

ALWAYS_INLINE bool values_equal(size_t width, const uint8_t *left, const uint8_t *right) {
  if (width == sizeof(StringView)) {
    return string_equal((const StringView *)left, (const StringView *)right);
  }
  return width == 4 ? load32(left) == load32(right) : load64(left) == load64(right);
}

static void grow(ChunkDictionary *dictionary) {
  Context *context = dictionary->entries.context;
  size_t width = dictionary->leaf->value_bytes;
  bool sparse = dictionary->slot_bits < SPARSE_SLOT_BITS;
  uint32_t bits = MAX(dictionary->slot_bits + (sparse ? 2 : 1), FIRST_SLOT_BITS);
  size_t mask = ((size_t)1 << bits) - 1;
  uint32_t *slots = CONTEXT_NEW(context, uint32_t, mask + 1);
  context_free(context, dictionary->slots);
  dictionary->slots = slots;
  dictionary->slot_bits = bits;
  dictionary->capacity = (uint32_t)((mask + 1) / (sparse ? 4 : 2));
  const uint8_t *entries = buffer_reserve(&dictionary->entries, width * dictionary->capacity);
  for (uint32_t code = 0; code < dictionary->count; code++) {
    size_t slot = hash_value(width, entries + width * code) >> (64 - bits);
    while (slots[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    slots[slot] = code + 1;
  }
}

ALWAYS_INLINE uint32_t add_entry(ChunkDictionary *dictionary, size_t width, const uint8_t *value,
                                 size_t slot) {
  uint32_t code = dictionary->count++;
  void *entry = memcpy(dictionary->entries.data + width * code, value, width);
  size_t plain_bytes = width;
  if (width == sizeof(StringView)) {
    StringView *string = entry;
    if (string->size > STRING_INLINE_BYTES) {
      string->pointer =
          memcpy(arena_allocate(&dictionary->strings, string->size), string->pointer, string->size);
    }
    plain_bytes = string->size + (dictionary->leaf->width == 0 ? sizeof(uint32_t) : 0);
  }
  dictionary->plain_bytes += plain_bytes;
  dictionary->slots[slot] = code + 1;
  if (UNLIKELY(dictionary->count == dictionary->capacity)) {
    grow(dictionary);
  }
  return code;
}

ALWAYS_INLINE uint32_t code_by_hash(ChunkDictionary *dictionary, size_t width, const uint8_t *value,
                                    uint64_t hash) {
  size_t slot = hash >> (64 - dictionary->slot_bits);
  while (true) {
    uint32_t held = dictionary->slots[slot];
    if (UNLIKELY(held == 0)) {
      return add_entry(dictionary, width, value, slot);
    }
    if (LIKELY(values_equal(width, dictionary->entries.data + width * (held - 1), value))) {
      return held - 1;
    }
    slot = (slot + 1) & (((size_t)1 << dictionary->slot_bits) - 1);
  }
}

ALWAYS_INLINE uint32_t code_of(ChunkDictionary *dictionary, size_t width, const uint8_t *value) {
  return code_by_hash(dictionary, width, value, hash_value(width, value));
}

/* Fetches the slots of some values, then their entries, then those entries' bytes. */
ALWAYS_INLINE void encode_overlapped(ChunkDictionary *dictionary, size_t width,
                                     const LeafValues *values, size_t first, uint32_t *codes) {
  size_t count = MIN(values->count - first, OVERLAPPED_VALUES);
  uint64_t hashes[OVERLAPPED_VALUES];
  const uint8_t *entries[OVERLAPPED_VALUES];
  uint32_t shift = 64 - dictionary->slot_bits;
  for (size_t i = 0; i < count; i++) {
    hashes[i] = hash_value(width, values->values + width * leaf_values_position(values, first + i));
    __builtin_prefetch(&dictionary->slots[hashes[i] >> shift]);
  }
  for (size_t i = 0; i < count; i++) {
    entries[i] =
        dictionary->entries.data + width * (MAX(dictionary->slots[hashes[i] >> shift], 1) - 1);
    __builtin_prefetch(entries[i]);
  }
  for (size_t i = 0; width == sizeof(StringView) && i < count; i++) {
    __builtin_prefetch(string_data((const StringView *)entries[i]));
  }
  for (size_t i = 0; i < count; i++) {
    const uint8_t *value = values->values + width * leaf_values_position(values, first + i);
    codes[first + i] = code_by_hash(dictionary, width, value, hashes[i]);
  }
}

/* The code of each entry of the values' own dictionary, NO_CODE until it is met; or NULL. A leaf
 * keeps one such table for all its writers, so a large one is made only on meeting a pair twice. */
static uint32_t *known_codes(const ChunkDictionary *dictionary, const LeafValues *values) {
  KnownCodes *known = &dictionary->leaf->known_codes;
  if (values->entry_count == 0) {
    return NULL;
  }
  if (values->dictionary_id == 0 || known->input_id != values->dictionary_id ||
      known->output_id != dictionary->id) {
    known->input_id = values->dictionary_id;
    known->output_id = dictionary->id;
    known->codes.size = 0;
    if (values->entry_count / ENTRIES_PER_VALUE > values->count) {
      return NULL;
    }
  }
  size_t size = sizeof(uint32_t) * values->entry_count;
  if (known->codes.size != size) {
    known->codes.size = 0;
    memset(buffer_extend(&known->codes, size), 0xFF, size);
  }
  return (uint32_t *)known->codes.data;
}

ALWAYS_INLINE void encode_of_width(ChunkDictionary *dictionary, size_t width, LeafValues values,
                                   uint32_t *restrict codes) {
  uint32_t *known = known_codes(dictionary, &values);
  if (known != NULL) {
    for (size_t i = 0; i < values.count; i++) {
      uint32_t entry = values.positions[i];
      if (UNLIKELY(known[entry] == NO_CODE)) {
        known[entry] = code_of(dictionary, width, values.values + width * entry);
      }
      codes[i] = known[entry];
    }
  } else if (dictionary->count >= LARGE_ENTRY_COUNT) {
    for (size_t first = 0; first < values.count; first += OVERLAPPED_VALUES) {
      encode_overlapped(dictionary, width, &values, first, codes);
    }
  } else {
    for (size_t i = 0; i < values.count; i++) {
      codes[i] =
          code_of(dictionary, width, values.values + width * leaf_values_position(&values, i));
    }
  }
}

void chunk_dictionary_encode(ChunkDictionary *dictionary, LeafValues values, uint32_t *codes) {
  if (dictionary->slots == NULL) {
    grow(dictionary);
  }
  if (dictionary->leaf->value_bytes == 4) {
    encode_of_width(dictionary, 4, values, codes);
  } else if (dictionary->leaf->value_bytes == 8) {
    encode_of_width(dictionary, 8, values, codes);
  } else {
    encode_of_width(dictionary, sizeof(StringView), values, codes);
  }
}

size_t chunk_dictionary_memory_bytes(const ChunkDictionary *dictionary) {
  size_t slot_bytes = dictionary->slots == NULL ? 0 : sizeof(uint32_t) << dictionary->slot_bits;
  return slot_bytes + dictionary->entries.capacity + dictionary->strings.capacity;
}

void chunk_dictionary_release(ChunkDictionary *dictionary) {
  Context *context = dictionary->entries.context;
  context_free(context, dictionary->slots);
  buffer_release(&dictionary->entries);
  arena_release(&dictionary->strings);
  *dictionary = chunk_dictionary_start(context, dictionary->leaf);
}
