#include "vector/murmur3.h"

#include "base/cpu.h"
#include "vector/hash_chain.h"

static const uint32_t SPARK_SEED = 42;
static const uint32_t WORD_FIRST_FACTOR = 0xCC9E2D51;
static const uint32_t WORD_SECOND_FACTOR = 0x1B873593;
static const uint32_t ROUND_ADDEND = 0xE6546B64;
static const uint32_t FINISH_FIRST_FACTOR = 0x85EBCA6B;
static const uint32_t FINISH_SECOND_FACTOR = 0xC2B2AE35;

ALWAYS_INLINE uint32_t scramble(uint32_t word) {
  word *= WORD_FIRST_FACTOR;
  return (word << 15 | word >> 17) * WORD_SECOND_FACTOR;
}

ALWAYS_INLINE uint32_t mix(uint32_t hash, uint32_t word) {
  hash ^= scramble(word);
  return (hash << 13 | hash >> 19) * 5 + ROUND_ADDEND;
}

ALWAYS_INLINE uint32_t finish(uint32_t hash, uint32_t size) {
  hash ^= size;
  hash = (hash ^ hash >> 16) * FINISH_FIRST_FACTOR;
  hash = (hash ^ hash >> 13) * FINISH_SECOND_FACTOR;
  return hash ^ hash >> 16;
}

/* Unlike the published Murmur3, Spark's gives each byte of the tail a round, with its sign. */
ALWAYS_INLINE uint32_t hash_bytes(uint32_t hash, const uint8_t *bytes, uint32_t size) {
  size_t done = 0;
  for (; done + 4 <= size; done += 4) {
    hash = mix(hash, load32(bytes + done));
  }
  for (; done < size; done++) {
    hash = mix(hash, (uint32_t)(int8_t)bytes[done]);
  }
  return finish(hash, size);
}

static uint64_t hash_step(uint64_t seed, const uint8_t *bytes, size_t size) {
  return hash_bytes((uint32_t)seed, bytes, (uint32_t)size);
}

uint32_t murmur3_standard(const uint8_t *bytes, size_t size) {
  uint32_t hash = 0;
  size_t done = 0;
  for (; done + 4 <= size; done += 4) {
    hash = mix(hash, load32(bytes + done));
  }
  uint32_t tail = 0;
  memcpy(&tail, bytes + done, size - done);
  return finish(hash ^ scramble(tail), (uint32_t)size);
}

#ifdef CPU_AVX2
typedef uint32_t Lanes __attribute__((vector_size(32), aligned(4)));

SIMD_TARGET ALWAYS_INLINE void load_halves(const uint8_t *longs, Lanes *low, Lanes *high) {
  __m256 first = _mm256_loadu_ps((const float *)longs);
  __m256 second = _mm256_loadu_ps((const float *)(longs + sizeof first));
  *low = (Lanes)_mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(first, second, 0x88), 0xD8);
  *high = (Lanes)_mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(first, second, 0xDD), 0xD8);
}
#else
typedef uint32_t Lanes __attribute__((vector_size(16), aligned(4)));

ALWAYS_INLINE void load_halves(const uint8_t *longs, Lanes *low, Lanes *high) {
  uint32x4x2_t halves = vld2q_u32((const uint32_t *)longs);
  *low = (Lanes)halves.val[0];
  *high = (Lanes)halves.val[1];
}
#endif

SIMD_TARGET ALWAYS_INLINE Lanes mix_lanes(Lanes hash, Lanes word) {
  word *= WORD_FIRST_FACTOR;
  hash ^= (word << 15 | word >> 17) * WORD_SECOND_FACTOR;
  return (hash << 13 | hash >> 19) * 5 + ROUND_ADDEND;
}

SIMD_TARGET ALWAYS_INLINE Lanes finish_lanes(Lanes hash, uint32_t size) {
  hash ^= size;
  hash = (hash ^ hash >> 16) * FINISH_FIRST_FACTOR;
  hash = (hash ^ hash >> 13) * FINISH_SECOND_FACTOR;
  return hash ^ hash >> 16;
}

/* Runs on into the padding of both arrays. */
SIMD_TARGET static void hash_integers_simd(const uint8_t *values, uint32_t width, uint32_t count,
                                           uint32_t *hashes) {
  for (size_t i = 0; i < count; i += sizeof(Lanes) / sizeof(uint32_t)) {
    Lanes hash = *(const Lanes *)(hashes + i);
    if (width == sizeof(int32_t)) {
      hash = mix_lanes(hash, *(const Lanes *)(values + i * width));
    } else {
      Lanes low;
      Lanes high;
      load_halves(values + i * width, &low, &high);
      hash = mix_lanes(mix_lanes(hash, low), high);
    }
    *(Lanes *)(hashes + i) = finish_lanes(hash, width);
  }
}

/* Ints and longs hash as their four or eight bytes do. */
ALWAYS_INLINE void hash_integers(const void *values, uint32_t width, uint32_t count,
                                 uint32_t *hashes) {
  if (cpu_use_simd()) {
    hash_integers_simd(values, width, count, hashes);
    return;
  }
  for (size_t i = 0; i < count; i++) {
    hashes[i] = hash_bytes(hashes[i], (const uint8_t *)values + i * width, width);
  }
}

static void hash_strings(const StringView *strings, uint32_t count, uint32_t *hashes) {
  for (uint32_t i = 0; i < count; i++) {
    hashes[i] = hash_bytes(hashes[i], string_data(&strings[i]), strings[i].size);
  }
}

static const uint32_t *booleans_as_ints(Arena *arena, const uint8_t *values, uint32_t count) {
  uint32_t *ints = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    ints[i] = values[i];
  }
  return ints;
}

static const uint32_t *floats_as_ints(Arena *arena, const float *values, uint32_t count) {
  uint32_t *ints = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    ints[i] = hashed_float(values[i]);
  }
  return ints;
}

static const uint64_t *doubles_as_longs(Arena *arena, const double *values, uint32_t count) {
  uint64_t *longs = ARENA_NEW(arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    longs[i] = hashed_double(values[i]);
  }
  return longs;
}

static const int64_t *decimals_as_longs(Arena *arena, const Int128 *values, uint32_t count) {
  int64_t *longs = ARENA_NEW(arena, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    longs[i] = (int64_t)values[i];
  }
  return longs;
}

static void hash_values(Arena *arena, const Vector *flat, uint32_t count, uint32_t *hashes) {
  if (type_is_wide_decimal(flat->type) || type_is_packed(flat->type)) {
    for (uint32_t i = 0; i < count; i++) {
      hashes[i] = (uint32_t)hash_chain(hash_step, hashes[i], flat, i);
    }
    return;
  }
  const void *values = flat->values;
  switch (flat->storage) {
  case STORAGE_BOOL:
    hash_integers(booleans_as_ints(arena, values, count), sizeof(int32_t), count, hashes);
    break;
  case STORAGE_INT32:
    hash_integers(values, sizeof(int32_t), count, hashes);
    break;
  case STORAGE_INT64:
    hash_integers(values, sizeof(int64_t), count, hashes);
    break;
  case STORAGE_INT128:
    hash_integers(decimals_as_longs(arena, values, count), sizeof(int64_t), count, hashes);
    break;
  case STORAGE_FLOAT:
    hash_integers(floats_as_ints(arena, values, count), sizeof(int32_t), count, hashes);
    break;
  case STORAGE_DOUBLE:
    hash_integers(doubles_as_longs(arena, values, count), sizeof(int64_t), count, hashes);
    break;
  case STORAGE_STRING:
    hash_strings(values, count, hashes);
    break;
  case STORAGE_SPAN: /* nested values are chained */
    break;
  }
}

/* A null leaves its row's hash as it was. */
void murmur3_add_column(Arena *arena, const Vector *column, uint32_t count, uint32_t *hashes) {
  Vector flat = vector_flatten(arena, column, count);
  if (flat.nulls == NULL) {
    hash_values(arena, &flat, count, hashes);
    return;
  }
  uint32_t *mixed = memcpy(ARENA_NEW(arena, uint32_t, count), hashes, sizeof *hashes * count);
  hash_values(arena, &flat, count, mixed);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t keep = -(uint32_t)flat.nulls[i];
    hashes[i] = (hashes[i] & keep) | (mixed[i] & ~keep);
  }
}

uint32_t *murmur3_hash_rows(Arena *arena, const Vector *columns, uint32_t column_count,
                            uint32_t count) {
  uint32_t *hashes = ARENA_NEW(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    hashes[i] = SPARK_SEED;
  }
  for (uint32_t i = 0; i < column_count; i++) {
    murmur3_add_column(arena, &columns[i], count, hashes);
  }
  return hashes;
}
