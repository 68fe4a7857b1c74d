/* Integer keys set bits in a bitmap over their range. If the range is too wide for a bit per
 * value, a bit stands for a stretch of values, which still prunes row groups and pages; rows are
 * then tested, as other keys are, against a Bloom filter that sets four bits of one word. */
#include "expr/key_filter.h"

#include "base/cpu_kernel.h"
#include "vector/hash.h"
#include "vector/integers.h"

enum {
  STEP_ROWS = 4096,
  ALWAYS_EXACT_BITS = 1 << 23,
  EXACT_BITS_PER_KEY = 1024,
  COARSE_BITS_LOG = 18,
  FEWEST_BLOOM_WORDS_LOG = 10,
  LOWEST_LIMIT_BYTES = 64 << 10,
  HIGHEST_LIMIT_BYTES = 64 << 20
};

struct KeyFilter {
  bool is_empty;
  IntegerRange range;
  uint32_t *bitmap;     /* NULL for strings. It ends with a clear bit, for keys out of range. */
  uint32_t coarseness;  /* a key's bit is its distance from the lowest, shifted right by this */
  uint32_t *bloom;      /* NULL if the bitmap is exact */
  uint32_t bloom_shift; /* a key's word is its hash, shifted right by this */
};

ALWAYS_INLINE uint32_t bloom_pattern(uint32_t hash) {
  uint32_t bits = hash * 0x9E3779B1;
  return 1U << (bits >> 27) | 1U << (bits >> 22 & 31) | 1U << (bits >> 17 & 31) |
         1U << (bits >> 12 & 31);
}

static uint64_t bit_of(const KeyFilter *filter, int64_t key) {
  return ((uint64_t)key - (uint64_t)filter->range.lowest) >> filter->coarseness;
}

typedef void KeyVisitor(KeyFilter *filter, Arena *arena, const Vector *keys, uint32_t count);

static void widen_range(KeyFilter *filter, Arena *arena, const Vector *keys, uint32_t count) {
  integer_range_include(&filter->range, vector_integers(arena, keys, count), count);
}

static void fill_bitmap(KeyFilter *filter, Arena *arena, const Vector *keys, uint32_t count) {
  Integers integers = vector_integers(arena, keys, count);
  const KeyFilter local = *filter;
  for (size_t i = 0; i < count; i++) {
    if (integers.nulls == NULL || !integers.nulls[i]) {
      uint64_t bit = bit_of(&local, integers.values[i]);
      local.bitmap[bit / 32] |= 1U << bit % 32;
    }
  }
}

static void fill_bloom(KeyFilter *filter, Arena *arena, const Vector *keys, uint32_t count) {
  const uint32_t *hashes = hash_vectors(arena, keys, 1, count);
  for (size_t i = 0; i < count; i++) {
    if (keys->nulls == NULL || !keys->nulls[i]) {
      filter->bloom[hashes[i] >> filter->bloom_shift] |= bloom_pattern(hashes[i]);
    }
  }
}

static void visit_keys(KeyFilter *filter, Context *context, const Vector *keys, uint32_t count,
                       KeyVisitor *visit) {
  Arena arena = {.context = context};
  for (uint32_t done = 0; done < count; done += STEP_ROWS) {
    context_check_cancelled(context);
    arena_reset(&arena);
    Vector step = vector_slice(keys, done);
    visit(filter, &arena, &step, MIN(count - done, STEP_ROWS));
  }
  arena_release(&arena);
}

static void build_bitmap(KeyFilter *filter, Context *context, const Vector *keys, uint32_t count,
                         size_t most_bytes) {
  visit_keys(filter, context, keys, count, widen_range);
  uint64_t span = integer_range_span(filter->range);
  uint64_t affordable = MAX(ALWAYS_EXACT_BITS, (uint64_t)count * EXACT_BITS_PER_KEY);
  if (span >= MIN(affordable, most_bytes * 8)) {
    filter->coarseness = bit_width(span) - COARSE_BITS_LOG;
  }
  filter->bitmap = CONTEXT_NEW(context, uint32_t, (span >> filter->coarseness) / 32 + 2);
  visit_keys(filter, context, keys, count, fill_bitmap);
}

KeyFilter *key_filter_build(Context *context, const Vector *keys, uint32_t count,
                            size_t most_bytes) {
  most_bytes = MIN(MAX(most_bytes, LOWEST_LIMIT_BYTES), HIGHEST_LIMIT_BYTES);
  KeyFilter *filter = CONTEXT_NEW(context, KeyFilter, 1);
  filter->range = INTEGER_RANGE_EMPTY;
  filter->is_empty = count == 0 || (keys->nulls != NULL && memchr(keys->nulls, 0, count) == NULL);
  if (filter->is_empty) {
    return filter;
  }
  if (keys->storage != STORAGE_STRING) {
    build_bitmap(filter, context, keys, count, most_bytes);
  }
  if (filter->bitmap == NULL || filter->coarseness > 0) {
    uint32_t words_log = MAX(bit_width(count / 2), FEWEST_BLOOM_WORDS_LOG);
    words_log = MIN(words_log, bit_width(most_bytes / sizeof(uint32_t)) - 1);
    filter->bloom_shift = 32 - words_log;
    filter->bloom = CONTEXT_NEW(context, uint32_t, (size_t)1 << words_log);
    visit_keys(filter, context, keys, count, fill_bloom);
  }
  return filter;
}

/* The tests run in two loops: vector code finds each row's word and the bits that it must have,
 * and plain loads fetch the words, since few CPUs gather any faster. */
typedef struct {
  uint32_t *positions;
  uint32_t *patterns;
  uint32_t count;
} Probes;

ALWAYS_INLINE void aim_at_bitmap_body(const KeyFilter *filter, const int64_t *keys, Probes probes) {
  uint64_t lowest = (uint64_t)filter->range.lowest;
  uint32_t outside = (uint32_t)integer_range_span(filter->range) + 1;
  uint32_t *restrict positions = probes.positions;
  uint32_t *restrict patterns = probes.patterns;
  for (size_t i = 0; i < probes.count; i++) {
    uint64_t distance = (uint64_t)keys[i] - lowest;
    uint32_t bit = (uint32_t)distance | -(uint32_t)((uint32_t)(distance >> 32) != 0);
    bit = MIN(bit, outside);
    positions[i] = bit / 32;
    patterns[i] = 1U << bit % 32;
  }
}
CPU_KERNEL(void, aim_at_bitmap, (const KeyFilter *filter, const int64_t *keys, Probes probes),
           (filter, keys, probes))

ALWAYS_INLINE void aim_at_bloom_body(uint32_t shift, const uint32_t *hashes, Probes probes) {
  uint32_t *restrict positions = probes.positions;
  uint32_t *restrict patterns = probes.patterns;
  for (size_t i = 0; i < probes.count; i++) {
    positions[i] = hashes[i] >> shift;
    patterns[i] = bloom_pattern(hashes[i]);
  }
}
CPU_KERNEL(void, aim_at_bloom, (uint32_t shift, const uint32_t *hashes, Probes probes),
           (shift, hashes, probes))

ALWAYS_INLINE void test_words_body(const uint32_t *words, Probes probes, uint8_t *restrict mask) {
#pragma GCC unroll 4
  for (size_t i = 0; i < probes.count; i++) {
    mask[i] = (~words[probes.positions[i]] & probes.patterns[i]) == 0;
  }
}
CPU_KERNEL(void, test_words, (const uint32_t *words, Probes probes, uint8_t *mask),
           (words, probes, mask))

/* Tests every row's value, even beneath a null. */
static void test_values(const KeyFilter *filter, Arena *arena, const Vector *keys, uint32_t count,
                        uint8_t *mask) {
  Probes probes = {ARENA_NEW(arena, uint32_t, count), ARENA_NEW(arena, uint32_t, count), count};
  if (filter->bloom == NULL) {
    aim_at_bitmap(filter, vector_integers(arena, keys, count).values, probes);
    test_words(filter->bitmap, probes, mask);
    return;
  }
  aim_at_bloom(filter->bloom_shift, hash_vectors(arena, keys, 1, count), probes);
  test_words(filter->bloom, probes, mask);
}

void key_filter_test(const KeyFilter *filter, Arena *arena, const Vector *keys, uint32_t count,
                     uint8_t *mask) {
  if (filter->is_empty || count == 0) {
    memset(mask, 0, count);
    return;
  }
  if (keys->form == VECTOR_CONSTANT) {
    test_values(filter, arena, keys, 1, mask);
    memset(mask, mask[0] && !vector_is_null(keys, 0), count);
    return;
  }
  if (keys->form == VECTOR_DICTIONARY && keys->entry_count < count) {
    Vector entries = vector_entries(keys);
    uint8_t *entry_mask = ARENA_NEW(arena, uint8_t, keys->entry_count);
    test_values(filter, arena, &entries, keys->entry_count, entry_mask);
    values_gather(1, entry_mask, keys->indices, count, mask);
  } else {
    test_values(filter, arena, keys, count, mask);
  }
  const uint8_t *nulls = keys->nulls;
  for (size_t i = 0; nulls != NULL && i < count; i++) {
    mask[i] &= nulls[i] ^ 1;
  }
}

bool key_filter_overlaps(const KeyFilter *filter, int64_t lowest, int64_t highest) {
  if (filter->bitmap == NULL) {
    return !filter->is_empty;
  }
  lowest = MAX(lowest, filter->range.lowest);
  highest = MIN(highest, filter->range.highest);
  if (lowest > highest) {
    return false;
  }
  uint64_t first = bit_of(filter, lowest);
  uint64_t last = bit_of(filter, highest);
  uint32_t wanted = UINT32_MAX << first % 32;
  for (uint64_t word = first / 32; word < last / 32; word++) {
    if ((filter->bitmap[word] & wanted) != 0) {
      return true;
    }
    wanted = UINT32_MAX;
  }
  return (filter->bitmap[last / 32] & wanted & UINT32_MAX >> (31 - last % 32)) != 0;
}

bool key_filter_is_empty(const KeyFilter *filter) {
  return filter->is_empty;
}
