/* The operator. It copies rows until a batch starts a new partition, and holds those before that
 * batch's last start: many tiny partitions or one huge one, which the functions treat alike. Once
 * they have gone out, the rest of the batch, which is still valid, begins the next round. */
#include "exec/window/window.h"
#include "base/gnu.h"

#include "exec/memory.h"
#include "exec/window/boundaries.h"
#include "exec/window/functions.h"
#include "vector/batch_bytes.h"

static const Type MARK_TYPE = {.kind = TYPE_BOOLEAN};

/* Partitions, or groups of peers. */
typedef struct {
  Boundaries boundaries;
  const uint8_t *incoming; /* the marks of the incoming batch */
  RunSearch search;
} Runs;

typedef struct {
  Operator base;
  Operator *input;
  WindowSpec spec;
  bool needs_peers;
  uint32_t most_rows; /* in a slice */
  Arena incoming_arena;
  const Batch *incoming;
  uint32_t taken_rows;    /* of `incoming` */
  HeldRows held;          /* the input's columns, then the marks of partitions, and of peers */
  Cursor **cursors;       /* on each of those, at the next slice */
  uint32_t returned_rows; /* of `held` */
  Runs partitions;
  Runs peers;
  WindowFunctions functions;
} Window;

/* Holds the incoming rows that come before `end`. */
static void take_rows(Window *self, uint32_t end) {
  uint32_t first = self->taken_rows;
  Batch rows = batch_slice(&self->incoming_arena, self->incoming, first, end - first);
  Vector marks[2] = {vector_flat(MARK_TYPE, self->partitions.incoming + first, NULL)};
  if (self->needs_peers) {
    marks[1] = vector_flat(MARK_TYPE, self->peers.incoming + first, NULL);
  }
  held_rows_append(&self->held, &rows, &(Batch){marks, 1 + self->needs_peers, end - first, NULL});
  self->taken_rows = end;
}

static void drop_returned_rows(Window *self) {
  if (self->returned_rows == self->held.row_count) {
    held_rows_clear(&self->held);
    self->returned_rows = 0;
  }
}

static size_t window_held_bytes(void *state) {
  return held_rows_bytes(&((const Window *)state)->held);
}

static void window_spill(void *state) {
  Window *self = state;
  drop_returned_rows(self);
  held_rows_spill(&self->held);
}

/* Holds the next whole partitions; none at the end. */
static void hold_partitions(Window *self) {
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

/* The next held rows, as far as they lie in one page and fit in a batch. */
static Slice start_slice(Window *self) {
  Arena *arena = &self->base.scratch;
  uint32_t first = self->returned_rows;
  Vector *columns = ARENA_NEW(arena, Vector, self->held.schema.count);
  for (uint32_t i = 0; i < self->held.schema.count; i++) {
    uint32_t position = cursor_seek(self->cursors[i], first);
    columns[i] = vector_slice(&self->cursors[i]->page.values, position);
  }
  const Page *page = &self->cursors[0]->page;
  Batch rows = {columns, self->input->schema.count, page->first + page->count - first, NULL};
  size_t most_rows = BATCH_MAX_BYTES / (1 + window_functions_copied_bytes(&self->functions));
  uint32_t count =
      batch_rows_within(&rows, 0, (uint32_t)MIN(most_rows, self->most_rows), BATCH_MAX_BYTES);
  return (Slice){.arena = arena,
                 .columns = columns,
                 .column_count = rows.column_count,
                 .first = first,
                 .count = count};
}

static Batch next_slice(Window *self) {
  Slice slice = start_slice(self);
  slice.partitions = slice_runs(&slice, &self->partitions.search);
  if (self->needs_peers) {
    slice.peers = slice_runs(&slice, &self->peers.search);
  }
  Vector *columns = ARENA_NEW(slice.arena, Vector, self->base.schema.count);
  memcpy(columns, slice.columns, sizeof *columns * slice.column_count);
  window_functions_evaluate(&self->functions, &slice, columns + slice.column_count);
  self->returned_rows += slice.count;
  self->partitions.search.latest = slice_last(&slice, slice.partitions);
  if (self->needs_peers) {
    self->peers.search.latest = slice_last(&slice, slice.peers);
  }
  return (Batch){columns, self->base.schema.count, slice.count, NULL};
}

static bool window_step(Operator *base, Batch *batch) {
  Window *self = (Window *)base;
  drop_returned_rows(self);
  if (self->held.row_count == 0) {
    hold_partitions(self);
    held_rows_seal(&self->held);
  }
  if (self->held.row_count == 0) {
    held_rows_release(&self->held);
    arena_release(&self->incoming_arena);
    window_functions_release(&self->functions);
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
    for (uint32_t column = 0; column < window_function_columns(function); column++) {
      *(Type *)buffer_extend(&types, sizeof(Type)) = function->ranking == RANKING_NONE
                                                         ? function->aggregate.type
                                                         : ranking_type(function->ranking);
    }
  }
  return (Schema){(const Type *)types.data, (uint32_t)(types.size / sizeof(Type))};
}

static void start_holding(Window *self) {
  Context *context = self->base.context;
  Schema input = self->input->schema;
  uint32_t count = input.count + 1 + self->needs_peers;
  Type *types = CONTEXT_NEW(context, Type, count);
  for (uint32_t i = 0; i < count; i++) {
    types[i] = i < input.count ? input.types[i] : MARK_TYPE;
  }
  held_rows_init(&self->held, &self->base, (Schema){types, count});
  self->cursors = CONTEXT_NEW(context, Cursor *, count);
  for (uint32_t i = 0; i < count; i++) {
    self->cursors[i] = held_rows_cursor(&self->held, i, STEADY_CURSOR_PAGES);
  }
  self->partitions.search.marks = held_rows_cursor(&self->held, input.count, STEADY_CURSOR_PAGES);
  if (self->needs_peers) {
    self->peers.search.marks = held_rows_cursor(&self->held, input.count + 1, STEADY_CURSOR_PAGES);
  }
}

Operator *window_create(Operator *input, WindowSpec spec) {
  Context *context = input->context;
  Window *self =
      operator_create(input->execution, sizeof *self, output_schema(input, &spec), window_step);
  self->input = input;
  self->spec = spec;
  self->needs_peers = needs_peers(&spec);
  self->most_rows = schema_rows_within(self->base.schema, input->execution->batch_rows);
  self->incoming_arena.context = context;
  boundaries_init(&self->partitions.boundaries, context, spec.partition_keys);
  boundaries_init(&self->peers.boundaries, context, spec.order_keys.expressions);
  start_holding(self);
  window_functions_init(&self->functions, context, &self->held, &self->spec);
  memory_add_holder(input->execution, (Holder){self, &self->base, window_held_bytes, window_spill});
  return &self->base;
}
