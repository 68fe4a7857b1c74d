#include "exec/window/slice.h"

Vector slice_take(const Slice *slice, const Vector *column, uint32_t *rows) {
  uint32_t count = slice->count;
  uint8_t *nulls = ARENA_NEW(slice->arena, uint8_t, count);
  for (size_t i = 0; i < count; i++) {
    nulls[i] = rows[i] == NO_ROW;
    rows[i] = nulls[i] ? 0 : rows[i];
  }
  Vector result = vector_take(slice->arena, column, rows, count);
  for (size_t i = 0; result.nulls != NULL && i < count; i++) {
    nulls[i] |= result.nulls[i];
  }
  result.nulls = memchr(nulls, 1, count) == NULL ? NULL : nulls;
  return result;
}

/* Both passes are free of branches, which tiny runs would mispredict. */
Ranges slice_runs(const Slice *slice, const uint8_t *marks, Range *latest) {
  uint32_t first = slice->first;
  uint32_t after = first + slice->count;
  uint32_t *starts = ARENA_NEW(slice->arena, uint32_t, slice->count);
  uint32_t *ends = ARENA_NEW(slice->arena, uint32_t, slice->count);
  uint32_t start = first == 0 ? 0 : latest->start;
  for (uint32_t row = first; row < after; row++) {
    uint32_t marked = row & -(uint32_t)marks[row];
    start = MAX(start, marked);
    starts[row - first] = start;
  }
  uint32_t end = latest->end;
  if (first == 0 || end < after) {
    const uint8_t *next = memchr(marks + after, 1, slice->held.row_count - after);
    end = next == NULL ? slice->held.row_count : (uint32_t)(next - marks);
  }
  *latest = (Range){start, end};
  for (uint32_t row = after; row-- > first;) {
    ends[row - first] = end;
    uint32_t marked = row | ((uint32_t)marks[row] - 1);
    end = MIN(end, marked);
  }
  return (Ranges){starts, ends};
}
