#include "exec/aggregate/accumulator.h"

#include "base/cpu_kernel.h"

ALWAYS_INLINE uint64_t sum_all_body(const uint64_t *values, uint32_t count) {
  uint64_t sum = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    sum += values[i];
  }
  return sum;
}
CPU_KERNEL(uint64_t, sum_all, (const uint64_t *values, uint32_t count), (values, count))

ALWAYS_INLINE void add_in_lanes(Grouping rows, const uint64_t *values, uint64_t *totals) {
  uint64_t lanes[FEW_GROUPS][LANES];
  memset(lanes, 0, sizeof lanes[0] * rows.group_count);
  size_t row = 0;
  for (; row + LANES <= rows.count; row += LANES) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANES; lane++) {
      lanes[rows.ids[row + lane]][lane] += values == NULL ? 1 : values[row + lane];
    }
  }
  for (; row < rows.count; row++) {
    totals[rows.ids[row]] += values == NULL ? 1 : values[row];
  }
  for (size_t group = 0; group < rows.group_count; group++) {
    totals[group] += sum_all_body(lanes[group], LANES);
  }
}

ALWAYS_INLINE void add_rows(Grouping rows, const uint64_t *values, uint64_t *totals) {
  if (rows.group_count == 1) {
    totals[0] += values == NULL ? rows.count : sum_all(values, rows.count);
  } else if (rows.group_count <= FEW_GROUPS) {
    add_in_lanes(rows, values, totals);
  } else {
#pragma GCC unroll 4
    for (size_t row = 0; row < rows.count; row++) {
      totals[rows.ids[row]] += values == NULL ? 1 : values[row];
    }
  }
}

void add_by_group(const Grouping *rows, const int64_t *values, int64_t *totals) {
  if (values == NULL) {
    add_rows(*rows, NULL, (uint64_t *)totals);
  } else {
    add_rows(*rows, (const uint64_t *)values, (uint64_t *)totals);
  }
}

Vector narrowest_decimals(Arena *arena, Type type, const Int128 *values, const uint8_t *nulls,
                          uint32_t count) {
  int64_t *narrow = ARENA_NEW(arena, int64_t, count);
  bool fit = true;
  for (size_t i = 0; i < count; i++) {
    narrow[i] = (int64_t)values[i];
    fit &= narrow[i] == values[i];
  }
  if (fit) {
    return vector_flat(type, narrow, nulls);
  }
  return (Vector){.type = type, .storage = STORAGE_INT128, .values = values, .nulls = nulls};
}
