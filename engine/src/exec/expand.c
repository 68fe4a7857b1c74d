#include "exec/expand.h"

#include "exec/copies.h"
#include "vector/batch_bytes.h"

typedef struct {
  Operator base;
  Operator *input;
  ExpandSpec spec;
  const Batch *batch;   /* without keeps_order, as is the next */
  uint32_t next_choice; /* zero when the batch is used up */
  uint64_t *counts;     /* with keeps_order, as is the next: choice_count for each row */
  PendingCopies pending;
  uint32_t most_copies; /* in one batch */
} Expand;

static const Vector *chosen(const ExpandSpec *spec, const Batch *batch, uint32_t choice,
                            uint32_t column) {
  return &batch->columns[spec->columns[(size_t)choice * spec->width + column]];
}

static bool step_by_choice(Operator *base, Batch *batch) {
  Expand *self = (Expand *)base;
  if (self->next_choice == 0) {
    self->batch = operator_relay(base, self->input);
    if (self->batch == NULL) {
      return false;
    }
  }
  Vector *columns = ARENA_NEW(&base->scratch, Vector, self->spec.width);
  for (uint32_t i = 0; i < self->spec.width; i++) {
    columns[i] = *chosen(&self->spec, self->batch, self->next_choice, i);
  }
  *batch = (Batch){columns, self->spec.width, self->batch->row_count, self->batch->selection};
  self->next_choice = (self->next_choice + 1) % self->spec.choice_count;
  return true;
}

/* One output column, whose copies each take their value from their own choice. */
static Vector interleave(Expand *self, Copies copies, uint32_t column) {
  Arena *arena = &self->base.scratch;
  const Batch *input = self->pending.batch;
  const Vector *first = chosen(&self->spec, input, 0, column);
  Storage storage = first->storage;
  bool is_shared = true;
  for (uint32_t i = 1; i < self->spec.choice_count; i++) {
    const Vector *other = chosen(&self->spec, input, i, column);
    is_shared &= other == first;
    storage = other->storage == STORAGE_INT128 ? STORAGE_INT128 : storage;
  }
  if (is_shared) {
    return vector_take(arena, first, copies.rows, copies.count);
  }
  size_t width = storage_width(storage);
  uint8_t *values = ARENA_NEW(arena, uint8_t, width * copies.count);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, copies.count);
  for (uint32_t i = 0; i < copies.count; i++) {
    const Vector *source = chosen(&self->spec, input, copies.ordinals[i], column);
    const void *value = vector_value(source, copies.rows[i]);
    nulls[i] = vector_is_null(source, copies.rows[i]);
    /* Copies of a size that the compiler knows are no calls. */
    if (source->storage != storage) {
      ((Int128 *)values)[i] = *(const int64_t *)value;
    } else if (width == sizeof(uint64_t)) {
      memcpy(values + width * i, value, sizeof(uint64_t));
    } else if (width == sizeof(StringView)) {
      memcpy(values + width * i, value, sizeof(StringView));
    } else {
      memcpy(values + width * i, value, width);
    }
  }
  return (Vector){.type = first->type,
                  .storage = storage,
                  .values = values,
                  .nulls = memchr(nulls, 1, copies.count) == NULL ? NULL : nulls};
}

static bool step_by_row(Operator *base, Batch *batch) {
  Expand *self = (Expand *)base;
  if (copies_are_done(&self->pending)) {
    const Batch *input = operator_relay(base, self->input);
    if (input == NULL) {
      return false;
    }
    self->counts =
        context_reallocate(base->context, self->counts, sizeof(uint64_t) * input->row_count);
    for (uint32_t i = 0; i < input->row_count; i++) {
      self->counts[i] = self->spec.choice_count;
    }
    self->pending = copies_start(input, self->counts);
  }
  Copies copies = copies_next(&self->pending, &base->scratch, self->most_copies);
  Vector *columns = ARENA_NEW(&base->scratch, Vector, self->spec.width);
  for (uint32_t i = 0; i < self->spec.width; i++) {
    columns[i] = interleave(self, copies, i);
  }
  *batch = (Batch){columns, self->spec.width, copies.count, NULL};
  return true;
}

Operator *expand_create(Operator *input, ExpandSpec spec) {
  Type *types = CONTEXT_NEW(input->context, Type, spec.width);
  for (uint32_t i = 0; i < spec.width; i++) {
    types[i] = input->schema.types[spec.columns[i]];
  }
  Expand *self =
      operator_create(input->execution, sizeof *self, (Schema){types, spec.width},
                      spec.keeps_order && spec.choice_count > 1 ? step_by_row : step_by_choice);
  self->input = input;
  self->spec = spec;
  self->most_copies = schema_rows_within(self->base.schema, input->execution->batch_rows);
  return &self->base;
}
