#include "exec/generate.h"

#include "exec/copies.h"
#include "vector/batch_bytes.h"
#include "vector/packed.h"

typedef struct {
  Operator base;
  Operator *input;
  GenerateSpec spec;
  Arena input_arena; /* lasts as long as the input batch */
  PendingCopies pending;
  uint32_t most_copies; /* in one batch */
} Generate;

/* The rows that one value yields, were the generator not outer. */
static uint64_t count_of(GenerateKind kind, const Vector *values, uint32_t row) {
  if (vector_is_null(values, row)) {
    return 0;
  }
  const void *value = vector_value(values, row);
  if (kind == GENERATE_COPIES) {
    return (uint64_t)MAX(*(const int64_t *)value, 0);
  }
  return packed_length(value);
}

static void start_batch(Generate *self, const Batch *input) {
  Arena *arena = &self->input_arena;
  arena_reset(arena);
  Vector values = batch_column(arena, input, self->spec.source);
  if (self->spec.kind == GENERATE_ENTRIES) {
    values = unpack_map(arena, &values, input->row_count, 0);
  }
  uint64_t *counts = ARENA_NEW(arena, uint64_t, input->row_count);
  for (uint32_t i = 0; i < input->row_count; i++) {
    uint64_t count = count_of(self->spec.kind, &values, i);
    counts[i] = MAX(count, self->spec.outer);
  }
  self->pending = copies_start(input, counts);
}

/* The one row of an empty array has no position. */
static Vector positions(Generate *self, const Vector *arrays, Copies copies) {
  uint8_t *nulls = NULL;
  if (self->spec.outer) {
    nulls = ARENA_NEW(&self->base.scratch, uint8_t, copies.count);
    for (uint32_t i = 0; i < copies.count; i++) {
      nulls[i] = count_of(GENERATE_ELEMENTS, arrays, i) == 0;
    }
  }
  return vector_flat((Type){.kind = TYPE_INT}, copies.ordinals, nulls);
}

/* Fills the columns that follow the kept ones. */
static void unpack_copies(Generate *self, Copies copies, Vector *columns) {
  Arena *arena = &self->base.scratch;
  GenerateKind kind = self->spec.kind;
  /* Elements point into these views, which therefore lie in the arena. */
  Vector source = vector_take(arena, &self->pending.batch->columns[self->spec.source], copies.rows,
                              copies.count);
  Vector arrays = kind == GENERATE_ENTRIES ? unpack_map(arena, &source, copies.count, 0) : source;
  if (self->spec.position) {
    *columns++ = positions(self, &arrays, copies);
  }
  Vector elements = unpack_element(arena, &arrays, copies.count, copies.ordinals);
  if (kind == GENERATE_FIELDS) {
    for (uint32_t i = 0; i < elements.type.child_count; i++) {
      columns[i] = unpack_field(arena, &elements, copies.count, i);
    }
    return;
  }
  columns[0] = elements;
  if (kind == GENERATE_ENTRIES) {
    arrays = unpack_map(arena, &source, copies.count, 1);
    columns[1] = unpack_element(arena, &arrays, copies.count, copies.ordinals);
  }
}

static bool generate_step(Operator *base, Batch *batch) {
  Generate *self = (Generate *)base;
  if (copies_are_done(&self->pending)) {
    const Batch *input = operator_next(self->input);
    if (input == NULL) {
      arena_release(&self->input_arena);
      return false;
    }
    start_batch(self, input);
  }
  Copies copies = copies_next(&self->pending, &base->scratch, self->most_copies);
  Vector *columns = ARENA_NEW(&base->scratch, Vector, base->schema.count);
  for (uint32_t i = 0; i < self->spec.kept_count; i++) {
    columns[i] = vector_take(&base->scratch, &self->pending.batch->columns[self->spec.kept[i]],
                             copies.rows, copies.count);
  }
  if (self->spec.kind != GENERATE_COPIES) {
    unpack_copies(self, copies, columns + self->spec.kept_count);
  }
  *batch = (Batch){columns, base->schema.count, copies.count, NULL};
  return true;
}

static Schema output_schema(const Operator *input, const GenerateSpec *spec) {
  /* The types of the generated columns are this one's children. */
  Type parent = input->schema.types[spec->source];
  if (spec->kind == GENERATE_FIELDS) {
    parent = parent.children[0];
  }
  uint32_t count = 0;
  Type *types = CONTEXT_NEW(input->context, Type, spec->kept_count + 1 + parent.child_count);
  for (uint32_t i = 0; i < spec->kept_count; i++) {
    types[count++] = input->schema.types[spec->kept[i]];
  }
  if (spec->position) {
    types[count++] = (Type){.kind = TYPE_INT};
  }
  for (uint32_t i = 0; i < parent.child_count; i++) {
    types[count++] = parent.children[i];
  }
  return (Schema){types, count};
}

Operator *generate_create(Operator *input, GenerateSpec spec) {
  Generate *self =
      operator_create(input->execution, sizeof *self, output_schema(input, &spec), generate_step);
  self->input = input;
  self->spec = spec;
  self->most_copies = schema_rows_within(self->base.schema, input->execution->batch_rows);
  self->input_arena.context = input->context;
  return &self->base;
}
