/* A cache of the host's keyed state, which is written back when it is saved.
 *
 * A *group* has what is known of one key: for each state, a list of *entries*, by subkey. A list is
 * *whole* if the host has no entry that the cache lacks. Otherwise a miss asks the host. In a job
 * that started from nothing all lists are whole, until the cache is first forgotten. A Bloom filter
 * of the forgotten keys then keeps those of most new keys so.
 *
 * A changed entry is *dirty* until it is saved. One that was removed, and that the host may have,
 * stays as a tombstone until then. Pointers last until their entry is removed, their group is left
 * empty, or the cache is saved. */
#ifndef SERAC_STREAM_STATE_H
#define SERAC_STREAM_STATE_H

#include "serac_stream.h"
#include "stream/binary_row.h"
#include "stream/pointer_index.h"
#include "stream/recycler.h"

typedef struct StateGroup StateGroup;

/* Operators read the links, the value and the subkey, and change the value. */
typedef struct StateEntry {
  StateGroup *group;
  struct StateEntry *next;
  struct StateEntry *previous;
  uint8_t *value;
  uint64_t small_value; /* where one that fits lies */
  uint32_t value_size;
  uint32_t subkey_size;
  uint32_t dirty_place; /* one more than its place among the dirty, or zero */
  uint16_t state;
  bool is_present;
  bool may_be_stored;
  uint8_t subkey[];
} StateEntry;

/* The entries that are present, in the order in which they came unless they were moved. */
typedef struct {
  StateEntry *first;
  StateEntry *last;
  uint32_t misses;
  bool is_whole;
} StateList;

struct StateGroup {
  uint64_t hash;
  BinaryRow key;
  uint32_t entry_count; /* with tombstones */
  uint32_t note;        /* the operator's own; zero in a new group */
  StateList lists[];
};

/* How an operator's values differ from the host's. Either function may be NULL. */
typedef struct {
  void *owner; /* their first argument */
  /* Checks an entry that has come from the host, and may rewrite its value. */
  void (*adopt)(void *owner, StateEntry *entry);
  /* Appends an entry's value as a run. */
  void (*encode)(void *owner, const StateEntry *entry, Buffer *out);
} StateCodec;

/* Set the fields up to the codec, zero the rest, and call state_start. */
typedef struct {
  Context *context;
  const SeracStreamHost *host;
  uint32_t state_count;
  uint32_t first_state; /* the host's number for state 0 */
  size_t limit_bytes;
  bool is_restored;
  bool is_write_only; /* the host is never asked */
  bool loads_singly;  /* the host cannot list a key's entries */
  StateCodec codec;
  Recycler recycler;
  PointerIndex groups;
  PointerIndex entries; /* but for those without a subkey, while they are present */
  Buffer dirty;         /* of pointers, in the order in which they became so until one is removed */
  Buffer changes;
  uint64_t *forgotten; /* the Bloom filter; NULL until it is needed */
  size_t forgotten_words;
} StateCache;

/* The subkey of a state that has one value for each key. */
static const SeracBytes NO_SUBKEY = {(const uint8_t *)"", 0};

/* Makes a cache ready. */
void state_start(StateCache *cache);

/* The hash by which a key is found. */
uint64_t state_hash(BinaryRow key);

/* Finds or adds a key's group. */
StateGroup *state_group(StateCache *cache, BinaryRow key, uint64_t hash);

/* Ends the use of a group, and frees it if it is empty. */
void state_leave(StateCache *cache, StateGroup *group);

/* An entry, or NULL. */
StateEntry *state_find(StateCache *cache, StateGroup *group, uint32_t state, SeracBytes subkey);

/* An entry, which is added with an empty value if there is none. */
StateEntry *state_obtain(StateCache *cache, StateGroup *group, uint32_t state, SeracBytes subkey);

/* Makes a list whole. Returns false if the host has too much for that. */
bool state_load_all(StateCache *cache, StateGroup *group, uint32_t state);

/* Notes that an entry has changed. */
void state_touch(StateCache *cache, StateEntry *entry);

/* Resizes a value and returns it. Its contents are kept, and new bytes are zero. */
uint8_t *state_resize(StateCache *cache, StateEntry *entry, size_t size);

/* Replaces a value by bytes that lie elsewhere, and notes the change. */
void state_set(StateCache *cache, StateEntry *entry, SeracBytes value);

/* Removes an entry. */
void state_remove(StateCache *cache, StateEntry *entry);

/* Moves an entry to just after another of its list, or to the front if that is NULL. */
void state_move_after(StateEntry *entry, StateEntry *previous);

/* Whether the cache has outgrown its limit, leaving room for an index to double. */
bool state_is_full(const StateCache *cache);

/* Gives the host all changes. */
void state_save(StateCache *cache);

/* Empties the cache, without saving. */
void state_forget(StateCache *cache);

/* An entry's value. */
static inline SeracBytes entry_value(const StateEntry *entry) {
  return (SeracBytes){entry->value, entry->value_size};
}

/* An entry's subkey. */
static inline SeracBytes entry_subkey(const StateEntry *entry) {
  return (SeracBytes){entry->subkey, entry->subkey_size};
}

/* The dirty entries. */
static inline StateEntry **state_dirty(const StateCache *cache, size_t *count) {
  *count = cache->dirty.size / sizeof(StateEntry *);
  return (StateEntry **)cache->dirty.data;
}

#endif
