#include "exec/arrow_source.h"

#include "exec/shuffle/block.h"
#include "vector/arrow_import.h"
#include "vector/host_rows.h"

/* Some columns of the next rows. */
typedef struct {
  Schema schema;
  Buffer chunk;
  Arena arena;
  Batch rows;
  uint32_t returned_rows;
} Part;

typedef struct {
  Operator base;
  uint32_t input;
  Part kept;
  Part imported;
  SeracBytes unread_rows; /* of a CHUNK_ROWS */
} ArrowSource;

static Part part_start(Context *context, Schema schema) {
  return (Part){.schema = schema, .chunk.context = context, .arena.context = context};
}

static uint32_t rows_left(const Part *part) {
  return part->rows.row_count - part->returned_rows;
}

/* Forgets the rows, and returns the arena for the next ones. */
static Arena *part_clear(Part *part) {
  part->rows = (Batch){0};
  part->returned_rows = 0;
  arena_reset(&part->arena);
  return &part->arena;
}

static void part_release(Part *part) {
  buffer_release(&part->chunk);
  arena_release(&part->arena);
}

static void part_take(Part *part, uint32_t count, Vector *columns) {
  for (uint32_t i = 0; i < part->schema.count; i++) {
    columns[i] = vector_slice(&part->rows.columns[i], part->returned_rows);
  }
  part->returned_rows += count;
}

static void require(const ArrowSource *self, bool condition) {
  if (!condition) {
    context_raise(self->base.context, SERAC_ERROR_PLAN, "the host sent a chunk out of turn");
  }
}

static bool read_chunk(ArrowSource *self) {
  Part *imported = &self->imported;
  if (!buffer_read_chunk(&imported->chunk, self->input)) {
    return false;
  }
  Buffer chunk = imported->chunk;
  require(self, chunk.size >= sizeof(uint64_t));
  uint64_t kind = load64(chunk.data);
  SeracBytes content = {chunk.data + sizeof kind, chunk.size - sizeof kind};
  if (kind == CHUNK_ARROW) {
    imported->rows = arrow_import(part_clear(imported), imported->schema, content);
  } else if (kind == CHUNK_ROWS) {
    self->unread_rows = content;
  } else {
    require(self, kind == CHUNK_KEPT && rows_left(&self->kept) == 0);
    imported->chunk = self->kept.chunk;
    self->kept.chunk = chunk;
    self->kept.rows = block_decode(part_clear(&self->kept), self->kept.schema, content);
  }
  return true;
}

static bool arrow_source_step(Operator *base, Batch *batch) {
  ArrowSource *self = (ArrowSource *)base;
  Part *imported = &self->imported;
  uint32_t most_rows = base->execution->batch_rows;
  while (rows_left(imported) == 0) {
    if (self->unread_rows.size > 0) {
      imported->rows =
          host_rows_read(part_clear(imported), imported->schema, &self->unread_rows, most_rows);
    } else if (!read_chunk(self)) {
      part_release(&self->kept);
      part_release(imported);
      return false;
    }
  }
  uint32_t count = MIN(rows_left(imported), most_rows);
  uint32_t kept_count = self->kept.schema.count;
  Vector *columns = ARENA_NEW(&base->scratch, Vector, base->schema.count);
  if (kept_count > 0) {
    require(self, rows_left(&self->kept) >= count);
    part_take(&self->kept, count, columns);
  }
  part_take(imported, count, columns + kept_count);
  *batch = (Batch){columns, base->schema.count, count};
  return true;
}

Operator *arrow_source_create(Execution *execution, Schema schema, uint32_t kept_count,
                              uint32_t input) {
  ArrowSource *self = operator_create(execution, sizeof *self, schema, arrow_source_step);
  self->input = input;
  self->kept = part_start(execution->context, (Schema){schema.types, kept_count});
  self->imported = part_start(execution->context,
                              (Schema){schema.types + kept_count, schema.count - kept_count});
  return &self->base;
}
