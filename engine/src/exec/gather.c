#include "exec/gather.h"

#include "exec/memory.h"
#include "exec/shuffle/block.h"
#include "exec/window/boundaries.h"
#include "vector/batch_bytes.h"
#include "vector/nested.h"

enum {
  KEPT_COLUMN,
  STARTS_GROUP_COLUMN,
  ROWS_COLUMN,
  COLUMN_COUNT,
  /* Below this, a batch is not cut short for want of memory. */
  LEAST_BYTES = 1 << 20
};

typedef struct {
  Operator base;
  Operator *input;
  GatherSpec spec;
  Type row_type;
  Type types[COLUMN_COUNT];
  Boundaries boundaries;
  Arena boundaries_arena;
  Batch latest;          /* of the input */
  const uint8_t *starts; /* a flag for each of its rows that starts a group */
  uint32_t taken_rows;   /* of it */
  BlockOutput kept;
  RowStore gathered;
  size_t gathered_bytes;
  bool starts_group; /* of what is gathered */
  bool is_complete;  /* the same */
} Gather;

static bool read_input(Gather *self) {
  const Batch *batch = operator_next(self->input);
  if (batch == NULL) {
    return false;
  }
  self->latest = *batch;
  self->taken_rows = 0;
  arena_reset(&self->boundaries_arena);
  self->starts = boundaries_find(&self->boundaries, &self->boundaries_arena, batch, NULL);
  return true;
}

static Batch some_columns(Batch batch, uint32_t first, uint32_t count) {
  batch.columns += first;
  batch.column_count = count;
  return batch;
}

static uint32_t rows_to_take(const Gather *self, const Batch *sent) {
  uint32_t most = MIN(sent->row_count - self->taken_rows, BLOCK_MAX_ROWS);
  most = MIN(most, self->spec.most_rows - self->gathered.row_count);
  const uint8_t *starts = self->starts + self->taken_rows;
  const uint8_t *next_group = memchr(starts + 1, 1, most - 1);
  return batch_rows_within(sent, self->taken_rows,
                           next_group == NULL ? most : (uint32_t)(next_group - starts),
                           self->spec.most_bytes - self->gathered_bytes);
}

/* Whether there is memory for the store to grow, and then for the export's copy of it. */
static bool has_room(const Gather *self) {
  return self->gathered_bytes < LEAST_BYTES ||
         memory_has_room(self->base.execution, 2 * self->gathered_bytes);
}

/* Returns the block of the kept columns. */
static SeracBytes take_rows(Gather *self) {
  Arena *arena = &self->base.scratch;
  Batch sent = some_columns(self->latest, self->spec.kept_count, self->row_type.child_count);
  uint32_t count = rows_to_take(self, &sent);
  if (self->gathered.row_count == 0) {
    self->starts_group = self->starts[self->taken_rows];
  }
  sent = batch_slice(arena, &sent, self->taken_rows, count);
  row_store_append(&self->gathered, &sent);
  self->gathered_bytes += batch_bytes(&sent, 0, count);
  Batch kept = some_columns(self->latest, 0, self->spec.kept_count);
  kept = batch_slice(arena, &kept, self->taken_rows, count);
  SeracBytes block = kept.column_count == 0 ? (SeracBytes){0} : block_encode(&self->kept, &kept);
  self->taken_rows += count;
  self->is_complete = self->gathered.row_count == self->spec.most_rows ||
                      self->gathered_bytes >= self->spec.most_bytes || !has_room(self);
  return block;
}

static Vector gathered_rows(Gather *self) {
  Arena *arena = &self->base.scratch;
  if (!self->is_complete) {
    return vector_constant(arena, self->types[ROWS_COLUMN], (SeracBytes){0});
  }
  Batch rows = row_store_batch(&self->gathered);
  uint32_t offsets[] = {0, rows.row_count};
  Vector structs = structs_of(arena, self->row_type, rows.columns, NULL, rows.row_count);
  return arrays_of(arena, self->types[ROWS_COLUMN], (Elements){offsets, structs}, NULL, 1);
}

static void finish(Gather *self) {
  row_store_release(&self->gathered);
  buffer_release(&self->kept.bytes);
  arena_release(&self->kept.scratch);
  arena_release(&self->boundaries_arena);
}

static bool gather_step(Operator *base, Batch *batch) {
  Gather *self = (Gather *)base;
  if (self->is_complete) {
    row_store_clear(&self->gathered);
    self->gathered_bytes = 0;
    self->is_complete = false;
  }
  bool has_rows = self->taken_rows < self->latest.row_count || read_input(self);
  if (!has_rows && self->gathered.row_count == 0) {
    finish(self);
    return false;
  }
  self->is_complete = !has_rows || (self->starts[self->taken_rows] && self->gathered.row_count > 0);
  SeracBytes kept = self->is_complete ? (SeracBytes){0} : take_rows(self);
  Vector *columns = ARENA_NEW(&base->scratch, Vector, COLUMN_COUNT);
  columns[KEPT_COLUMN] = vector_constant(&base->scratch, self->types[KEPT_COLUMN], kept);
  columns[STARTS_GROUP_COLUMN] =
      vector_flat(self->types[STARTS_GROUP_COLUMN], &self->starts_group, NULL);
  columns[ROWS_COLUMN] = gathered_rows(self);
  *batch = (Batch){columns, COLUMN_COUNT, self->is_complete || kept.data != NULL};
  return true;
}

Operator *gather_create(Operator *input, GatherSpec spec) {
  Gather *self = operator_create(input->execution, sizeof *self, (Schema){0}, gather_step);
  Context *context = input->context;
  Schema sent = {input->schema.types + spec.kept_count, input->schema.count - spec.kept_count};
  self->input = input;
  self->spec = spec;
  self->row_type =
      (Type){.kind = TYPE_STRUCT, .child_count = (uint16_t)sent.count, .children = sent.types};
  self->types[KEPT_COLUMN].kind = TYPE_BINARY;
  self->types[STARTS_GROUP_COLUMN].kind = TYPE_BOOLEAN;
  self->types[ROWS_COLUMN] =
      (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &self->row_type};
  self->base.schema = (Schema){self->types, COLUMN_COUNT};
  self->base.counts_own_bytes = true; /* nobody reads them */
  self->boundaries_arena.context = context;
  self->kept = (BlockOutput){.bytes.context = context, .scratch.context = context};
  boundaries_init(&self->boundaries, context, spec.group_keys);
  row_store_init(&self->gathered, context, sent);
  return &self->base;
}
