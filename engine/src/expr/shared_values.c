#include "expr/shared_values.h"

#include "expr/mask.h"
#include "vector/nested.h"

static const uint32_t UNKNOWN = UINT32_MAX;

/* A call's values so far. It never changes, so that evaluations can share it. */
typedef struct SharedValues {
  Vector values;
  uint32_t count;
  const uint32_t *positions; /* of each value's row in the columns; NULL for 0, 1, 2... */
  const Failure **failures;  /* for each value; NULL if there are none */
} SharedValues;

static void grow(Evaluation *evaluation, const SharedValues *const *known, uint32_t known_count,
                 uint32_t count) {
  const SharedValues **shared =
      (const SharedValues **)arena_allocate_zeroed(evaluation->arena, sizeof(void *) * count);
  for (uint32_t i = 0; i < known_count; i++) {
    shared[i] = known[i];
  }
  evaluation->shared = shared;
  evaluation->shared_count = count;
}

void shared_values_inherit(Evaluation *evaluation, const Evaluation *earlier) {
  grow(evaluation, earlier->shared, earlier->shared_count, earlier->shared_count);
}

static const SharedValues *remember(Evaluation *evaluation, const Call *call, SharedValues values) {
  if (call->shared_number >= evaluation->shared_count) {
    grow(evaluation, evaluation->shared, evaluation->shared_count, 2 * call->shared_number + 1);
  }
  SharedValues *kept = arena_allocate(evaluation->arena, sizeof *kept);
  *kept = values;
  evaluation->shared[call->shared_number] = kept;
  return kept;
}

static SharedValues computed(Call *call, const Batch *rows,
                             Vector (*compute)(Call *, Arena *, const Batch *)) {
  Arena *arena = rows->evaluation->arena;
  SharedValues result = {compute(call, arena, rows), rows->row_count, rows->selection, NULL};
  if (call->can_fail && batch_may_have_failed(rows)) {
    result.failures = ARENA_NEW(arena, const Failure *, result.count);
    for (uint32_t row = 0; row < result.count; row++) {
      result.failures[row] = batch_failure(rows, row);
    }
  }
  return result;
}

static uint32_t position_of(const SharedValues *known, uint32_t place) {
  return known->positions == NULL ? place : known->positions[place];
}

static SharedValues joined(Arena *arena, const SharedValues *first, const SharedValues *second) {
  uint32_t count = first->count + second->count;
  uint32_t *positions = ARENA_NEW(arena, uint32_t, count);
  bool has_failures = first->failures != NULL || second->failures != NULL;
  const Failure **failures = has_failures ? ARENA_NEW(arena, const Failure *, count) : NULL;
  for (uint32_t i = 0; i < count; i++) {
    const SharedValues *part = i < first->count ? first : second;
    uint32_t place = i < first->count ? i : i - first->count;
    positions[i] = position_of(part, place);
    if (has_failures) {
      failures[i] = part->failures == NULL ? NULL : part->failures[place];
    }
  }
  Vector values =
      vectors_concatenate(arena, first->values.type, (Vector[]){first->values, second->values},
                          (uint32_t[]){first->count, second->count}, 2);
  return (SharedValues){values, count, positions, failures};
}

/* Where each live row's value lies among the known ones, or UNKNOWN. */
static uint32_t *find_places(Arena *arena, const SharedValues *known, const Batch *batch) {
  uint32_t extent = batch_extent(batch);
  size_t bytes = sizeof(uint32_t) * (extent + 1); /* the last takes the rows beyond */
  uint32_t *by_position = memset(arena_allocate(arena, bytes), 0xFF, bytes);
  for (uint32_t place = 0; place < known->count; place++) {
    by_position[MIN(position_of(known, place), extent)] = place;
  }
  if (batch->selection == NULL) {
    return by_position;
  }
  uint32_t *places = ARENA_NEW(arena, uint32_t, batch->row_count);
  values_gather(sizeof(uint32_t), by_position, batch->selection, batch->row_count, places);
  return places;
}

/* Gives the rows without a place the next ones, and returns those rows. */
static Batch place_unknown(Arena *arena, const Batch *batch, uint32_t *places, uint32_t next) {
  uint8_t *unknown = ARENA_NEW(arena, uint8_t, batch->row_count);
  for (size_t i = 0; i < batch->row_count; i++) {
    unknown[i] = places[i] == UNKNOWN;
  }
  Subset rows = subset_where(arena, &(Subset){*batch, NULL}, unknown);
  for (uint32_t i = 0; i < rows.batch.row_count; i++) {
    places[rows.positions == NULL ? i : rows.positions[i]] = next + i;
  }
  return rows.batch;
}

/* "deferred" takes marks back, so a row may ask again for a value that it failed on. */
static void fail_again(const SharedValues *known, const Batch *batch, const uint32_t *places) {
  for (uint32_t row = 0; known->failures != NULL && row < batch->row_count; row++) {
    const Failure *failure = known->failures[places == NULL ? row : places[row]];
    if (failure != NULL) {
      batch_fail(batch->evaluation->arena, batch, row, 1, *failure);
    }
  }
}

Vector shared_values_evaluate(Call *call, const Batch *batch,
                              Vector (*compute)(Call *, Arena *, const Batch *)) {
  Evaluation *evaluation = batch->evaluation;
  Arena *arena = evaluation->arena;
  const SharedValues *known = call->shared_number < evaluation->shared_count
                                  ? evaluation->shared[call->shared_number]
                                  : NULL;
  if (known == NULL) {
    return remember(evaluation, call, computed(call, batch, compute))->values;
  }
  uint32_t *places = NULL;
  if (known->positions != batch->selection || known->count < batch->row_count) {
    places = find_places(arena, known, batch);
    Batch unknown = place_unknown(arena, batch, places, known->count);
    if (unknown.row_count > 0) {
      SharedValues more = computed(call, &unknown, compute);
      known = remember(evaluation, call, joined(arena, known, &more));
    }
  }
  fail_again(known, batch, places);
  return vector_take(arena, &known->values, places, batch->row_count);
}
