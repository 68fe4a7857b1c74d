#include "exec/merge/row_id_set.h"

#include "exec/memory.h"
#include "exec/spill/spill_partitions.h"
#include "exec/table/hash_index.h"
#include "vector/hash.h"

enum {
  SLICE_WORDS = 4096,
  SMALL_RUN_WORDS = 1 << 16, /* is never parted again */
  DEEPEST_LEVEL = 6
};

/* A spilled row is a word's place in the bitmap, and its bits. */
static const Type WORD_TYPES[] = {{.kind = TYPE_LONG}, {.kind = TYPE_LONG}};
static const Schema WORD_SCHEMA = {WORD_TYPES, COUNT_OF(WORD_TYPES)};

struct RowIdSet {
  const Operator *owner;
  HashIndex index; /* from a word's place in the bitmap to its place in the two buffers */
  Buffer places;
  Buffer bits;
  SpillPartitions *spilled; /* NULL until it spills */
};

static void drop_words(RowIdSet *set) {
  hash_index_release(&set->index);
  buffer_release(&set->places);
  buffer_release(&set->bits);
}

static size_t bytes_for(const RowIdSet *set, size_t words) {
  return hash_index_bytes_for(&set->index, words) + words * 2 * sizeof(uint64_t);
}

static size_t held_bytes(void *state) {
  const RowIdSet *set = state;
  return set->bits.size == 0 ? 0 : bytes_for(set, set->bits.size / sizeof(uint64_t));
}

static void spill(void *state) {
  RowIdSet *set = state;
  hash_index_release(&set->index);
  if (set->spilled == NULL) {
    set->spilled = spill_partitions_create(set->owner, WORD_SCHEMA, 0);
  }
  size_t count = set->bits.size / sizeof(uint64_t);
  for (size_t first = 0; first < count; first += SLICE_WORDS) {
    Vector columns[] = {
        vector_flat(WORD_TYPES[0], (const uint64_t *)set->places.data + first, NULL),
        vector_flat(WORD_TYPES[1], (const uint64_t *)set->bits.data + first, NULL)};
    Batch words = {columns, COUNT_OF(columns), (uint32_t)MIN(SLICE_WORDS, count - first), NULL};
    spill_partitions_add(set->spilled, &words, columns, 1);
  }
  spill_partitions_flush(set->spilled);
  drop_words(set);
}

RowIdSet *row_id_set_create(const Operator *owner) {
  Context *context = owner->context;
  RowIdSet *set = CONTEXT_NEW(context, RowIdSet, 1);
  *set = (RowIdSet){.owner = owner,
                    .index = {.context = context,
                              .has_words = true,
                              .prefetch = owner->execution->tables.prefetch},
                    .places.context = context,
                    .bits.context = context};
  memory_add_holder(owner->execution, (Holder){set, owner, held_bytes, spill});
  return set;
}

/* Returns false if any of the bits was set already. */
static bool add_words(RowIdSet *set, Arena *arena, const uint64_t *places, const uint64_t *bits,
                      uint32_t count) {
  uint32_t *hashes = arena_allocate_zeroed(arena, sizeof *hashes * count);
  hash_mix_words(places, count, hashes);
  uint32_t *found = ARENA_NEW(arena, uint32_t, count);
  uint32_t *new_rows = ARENA_NEW(arena, uint32_t, count);
  uint32_t added =
      hash_index_number(&set->index, (HashedKeys){hashes, places, count}, found, new_rows);
  size_t size = sizeof(uint64_t) * added;
  values_gather(sizeof *places, places, new_rows, added, buffer_extend(&set->places, size));
  memset(buffer_extend(&set->bits, size), 0, size);
  uint64_t *held = (uint64_t *)set->bits.data;
  uint64_t repeated = 0;
  for (size_t i = 0; i < count; i++) {
    repeated |= held[found[i]] & bits[i];
    held[found[i]] |= bits[i];
  }
  return repeated == 0;
}

bool row_id_set_add(RowIdSet *set, Arena *arena, const uint64_t *ids, uint32_t count) {
  uint64_t *places = ARENA_NEW(arena, uint64_t, count);
  uint64_t *bits = ARENA_NEW(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    places[i] = ids[i] / 64;
    bits[i] = (uint64_t)1 << ids[i] % 64;
  }
  return add_words(set, arena, places, bits, count);
}

static bool run_is_distinct(RowIdSet *set, const SpillRun *run) {
  Arena arena = {.context = set->owner->context};
  SpillReader reader = spill_reader_start(run);
  bool is_distinct = true;
  for (Batch words; spill_reader_next(&reader, &words); arena_reset(&arena)) {
    Vector places = vector_flatten(&arena, &words.columns[0], words.row_count);
    Vector bits = vector_flatten(&arena, &words.columns[1], words.row_count);
    is_distinct &= add_words(set, &arena, places.values, bits.values, words.row_count);
  }
  arena_release(&arena);
  drop_words(set);
  return is_distinct;
}

static SpillPartitions *part_again(const RowIdSet *set, const SpillRun *run, uint32_t level) {
  SpillPartitions *parts = spill_partitions_create(set->owner, WORD_SCHEMA, level);
  SpillReader reader = spill_reader_start(run);
  for (Batch words; spill_reader_next(&reader, &words);) {
    spill_partitions_add(parts, &words, words.columns, 1);
  }
  spill_partitions_flush(parts);
  return parts;
}

/* Frees the parts. */
static bool parts_are_distinct(RowIdSet *set, SpillPartitions *parts) {
  bool are_distinct = true;
  for (const SpillRun *run = parts->runs; run < parts->runs + SPILL_PARTITIONS; run++) {
    context_check_cancelled(set->owner->context);
    /* Twice the bytes, since the index and the buffers are copied as they grow. */
    bool fits = run->row_count <= SMALL_RUN_WORDS || parts->level == DEEPEST_LEVEL ||
                memory_has_room(set->owner->execution, 2 * bytes_for(set, run->row_count));
    are_distinct &= fits ? run_is_distinct(set, run)
                         : parts_are_distinct(set, part_again(set, run, parts->level + 1));
  }
  spill_partitions_free(parts);
  return are_distinct;
}

bool row_id_set_finish(RowIdSet *set) {
  if (set->spilled == NULL) {
    drop_words(set);
    return true;
  }
  spill(set);
  SpillPartitions *parts = set->spilled;
  set->spilled = NULL;
  return parts_are_distinct(set, parts);
}
