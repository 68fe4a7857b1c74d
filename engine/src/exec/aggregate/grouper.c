#include "exec/aggregate/grouper.h"

#include "base/cpu_kernel.h"
#include "exec/table/key_search.h"

enum {
  MOST_CACHED_CODES = 1 << 18,
  CODES_PER_ROW = 4, /* clearing a larger cache pays only if its dictionaries last */
  RUN_SAMPLE_ROWS = 48
};

void grouper_init(Grouper *grouper, const Execution *execution, Schema keys) {
  group_index_init(&grouper->index, execution, keys);
  grouper->codes = CONTEXT_NEW(execution->context, KeyCodes, keys.count);
  grouper->cache = (Buffer){.context = execution->context};
}

void grouper_clear(Grouper *grouper) {
  group_index_clear(&grouper->index);
  grouper->cache.size = 0;
}

void grouper_release(Grouper *grouper) {
  row_store_release(&grouper->index.keys);
  buffer_release(&grouper->cache);
  grouper_clear(grouper);
  grouper->index.expected_count = 0;
}

void grouper_destroy(Grouper *grouper) {
  grouper_release(grouper);
  context_free(grouper->index.context, grouper->index.packing.fields);
  context_free(grouper->index.context, grouper->codes);
}

/* Returns the groups of some of the rows, or NULL if there is no room. */
static uint32_t *assign_rows(Grouper *grouper, Arena *arena, KeyRows some, uint32_t count) {
  uint32_t key_count = grouper->index.schema.count;
  Vector *keys = ARENA_NEW(arena, Vector, key_count);
  for (uint32_t i = 0; i < key_count; i++) {
    keys[i] = vector_take(arena, &some.keys[i], some.rows, count);
  }
  uint32_t *ids = ARENA_NEW(arena, uint32_t, count);
  return group_index_assign(&grouper->index, arena, keys, count, ids) ? ids : NULL;
}

static bool may_have_codes(const Grouper *grouper, const Vector *keys) {
  bool any_dictionary = false;
  for (uint32_t i = 0; i < grouper->index.schema.count; i++) {
    if (keys[i].form == VECTOR_FLAT && storage_width(keys[i].storage) > sizeof(int64_t)) {
      return false;
    }
    any_dictionary |= keys[i].form == VECTOR_DICTIONARY || keys[i].storage == STORAGE_STRING;
  }
  return any_dictionary && grouper->index.options.dense_keys;
}

/* Whether a key's codes are its indices, rather than its values. */
static bool is_coded_by_index(const Vector *key) {
  return key->form == VECTOR_DICTIONARY || storage_width(key->storage) > sizeof(int64_t);
}

/* Makes the codes fit a batch. Returns whether they mean what they did before. */
static bool update_codes(KeyCodes *codes, const Vector *key, Integers integers, uint32_t count) {
  KeyCodes old = *codes;
  if (is_coded_by_index(key)) {
    bool has_id = key->form == VECTOR_DICTIONARY && key->dictionary_id != 0;
    codes->dictionary_id = has_id ? key->dictionary_id : vector_new_dictionary_id();
    codes->range = (IntegerRange){0, key->form == VECTOR_CONSTANT ? 0 : key->entry_count - 1, true};
  } else {
    if (codes->dictionary_id != 0 || integer_range_span(codes->range) >= MOST_CACHED_CODES ||
        !codes->range.has_nulls) {
      *codes = (KeyCodes){0, {INT64_MAX, INT64_MIN, true}};
    }
    integer_range_include(&codes->range, integers, count);
  }
  return old.dictionary_id == codes->dictionary_id && old.range.lowest == codes->range.lowest &&
         old.range.highest == codes->range.highest;
}

/* Readies the cache for a batch. Returns false if there are too many combinations of codes. */
static bool prepare_cache(Grouper *grouper, const Vector *keys, const Integers *integers,
                          uint32_t count) {
  bool unchanged = true;
  uint64_t combinations = 1;
  for (uint32_t i = 0; i < grouper->index.schema.count; i++) {
    unchanged &= update_codes(&grouper->codes[i], &keys[i], integers[i], count);
    uint64_t span = MIN(integer_range_span(grouper->codes[i].range), MOST_CACHED_CODES);
    combinations = MIN(combinations * (span + 2), MOST_CACHED_CODES + 1);
  }
  Buffer *cache = &grouper->cache;
  cache->size = unchanged ? cache->size : 0;
  if (combinations >
      (unchanged ? MOST_CACHED_CODES : MIN(count * CODES_PER_ROW, MOST_CACHED_CODES))) {
    return false;
  }
  if (cache->size == 0) {
    size_t bytes = combinations * sizeof(uint32_t);
    memset(buffer_extend(cache, bytes), 0xFF, bytes);
  }
  return true;
}

/* Appends one key's code, of `radix` possible, to each row's combination. */
ALWAYS_INLINE void combine_body(const uint32_t *codes, const uint8_t *nulls, uint32_t radix,
                                uint32_t count, uint32_t *restrict combinations) {
  if (nulls == NULL) {
    for (size_t i = 0; i < count; i++) {
      combinations[i] = combinations[i] * radix + codes[i];
    }
    return;
  }
  for (size_t i = 0; i < count; i++) {
    uint32_t code = codes[i];
    combinations[i] = combinations[i] * radix + (nulls[i] ? radix - 1 : code);
  }
}
CPU_KERNEL(void, combine,
           (const uint32_t *codes, const uint8_t *nulls, uint32_t radix, uint32_t count,
            uint32_t *combinations),
           (codes, nulls, radix, count, combinations))

static uint32_t *combine_codes(const Grouper *grouper, Arena *arena, const Vector *keys,
                               const Integers *integers, uint32_t count) {
  uint32_t *combinations = arena_allocate_zeroed(arena, sizeof(uint32_t) * count);
  for (uint32_t key = 0; key < grouper->index.schema.count; key++) {
    IntegerRange range = grouper->codes[key].range;
    uint32_t radix = (uint32_t)integer_range_span(range) + 2;
    if (keys[key].form == VECTOR_DICTIONARY) {
      combine(keys[key].indices, keys[key].nulls, radix, count, combinations);
    } else if (!is_coded_by_index(&keys[key])) {
      uint32_t *codes = ARENA_NEW(arena, uint32_t, count);
      for (size_t i = 0; i < count; i++) {
        codes[i] = (uint32_t)integers[key].values[i] - (uint32_t)range.lowest;
      }
      combine(codes, integers[key].nulls, radix, count, combinations);
    } /* The cache is fresh for each constant string, so it needs no code. */
  }
  return combinations;
}

/* Returns whether every row was in the cache. */
static bool read_cache(const uint32_t *cache, const uint32_t *combinations, uint32_t count,
                       uint32_t *restrict ids) {
  uint32_t all_bits = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    ids[i] = cache[combinations[i]];
    all_bits |= ids[i];
  }
  return all_bits <= STORE_MAX_ROWS;
}

/* Returns each row's combination, or NULL if the keys have no small codes. */
static const uint32_t *find_combinations(Grouper *grouper, Arena *arena, const Vector *keys,
                                         uint32_t count) {
  if (!may_have_codes(grouper, keys)) {
    return NULL;
  }
  uint32_t key_count = grouper->index.schema.count;
  Integers *integers = ARENA_NEW(arena, Integers, key_count);
  for (uint32_t i = 0; i < key_count; i++) {
    integers[i] =
        is_coded_by_index(&keys[i]) ? (Integers){0} : vector_integers(arena, &keys[i], count);
  }
  if (!prepare_cache(grouper, keys, integers, count)) {
    return NULL;
  }
  return combine_codes(grouper, arena, keys, integers, count);
}

static uint32_t *assign_by_codes(Grouper *grouper, Arena *arena, const Vector *keys,
                                 const uint32_t *combinations, uint32_t count) {
  uint32_t *cache = (uint32_t *)grouper->cache.data;
  uint32_t *ids = ARENA_NEW(arena, uint32_t, count);
  if (read_cache(cache, combinations, count, ids)) {
    return ids;
  }
  uint32_t *missed = ARENA_NEW(arena, uint32_t, count);
  uint32_t missed_count = 0;
  for (uint32_t row = 0; row < count; row++) {
    if (cache[combinations[row]] == NO_ID) {
      cache[combinations[row]] = 0;
      missed[missed_count++] = row;
    }
  }
  const uint32_t *found = assign_rows(grouper, arena, (KeyRows){keys, missed}, missed_count);
  if (found == NULL) {
    return NULL;
  }
  for (uint32_t i = 0; i < missed_count; i++) {
    cache[combinations[missed[i]]] = found[i];
  }
  read_cache(cache, combinations, count, ids);
  return ids;
}

/* Returns a mask that is 1 at i where row i + 1 differs from row i. */
static uint8_t *find_changes(Arena *arena, const Vector *keys, uint32_t key_count, uint32_t count) {
  const uint32_t *rows = fill_ascending(ARENA_NEW(arena, uint32_t, count), 0, count);
  return keys_differ(arena, (KeyRows){keys, rows}, (KeyRows){keys, rows + 1}, key_count, count - 1);
}

static bool has_runs(const Grouper *grouper, Arena *arena, const Vector *keys, uint32_t count) {
  GroupLayout layout = grouper->index.layout;
  if (count < RUN_SAMPLE_ROWS || (layout != GROUPS_PACKED && layout != GROUPS_GENERAL)) {
    return false;
  }
  const uint8_t *changes = find_changes(arena, keys, grouper->index.schema.count, RUN_SAMPLE_ROWS);
  uint32_t change_count = 0;
  for (uint32_t i = 0; i + 1 < RUN_SAMPLE_ROWS; i++) {
    change_count += changes[i];
  }
  return change_count < RUN_SAMPLE_ROWS / 2;
}

static uint32_t *assign_by_runs(Grouper *grouper, Arena *arena, const Vector *keys,
                                uint32_t count) {
  const uint8_t *changes = find_changes(arena, keys, grouper->index.schema.count, count);
  uint32_t *heads = ARENA_NEW(arena, uint32_t, count);
  uint32_t *runs = ARENA_NEW(arena, uint32_t, count);
  uint32_t run = 0;
  heads[0] = 0;
  runs[0] = 0;
  for (uint32_t row = 1; row < count; row++) {
    heads[run + 1] = row;
    run += changes[row - 1];
    runs[row] = run;
  }
  const uint32_t *head_ids = assign_rows(grouper, arena, (KeyRows){keys, heads}, run + 1);
  if (head_ids == NULL) {
    return NULL;
  }
  uint32_t *ids = ARENA_NEW(arena, uint32_t, count);
  values_gather(sizeof(uint32_t), head_ids, runs, count, ids);
  return ids;
}

uint32_t *grouper_assign(Grouper *grouper, Arena *arena, const Vector *keys, uint32_t count) {
  const uint32_t *combinations = find_combinations(grouper, arena, keys, count);
  if (combinations != NULL) {
    return assign_by_codes(grouper, arena, keys, combinations, count);
  }
  if (has_runs(grouper, arena, keys, count)) {
    return assign_by_runs(grouper, arena, keys, count);
  }
  return assign_rows(grouper, arena, (KeyRows){keys, NULL}, count);
}
