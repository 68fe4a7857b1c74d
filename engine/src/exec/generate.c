#include "exec/generate.h"

#include "exec/copies.h"
#include "vector/batch_bytes.h"
#include "vector/nested.h"

typedef struct {
  Operator base;
  Operator *input;
  GenerateSpec spec;
  Arena input_arena; /* lasts as long as the input batch */
  Batch kept;        /* the input's live rows, of the kept columns */
  Vector source;     /* of those rows; arrays and maps are unpacked */
  PendingCopies pending;
  uint32_t most_copies; /* in one batch */
} Generate;

/* The rows that one value yields, were the generator not outer. */
ALWAYS_INLINE uint64_t count_of(const Generate *self, uint32_t row) {
  if (self->spec.kind != GENERATE_COPIES) {
    return ((const Span *)self->source.values)[row].length;
  }
  const int64_t *count = vector_value(&self->source, row);
  return vector_is_null(&self->source, row) ? 0 : (uint64_t)MAX(*count, 0);
}

static void start_batch(Generate *self, const Batch *input) {
  Arena *arena = &self->input_arena;
  arena_reset(arena);
  Vector *kept = ARENA_NEW(arena, Vector, self->spec.kept_count);
  for (uint32_t i = 0; i < self->spec.kept_count; i++) {
    kept[i] = batch_column(arena, input, self->spec.kept[i]);
  }
  self->kept = (Batch){kept, self->spec.kept_count, input->row_count, NULL};
  self->source = batch_column(arena, input, self->spec.source);
  if (self->spec.kind != GENERATE_COPIES) {
    self->source = collections_unpack(arena, &self->source, input->row_count);
  }
  uint64_t *counts = ARENA_NEW(arena, uint64_t, input->row_count);
  for (uint32_t i = 0; i < input->row_count; i++) {
    uint64_t count = count_of(self, i);
    counts[i] = MAX(count, self->spec.outer);
  }
  self->pending = copies_start(&self->kept, counts);
}

/* The one row of an empty array has no position. */
static Vector positions(Generate *self, Copies copies, const uint32_t *elements) {
  uint8_t *nulls = NULL;
  if (self->spec.outer) {
    nulls = ARENA_NEW(&self->base.scratch, uint8_t, copies.count);
    for (uint32_t i = 0; i < copies.count; i++) {
      nulls[i] = elements[i] == NO_ELEMENT;
    }
  }
  return vector_flat((Type){.kind = TYPE_INT}, copies.ordinals, nulls);
}

/* Fills the columns that follow the kept ones. They are mostly slices of the source's children. */
static void add_elements(Generate *self, Copies copies, Vector *columns) {
  Arena *arena = &self->base.scratch;
  const Span *spans = self->source.values;
  uint32_t *elements = ARENA_NEW(arena, uint32_t, copies.count);
  for (size_t i = 0; i < copies.count; i++) {
    Span span = spans[copies.rows[i]];
    elements[i] = span.length == 0 ? NO_ELEMENT : span.start + copies.ordinals[i];
  }
  if (self->spec.position) {
    *columns++ = positions(self, copies, elements);
  }
  if (self->spec.kind == GENERATE_FIELDS) {
    Vector structs = vector_pick(arena, self->source.children, elements, copies.count);
    for (uint32_t i = 0; i < structs.type.child_count; i++) {
      columns[i] = struct_field(arena, &structs, copies.count, i);
    }
    return;
  }
  for (uint32_t i = 0; i < self->source.type.child_count; i++) {
    columns[i] = vector_pick(arena, &self->source.children[i], elements, copies.count);
  }
}

static bool generate_step(Operator *base, Batch *batch) {
  Generate *self = (Generate *)base;
  Arena *arena = &base->scratch;
  if (copies_are_done(&self->pending)) {
    const Batch *input = operator_relay_columnar(base, self->input);
    if (input == NULL) {
      arena_release(&self->input_arena);
      return false;
    }
    start_batch(self, input);
  }
  Copies copies = copies_next(&self->pending, arena, self->most_copies);
  bool of_one_row = copies.count > 1 && copies.rows[0] == copies.rows[copies.count - 1];
  Vector *columns = ARENA_NEW(arena, Vector, base->schema.count);
  for (uint32_t i = 0; i < self->spec.kept_count; i++) {
    const Vector *kept = &self->kept.columns[i];
    columns[i] = of_one_row ? vector_repeat(arena, kept, copies.rows[0])
                            : vector_take(arena, kept, copies.rows, copies.count);
  }
  if (self->spec.kind != GENERATE_COPIES) {
    add_elements(self, copies, columns + self->spec.kept_count);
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
