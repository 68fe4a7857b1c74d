/* The operator. It copies rows until a batch starts a new partition, and holds those before that
 * batch's last start: many tiny partitions or one huge one, which the functions treat alike. Once
 * they have gone out, the rest of the batch, which is still valid, begins the next round. */
#include "exec/window/window.h"

#include "exec/window/boundaries.h"
#include "exec/window/positions.h"
#include "exec/window/regrouping.h"
#include "exec/window/sliding.h"

/* Partitions, or groups of peers. */
typedef struct {
  Boundaries boundaries;
  const uint8_t *incoming; /* the marks of the incoming batch */
  Buffer marks;            /* those of the held rows */
  Range latest;
} Runs;

/* A function uses one of these. */
typedef struct {
  int32_t dense_rank;
  Positions positions;
  Sliding sliding;
  Regrouping regrouping;
} FunctionState;

typedef struct {
  Operator base;
  Operator *input;
  WindowSpec spec;
  bool needs_peers;
  Arena incoming_arena;
  const Batch *incoming;
  uint32_t taken_rows; /* of `incoming` */
  RowStore held;
  uint32_t returned_rows; /* of `held` */
  Runs partitions;
  Runs peers;
  Range *latest_frames;
  FunctionState *states;
} Window;

/* Holds the incoming rows that come before `end`. */
static void take_rows(Window *self, uint32_t end) {
  uint32_t first = self->taken_rows;
  uint32_t count = end - first;
  Batch rows = batch_slice(&self->incoming_arena, self->incoming, first, count);
  row_store_append(&self->held, &rows);
  memcpy(buffer_extend(&self->partitions.marks, count), self->partitions.incoming + first, count);
  if (self->needs_peers) {
    memcpy(buffer_extend(&self->peers.marks, count), self->peers.incoming + first, count);
  }
  self->taken_rows = end;
}

/* Replaces the held rows by the next whole partitions; by none at the end. */
static void hold_partitions(Window *self) {
  row_store_clear(&self->held);
  self->partitions.marks.size = 0;
  self->peers.marks.size = 0;
  self->returned_rows = 0;
  Arena *arena = &self->incoming_arena;
  const uint8_t *last_start = NULL;
  while (last_start == NULL || self->held.row_count == 0) {
    if (self->incoming != NULL) {
      take_rows(self, self->incoming->row_count);
    }
    arena_reset(arena);
    self->taken_rows = 0;
    self->incoming = operator_next(self->input);
    if (self->incoming == NULL) {
      return;
    }
    const uint8_t *marks =
        boundaries_find(&self->partitions.boundaries, arena, self->incoming, NULL);
    self->partitions.incoming = marks;
    if (self->needs_peers) {
      self->peers.incoming = boundaries_find(&self->peers.boundaries, arena, self->incoming, marks);
    }
    last_start = memrchr(marks, 1, self->incoming->row_count);
    if (last_start != NULL) {
      take_rows(self, (uint32_t)(last_start - marks));
    }
  }
}

static uint32_t columns_of(const WindowFunction *function) {
  return function->ranking == RANKING_NONE ? measure_columns(&function->measure) : 1;
}

static void evaluate(const WindowFunction *function, FunctionState *state, const Slice *slice,
                     const Ranges *frames, Vector *results) {
  MeasureFunction measure = function->measure.function;
  if (function->ranking != RANKING_NONE) {
    *results = slice_ranking(slice, function, &state->dense_rank);
  } else if (measure == MEASURE_COUNT || measure == MEASURE_FIRST || measure == MEASURE_LAST) {
    *results = positions_evaluate(&state->positions, function, slice, frames[function->frame]);
  } else if (measure >= MEASURE_LIST) {
    *results = regrouping_evaluate(&state->regrouping, slice, frames[function->frame]);
  } else {
    sliding_evaluate(&state->sliding, &function->measure, slice, frames[function->frame], results);
  }
}

static Batch next_slice(Window *self) {
  const WindowSpec *spec = &self->spec;
  Arena *arena = &self->base.scratch;
  Slice slice = {
      .arena = arena, .held = row_store_batch(&self->held), .first = self->returned_rows};
  slice.count = MIN(slice.held.row_count - slice.first, self->base.execution->batch_rows);
  self->returned_rows += slice.count;
  slice.partitions = slice_runs(&slice, self->partitions.marks.data, &self->partitions.latest);
  if (self->needs_peers) {
    slice.peers = slice_runs(&slice, self->peers.marks.data, &self->peers.latest);
  }
  Ranges *frames = ARENA_NEW(arena, Ranges, spec->frame_count);
  for (uint32_t i = 0; i < spec->frame_count; i++) {
    frames[i] = slice_frames(&slice, &spec->frames[i], &spec->order_keys, &self->latest_frames[i]);
  }
  Vector *columns = ARENA_NEW(arena, Vector, self->base.schema.count);
  Vector *next = columns;
  for (uint32_t i = 0; i < slice.held.column_count; i++) {
    *next++ = vector_slice(&slice.held.columns[i], slice.first);
  }
  for (uint32_t i = 0; i < spec->function_count; i++) {
    evaluate(&spec->functions[i], &self->states[i], &slice, frames, next);
    next += columns_of(&spec->functions[i]);
  }
  return (Batch){columns, self->base.schema.count, slice.count, NULL};
}

static void release(Window *self) {
  row_store_release(&self->held);
  arena_release(&self->incoming_arena);
  buffer_release(&self->partitions.marks);
  buffer_release(&self->peers.marks);
  for (uint32_t i = 0; i < self->spec.function_count; i++) {
    buffer_release(&self->states[i].positions.before);
    buffer_release(&self->states[i].positions.rows);
    buffer_release(&self->states[i].sliding.heads);
    regrouping_release(&self->states[i].regrouping);
  }
}

static bool window_step(Operator *base, Batch *batch) {
  Window *self = (Window *)base;
  if (self->returned_rows == self->held.row_count) {
    hold_partitions(self);
  }
  if (self->held.row_count == 0) {
    release(self);
    return false;
  }
  *batch = next_slice(self);
  return true;
}

static bool needs_peers(const WindowSpec *spec) {
  bool needed = false;
  for (uint32_t i = 0; i < spec->frame_count; i++) {
    const Frame *frame = &spec->frames[i];
    needed |= frame->lower.kind == BOUND_PEERS || frame->upper.kind == BOUND_PEERS;
  }
  for (uint32_t i = 0; i < spec->function_count; i++) {
    Ranking ranking = spec->functions[i].ranking;
    needed |= ranking >= RANKING_RANK && ranking <= RANKING_CUME_DIST;
  }
  return needed;
}

static Schema output_schema(const Operator *input, const WindowSpec *spec) {
  Buffer types = {.context = input->context};
  for (uint32_t i = 0; i < input->schema.count; i++) {
    *(Type *)buffer_extend(&types, sizeof(Type)) = input->schema.types[i];
  }
  for (uint32_t i = 0; i < spec->function_count; i++) {
    const WindowFunction *function = &spec->functions[i];
    for (uint32_t column = 0; column < columns_of(function); column++) {
      *(Type *)buffer_extend(&types, sizeof(Type)) = function->ranking == RANKING_NONE
                                                         ? function->measure.type
                                                         : ranking_type(function->ranking);
    }
  }
  return (Schema){(const Type *)types.data, (uint32_t)(types.size / sizeof(Type))};
}

Operator *window_create(Operator *input, WindowSpec spec) {
  Context *context = input->context;
  Window *self =
      operator_create(input->execution, sizeof *self, output_schema(input, &spec), window_step);
  self->input = input;
  self->spec = spec;
  self->needs_peers = needs_peers(&spec);
  self->incoming_arena.context = context;
  row_store_init(&self->held, context, input->schema);
  boundaries_init(&self->partitions.boundaries, context, spec.partition_keys);
  boundaries_init(&self->peers.boundaries, context, spec.order_keys.expressions);
  self->partitions.marks.context = context;
  self->peers.marks.context = context;
  self->latest_frames = CONTEXT_NEW(context, Range, spec.frame_count);
  self->states = CONTEXT_NEW(context, FunctionState, spec.function_count);
  Buffer empty = {.context = context};
  for (uint32_t i = 0; i < spec.function_count; i++) {
    self->states[i] = (FunctionState){.positions = {empty, empty}, .sliding.heads = empty};
    regrouping_init(&self->states[i].regrouping, context, &spec.functions[i].measure);
  }
  return &self->base;
}
