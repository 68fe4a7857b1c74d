#include "stream/state.h"

#include <xxhash.h>

enum {
  MISSES_BEFORE_LOADING_ALL = 3,
  SMALL_LIST_BYTES = 16 << 10,
  LARGEST_LIST_BYTES = 16 << 20, /* unless the limit is larger */
  CHANGES_BYTES = 128 << 10,
  SAVE_LOOKAHEAD = 8
};

static const uint32_t ABSENT = UINT32_MAX;

void state_start(StateCache *cache) {
  cache->recycler.arena.context = cache->context;
  cache->groups.context = cache->context;
  cache->entries.context = cache->context;
  cache->dirty.context = cache->context;
  cache->changes.context = cache->context;
  pointer_index_reset(&cache->groups);
  pointer_index_reset(&cache->entries);
}

uint64_t state_hash(BinaryRow key) {
  return XXH3_64bits(key.data, key.size);
}

static uint64_t *filter_word(const StateCache *cache, uint64_t hash) {
  return &cache->forgotten[(hash >> 32) * cache->forgotten_words >> 32];
}

static uint64_t filter_bits(uint64_t hash) {
  return 1ULL << (hash & 63) | 1ULL << (hash >> 6 & 63) | 1ULL << (hash >> 12 & 63);
}

static bool host_may_have(const StateCache *cache, uint64_t hash) {
  return cache->is_restored ||
         (cache->forgotten != NULL && (~*filter_word(cache, hash) & filter_bits(hash)) == 0);
}

static size_t group_header_bytes(const StateCache *cache) {
  return sizeof(StateGroup) + sizeof(StateList) * cache->state_count;
}

StateGroup *state_group(StateCache *cache, BinaryRow key, uint64_t hash) {
  StateGroup *group;
  for (size_t place = hash; (group = pointer_index_next(&cache->groups, hash, &place)) != NULL;) {
    if (bytes_equal(group->key, key)) {
      return group;
    }
  }
  group = recycler_allocate(&cache->recycler, group_header_bytes(cache) + key.size);
  uint8_t *copy = memcpy((uint8_t *)group + group_header_bytes(cache), key.data, key.size);
  *group = (StateGroup){.hash = hash, .key = {copy, key.size}};
  bool is_whole = !host_may_have(cache, hash);
  for (uint32_t i = 0; i < cache->state_count; i++) {
    group->lists[i] = (StateList){.is_whole = is_whole};
  }
  pointer_index_add(&cache->groups, hash, group);
  return group;
}

void state_leave(StateCache *cache, StateGroup *group) {
  if (group->entry_count == 0) {
    pointer_index_remove(&cache->groups, group->hash, group);
    recycler_free(&cache->recycler, group, group_header_bytes(cache) + group->key.size);
  }
}

static uint64_t entry_hash(const StateGroup *group, uint32_t state, SeracBytes subkey) {
  return XXH3_64bits(subkey.data, subkey.size) ^ (group->hash + state) * 0x9E3779B97F4A7C15;
}

static uint64_t hash_of(const StateEntry *entry) {
  return entry_hash(entry->group, entry->state, entry_subkey(entry));
}

/* Finds tombstones too. */
static StateEntry *cached_entry(const StateCache *cache, const StateGroup *group, uint32_t state,
                                SeracBytes subkey, uint64_t hash) {
  if (subkey.size == 0 && group->lists[state].first != NULL) {
    return group->lists[state].first;
  }
  StateEntry *entry;
  for (size_t place = hash; (entry = pointer_index_next(&cache->entries, hash, &place)) != NULL;) {
    if (entry->group == group && entry->state == state &&
        bytes_equal(entry_subkey(entry), subkey)) {
      return entry;
    }
  }
  return NULL;
}

static void link_after(StateEntry *entry, StateEntry *previous) {
  StateList *list = &entry->group->lists[entry->state];
  entry->previous = previous;
  entry->next = previous == NULL ? list->first : previous->next;
  *(previous == NULL ? &list->first : &previous->next) = entry;
  *(entry->next == NULL ? &list->last : &entry->next->previous) = entry;
}

static void unlink_entry(StateEntry *entry) {
  StateList *list = &entry->group->lists[entry->state];
  *(entry->previous == NULL ? &list->first : &entry->previous->next) = entry->next;
  *(entry->next == NULL ? &list->last : &entry->next->previous) = entry->previous;
}

void state_move_after(StateEntry *entry, StateEntry *previous) {
  unlink_entry(entry);
  link_after(entry, previous);
}

static StateEntry *add_entry(StateCache *cache, StateGroup *group, uint32_t state,
                             SeracBytes subkey, uint64_t hash) {
  StateEntry *entry = recycler_allocate(&cache->recycler, sizeof *entry + subkey.size);
  *entry = (StateEntry){.group = group,
                        .value = (uint8_t *)&entry->small_value,
                        .subkey_size = (uint32_t)subkey.size,
                        .state = (uint16_t)state,
                        .is_present = true};
  if (subkey.size > 0) {
    memcpy(entry->subkey, subkey.data, subkey.size);
    pointer_index_add(&cache->entries, hash, entry);
  }
  group->entry_count++;
  link_after(entry, group->lists[state].last);
  return entry;
}

/* What the cache has of its own is newer than the host's. */
static bool load(StateCache *cache, StateGroup *group, uint32_t state, SeracBytes subkey,
                 size_t most_bytes) {
  SeracBytes entries = {0};
  if (!cache->host->load(cache->host->state, cache->first_state + state, group->key, subkey,
                         most_bytes, &entries)) {
    context_raise(cache->context, SERAC_ERROR_HOST, "the host could not read state");
  }
  if (entries.data == NULL) {
    return false;
  }
  while (entries.size > 0) {
    SeracBytes found = bytes_take_run(cache->context, &entries);
    SeracBytes value = bytes_take_run(cache->context, &entries);
    uint64_t hash = entry_hash(group, state, found);
    if (cached_entry(cache, group, state, found, hash) == NULL) {
      StateEntry *entry = add_entry(cache, group, state, found, hash);
      entry->may_be_stored = true;
      memcpy(state_resize(cache, entry, value.size), value.data, value.size);
      if (cache->codec.adopt != NULL) {
        cache->codec.adopt(cache->codec.owner, entry);
      }
    }
  }
  group->lists[state].is_whole = subkey.size == 0;
  return true;
}

bool state_load_all(StateCache *cache, StateGroup *group, uint32_t state) {
  return group->lists[state].is_whole ||
         load(cache, group, state, (SeracBytes){0}, MAX(cache->limit_bytes, LARGEST_LIST_BYTES));
}

/* A list that keeps missing is read whole, once, if it proves small. */
static StateEntry *known_entry(StateCache *cache, StateGroup *group, uint32_t state,
                               SeracBytes subkey, uint64_t hash) {
  StateList *list = &group->lists[state];
  StateEntry *entry = cached_entry(cache, group, state, subkey, hash);
  if (entry != NULL || list->is_whole) {
    return entry;
  }
  if (cache->loads_singly || ++list->misses != MISSES_BEFORE_LOADING_ALL ||
      !load(cache, group, state, (SeracBytes){0}, SMALL_LIST_BYTES)) {
    load(cache, group, state, subkey, INT32_MAX);
  }
  return cached_entry(cache, group, state, subkey, hash);
}

StateEntry *state_find(StateCache *cache, StateGroup *group, uint32_t state, SeracBytes subkey) {
  const StateList *list = &group->lists[state];
  if (list->first == NULL ? list->is_whole : subkey.size == 0) {
    return list->first;
  }
  StateEntry *entry = known_entry(cache, group, state, subkey, entry_hash(group, state, subkey));
  return entry != NULL && entry->is_present ? entry : NULL;
}

StateEntry *state_obtain(StateCache *cache, StateGroup *group, uint32_t state, SeracBytes subkey) {
  if (subkey.size == 0 && group->lists[state].first != NULL) {
    return group->lists[state].first;
  }
  uint64_t hash = entry_hash(group, state, subkey);
  StateEntry *entry = known_entry(cache, group, state, subkey, hash);
  if (entry == NULL) {
    entry = add_entry(cache, group, state, subkey, hash);
    state_touch(cache, entry);
  } else if (!entry->is_present) {
    entry->is_present = true;
    link_after(entry, group->lists[state].last);
    if (subkey.size == 0) {
      pointer_index_remove(&cache->entries, hash, entry);
    }
  }
  return entry;
}

void state_touch(StateCache *cache, StateEntry *entry) {
  if (entry->dirty_place == 0) {
    *(StateEntry **)buffer_extend(&cache->dirty, sizeof(StateEntry *)) = entry;
    entry->dirty_place = (uint32_t)(cache->dirty.size / sizeof(StateEntry *));
  }
}

static size_t value_room(size_t size) {
  return size <= sizeof(uint64_t) ? 0 : recycler_footprint(size);
}

static void move_value(StateCache *cache, StateEntry *entry, size_t size, size_t kept) {
  size_t old_room = value_room(entry->value_size);
  size_t room = value_room(size);
  if (room != old_room) {
    uint8_t *moved =
        room == 0 ? (uint8_t *)&entry->small_value : recycler_allocate(&cache->recycler, size);
    memcpy(moved, entry->value, kept);
    if (old_room > 0) {
      recycler_free(&cache->recycler, entry->value, entry->value_size);
    }
    entry->value = moved;
  }
  entry->value_size = (uint32_t)size;
}

uint8_t *state_resize(StateCache *cache, StateEntry *entry, size_t size) {
  size_t kept = MIN(size, entry->value_size);
  move_value(cache, entry, size, kept);
  memset(entry->value + kept, 0, size - kept);
  return entry->value;
}

void state_set(StateCache *cache, StateEntry *entry, SeracBytes value) {
  move_value(cache, entry, value.size, 0);
  memcpy(entry->value, value.data, value.size);
  state_touch(cache, entry);
}

static void free_entry(StateCache *cache, StateEntry *entry, bool is_indexed) {
  if (is_indexed) {
    pointer_index_remove(&cache->entries, hash_of(entry), entry);
  }
  entry->group->entry_count--;
  recycler_free(&cache->recycler, entry, sizeof *entry + entry->subkey_size);
}

void state_remove(StateCache *cache, StateEntry *entry) {
  move_value(cache, entry, 0, 0);
  unlink_entry(entry);
  entry->is_present = false;
  state_touch(cache, entry);
  if (!entry->may_be_stored) {
    size_t count = 0;
    StateEntry **dirty = state_dirty(cache, &count);
    dirty[entry->dirty_place - 1] = dirty[count - 1];
    dirty[count - 1]->dirty_place = entry->dirty_place;
    cache->dirty.size -= sizeof(StateEntry *);
    free_entry(cache, entry, entry->subkey_size > 0);
  } else if (entry->subkey_size == 0) {
    pointer_index_add(&cache->entries, hash_of(entry), entry);
  }
}

bool state_is_full(const StateCache *cache) {
  size_t indexes = pointer_index_bytes(&cache->groups) + pointer_index_bytes(&cache->entries);
  return cache->recycler.arena.capacity - cache->recycler.arena.available + 2 * indexes +
             cache->dirty.capacity >
         cache->limit_bytes - cache->limit_bytes / 8;
}

static void send_changes(StateCache *cache) {
  SeracBytes changes = {cache->changes.data, cache->changes.size};
  if (changes.size > 0 && !cache->host->store(cache->host->state, changes)) {
    context_raise(cache->context, SERAC_ERROR_HOST, "the host could not write state");
  }
  cache->changes.size = 0;
}

static void write_change(StateCache *cache, const StateEntry *entry, bool repeats_key) {
  Buffer *out = &cache->changes;
  buffer_append(out, &(uint32_t){cache->first_state + entry->state}, sizeof(uint32_t));
  if (repeats_key) {
    buffer_append(out, &ABSENT, sizeof ABSENT);
  } else {
    buffer_append_run(out, entry->group->key);
  }
  buffer_append_run(out, entry_subkey(entry));
  if (!entry->is_present) {
    buffer_append(out, &ABSENT, sizeof ABSENT);
  } else if (cache->codec.encode != NULL) {
    cache->codec.encode(cache->codec.owner, entry, out);
  } else {
    buffer_append_run(out, entry_value(entry));
  }
}

void state_save(StateCache *cache) {
  size_t count = 0;
  StateEntry **dirty = state_dirty(cache, &count);
  const StateGroup *latest = NULL;
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(dirty[MIN(i + SAVE_LOOKAHEAD, count - 1)]);
    StateEntry *entry = dirty[i];
    StateGroup *group = entry->group;
    write_change(cache, entry, i > 0 && group == latest && cache->changes.size > 0);
    latest = group;
    entry->dirty_place = 0;
    entry->may_be_stored = true;
    if (!entry->is_present) {
      free_entry(cache, entry, true);
      state_leave(cache, group);
    }
    if (cache->changes.size >= CHANGES_BYTES) {
      send_changes(cache);
    }
  }
  cache->dirty.size = 0;
  send_changes(cache);
}

static void note_forgotten(StateCache *cache) {
  if (cache->forgotten == NULL) {
    cache->forgotten_words = MIN(cache->limit_bytes / 16, 1 << 24) / sizeof(uint64_t) + 1;
    cache->forgotten = CONTEXT_NEW(cache->context, uint64_t, cache->forgotten_words);
  }
  for (size_t i = 0; i <= cache->groups.mask; i++) {
    PointerSlot slot = cache->groups.slots[i];
    if (slot.item != NULL) {
      *filter_word(cache, slot.hash) |= filter_bits(slot.hash);
    }
  }
}

void state_forget(StateCache *cache) {
  if (!cache->is_restored && !cache->is_write_only) {
    note_forgotten(cache);
  }
  recycler_release(&cache->recycler);
  buffer_release(&cache->dirty);
  pointer_index_reset(&cache->groups);
  pointer_index_reset(&cache->entries);
}
