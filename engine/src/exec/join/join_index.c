#include "exec/join/join_index.h"

#include "base/cpu_kernel.h"
#include "exec/table/key_search.h"

enum {
  STEP_ROWS = 2048,
  ALWAYS_DENSE_KEYS = 1 << 21,
  DENSE_KEYS_PER_ROW = 256, /* at two bits each */
  PREFETCH_KEYS = 1 << 22,
  PREFETCH_ROWS = 32,
  PARTITIONED_ROWS = 1 << 19, /* their slots are far larger than the cache */
  PARTITION_COUNT = 256,
  PARTITION_SHIFT = 24
};

/* The state of building. */
typedef struct {
  JoinIndex *index;
  Context *context;
  Arena arena;
  uint32_t *ids;  /* by row */
  bool ascending; /* no packed key is below the one before it */
  uint32_t latest_key;
  uint32_t partition_next[PARTITION_COUNT]; /* each one's size, then its next free place */
  uint32_t *ordered_rows;                   /* by partition, as are their keys below */
  uint32_t *ordered_hashes;
  uint64_t *ordered_words; /* NULL if the index has none */
} Build;

typedef void BuildStep(Build *build, uint32_t first, uint32_t count);

static void for_each_step(Build *build, BuildStep *step) {
  for (uint32_t done = 0; done < build->index->row_count; done += STEP_ROWS) {
    context_check_cancelled(build->context);
    arena_reset(&build->arena);
    step(build, done, MIN(build->index->row_count - done, STEP_ROWS));
  }
}

static PackedKeys pack_rows(Build *build, uint32_t first, uint32_t count) {
  const JoinIndex *index = build->index;
  const Vector *keys = keys_slice(&build->arena, index->keys, index->key_count, first);
  const Integers *integers = keys_as_integers(&build->arena, keys, index->key_count, count);
  return key_packing_pack(&index->packing, &build->arena, integers, count);
}

/* Leaves the packed keys in place of the ids. */
static void set_bits(Build *build, uint32_t first, uint32_t count) {
  const uint64_t *words = pack_rows(build, first, count).words;
  RankedBits *bitmap = build->index->bitmap;
  uint32_t *ids = build->ids + first;
  uint32_t latest = build->latest_key;
  bool decreased = false;
  for (size_t i = 0; i < count; i++) {
    uint32_t key = (uint32_t)words[i];
    bitmap[key / 32].bits |= 1U << key % 32;
    ids[i] = key;
    decreased |= key < latest;
    latest = key;
  }
  build->latest_key = latest;
  build->ascending &= !decreased;
}

ALWAYS_INLINE uint32_t set_ranks_body(RankedBits *bitmap, size_t size) {
  uint32_t rank = 0;
  for (size_t i = 0; i < size; i++) {
    bitmap[i].rank = rank;
    rank += (uint32_t)__builtin_popcount(bitmap[i].bits);
  }
  return rank;
}
CPU_KERNEL(uint32_t, set_ranks, (RankedBits * bitmap, size_t size), (bitmap, size))

ALWAYS_INLINE uint32_t rank_of(const RankedBits *bitmap, uint32_t key) {
  RankedBits entry = bitmap[key / 32];
  uint32_t up_to_key = entry.bits << (~key % 32);
  uint32_t if_absent = (uint32_t)((int32_t)~up_to_key >> 31);
  return (entry.rank + (uint32_t)__builtin_popcount(up_to_key) - 1) | if_absent;
}

/* Replaces packed keys by their ids. */
ALWAYS_INLINE void rank_keys_body(const JoinIndex *index, uint32_t *keys, uint32_t count) {
  const RankedBits *bitmap = index->bitmap;
  size_t i = 0;
  if (index->prefetch && index->packing.largest > PREFETCH_KEYS) {
    for (; i + PREFETCH_ROWS < count; i++) {
      __builtin_prefetch(&bitmap[keys[i + PREFETCH_ROWS] / 32]);
      keys[i] = rank_of(bitmap, keys[i]);
    }
  }
#pragma GCC unroll 4
  for (; i < count; i++) {
    keys[i] = rank_of(bitmap, keys[i]);
  }
}
CPU_KERNEL(void, rank_keys, (const JoinIndex *index, uint32_t *keys, uint32_t count),
           (index, keys, count))

static void rank_rows(Build *build, uint32_t first, uint32_t count) {
  rank_keys(build->index, build->ids + first, count);
}

static void claim_packed(Build *build, uint32_t first, uint32_t count) {
  const uint32_t *rows = fill_ascending(ARENA_NEW(&build->arena, uint32_t, count), first, count);
  HashedKeys keys = packed_keys_hash(&build->arena, pack_rows(build, first, count));
  hash_index_claim(&build->index->hashed, keys, rows, build->ids + first);
}

static void size_partitions(Build *build, uint32_t first, uint32_t count) {
  HashedKeys keys = packed_keys_hash(&build->arena, pack_rows(build, first, count));
  for (size_t i = 0; i < count; i++) {
    build->partition_next[keys.hashes[i] >> PARTITION_SHIFT]++;
  }
}

static void scatter_packed(Build *build, uint32_t first, uint32_t count) {
  HashedKeys keys = packed_keys_hash(&build->arena, pack_rows(build, first, count));
  for (uint32_t i = 0; i < count; i++) {
    uint32_t place = build->partition_next[keys.hashes[i] >> PARTITION_SHIFT]++;
    build->ordered_hashes[place] = keys.hashes[i];
    build->ordered_rows[place] = first + i;
    if (build->ordered_words != NULL) {
      build->ordered_words[place] = keys.words[i];
    }
  }
}

/* A row that is the first with its key keeps its own number as its id. */
static void claim_ordered(Build *build, uint32_t first, uint32_t count) {
  const uint64_t *words = build->ordered_words == NULL ? NULL : build->ordered_words + first;
  const uint32_t *rows = build->ordered_rows + first;
  uint32_t *ids = ARENA_NEW(&build->arena, uint32_t, count);
  HashedKeys keys = {build->ordered_hashes + first, words, count};
  hash_index_claim(&build->index->hashed, keys, rows, ids);
  for (size_t i = 0; i < count; i++) {
    if (ids[i] != rows[i]) {
      build->ids[rows[i]] = ids[i];
    }
  }
}

/* A slot's place follows the top bits of its hash, so keys ordered by those fill the table one
 * cache-sized stretch after another. */
static void claim_partitioned(Build *build) {
  Context *context = build->context;
  uint32_t row_count = build->index->row_count;
  for_each_step(build, size_partitions);
  for (uint32_t i = 0, start = 0; i < PARTITION_COUNT; i++) {
    uint32_t size = build->partition_next[i];
    build->partition_next[i] = start;
    start += size;
  }
  build->ordered_hashes = context_allocate(context, sizeof(uint32_t) * row_count);
  build->ordered_rows = context_allocate(context, sizeof(uint32_t) * row_count);
  if (build->index->hashed.has_words) {
    build->ordered_words = context_allocate(context, sizeof(uint64_t) * row_count);
  }
  for_each_step(build, scatter_packed);
  fill_ascending(build->ids, 0, row_count);
  for_each_step(build, claim_ordered);
  context_free(context, build->ordered_hashes);
  context_free(context, build->ordered_rows);
  context_free(context, build->ordered_words);
}

static void claim_general(Build *build, uint32_t first, uint32_t count) {
  JoinIndex *index = build->index;
  keys_claim(&index->hashed, &build->arena, index->keys, index->key_count, first, count,
             build->ids + first);
}

static void count_rows(Build *build, uint32_t first, uint32_t count) {
  uint32_t *counts = build->index->starts + 2;
  const uint32_t *ids = build->ids + first;
  for (size_t i = 0; i < count; i++) {
    counts[ids[i]]++;
  }
}

/* Each start lies one entry late, and moves on to become the next id's. */
static void place_duplicates(Build *build, uint32_t first, uint32_t count) {
  uint32_t *next = build->index->starts + 1;
  uint32_t *rows = build->index->rows;
  const uint32_t *ids = build->ids + first;
  uint32_t positions[STEP_ROWS];
  for (size_t i = 0; i < count; i++) {
    positions[i] = next[ids[i]]++;
  }
  for (uint32_t i = 0; rows != NULL && i < count; i++) {
    rows[positions[i]] = first + i;
  }
}

static void place_unique(Build *build, uint32_t first, uint32_t count) {
  uint32_t *rows = build->index->rows;
  const uint32_t *ids = build->ids;
  for (uint32_t row = first; row < first + count; row++) {
    rows[ids[row]] = row;
  }
}

/* A counting sort of the rows by id. */
static void list_rows(Build *build, bool unique) {
  JoinIndex *index = build->index;
  if (!build->ascending) {
    index->rows = context_allocate(build->context, sizeof(uint32_t) * index->row_count);
  }
  if (unique) {
    for_each_step(build, place_unique);
    return;
  }
  index->starts = CONTEXT_NEW(build->context, uint32_t, (size_t)index->id_count + 2);
  for_each_step(build, count_rows);
  for (size_t i = 2; i < (size_t)index->id_count + 2; i++) {
    index->starts[i] += index->starts[i - 1];
  }
  for_each_step(build, place_duplicates);
}

static size_t bitmap_size(const JoinIndex *index) {
  return (index->packing.largest + 1) / 32 + 1;
}

static void build_dense(Build *build, bool needs_rows) {
  JoinIndex *index = build->index;
  size_t size = bitmap_size(index);
  index->bitmap = CONTEXT_NEW(build->context, RankedBits, size);
  build->ascending = true;
  for_each_step(build, set_bits);
  index->id_count = set_ranks(index->bitmap, size);
  bool unique = index->id_count == index->row_count;
  if (needs_rows && !(unique && build->ascending)) {
    for_each_step(build, rank_rows);
    list_rows(build, unique);
  }
}

static void build_hashed(Build *build, bool needs_rows, bool partitioning) {
  JoinIndex *index = build->index;
  bool packed = index->layout == JOIN_INDEX_PACKED;
  hash_index_reserve(&index->hashed, index->row_count);
  if (packed && partitioning && index->row_count >= PARTITIONED_ROWS) {
    claim_partitioned(build);
  } else {
    for_each_step(build, packed ? claim_packed : claim_general);
  }
  index->id_count = index->row_count;
  if (needs_rows && index->hashed.count < index->row_count) {
    list_rows(build, false);
  }
}

static JoinLayout choose_layout(JoinIndex *index, Context *context, TableOptions options) {
  bool packable = options.packed_keys || index->key_count == 1;
  for (uint32_t i = 0; i < index->key_count && packable; i++) {
    packable = index->keys[i].storage != STORAGE_STRING &&
               keys_find_ranges(context, &index->keys[i], 1, index->row_count,
                                &index->packing.fields[i].range);
  }
  if (!packable || !key_packing_plan(&index->packing)) {
    return JOIN_INDEX_GENERAL;
  }
  uint64_t affordable = MAX(ALWAYS_DENSE_KEYS, (uint64_t)index->row_count * DENSE_KEYS_PER_ROW);
  if (options.dense_keys && index->packing.largest < MIN(affordable, UINT32_MAX)) {
    return JOIN_INDEX_DENSE;
  }
  return options.packed_keys ? JOIN_INDEX_PACKED : JOIN_INDEX_GENERAL;
}

size_t join_index_plan(JoinIndex *index, const Execution *execution, Batch keys) {
  Context *context = execution->context;
  *index = (JoinIndex){
      .keys = keys.columns,
      .key_count = keys.column_count,
      .row_count = keys.row_count,
      .prefetch = execution->tables.prefetch,
      .packing = {CONTEXT_NEW(context, KeyField, keys.column_count), keys.column_count, 0},
      .hashed = {.context = context, .prefetch = execution->tables.prefetch}};
  index->layout = choose_layout(index, context, execution->tables);
  /* The ids, and then either the rows in partitions or the lists of duplicates. */
  size_t row_bytes = sizeof(uint32_t) * 3;
  if (index->layout == JOIN_INDEX_DENSE) {
    return row_bytes * keys.row_count + sizeof(RankedBits) * bitmap_size(index);
  }
  index->hashed.has_words =
      index->layout == JOIN_INDEX_PACKED && key_packing_needs_words(&index->packing);
  row_bytes += index->hashed.has_words ? sizeof(uint64_t) : 0;
  return row_bytes * keys.row_count + hash_index_bytes_for(&index->hashed, keys.row_count);
}

void join_index_fill(JoinIndex *index, const Execution *execution, bool needs_rows) {
  Context *context = execution->context;
  Build build = {.index = index, .context = context, .arena.context = context};
  build.ids = context_allocate(context, sizeof(uint32_t) * index->row_count);
  if (index->layout == JOIN_INDEX_DENSE) {
    build_dense(&build, needs_rows);
  } else {
    build_hashed(&build, needs_rows, execution->tables.partitioning);
  }
  context_free(context, build.ids);
  arena_release(&build.arena);
}

void join_index_build(JoinIndex *index, const Execution *execution, Batch keys, bool needs_rows) {
  join_index_plan(index, execution, keys);
  join_index_fill(index, execution, needs_rows);
}

size_t join_index_bytes(const JoinIndex *index) {
  return (index->bitmap == NULL ? 0 : sizeof(RankedBits) * bitmap_size(index)) +
         (index->hashed.slots == NULL ? 0
                                      : hash_index_bytes_for(&index->hashed, index->row_count)) +
         (index->starts == NULL ? 0 : sizeof(uint32_t) * index->id_count) +
         (index->rows == NULL ? 0 : sizeof(uint32_t) * index->row_count);
}

/* Finds each value's distance from the lowest, or `outside` if that is less. */
ALWAYS_INLINE void clamp_keys_body(const int64_t *values, uint64_t lowest, uint32_t outside,
                                   uint32_t count, uint32_t *restrict keys) {
  for (size_t i = 0; i < count; i++) {
    uint64_t distance = (uint64_t)values[i] - lowest;
    uint32_t key = (uint32_t)distance | -(uint32_t)((uint32_t)(distance >> 32) != 0);
    keys[i] = MIN(key, outside);
  }
}
CPU_KERNEL(void, clamp_keys,
           (const int64_t *values, uint64_t lowest, uint32_t outside, uint32_t count,
            uint32_t *keys),
           (values, lowest, outside, count, keys))

static void find_integers(const JoinIndex *index, Arena *arena, const Integers *keys,
                          uint32_t count, uint32_t *ids) {
  const KeyPacking *packing = &index->packing;
  uint32_t outside = (uint32_t)packing->largest + 1;
  if (index->layout == JOIN_INDEX_DENSE && index->key_count == 1 && keys[0].nulls == NULL &&
      !packing->fields[0].range.has_nulls) {
    clamp_keys(keys[0].values, (uint64_t)packing->fields[0].range.lowest, outside, count, ids);
    rank_keys(index, ids, count);
    return;
  }
  PackedKeys packed = key_packing_pack(packing, arena, keys, count);
  if (index->layout == JOIN_INDEX_DENSE) {
    clamp_keys((const int64_t *)packed.words, 0, outside, count, ids);
    rank_keys(index, ids, count);
  } else {
    hash_index_find(&index->hashed, packed_keys_hash(arena, packed), ids);
  }
  if (!packed.all_fit) {
    key_packing_reject(packing, keys, count, ids);
  }
}

static void reject_nulls(const Vector *key, uint32_t count, uint32_t *restrict ids) {
  if (key->nulls == NULL) {
    return;
  }
  size_t stride = key->form != VECTOR_CONSTANT;
  for (size_t i = 0; i < count; i++) {
    ids[i] |= -(uint32_t)key->nulls[i * stride];
  }
}

uint32_t *join_index_find(const JoinIndex *index, Arena *arena, const Vector *keys,
                          uint32_t count) {
  uint32_t *ids = ARENA_NEW(arena, uint32_t, count);
  if (index->layout == JOIN_INDEX_GENERAL) {
    KeySearch search = key_search_start(arena, keys, index->key_count, count);
    while (search.count > 0) {
      hash_index_find(&index->hashed, key_search_hashes(&search), search.found);
      key_search_verify(&search, index->keys, ids);
    }
  } else {
    find_integers(index, arena, keys_as_integers(arena, keys, index->key_count, count), count, ids);
  }
  /* The index holds keys with nulls like any others. */
  for (uint32_t i = 0; i < index->key_count; i++) {
    reject_nulls(&keys[i], count, ids);
  }
  return ids;
}

void join_index_release(JoinIndex *index, Context *context) {
  hash_index_release(&index->hashed);
  context_free(context, index->packing.fields);
  context_free(context, index->bitmap);
  context_free(context, index->starts);
  context_free(context, index->rows);
  *index = (JoinIndex){.hashed.context = context};
}
