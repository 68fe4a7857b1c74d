#include "exec/table/hash_index.h"

enum {
  STEP_ROWS = 1024, /* probed together, so that later rounds find their slots in the cache */
  PREFETCH_ROWS = 32,
  PREFETCH_BYTES = 256 << 10,
  FEWEST_SLOTS = 256,
  ROOMY_SLOTS = 1 << 14, /* up to here a table is kept a quarter full; beyond, half */
  CANCEL_CHECK_SLOTS = 1 << 20
};

/* A slot is one word, or two if the key's word follows. The first has the hash above and the id
 * plus one below, and is zero if the slot is free. */
static size_t slot_words(const HashIndex *index) {
  return index->has_words ? 2 : 1;
}

/* A key's first slot is the top bits of its hash, so growing reads and writes in order. */
static uint32_t position_shift(size_t capacity) {
  return 33 - bit_width(capacity);
}

ALWAYS_INLINE void move_slots(const HashIndex *index, size_t width, uint64_t *slots,
                              size_t capacity) {
  const uint64_t *old = index->slots;
  uint32_t shift = 32 + position_shift(capacity);
  uint32_t taken[STEP_ROWS];
  for (size_t start = 0; start < index->capacity; start += STEP_ROWS) {
    if (start % CANCEL_CHECK_SLOTS == 0) {
      context_check_cancelled(index->context);
    }
    uint32_t taken_count = 0;
    for (size_t i = start; i < MIN(start + STEP_ROWS, index->capacity); i++) {
      taken[taken_count] = (uint32_t)i;
      taken_count += old[i * width] != 0;
    }
    for (uint32_t i = 0; i < taken_count; i++) {
      const uint64_t *slot = old + taken[i] * width;
      size_t position = slot[0] >> shift;
      while (slots[position * width] != 0) {
        position = (position + 1) & (capacity - 1);
      }
      memcpy(slots + position * width, slot, width * sizeof *slot);
    }
  }
}

static size_t capacity_for(size_t count) {
  size_t wanted = MAX(MAX(count * 2, MIN(count * 4, ROOMY_SLOTS)), FEWEST_SLOTS);
  return (size_t)1 << bit_width(MIN(wanted, (size_t)1 << 32) - 1);
}

size_t hash_index_bytes_for(const HashIndex *index, size_t count) {
  return capacity_for(count) * slot_words(index) * sizeof(uint64_t);
}

void hash_index_reserve(HashIndex *index, size_t count) {
  size_t capacity = capacity_for(count);
  if (capacity <= index->capacity) {
    return;
  }
  uint64_t *slots = CONTEXT_NEW(index->context, uint64_t, capacity * slot_words(index));
  if (index->has_words) {
    move_slots(index, 2, slots, capacity);
  } else {
    move_slots(index, 1, slots, capacity);
  }
  context_free(index->context, index->slots);
  index->slots = slots;
  index->capacity = capacity;
}

typedef enum {
  PROBE_FIND,
  PROBE_NUMBER,
  PROBE_CLAIM
} ProbeMode;

/* One call's state. Inlining keeps it in registers, and makes the mode and width constants. */
typedef struct {
  ProbeMode mode;
  size_t width;
  uint64_t *slots;
  size_t mask;
  uint32_t shift;
  HashedKeys keys;
  const uint32_t *offered;
  uint32_t *ids;
  uint32_t *new_rows;
  uint32_t first_id;
  uint32_t new_count;
} Probe;

/* Looks `distance` slots past a row's first. Returns whether the row must look further. */
ALWAYS_INLINE bool probe_slot(Probe *probe, uint32_t row, size_t distance) {
  uint32_t hash = probe->keys.hashes[row];
  uint64_t *slot =
      probe->slots + (((hash >> probe->shift) + distance) & probe->mask) * probe->width;
  uint64_t head = slot[0];
  uint64_t difference = (head >> 32) ^ hash;
  if (probe->width == 2) {
    difference |= slot[1] ^ probe->keys.words[row];
  }
  bool is_free = head == 0;
  if (probe->mode != PROBE_FIND) {
    uint64_t if_free = -(uint64_t)is_free;
    uint32_t id =
        probe->mode == PROBE_CLAIM ? probe->offered[row] : probe->first_id + probe->new_count;
    head |= ((uint64_t)hash << 32 | (id + 1)) & if_free;
    slot[0] = head;
    if (probe->width == 2) {
      slot[1] |= probe->keys.words[row] & if_free;
    }
    if (probe->mode == PROBE_NUMBER) {
      probe->new_rows[probe->new_count] = row;
    }
    probe->new_count += is_free;
  }
  probe->ids[row] = (uint32_t)head - 1;
  return (difference != 0) & !is_free;
}

ALWAYS_INLINE void probe_step(Probe *probe, uint32_t start, uint32_t end, bool prefetch) {
  uint32_t unsettled[STEP_ROWS];
  uint32_t count = 0;
  for (uint32_t row = start; row < end; row++) {
    if (prefetch) {
      uint32_t ahead = probe->keys.hashes[MIN(row + PREFETCH_ROWS, probe->keys.count - 1)];
      __builtin_prefetch(probe->slots + (ahead >> probe->shift) * probe->width);
    }
    unsettled[count] = row;
    count += probe_slot(probe, row, 0);
  }
  for (size_t distance = 1; count > 0; distance++) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
      uint32_t row = unsettled[i];
      unsettled[left] = row;
      left += probe_slot(probe, row, distance);
    }
    count = left;
  }
}

ALWAYS_INLINE uint32_t probe_with_width(const HashIndex *index, Probe probe, size_t width) {
  probe.width = width;
  probe.slots = index->slots;
  probe.mask = index->capacity - 1;
  probe.shift = position_shift(index->capacity);
  probe.first_id = index->count;
  bool prefetch = index->prefetch && index->capacity * width * sizeof(uint64_t) > PREFETCH_BYTES;
  for (uint32_t start = 0; start < probe.keys.count; start += STEP_ROWS) {
    uint32_t end = MIN(start + STEP_ROWS, probe.keys.count);
    if (prefetch) {
      probe_step(&probe, start, end, true);
    } else {
      probe_step(&probe, start, end, false);
    }
  }
  return probe.new_count;
}

/* Returns how many keys were new. */
ALWAYS_INLINE uint32_t probe_all(const HashIndex *index, Probe probe) {
  return index->has_words ? probe_with_width(index, probe, 2) : probe_with_width(index, probe, 1);
}

void hash_index_find(const HashIndex *index, HashedKeys keys, uint32_t *ids) {
  probe_all(index, (Probe){.mode = PROBE_FIND, .keys = keys, .ids = ids});
}

uint32_t hash_index_number(HashIndex *index, HashedKeys keys, uint32_t *ids, uint32_t *new_rows) {
  hash_index_reserve(index, (size_t)index->count + keys.count);
  uint32_t new_count = probe_all(
      index, (Probe){.mode = PROBE_NUMBER, .keys = keys, .ids = ids, .new_rows = new_rows});
  index->count += new_count;
  return new_count;
}

void hash_index_claim(HashIndex *index, HashedKeys keys, const uint32_t *offered, uint32_t *ids) {
  hash_index_reserve(index, (size_t)index->count + keys.count);
  index->count +=
      probe_all(index, (Probe){.mode = PROBE_CLAIM, .keys = keys, .ids = ids, .offered = offered});
}

void hash_index_release(HashIndex *index) {
  context_free(index->context, index->slots);
  index->slots = NULL;
  index->capacity = 0;
  index->count = 0;
}
