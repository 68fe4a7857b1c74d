#include "vector/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/cpu.h"
#include "vector/integers.h"

/* Odd, so that multiplying by one loses nothing. */
static const uint32_t MULTIPLIERS[] = {0x9E3779B1, 0x2C1B3C6D, 0x297A2D39, 0xB5297A4D};
static const uint64_t WIDE_MULTIPLIER = 0x9FB21C651E98DF25;
static const uint64_t NULL_DIGEST = 0x6A09E667F3BCC909;

static void mix_portable(const uint64_t *words, uint32_t count, uint32_t *hashes) {
  for (size_t i = 0; i < count; i++) {
    uint32_t hash = (hashes[i] * MULTIPLIERS[0] + (uint32_t)words[i]) * MULTIPLIERS[1];
    hash = (hash ^ hash >> 15) + (uint32_t)(words[i] >> 32);
    hash = (hash ^ hash >> 16) * MULTIPLIERS[2];
    hash = (hash ^ hash >> 14) * MULTIPLIERS[3];
    hashes[i] = hash ^ hash >> 16;
  }
}

#ifdef CPU_AVX2
typedef uint32_t Lanes __attribute__((vector_size(32)));

SIMD_TARGET ALWAYS_INLINE void load_halves(const uint64_t *words, Lanes *low, Lanes *high) {
  __m256 first = _mm256_loadu_ps((const float *)words);
  __m256 second = _mm256_loadu_ps((const float *)(words + 4));
  *low = (Lanes)_mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(first, second, 0x88), 0xD8);
  *high = (Lanes)_mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(first, second, 0xDD), 0xD8);
}
#else
typedef uint32x4_t Lanes;

ALWAYS_INLINE void load_halves(const uint64_t *words, Lanes *low, Lanes *high) {
  uint32x4x2_t halves = vld2q_u32((const uint32_t *)words);
  *low = halves.val[0];
  *high = halves.val[1];
}
#endif

SIMD_TARGET static void mix_simd(const uint64_t *words, uint32_t count, uint32_t *hashes) {
  const uint32_t lane_count = sizeof(Lanes) / sizeof(uint32_t);
  uint32_t done = 0;
  for (; done + lane_count <= count; done += lane_count) {
    Lanes low;
    Lanes high;
    Lanes hash;
    load_halves(words + done, &low, &high);
    memcpy(&hash, hashes + done, sizeof hash);
    hash = (hash * MULTIPLIERS[0] + low) * MULTIPLIERS[1];
    hash = (hash ^ hash >> 15) + high;
    hash = (hash ^ hash >> 16) * MULTIPLIERS[2];
    hash = (hash ^ hash >> 14) * MULTIPLIERS[3];
    hash ^= hash >> 16;
    memcpy(hashes + done, &hash, sizeof hash);
  }
  mix_portable(words + done, count - done, hashes + done);
}

void hash_mix_words(const uint64_t *words, uint32_t count, uint32_t *hashes) {
  if (cpu_use_simd()) {
    mix_simd(words, count, hashes);
  } else {
    mix_portable(words, count, hashes);
  }
}

/* Zero for zero. */
ALWAYS_INLINE uint64_t scramble(uint64_t word) {
  UInt128 product = (UInt128)word * WIDE_MULTIPLIER;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* One word for each value of a flat vector. That of an integer is the integer. */
static const uint64_t *digest_flat(Arena *arena, const Vector *flat, uint32_t count) {
  if (storage_width(flat->storage) <= sizeof(uint64_t)) {
    return (const uint64_t *)vector_integers(arena, flat, count).values;
  }
  uint64_t *digests = ARENA_NEW(arena, uint64_t, count);
  if (flat->storage == STORAGE_INT128) {
    const Int128 *values = flat->values;
    for (size_t i = 0; i < count; i++) {
      uint64_t low = (uint64_t)values[i];
      digests[i] = low ^ scramble((uint64_t)(values[i] >> 64) + (low >> 63));
    }
    return digests;
  }
  const StringView *strings = flat->values;
  for (size_t i = 0; i < count; i++) {
    digests[i] = strings[i].size <= STRING_INLINE_BYTES
                     ? scramble(strings[i].words[0]) ^ strings[i].words[1]
                     : XXH3_64bits(strings[i].pointer, strings[i].size);
  }
  return digests;
}

static const uint64_t *digest(Arena *arena, const Vector *vector, uint32_t count) {
  Vector source = *vector;
  uint32_t entry_count = vector->form == VECTOR_CONSTANT ? 1 : vector->entry_count;
  if (vector->form != VECTOR_FLAT && entry_count < count) {
    Vector entries = vector_entries(vector);
    source.values = digest_flat(arena, &entries, entry_count);
    source.storage = STORAGE_INT64;
  }
  Vector flat = vector_flatten(arena, &source, count);
  const uint64_t *digests = digest_flat(arena, &flat, count);
  if (flat.nulls == NULL) {
    return digests;
  }
  uint64_t *masked = ARENA_NEW(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    uint64_t value = digests[i];
    masked[i] = flat.nulls[i] ? NULL_DIGEST : value;
  }
  return masked;
}

uint32_t *hash_vectors(Arena *arena, const Vector *vectors, uint32_t vector_count, uint32_t count) {
  uint32_t *hashes = arena_allocate_zeroed(arena, sizeof(uint32_t) * count);
  for (uint32_t i = 0; i < vector_count; i++) {
    hash_mix_words(digest(arena, &vectors[i], count), count, hashes);
  }
  return hashes;
}
