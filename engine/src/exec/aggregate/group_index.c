#include "exec/aggregate/group_index.h"

#include "exec/memory.h"
#include "exec/table/key_search.h"

enum {
  STEP_ROWS = 2048,
  MOST_EXPECTED_GROUPS = 1 << 17,
  ALWAYS_INDEXED_GROUPS = 1 << 17, /* over a batch, so that an emptied index always takes one */
  ALWAYS_DIRECT_SLOTS = 1 << 18,
  DIRECT_SLOTS_PER_GROUP = 12,
  PREFETCH_SLOTS = 1 << 17,
  PREFETCH_ROWS = 32
};

/* A batch whose groups are being found. */
typedef struct {
  Arena *arena;
  const Vector *keys;
  uint32_t count;
  uint32_t *ids;
  uint32_t *new_rows; /* the row that made each new group */
} Assignment;

void group_index_init(GroupIndex *index, const Execution *execution, Schema keys) {
  Context *context = execution->context;
  *index = (GroupIndex){.context = context,
                        .schema = keys,
                        .options = execution->tables,
                        .sorted.runs.context = context,
                        .packing = {CONTEXT_NEW(context, KeyField, keys.count), keys.count, 0},
                        .hashed = {.context = context, .prefetch = execution->tables.prefetch}};
  row_store_init(&index->keys, context, keys);
}

void group_index_seal(GroupIndex *index) {
  context_free(index->context, index->direct);
  index->direct = NULL;
  buffer_release(&index->sorted.runs);
  hash_index_release(&index->hashed);
  index->hashed.has_words = false;
}

void group_index_clear(GroupIndex *index) {
  group_index_seal(index);
  if (index->keys.row_count > 0) {
    index->expected_count = MIN(index->keys.row_count, MOST_EXPECTED_GROUPS);
  }
  row_store_clear(&index->keys);
  index->layout = GROUPS_UNPLANNED;
}

static size_t direct_bytes(const GroupIndex *index) {
  return sizeof *index->direct * (index->packing.largest + 1);
}

static size_t slot_bytes(const GroupIndex *index) {
  return sizeof(uint64_t) * (index->hashed.has_words ? 2 : 1);
}

size_t group_index_footprint(const GroupIndex *index) {
  return row_store_footprint(&index->keys) + index->hashed.capacity * slot_bytes(index) +
         (index->direct == NULL ? 0 : direct_bytes(index));
}

static bool has_room(const GroupIndex *index, size_t bytes) {
  return index->budget == NULL || index->keys.row_count <= ALWAYS_INDEXED_GROUPS ||
         memory_has_room(index->budget, bytes);
}

/* Whether the hash index can grow, if it must, to take `count` keys in all. It stays half empty. */
static bool has_room_to_hash(const GroupIndex *index, size_t count) {
  return count * 2 <= index->hashed.capacity ||
         has_room(index, slot_bytes(index) << bit_width(count * 2 - 1));
}

static void add_groups(GroupIndex *index, const Assignment *batch, uint32_t new_count) {
  if (new_count > 0) {
    Batch added = {batch->keys, index->schema.count, new_count, batch->new_rows};
    row_store_append(&index->keys, &added);
  }
}

/* Has no branch to mispredict where new groups are common, but writes every slot that it reads. */
ALWAYS_INLINE uint32_t number_directly(const GroupIndex *index, Assignment batch,
                                       const uint64_t *words, bool mostly_new, bool prefetch) {
  uint32_t *slots = index->direct;
  uint32_t first_id = index->keys.row_count;
  uint32_t new_count = 0;
  for (uint32_t row = 0; row < batch.count; row++) {
    if (prefetch) {
      __builtin_prefetch(&slots[words[MIN(row + PREFETCH_ROWS, batch.count - 1)]]);
    }
    uint32_t stored = slots[words[row]];
    if (mostly_new || UNLIKELY(stored == 0)) {
      uint32_t is_new = stored == 0;
      batch.new_rows[new_count] = row;
      new_count += is_new;
      stored |= (first_id + new_count) & -is_new;
      slots[words[row]] = stored;
    }
    batch.ids[row] = stored - 1;
  }
  return new_count;
}

static uint32_t assign_direct(GroupIndex *index, const Assignment *batch, const uint64_t *words) {
  bool prefetch = index->options.prefetch && index->packing.largest > PREFETCH_SLOTS;
  uint32_t new_count = 0;
  if (index->mostly_new) {
    new_count = number_directly(index, *batch, words, true, prefetch);
  } else if (prefetch) {
    new_count = number_directly(index, *batch, words, false, true);
  } else {
    new_count = number_directly(index, *batch, words, false, false);
  }
  index->mostly_new = new_count > batch->count / 16;
  return new_count;
}

static void assign_general(GroupIndex *index, const Assignment *batch) {
  KeySearch search = key_search_start(batch->arena, batch->keys, index->schema.count, batch->count);
  while (search.count > 0) {
    uint32_t new_count = hash_index_number(&index->hashed, key_search_hashes(&search), search.found,
                                           batch->new_rows);
    for (uint32_t i = 0; i < new_count; i++) {
      batch->new_rows[i] = search.rows[batch->new_rows[i]];
    }
    add_groups(index, batch, new_count);
    key_search_verify(&search, row_store_batch(&index->keys).columns, batch->ids);
  }
}

/* Returns false if the layout does not suit the batch. */
static bool assign_integers(GroupIndex *index, const Assignment *batch, const Integers *keys) {
  if (index->layout == GROUPS_ASCENDING) {
    return keys[0].nulls == NULL &&
           sorted_runs_assign(&index->sorted, &index->keys, batch->keys, keys[0].values,
                              batch->count, batch->ids, batch->new_rows);
  }
  if (index->layout == GROUPS_UNPLANNED ||
      (index->layout == GROUPS_PACKED && index->keys.row_count >= index->review_count)) {
    return false;
  }
  PackedKeys packed = key_packing_pack(&index->packing, batch->arena, keys, batch->count);
  if (!packed.all_fit) {
    return false;
  }
  uint32_t new_count =
      index->layout == GROUPS_DIRECT
          ? assign_direct(index, batch, packed.words)
          : hash_index_number(&index->hashed, packed_keys_hash(batch->arena, packed), batch->ids,
                              batch->new_rows);
  add_groups(index, batch, new_count);
  return true;
}

/* Packs the ranges with room on each side for `quarters` fourths of their span. As ranges then
 * grow geometrically, rebuilding is rare. */
static bool plan_packing(KeyPacking *packing, const IntegerRange *ranges, uint32_t quarters) {
  for (uint32_t i = 0; i < packing->key_count; i++) {
    IntegerRange range = ranges[i];
    if (range.lowest <= range.highest) {
      Int128 margin = (Int128)integer_range_span(range) * quarters / 4 + 1;
      range.lowest = (int64_t)MAX(range.lowest - margin, INT64_MIN);
      range.highest = (int64_t)MIN(range.highest + margin, INT64_MAX);
    }
    packing->fields[i].range = range;
  }
  return key_packing_plan(packing);
}

/* Wider margins cost a hash index nothing, unless they widen its slots. */
static void widen_packing(KeyPacking *packing, const IntegerRange *ranges) {
  bool needs_words = key_packing_needs_words(packing);
  for (uint32_t quarters = 4096; quarters > 0; quarters /= 8) {
    if (plan_packing(packing, ranges, quarters) &&
        key_packing_needs_words(packing) == needs_words) {
      return;
    }
  }
}

/* Finds the ranges of the groups' keys and the batch's. Returns false if they are not integers. */
static bool find_ranges(GroupIndex *index, const Assignment *batch, const Integers *keys,
                        IntegerRange *ranges) {
  Batch stored = row_store_batch(&index->keys);
  bool fit = keys_find_ranges(index->context, stored.columns, stored.column_count, stored.row_count,
                              ranges);
  for (uint32_t i = 0; i < stored.column_count; i++) {
    integer_range_include(&ranges[i], keys[i], batch->count);
    fit &= !keys[i].lossy;
  }
  return fit;
}

static GroupLayout choose_layout(GroupIndex *index, KeyPacking *packing, const IntegerRange *ranges,
                                 uint32_t batch_rows) {
  if (!plan_packing(packing, ranges, 1)) {
    return GROUPS_GENERAL;
  }
  uint64_t groups = (uint64_t)index->keys.row_count + batch_rows;
  if (index->options.dense_keys &&
      packing->largest < MAX(ALWAYS_DIRECT_SLOTS, groups * DIRECT_SLOTS_PER_GROUP)) {
    return GROUPS_DIRECT;
  }
  if (!index->options.packed_keys) {
    return GROUPS_GENERAL;
  }
  index->review_count = UINT64_MAX;
  if (index->options.dense_keys) {
    index->review_count = MAX(groups * 2, packing->largest / DIRECT_SLOTS_PER_GROUP);
  }
  widen_packing(packing, ranges);
  return GROUPS_PACKED;
}

static void index_stored_keys(GroupIndex *index, Arena *arena, uint32_t first, uint32_t count) {
  const Vector *stored = row_store_batch(&index->keys).columns;
  uint32_t key_count = index->schema.count;
  uint32_t *ids = ARENA_NEW(arena, uint32_t, count);
  if (index->layout == GROUPS_GENERAL) {
    keys_claim(&index->hashed, arena, stored, key_count, first, count, ids);
    return;
  }
  const Vector *keys = keys_slice(arena, stored, key_count, first);
  const Integers *integers = keys_as_integers(arena, keys, key_count, count);
  PackedKeys packed = key_packing_pack(&index->packing, arena, integers, count);
  if (index->layout == GROUPS_PACKED) {
    const uint32_t *offered = fill_ascending(ARENA_NEW(arena, uint32_t, count), first, count);
    hash_index_claim(&index->hashed, packed_keys_hash(arena, packed), offered, ids);
    return;
  }
  for (uint32_t i = 0; i < count; i++) {
    index->direct[packed.words[i]] = first + i + 1;
  }
}

/* Returns false if memory has no room for the groups and `batch_rows` more. */
static bool rebuild(GroupIndex *index, GroupLayout layout, uint32_t batch_rows) {
  group_index_seal(index);
  index->layout = layout;
  uint32_t count = index->keys.row_count;
  if (layout == GROUPS_DIRECT) {
    if (!has_room(index, direct_bytes(index))) {
      return false;
    }
    index->direct = context_allocate_zeroed(index->context, direct_bytes(index));
  } else {
    index->hashed.has_words = layout == GROUPS_PACKED && key_packing_needs_words(&index->packing);
    size_t wanted = MAX((size_t)count + batch_rows, index->expected_count);
    if (!has_room_to_hash(index, wanted)) {
      return false;
    }
    hash_index_reserve(&index->hashed, wanted);
  }
  Arena arena = {.context = index->context};
  for (uint32_t done = 0; done < count; done += STEP_ROWS) {
    context_check_cancelled(index->context);
    arena_reset(&arena);
    index_stored_keys(index, &arena, done, MIN(count - done, STEP_ROWS));
  }
  arena_release(&arena);
  return true;
}

static bool replan(GroupIndex *index, const Assignment *batch, const Integers *keys) {
  IntegerRange *ranges = ARENA_NEW(batch->arena, IntegerRange, index->schema.count);
  GroupLayout layout = GROUPS_GENERAL;
  if (find_ranges(index, batch, keys, ranges)) {
    layout = choose_layout(index, &index->packing, ranges, batch->count);
  }
  return rebuild(index, layout, batch->count);
}

static GroupLayout first_layout(const GroupIndex *index) {
  bool is_single = index->schema.count == 1;
  if (!keys_are_packable(index->schema) || !(is_single || index->options.packed_keys)) {
    return GROUPS_GENERAL;
  }
  return is_single && index->options.dense_keys ? GROUPS_ASCENDING : GROUPS_UNPLANNED;
}

static bool assign(GroupIndex *index, const Assignment *batch) {
  if (index->hashed.capacity > 0 &&
      !has_room_to_hash(index, (size_t)index->keys.row_count + batch->count)) {
    return false;
  }
  if (index->layout == GROUPS_UNPLANNED) {
    index->layout = first_layout(index);
    if (index->layout == GROUPS_GENERAL && !rebuild(index, GROUPS_GENERAL, batch->count)) {
      return false;
    }
  }
  if (index->layout != GROUPS_GENERAL) {
    const Integers *integers =
        keys_as_integers(batch->arena, batch->keys, index->schema.count, batch->count);
    while (index->layout != GROUPS_GENERAL && !assign_integers(index, batch, integers)) {
      if (!replan(index, batch, integers)) {
        return false;
      }
    }
  }
  if (index->layout == GROUPS_GENERAL) {
    assign_general(index, batch);
  }
  return true;
}

bool group_index_assign(GroupIndex *index, Arena *arena, const Vector *keys, uint32_t count,
                        uint32_t *ids) {
  uint32_t earlier_count = index->keys.row_count;
  if (assign(index, &(Assignment){arena, keys, count, ids, ARENA_NEW(arena, uint32_t, count)})) {
    return true;
  }
  group_index_seal(index);
  index->keys.row_count = earlier_count; /* ascending runs may have taken some of the rows */
  return false;
}
