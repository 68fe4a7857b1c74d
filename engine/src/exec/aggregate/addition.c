/* With few groups, successive rows would wait for each other's stores to one total. So each group
 * has several copies of its totals, which rows use in turn. The totals of four aggregate functions
 * lie side by side there, and one vector instruction adds a row to them all. */
#include "exec/aggregate/addition.h"

#include "base/cpu_kernel.h"

enum {
  COPIES = 8,
  PREFETCH_GROUPS = 1 << 16,
  PREFETCH_ROWS = 32
};

ALWAYS_INLINE uint64_t sum_all_body(const uint64_t *values, uint32_t count) {
  uint64_t sum = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    sum += values[i];
  }
  return sum;
}
CPU_KERNEL(uint64_t, sum_all, (const uint64_t *values, uint32_t count), (values, count))

ALWAYS_INLINE void add_plainly(const Grouping *rows, size_t row, const uint64_t *values,
                               uint64_t *totals) {
  const uint32_t *ids = rows->ids;
  size_t count = rows->count;
  if (rows->prefetch && rows->group_count > PREFETCH_GROUPS) {
    for (; row + PREFETCH_ROWS < count; row++) {
      __builtin_prefetch(&totals[ids[row + PREFETCH_ROWS]]);
      totals[ids[row]] += values == NULL ? 1 : values[row];
    }
  }
#pragma GCC unroll 4
  for (; row < count; row++) {
    totals[ids[row]] += values == NULL ? 1 : values[row];
  }
}

ALWAYS_INLINE void add_alone(const Grouping *rows, const uint64_t *values, uint64_t *totals) {
  uint64_t copies[FEW_GROUPS][COPIES];
  memset(copies, 0, sizeof copies[0] * rows->group_count);
  const uint32_t *ids = rows->ids;
  size_t end = rows->count - rows->count % COPIES;
  for (size_t row = 0; row < end; row += COPIES) {
#pragma GCC unroll 8
    for (size_t copy = 0; copy < COPIES; copy++) {
      copies[ids[row + copy]][copy] += values == NULL ? 1 : values[row + copy];
    }
  }
  add_plainly(rows, end, values, totals);
  for (size_t group = 0; group < rows->group_count; group++) {
    totals[group] += sum_all_body(copies[group], COPIES);
  }
}

typedef struct {
  _Alignas(32) uint64_t aggregates[JOINT_ADDITIONS];
} JointTotals;

/* Adds two rows, from `row` on in each of four columns, to their totals. */
SIMD_TARGET ALWAYS_INLINE void add_two_rows(const uint64_t *const *columns, size_t row,
                                            uint64_t *first, uint64_t *second) {
#ifdef CPU_AVX2
  __m256i even =
      _mm256_loadu2_m128i((const void *)(columns[2] + row), (const void *)(columns[0] + row));
  __m256i odd =
      _mm256_loadu2_m128i((const void *)(columns[3] + row), (const void *)(columns[1] + row));
  *(__m256i *)first = _mm256_add_epi64(*(__m256i *)first, _mm256_unpacklo_epi64(even, odd));
  *(__m256i *)second = _mm256_add_epi64(*(__m256i *)second, _mm256_unpackhi_epi64(even, odd));
#else
  for (size_t column = 0; column < JOINT_ADDITIONS; column += 2) {
    uint64x2_t even = vld1q_u64(columns[column] + row);
    uint64x2_t odd = vld1q_u64(columns[column + 1] + row);
    *(uint64x2_t *)(first + column) += vzip1q_u64(even, odd);
    *(uint64x2_t *)(second + column) += vzip2q_u64(even, odd);
  }
#endif
}

SIMD_TARGET static const uint64_t *make_ones(Arena *arena, size_t count) {
  uint64_t *ones = ARENA_NEW(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    ones[i] = 1;
  }
  return ones;
}

SIMD_TARGET static void add_jointly(const Grouping *rows) {
  const uint64_t *columns[JOINT_ADDITIONS];
  for (uint32_t i = 0; i < JOINT_ADDITIONS; i++) {
    columns[i] = i < rows->waiting ? rows->values[i] : columns[0];
    columns[i] = columns[i] != NULL ? columns[i] : make_ones(rows->arena, rows->count);
  }
  JointTotals copies[FEW_GROUPS][COPIES];
  memset(copies, 0, sizeof copies[0] * rows->group_count);
  const uint32_t *ids = rows->ids;
  size_t end = rows->count - rows->count % COPIES;
  for (size_t row = 0; row < end; row += COPIES) {
#pragma GCC unroll 4
    for (size_t copy = 0; copy < COPIES; copy += 2) {
      add_two_rows(columns, row + copy, copies[ids[row + copy]][copy].aggregates,
                   copies[ids[row + copy + 1]][copy + 1].aggregates);
    }
  }
  for (uint32_t i = 0; i < rows->waiting; i++) {
    add_plainly(rows, end, columns[i], rows->totals[i]);
    for (size_t group = 0; group < rows->group_count; group++) {
      for (size_t copy = 0; copy < COPIES; copy++) {
        rows->totals[i][group] += copies[group][copy].aggregates[i];
      }
    }
  }
}

void finish_additions(Grouping *rows) {
  if (rows->waiting > 1 && cpu_use_simd()) {
    add_jointly(rows);
    rows->waiting = 0;
  }
  for (uint32_t i = 0; i < rows->waiting; i++) {
    if (rows->values[i] == NULL) {
      add_alone(rows, NULL, rows->totals[i]);
    } else {
      add_alone(rows, rows->values[i], rows->totals[i]);
    }
  }
  rows->waiting = 0;
}

void add_by_group(Grouping *rows, const int64_t *values, int64_t *totals) {
  const uint64_t *addends = (const uint64_t *)values;
  uint64_t *sums = (uint64_t *)totals;
  if (rows->group_count == 1) {
    sums[0] += addends == NULL ? rows->count : sum_all(addends, rows->count);
  } else if (rows->group_count <= MIN(FEW_GROUPS, rows->count / COPIES)) {
    rows->values[rows->waiting] = addends;
    rows->totals[rows->waiting++] = sums;
    if (rows->waiting == JOINT_ADDITIONS) {
      finish_additions(rows);
    }
  } else if (addends == NULL) {
    add_plainly(rows, 0, NULL, sums);
  } else {
    add_plainly(rows, 0, addends, sums);
  }
}
