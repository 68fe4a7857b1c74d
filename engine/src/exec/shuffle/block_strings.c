#include "exec/shuffle/block_strings.h"

#include <xxhash.h>

#include "exec/shuffle/block_integers.h"

enum {
  MIN_DICTIONARY_ROWS = 4,
  /* A dictionary is given up early if nearly all of the first rows differ. */
  TRIAL_ROWS = 256,
  TRIAL_MAX_ENTRIES = 248
};

void block_write_strings(BlockOutput *output, const StringView *strings, uint32_t count) {
  uint32_t *sizes = ARENA_NEW(&output->scratch, uint32_t, count);
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    sizes[i] = strings[i].size;
    total += strings[i].size;
  }
  block_write_integers(output, sizes, sizeof *sizes, count);
  uint8_t *bytes = ARENA_NEW(&output->scratch, uint8_t, total);
  uint8_t *next = bytes;
  for (uint32_t i = 0; i < count; i++) {
    if (sizes[i] <= STRING_INLINE_BYTES) {
      memcpy(next, strings[i].inline_bytes, STRING_INLINE_BYTES);
    } else {
      memcpy(next, strings[i].pointer, sizes[i]);
    }
    next += sizes[i];
  }
  block_write_payload(output, bytes, total);
}

StringView *block_read_strings(BlockInput *input, uint32_t count) {
  const uint32_t *sizes = block_read_integers(input, sizeof *sizes, count);
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    total += sizes[i];
  }
  const uint8_t *next = block_read_payload(input, total);
  StringView *strings = ARENA_NEW(input->arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    strings[i] = string_view(next, sizes[i]);
    next += sizes[i];
  }
  return strings;
}

/* A hash whose top bits are good. */
ALWAYS_INLINE uint64_t hash_string(const StringView *string) {
  if (string->size > STRING_INLINE_BYTES) {
    return XXH3_64bits(string->pointer, string->size);
  }
  uint64_t mixed = string->words[0] * 0x9E3779B97F4A7C15 + string->words[1];
  return (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
}

/* Fills `entries` and `indices`. Returns the number of entries, or zero if it would pass `most`. */
static uint32_t find_distinct(Arena *arena, const StringView *strings, uint32_t count,
                              uint32_t most, StringView *restrict entries,
                              uint32_t *restrict indices) {
  uint32_t slot_bits = bit_width(count);
  size_t slot_mask = ((size_t)1 << slot_bits) - 1;
  /* An entry's index plus one, or zero. */
  uint16_t *slots = arena_allocate_zeroed(arena, sizeof *slots << slot_bits);
  uint32_t entry_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    size_t slot = hash_string(&strings[i]) >> (64 - slot_bits);
    while (slots[slot] != 0 && !string_equal(&entries[slots[slot] - 1], &strings[i])) {
      slot = (slot + 1) & slot_mask;
    }
    if (slots[slot] == 0) {
      if (entry_count == most || (i < TRIAL_ROWS && entry_count == TRIAL_MAX_ENTRIES)) {
        return 0;
      }
      entries[entry_count++] = strings[i];
      slots[slot] = (uint16_t)entry_count;
    }
    indices[i] = slots[slot] - 1U;
  }
  return entry_count;
}

bool block_write_dictionary(BlockOutput *output, const StringView *strings, uint32_t count) {
  if (count < MIN_DICTIONARY_ROWS) {
    return false;
  }
  uint32_t most = count / 2;
  StringView *entries = ARENA_NEW(&output->scratch, StringView, most);
  uint32_t *indices = ARENA_NEW(&output->scratch, uint32_t, count);
  uint32_t entry_count = find_distinct(&output->scratch, strings, count, most, entries, indices);
  if (entry_count == 0) {
    return false;
  }
  block_write_number(output, entry_count);
  block_write_strings(output, entries, entry_count);
  block_write_integers(output, indices, sizeof *indices, count);
  return true;
}

void block_read_dictionary(BlockInput *input, uint32_t count, Vector *vector) {
  uint64_t entry_count = block_read_number(input);
  block_require(input, entry_count >= 1 && entry_count <= count, "a dictionary has a wrong size");
  vector->form = VECTOR_DICTIONARY;
  vector->entry_count = (uint32_t)entry_count;
  vector->dictionary_id = vector_new_dictionary_id();
  vector->values = block_read_strings(input, vector->entry_count);
  const uint32_t *indices = block_read_integers(input, sizeof *indices, count);
  uint32_t strays = 0;
  for (uint32_t i = 0; i < count; i++) {
    strays += indices[i] >= (uint32_t)entry_count;
  }
  block_require(input, strays == 0, "an index lies outside its dictionary");
  vector->indices = indices;
}
