#include "exec/union.h"

#include "base/buffer.h"

typedef struct {
  Operator base;
  Operator **branches;
  uint32_t branch_count;
  uint32_t input;
  Buffer chunk;
  Operator *current; /* NULL before the first branch */
} Union;

static bool union_step(Operator *base, Batch *batch) {
  Union *self = (Union *)base;
  const Batch *rows = self->current == NULL ? NULL : operator_relay_columnar(base, self->current);
  if (rows != NULL) {
    *batch = *rows;
    return true;
  }
  if (base->failure != NULL || !buffer_read_chunk(&self->chunk, self->input)) {
    return false;
  }
  if (self->chunk.size != sizeof(uint32_t) || load32(self->chunk.data) >= self->branch_count) {
    context_raise(base->context, SERAC_ERROR_PLAN, "a union was given an unknown branch");
  }
  self->current = self->branches[load32(self->chunk.data)];
  *batch = (Batch){0};
  return true;
}

Operator *union_create(Operator **branches, uint32_t branch_count, uint32_t input) {
  const Operator *first = branches[0];
  Union *self = operator_create(first->execution, sizeof *self, first->schema, union_step);
  self->branches = branches;
  self->branch_count = branch_count;
  self->input = input;
  self->chunk.context = first->context;
  return &self->base;
}
