#include "exec/window/sessions.h"

#include "exec/window/boundaries.h"
#include "vector/integers.h"

typedef struct {
  Operator base;
  Operator *input;
  Boundaries keys;
  uint32_t start;
  uint32_t end;
  int64_t number;     /* of the latest session */
  int64_t latest_end; /* of its windows */
} Sessions;

static const Type NUMBER_TYPE = {.kind = TYPE_LONG};

static const int64_t *times_of(Arena *arena, const Batch *batch, uint32_t column) {
  Vector live = batch_column(arena, batch, column);
  return vector_integers(arena, &live, batch->row_count).values;
}

static bool sessions_step(Operator *base, Batch *batch) {
  Sessions *self = (Sessions *)base;
  const Batch *input = operator_relay(base, self->input);
  if (input == NULL) {
    return false;
  }
  Arena *arena = &base->scratch;
  const uint8_t *has_new_keys = boundaries_find(&self->keys, arena, input, NULL);
  const int64_t *starts = times_of(arena, input, self->start);
  const int64_t *ends = times_of(arena, input, self->end);
  int64_t *numbers = arena_allocate_zeroed(arena, sizeof *numbers * batch_extent(input));
  int64_t number = self->number;
  int64_t end = self->latest_end;
  for (uint32_t i = 0; i < input->row_count; i++) {
    bool is_first = has_new_keys[i] | (starts[i] > end);
    end = is_first ? ends[i] : MAX(end, ends[i]);
    number += is_first;
    numbers[batch_position(input, i)] = number;
  }
  self->number = number;
  self->latest_end = end;
  Vector *columns = ARENA_NEW(arena, Vector, base->schema.count);
  memcpy(columns, input->columns, sizeof *columns * input->column_count);
  columns[input->column_count] = vector_flat(NUMBER_TYPE, numbers, NULL);
  *batch = (Batch){columns, base->schema.count, input->row_count, input->selection};
  return true;
}

Operator *sessions_create(Operator *input, ExprList keys, uint32_t start, uint32_t end) {
  uint32_t width = input->schema.count;
  Type *types = CONTEXT_NEW(input->context, Type, width + 1);
  memcpy(types, input->schema.types, sizeof *types * width);
  types[width] = NUMBER_TYPE;
  Sessions *self =
      operator_create(input->execution, sizeof *self, (Schema){types, width + 1}, sessions_step);
  self->input = input;
  self->start = start;
  self->end = end;
  boundaries_init(&self->keys, input->context, keys);
  return &self->base;
}
