#include "functions/nested/search.h"

#include "expr/mask.h"
#include "vector/hash.h"
#include "vector/hash_chain.h"
#include "vector/integers.h"
#include "vector/order_key.h"

enum {
  HASHING_COST = 12,      /* of inserting or seeking a value, in pairs of a plain search */
  LEAST_CACHED_BYTES = 80 /* of a packed array */
};

/* Values as 64-bit words or strings, which are equal just where the values are. */
typedef struct {
  Vector values; /* flat or constant */
  uint32_t count;
  const uint32_t *hashes; /* NULL until a table needs them */
} Keys;

/* An open-addressing table of one array's distinct elements. */
typedef struct {
  uint32_t *slots; /* positions among the keys, or NO_ELEMENT */
  size_t capacity;
  size_t mask;
} Table;

struct SearchCache {
  bool is_literal;
  bool is_filled;
  Arena arena;
  StringView array;
  Keys elements;
  Table table;
  bool holds_null;
};

SearchCache *search_cache_create(Context *context, bool is_literal) {
  SearchCache *cache = CONTEXT_NEW(context, SearchCache, 1);
  *cache = (SearchCache){.is_literal = is_literal, .arena.context = context};
  return cache;
}

static const void *words_of(Arena *arena, const Vector *flat, uint32_t count) {
  if (flat->storage != STORAGE_FLOAT && flat->storage != STORAGE_DOUBLE) {
    return vector_integers(arena, flat, count).values;
  }
  uint64_t *words = ARENA_NEW(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    words[i] = flat->storage == STORAGE_FLOAT ? hashed_float(((const float *)flat->values)[i])
                                              : hashed_double(((const double *)flat->values)[i]);
  }
  return words;
}

static Keys keys_of(Arena *arena, const Vector *values, uint32_t count) {
  bool is_constant = values->form == VECTOR_CONSTANT;
  uint32_t stored = is_constant ? 1 : count;
  Vector flat = vector_flatten(arena, values, stored);
  Type binary = {.kind = TYPE_BINARY};
  Vector keys = vector_flat(binary, flat.values, flat.nulls);
  if (type_is_packed(flat.type) || type_is_wide_decimal(flat.type)) {
    keys.values = order_keys(arena, &flat, stored);
  } else if (flat.storage != STORAGE_STRING) {
    keys = vector_flat((Type){.kind = TYPE_LONG}, words_of(arena, &flat, stored), flat.nulls);
  }
  keys.form = is_constant ? VECTOR_CONSTANT : VECTOR_FLAT;
  return (Keys){keys, count, NULL};
}

static Keys flat_keys_of(Arena *arena, const Vector *values, uint32_t count) {
  Keys keys = keys_of(arena, values, count);
  keys.values = vector_flatten(arena, &keys.values, count);
  return keys;
}

static const uint32_t *hashes_of(Arena *arena, Keys *keys) {
  if (keys->hashes == NULL) {
    keys->hashes = hash_vectors(arena, &keys->values, 1, keys->count);
  }
  return keys->hashes;
}

/* One key. */
typedef struct {
  const void *value;
  bool is_null;
} Key;

ALWAYS_INLINE Key key_at(const Keys *keys, uint32_t position) {
  return (Key){vector_value(&keys->values, position), vector_is_null(&keys->values, position)};
}

ALWAYS_INLINE bool key_is_at(Key key, const Vector *flat, bool are_strings, size_t position) {
  if (key.is_null) {
    return flat->nulls != NULL && flat->nulls[position];
  }
  bool equal = are_strings ? string_equal((const StringView *)flat->values + position, key.value)
                           : ((const uint64_t *)flat->values)[position] == load64(key.value);
  return equal && (flat->nulls == NULL || !flat->nulls[position]);
}

ALWAYS_INLINE uint32_t scan_keys(Key key, Vector flat, bool are_strings, Span span) {
  for (uint32_t i = 0; i < span.length; i++) {
    if (key_is_at(key, &flat, are_strings, (size_t)span.start + i)) {
      return i;
    }
  }
  return NO_ELEMENT;
}

ALWAYS_INLINE uint32_t scan(Key key, const Keys *elements, Span span) {
  return elements->values.storage == STORAGE_STRING ? scan_keys(key, elements->values, true, span)
                                                    : scan_keys(key, elements->values, false, span);
}

/* The slot that holds a key, or the empty one where it belongs. */
ALWAYS_INLINE uint32_t *table_slot(const Table *table, const Keys *elements, Key key,
                                   uint32_t hash) {
  bool are_strings = elements->values.storage == STORAGE_STRING;
  for (size_t index = hash;; index++) {
    uint32_t *slot = &table->slots[index & table->mask];
    if (*slot == NO_ELEMENT || key_is_at(key, &elements->values, are_strings, *slot)) {
      return slot;
    }
  }
}

/* Replaces the table's contents with a span of the keys. Marks those that it keeps, if asked to. */
static void table_fill(Arena *arena, Table *table, Keys *elements, Span span, uint8_t *kept) {
  size_t size = (size_t)2 << bit_width(span.length);
  if (table->slots == NULL || size > table->capacity) {
    table->slots = ARENA_NEW(arena, uint32_t, size);
    table->capacity = size;
  }
  table->mask = size - 1;
  memset(table->slots, UINT8_MAX, sizeof(uint32_t) * size);
  const uint32_t *hashes = hashes_of(arena, elements);
  for (uint32_t i = span.start; i < span.start + span.length; i++) {
    uint32_t *slot = table_slot(table, elements, key_at(elements, i), hashes[i]);
    *slot = MIN(*slot, i);
    if (kept != NULL) {
      kept[i] = *slot == i;
    }
  }
}

static bool hashing_pays(uint64_t length, uint64_t sought) {
  return length * sought > HASHING_COST * (length + sought);
}

/* A search under way. */
typedef struct {
  Arena *arena;
  Keys sought;
  uint32_t *indices;
} Search;

/* Seeks some of the values in a table of the array that starts at `start`. */
static void look_up(Search *search, Span some, const Table *table, const Keys *elements,
                    uint32_t start) {
  const uint32_t *hashes = hashes_of(search->arena, &search->sought);
  for (uint32_t i = some.start; i < some.start + some.length; i++) {
    uint32_t position = *table_slot(table, elements, key_at(&search->sought, i), hashes[i]);
    search->indices[i] = position == NO_ELEMENT ? position : position - start;
  }
}

static void cache_fill(SearchCache *cache, const Vector *array) {
  Arena *arena = &cache->arena;
  cache->is_filled = false;
  arena_reset(arena);
  Vector kept = cache->is_literal ? *array : vector_copy(arena, array, 1);
  cache->array = *(const StringView *)kept.values;
  Elements elements = array_elements(arena, &kept, 1);
  uint32_t length = elements.offsets[1];
  cache->elements = flat_keys_of(arena, &elements.values, length);
  cache->holds_null = mask_any(cache->elements.values.nulls, length);
  cache->table = (Table){0};
  table_fill(arena, &cache->table, &cache->elements, (Span){0, length}, NULL);
  cache->is_filled = true;
}

/* Whether the cache now holds the one array that all rows share. */
static bool cache_covers(SearchCache *cache, const Vector *arrays, const Runs *runs) {
  const StringView *array = runs->values.values;
  bool is_shared = arrays->form == VECTOR_CONSTANT || (runs->count == 1 && runs->indices != NULL);
  if (cache == NULL || !is_shared || vector_is_columnar(arrays) || vector_is_null(arrays, 0) ||
      array->size < LEAST_CACHED_BYTES) {
    return false;
  }
  if (!cache->is_filled || !string_equal(array, &cache->array)) {
    cache_fill(cache, &runs->values);
  }
  return true;
}

static const uint8_t *arrays_with_nulls(Arena *arena, const Runs *runs, const uint32_t *offsets,
                                        const uint8_t *nulls, uint32_t count) {
  if (nulls == NULL) {
    return NULL;
  }
  uint8_t *mask = ARENA_NEW(arena, uint8_t, runs->count);
  for (uint32_t i = 0; i < runs->count; i++) {
    mask[i] = mask_any(nulls + offsets[i], offsets[i + 1] - offsets[i]);
  }
  Vector by_run = vector_flat((Type){.kind = TYPE_BOOLEAN}, mask, NULL);
  return vector_take(arena, &by_run, runs->indices, count).values;
}

Found search_arrays(Arena *arena, SearchCache *cache, const Vector *arrays, uint32_t count,
                    Elements sought) {
  uint32_t total = sought.offsets == NULL ? count : sought.offsets[count];
  Search search = {arena, keys_of(arena, &sought.values, total), ARENA_NEW(arena, uint32_t, total)};
  Runs runs = nested_runs(arena, arrays, count);
  if (cache_covers(cache, arrays, &runs)) {
    look_up(&search, (Span){0, total}, &cache->table, &cache->elements, 0);
    return (Found){search.indices, cache->holds_null ? mask_filled(arena, true, count) : NULL};
  }
  Elements elements = array_elements(arena, &runs.values, runs.count);
  const uint32_t *offsets = elements.offsets;
  Keys keys = flat_keys_of(arena, &elements.values, offsets[runs.count]);
  Table table = {0};
  for (uint32_t run = 0, row = 0, done = 0; run < runs.count; run++) {
    do {
      row++;
    } while (runs.indices != NULL && row < count && runs.indices[row] == run);
    Span array = {offsets[run], offsets[run + 1] - offsets[run]};
    Span some = {done, (sought.offsets == NULL ? row : sought.offsets[row]) - done};
    done += some.length;
    if (hashing_pays(array.length, some.length)) {
      table_fill(arena, &table, &keys, array, NULL);
      look_up(&search, some, &table, &keys, array.start);
      continue;
    }
    for (uint32_t i = some.start; i < done; i++) {
      search.indices[i] = scan(key_at(&search.sought, i), &keys, array);
    }
  }
  return (Found){search.indices,
                 arrays_with_nulls(arena, &runs, offsets, keys.values.nulls, count)};
}

uint8_t *mask_of_absent(Arena *arena, Found found, uint32_t count) {
  uint8_t *mask = ARENA_NEW(arena, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    mask[i] = found.indices[i] == NO_ELEMENT;
  }
  return mask;
}

uint8_t *first_occurrences(Arena *arena, Elements elements, uint32_t count) {
  const uint32_t *offsets = elements.offsets;
  Keys keys = flat_keys_of(arena, &elements.values, offsets[count]);
  uint8_t *firsts = ARENA_NEW(arena, uint8_t, offsets[count]);
  Table table = {0};
  for (uint32_t row = 0; row < count; row++) {
    Span array = {offsets[row], offsets[row + 1] - offsets[row]};
    if (hashing_pays(array.length, array.length)) {
      table_fill(arena, &table, &keys, array, firsts);
      continue;
    }
    for (uint32_t i = 0; i < array.length; i++) {
      Key key = key_at(&keys, array.start + i);
      firsts[array.start + i] = scan(key, &keys, (Span){array.start, i}) == NO_ELEMENT;
    }
  }
  return firsts;
}
