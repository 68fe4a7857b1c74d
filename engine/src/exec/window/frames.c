/* Frames as ranges of rows. A bound by value is a cursor that only moves forwards, and looks at
 * the current row's value only while it has rows left to pass. Spark's does the same, which shows
 * where the value wraps or overflows. */
#include "exec/aggregate/value_order.h"
#include "exec/window/slice.h"

/* One bound by value. */
typedef struct {
  const Slice *slice;
  const Bound *bound;
  Cursor *keys;
  const Vector *own_keys; /* of the slice's rows, as are the targets */
  const Vector *targets;
  SortOrder order;
} Search;

/* The cursor is on the row's page. */
ALWAYS_INLINE int compare_values(const Search *search, uint32_t row, uint32_t current) {
  const Vector *keys = &search->keys->page.values;
  uint32_t position = row - search->keys->page.first;
  if (keys->storage != STORAGE_FLOAT && keys->storage != STORAGE_DOUBLE) {
    Int128 key = integer_at(keys, position);
    Int128 target = 0;
    if (__builtin_add_overflow(integer_at(search->targets, current), search->bound->shift,
                               &target)) {
      return search->bound->shift > 0 ? -1 : 1;
    }
    return (key > target) - (key < target);
  }
  const void *key = vector_value(keys, position);
  const void *target = vector_value(search->targets, current);
  return value_is_less(keys->storage, target, key) - value_is_less(keys->storage, key, target);
}

/* Orders a held row's key against the target of one of the slice's rows. */
ALWAYS_INLINE int compare(const Search *search, uint32_t row, uint32_t current) {
  bool key_is_null = cursor_is_null(search->keys, row);
  bool target_is_null = vector_is_null(search->targets, current);
  if (LIKELY(!key_is_null && !target_is_null)) {
    int order = compare_values(search, row, current);
    return search->order.descending ? -order : order;
  }
  if (target_is_null && search->bound->check != NULL &&
      !vector_is_null(search->own_keys, current)) {
    const Slice *slice = search->slice;
    Batch rows = {slice->columns, slice->column_count, slice->count, NULL};
    Batch failing = batch_slice(slice->arena, &rows, current, 1);
    expr_evaluate(search->bound->check, slice->arena, &failing);
  }
  return search->order.nulls_first ? target_is_null - key_is_null : key_is_null - target_is_null;
}

/* Moves past the rows before the target, and for an upper bound past those at it. */
static void search_edges(const Search *search, bool is_upper, uint32_t edge, const uint32_t *limits,
                         uint32_t *edges) {
  const Slice *slice = search->slice;
  for (uint32_t i = 0; i < slice->count; i++) {
    edge = MAX(edge, slice->partitions.starts[i]);
    while (edge < limits[i] && compare(search, edge, i) < (int)is_upper) {
      edge++;
    }
    edges[i] = edge;
  }
}

static void count_edges(const Slice *slice, int64_t offset, const uint32_t *limits,
                        uint32_t *edges) {
  const uint32_t *starts = slice->partitions.starts;
  for (int64_t i = 0, count = slice->count, base = slice->first + offset; i < count; i++) {
    int64_t edge = MAX(base + i, starts[i]);
    edges[i] = (uint32_t)MIN(edge, limits[i]);
  }
}

/* The starts of the frames, or their ends. None passes its limit. */
static const uint32_t *find_edges(const Slice *slice, const Bound *bound, const SortKeys *order,
                                  const FrameSearch *state, bool is_upper, const uint32_t *limits) {
  if (bound->kind == BOUND_UNBOUNDED) {
    return is_upper ? slice->partitions.ends : slice->partitions.starts;
  }
  if (bound->kind == BOUND_PEERS && is_upper) {
    return slice->peers.ends;
  }
  uint32_t *edges = ARENA_NEW(slice->arena, uint32_t, slice->count);
  if (bound->kind == BOUND_ROWS) {
    count_edges(slice, (int64_t)bound->rows + is_upper, limits, edges);
  } else if (bound->kind == BOUND_PEERS) {
    for (size_t i = 0; i < slice->count; i++) {
      edges[i] = MIN(slice->peers.starts[i], limits[i]);
    }
  } else {
    Cursor *keys = is_upper ? state->upper_keys : state->lower_keys;
    Search search = {
        slice,           bound, keys, &slice->columns[keys->column], &slice->columns[bound->column],
        order->orders[0]};
    uint32_t latest = is_upper ? state->latest.end : state->latest.start;
    search_edges(&search, is_upper, slice->first == 0 ? 0 : latest, limits, edges);
  }
  return edges;
}

static Cursor *keys_for(HeldRows *held, const Bound *bound, const SortKeys *order) {
  return bound->kind == BOUND_VALUE
             ? held_rows_cursor(held, order->expressions.items[0]->column, STEADY_CURSOR_PAGES)
             : NULL;
}

FrameSearch frame_search_start(HeldRows *held, const Frame *frame, const SortKeys *order) {
  return (FrameSearch){.lower_keys = keys_for(held, &frame->lower, order),
                       .upper_keys = keys_for(held, &frame->upper, order)};
}

Ranges slice_frames(const Slice *slice, const Frame *frame, const SortKeys *order,
                    const FrameSearch *search) {
  const uint32_t *ends =
      find_edges(slice, &frame->upper, order, search, true, slice->partitions.ends);
  return (Ranges){find_edges(slice, &frame->lower, order, search, false, ends), ends};
}
