#include "functions/logic/compare.h"

#include <math.h>

#include "base/cpu.h"

/* One side of a comparison. A constant's step is zero. */
typedef struct {
  const uint8_t *values;
  size_t step; /* bytes */
} Side;

ALWAYS_INLINE bool reals_relate(Relation relation, double left, double right) {
  if (relation == RELATION_EQUAL) {
    return left == right || (isnan(left) && isnan(right));
  }
  return !isnan(left) && !(left >= right);
}

ALWAYS_INLINE bool integers_relate(Relation relation, Int128 left, Int128 right) {
  return relation == RELATION_EQUAL ? left == right : left < right;
}

ALWAYS_INLINE bool values_relate(Storage storage, Relation relation, const void *left,
                                 const void *right) {
  switch (storage) {
  case STORAGE_BOOL:
    return integers_relate(relation, *(const uint8_t *)left, *(const uint8_t *)right);
  case STORAGE_INT32:
    return integers_relate(relation, *(const int32_t *)left, *(const int32_t *)right);
  case STORAGE_INT64:
    return integers_relate(relation, *(const int64_t *)left, *(const int64_t *)right);
  case STORAGE_INT128:
    return integers_relate(relation, *(const Int128 *)left, *(const Int128 *)right);
  case STORAGE_FLOAT:
    return reals_relate(relation, *(const float *)left, *(const float *)right);
  case STORAGE_DOUBLE:
    return reals_relate(relation, *(const double *)left, *(const double *)right);
  default:
    return relation == RELATION_EQUAL ? string_equal(left, right) : string_compare(left, right) < 0;
  }
}

ALWAYS_INLINE void portable_rows(Storage storage, Relation relation, bool negate, Side left,
                                 Side right, size_t start, size_t count, uint8_t *mask) {
  for (size_t i = start; i < count; i++) {
    mask[i] = negate ^ values_relate(storage, relation, left.values + i * left.step,
                                     right.values + i * right.step);
  }
}

/* A string that lies within its view equals only a view with the same bits. */
static void match_short_string(bool negate, const StringView *strings, StringView constant,
                               size_t count, uint8_t *mask) {
  for (size_t i = 0; i < count; i++) {
    uint64_t difference =
        (strings[i].words[0] ^ constant.words[0]) | (strings[i].words[1] ^ constant.words[1]);
    mask[i] = negate ^ (difference == 0);
  }
}

/* Compares the rows from `start` on. */
static void compare_portable(Storage storage, Relation relation, bool negate, Side left, Side right,
                             size_t start, size_t count, uint8_t *mask) {
  if (storage == STORAGE_STRING && relation == RELATION_EQUAL) {
    portable_rows(STORAGE_STRING, RELATION_EQUAL, negate, left, right, start, count, mask);
  } else if (storage == STORAGE_INT128) {
    portable_rows(STORAGE_INT128, relation, negate, left, right, start, count, mask);
  } else {
    portable_rows(storage, relation, negate, left, right, start, count, mask);
  }
}

/* A register is compared with the compiler's vector operators, which leave all ones in a lane for
 * true. Only the narrowing of lanes to bytes differs between AVX2 and NEON. */
#ifdef CPU_AVX2
#define REGISTER_BYTES 32
#else
#define REGISTER_BYTES 16
#endif
#define REGISTER __attribute__((vector_size(REGISTER_BYTES), aligned(1)))
typedef uint8_t ByteLanes REGISTER;
typedef int32_t Int32Lanes REGISTER;
typedef int64_t Int64Lanes REGISTER;
typedef float FloatLanes REGISTER;
typedef double DoubleLanes REGISTER;

#define INTEGER_LANES_RELATE(left, right)                                                          \
  (Int32Lanes)(relation == RELATION_EQUAL ? (left) == (right) : (left) < (right))
#define REAL_LANES_RELATE(left, right)                                                             \
  (Int32Lanes)(relation == RELATION_EQUAL                                                          \
                   ? ((left) == (right)) | (((left) != (left)) & ((right) != (right)))             \
                   : ((left) == (left)) & ~((left) >= (right)))

SIMD_TARGET ALWAYS_INLINE Int32Lanes registers_relate(Storage storage, Relation relation,
                                                      const void *left, const void *right) {
  switch (storage) {
  case STORAGE_INT32:
    return INTEGER_LANES_RELATE(*(const Int32Lanes *)left, *(const Int32Lanes *)right);
  case STORAGE_INT64:
    return INTEGER_LANES_RELATE(*(const Int64Lanes *)left, *(const Int64Lanes *)right);
  case STORAGE_FLOAT:
    return REAL_LANES_RELATE(*(const FloatLanes *)left, *(const FloatLanes *)right);
  default:
    return REAL_LANES_RELATE(*(const DoubleLanes *)left, *(const DoubleLanes *)right);
  }
}

/* Joins two registers of 64-bit answers into one of 32-bit answers. */
SIMD_TARGET ALWAYS_INLINE Int32Lanes halve_lanes(Int32Lanes first, Int32Lanes second) {
#ifdef CPU_AVX2
  __m256 mixed = _mm256_shuffle_ps((__m256)first, (__m256)second, 0x88);
  return (Int32Lanes)_mm256_permute4x64_epi64((__m256i)mixed, 0xD8);
#else
  return (Int32Lanes)vuzp1q_s32((int32x4_t)first, (int32x4_t)second);
#endif
}

/* Joins four registers of 32-bit answers into one of bytes. */
SIMD_TARGET ALWAYS_INLINE ByteLanes quarter_lanes(const Int32Lanes *lanes) {
#ifdef CPU_AVX2
  __m256i low = _mm256_packs_epi32((__m256i)lanes[0], (__m256i)lanes[1]);
  __m256i high = _mm256_packs_epi32((__m256i)lanes[2], (__m256i)lanes[3]);
  return (ByteLanes)_mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high),
                                                _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#else
  uint16x8_t low = vuzp1q_u16((uint16x8_t)lanes[0], (uint16x8_t)lanes[1]);
  uint16x8_t high = vuzp1q_u16((uint16x8_t)lanes[2], (uint16x8_t)lanes[3]);
  return (ByteLanes)vuzp1q_u8((uint8x16_t)low, (uint8x16_t)high);
#endif
}

enum {
  BLOCK_ROWS = REGISTER_BYTES
};

/* Compares whole blocks of rows. A constant has been repeated to fill one. */
SIMD_TARGET ALWAYS_INLINE void simd_rows(Storage storage, Relation relation, bool negate, Side left,
                                         Side right, size_t count, uint8_t *mask) {
  size_t registers = storage_width(storage); /* that a block fills */
  for (size_t start = 0; start < count; start += BLOCK_ROWS) {
    Int32Lanes lanes[8];
#pragma GCC unroll 8
    for (size_t i = 0; i < registers; i++) {
      lanes[i] =
          registers_relate(storage, relation, left.values + start * left.step + i * REGISTER_BYTES,
                           right.values + start * right.step + i * REGISTER_BYTES);
    }
    if (registers == 8) {
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; i++) {
        lanes[i] = halve_lanes(lanes[2 * i], lanes[2 * i + 1]);
      }
    }
    *(ByteLanes *)(mask + start) = (quarter_lanes(lanes) & 1) ^ (uint8_t)negate;
  }
}

SIMD_TARGET ALWAYS_INLINE void simd_of_storage(Storage storage, Relation relation, bool negate,
                                               Side left, Side right, size_t count, uint8_t *mask) {
  uint8_t repeated[2][BLOCK_ROWS * sizeof(int64_t)];
  Side *sides[] = {&left, &right};
  size_t width = storage_width(storage);
  for (size_t side = 0; side < 2; side++) {
    if (sides[side]->step == 0) {
      for (size_t i = 0; i < BLOCK_ROWS; i++) {
        memcpy(repeated[side] + i * width, sides[side]->values, width);
      }
      sides[side]->values = repeated[side];
    }
  }
  if (relation == RELATION_EQUAL) {
    simd_rows(storage, RELATION_EQUAL, negate, left, right, count, mask);
  } else {
    simd_rows(storage, RELATION_LESS, negate, left, right, count, mask);
  }
}

/* Returns how many rows it compared. */
SIMD_TARGET static size_t compare_simd(Storage storage, Relation relation, bool negate, Side left,
                                       Side right, size_t count, uint8_t *mask) {
  count -= count % BLOCK_ROWS;
  switch (storage) {
  case STORAGE_INT32:
    simd_of_storage(STORAGE_INT32, relation, negate, left, right, count, mask);
    return count;
  case STORAGE_INT64:
    simd_of_storage(STORAGE_INT64, relation, negate, left, right, count, mask);
    return count;
  case STORAGE_FLOAT:
    simd_of_storage(STORAGE_FLOAT, relation, negate, left, right, count, mask);
    return count;
  case STORAGE_DOUBLE:
    simd_of_storage(STORAGE_DOUBLE, relation, negate, left, right, count, mask);
    return count;
  default:
    return 0;
  }
}

static Side side_of(Arena *arena, const Vector *vector, Storage storage, uint32_t count) {
  bool constant = vector->form == VECTOR_CONSTANT;
  Vector flat = *vector;
  if (vector->storage != storage) {
    flat = vector_widen(arena, vector, constant ? 1 : count);
  } else if (!constant) {
    flat = vector_flatten(arena, vector, count);
  }
  return (Side){flat.values, constant ? 0 : storage_width(storage)};
}

uint8_t *compare_vectors(Arena *arena, Relation relation, bool negate, const Vector *left,
                         const Vector *right, uint32_t count) {
  Storage storage = right->storage == STORAGE_INT128 ? STORAGE_INT128 : left->storage;
  Side left_side = side_of(arena, left, storage, count);
  Side right_side = side_of(arena, right, storage, count);
  uint8_t *mask = ARENA_NEW(arena, uint8_t, count);
  if (storage == STORAGE_STRING && relation == RELATION_EQUAL && left_side.step != 0 &&
      right_side.step == 0 && ((const StringView *)right->values)->size <= STRING_INLINE_BYTES) {
    match_short_string(negate, (const StringView *)left_side.values,
                       *(const StringView *)right->values, count, mask);
    return mask;
  }
  size_t done = 0;
  if (cpu_use_simd()) {
    done = compare_simd(storage, relation, negate, left_side, right_side, count, mask);
  }
  compare_portable(storage, relation, negate, left_side, right_side, done, count, mask);
  return mask;
}
