#include "vector/pace.h"

#include "vector/batch_bytes.h"

enum {
  SLICE_MAX_BYTES = 4 * BATCH_MAX_BYTES,
  RETRY_DIVISOR = 8,
  MOST_GROWTH = 32
};

typedef struct {
  PaceBody *body;
  void *state;
  uint32_t count;
} Slice;

static void run_slice(void *argument) {
  const Slice *slice = argument;
  slice->body(slice->state, slice->count);
}

static size_t used_bytes(const Arena *arena) {
  return arena->capacity - arena->available;
}

bool pace_try(Pace *pace, Arena *arena, uint32_t count, PaceBody *body, void *state) {
  if (count > pace->rows) {
    return false;
  }
  size_t before = used_bytes(arena);
  if (count == 1) {
    body(state, count);
  } else if (!arena_try(arena, SLICE_MAX_BYTES, run_slice, &(Slice){body, state, count})) {
    pace->rows = MAX(count / RETRY_DIVISOR, 1);
    return false;
  }
  size_t bytes = MAX(used_bytes(arena) - before, 1);
  uint64_t fitting = MIN((uint64_t)count * BATCH_MAX_BYTES / bytes, (uint64_t)count * MOST_GROWTH);
  if (bytes > BATCH_MAX_BYTES || fitting > pace->rows) {
    pace->rows = (uint32_t)MIN(MAX(fitting, 1), UINT32_MAX);
  }
  return true;
}

uint32_t pace_run(Pace *pace, Arena *arena, uint32_t available, PaceBody *body, void *state) {
  while (true) {
    uint32_t count = MIN(available, pace->rows);
    if (pace_try(pace, arena, count, body, state)) {
      return count;
    }
  }
}
