#include "exec/window/slice.h"

/* The first buckets take one more row each, until no rows are left over. */
static int32_t bucket_of(uint32_t position, uint32_t size, uint32_t buckets) {
  uint32_t small_size = size / buckets;
  uint32_t large_count = size % buckets;
  if (position < large_count * (small_size + 1)) {
    return (int32_t)(position / (small_size + 1));
  }
  return (int32_t)((position - large_count) / small_size);
}

static const double *shares(const Slice *slice, Ranking ranking) {
  double *values = ARENA_NEW(slice->arena, double, slice->count);
  for (size_t i = 0; i < slice->count; i++) {
    uint32_t start = slice->partitions.starts[i];
    uint32_t size = slice->partitions.ends[i] - start;
    values[i] = ranking == RANKING_CUME_DIST
                    ? (double)(slice->peers.ends[i] - start) / size
                    : (double)(slice->peers.starts[i] - start) / MAX(size - 1, 1);
  }
  return values;
}

static const int32_t *numbers(const Slice *slice, const WindowFunction *function,
                              int32_t *dense_rank) {
  uint32_t first = slice->first;
  uint32_t count = slice->count;
  const uint32_t *starts = slice->partitions.starts;
  int32_t *values = ARENA_NEW(slice->arena, int32_t, count);
  switch (function->ranking) {
  case RANKING_ROW_NUMBER:
    for (uint32_t i = 0; i < count; i++) {
      values[i] = (int32_t)(first + i - starts[i] + 1);
    }
    break;
  case RANKING_RANK:
    for (uint32_t i = 0; i < count; i++) {
      values[i] = (int32_t)(slice->peers.starts[i] - starts[i] + 1);
    }
    break;
  case RANKING_DENSE_RANK:
    for (uint32_t i = 0, rank = (uint32_t)*dense_rank; i < count; i++) {
      rank = (rank & -(uint32_t)(starts[i] != first + i)) + (slice->peers.starts[i] == first + i);
      values[i] = (int32_t)rank;
    }
    *dense_rank = values[count - 1];
    break;
  default:
    for (uint32_t i = 0; i < count; i++) {
      uint32_t size = slice->partitions.ends[i] - starts[i];
      values[i] = bucket_of(first + i - starts[i], size, function->number) + 1;
    }
  }
  return values;
}

Vector slice_ranking(const Slice *slice, const WindowFunction *function, int32_t *dense_rank) {
  Type type = ranking_type(function->ranking);
  if (type.kind == TYPE_DOUBLE) {
    return vector_flat(type, shares(slice, function->ranking), NULL);
  }
  return vector_flat(type, numbers(slice, function, dense_rank), NULL);
}
