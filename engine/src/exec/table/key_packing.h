/* Fixed-width keys, packed by their ranges into up to 96 bits: a word and 32 more. Each key takes
 * a field, whose code is the distance from the key's lowest value; a null follows the highest. */
#ifndef SERAC_EXEC_TABLE_KEY_PACKING_H
#define SERAC_EXEC_TABLE_KEY_PACKING_H

#include "exec/table/hash_index.h"
#include "vector/integers.h"

/* One key's place. */
typedef struct {
  IntegerRange range; /* set by the caller of key_packing_plan */
  uint32_t shift;
  bool in_extra; /* in the 32 bits beyond the word */
} KeyField;

/* A layout. */
typedef struct {
  KeyField *fields;
  uint32_t key_count;
  uint64_t largest; /* no packed key is larger; UINT64_MAX if the extra bits are in use */
} KeyPacking;

/* A batch of packed keys. */
typedef struct {
  uint64_t *words;
  uint32_t *extras; /* NULL if no field lies there */
  uint32_t count;
  bool all_fit; /* if not, some rows were out of range, and their bits mean nothing */
} PackedKeys;

/* Whether keys of these types have a fixed width. */
bool keys_are_packable(Schema keys);

/* Some keys as integers. */
Integers *keys_as_integers(Arena *arena, const Vector *keys, uint32_t key_count, uint32_t count);

/* Rows of some keys from `offset` on. */
Vector *keys_slice(Arena *arena, const Vector *keys, uint32_t key_count, uint32_t offset);

/* Finds the range of each key's first `count` rows. Returns false if a value needs 128 bits. */
bool keys_find_ranges(Context *context, const Vector *keys, uint32_t key_count, uint32_t count,
                      IntegerRange *ranges);

/* Places the fields. Returns false if they need too many bits. */
bool key_packing_plan(KeyPacking *packing);

/* Whether a HashIndex needs words for these keys, as they do not fit in a hash. */
static inline bool key_packing_needs_words(const KeyPacking *packing) {
  return packing->largest > UINT32_MAX;
}

/* Packs `count` rows. */
PackedKeys key_packing_pack(const KeyPacking *packing, Arena *arena, const Integers *keys,
                            uint32_t count);

/* Sets ids[i] to NO_ID where row i has a null or a value out of range. */
void key_packing_reject(const KeyPacking *packing, const Integers *keys, uint32_t count,
                        uint32_t *ids);

/* Hashes packed keys, overwriting their extras. Different keys get a different hash or word. */
HashedKeys packed_keys_hash(Arena *arena, PackedKeys keys);

#endif
