#include "exec/merge/row_ids.h"

#include "base/buffer.h"

typedef struct {
  Operator base;
  Operator *input;
  uint32_t start;
  bool has_started;
  uint64_t next;
} RowIds;

static const Type ID_TYPE = {.kind = TYPE_LONG};

static bool row_ids_step(Operator *base, Batch *batch) {
  RowIds *self = (RowIds *)base;
  const Batch *input = operator_relay(base, self->input);
  if (input == NULL) {
    return false;
  }
  if (!self->has_started) {
    self->next = input_read_number(base->context, self->start, "the first row id");
    self->has_started = true;
  }
  uint32_t count = input->row_count;
  uint32_t extent = input->selection == NULL ? count : input->selection[count - 1] + 1;
  uint64_t *ids = arena_allocate_zeroed(&base->scratch, sizeof *ids * extent);
  for (uint32_t i = 0; i < count; i++) {
    ids[input->selection == NULL ? i : input->selection[i]] = self->next + i;
  }
  self->next += count;
  Vector *columns = ARENA_NEW(&base->scratch, Vector, base->schema.count);
  for (uint32_t i = 0; i < input->column_count; i++) {
    columns[i] = input->columns[i];
  }
  columns[input->column_count] = vector_flat(ID_TYPE, ids, NULL);
  *batch = (Batch){columns, base->schema.count, count, input->selection};
  return true;
}

Operator *row_ids_create(Operator *input, uint32_t start) {
  uint32_t width = input->schema.count + 1;
  Type *types = CONTEXT_NEW(input->context, Type, width);
  for (uint32_t i = 0; i < width; i++) {
    types[i] = i < input->schema.count ? input->schema.types[i] : ID_TYPE;
  }
  RowIds *self =
      operator_create(input->execution, sizeof *self, (Schema){types, width}, row_ids_step);
  self->input = input;
  self->start = start;
  return &self->base;
}
