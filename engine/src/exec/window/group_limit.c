#include "exec/window/boundaries.h"
#include "exec/window/window.h"

typedef struct {
  Operator base;
  Operator *input;
  Boundaries partitions;
  Boundaries peers;
  Ranking ranking;
  uint32_t limit;
  uint64_t row_number; /* of the latest row */
  uint64_t rank;       /* likewise, by the ranking */
} GroupLimit;

static bool group_limit_step(Operator *base, Batch *batch) {
  GroupLimit *self = (GroupLimit *)base;
  const Batch *input = operator_next(self->input);
  if (input == NULL) {
    return false;
  }
  Arena *arena = &base->scratch;
  const uint8_t *opens = boundaries_find(&self->partitions, arena, input, NULL);
  const uint8_t *changes =
      self->ranking == RANKING_ROW_NUMBER
          ? memset(arena_allocate(arena, input->row_count), 1, input->row_count)
          : boundaries_find(&self->peers, arena, input, opens);
  uint32_t *kept = ARENA_NEW(arena, uint32_t, input->row_count);
  uint32_t count = 0;
  uint64_t row_number = self->row_number;
  uint64_t rank = self->rank;
  bool is_dense = self->ranking == RANKING_DENSE_RANK;
  for (uint32_t i = 0; i < input->row_count; i++) {
    uint64_t continues = (uint64_t)opens[i] - 1;
    row_number = (row_number & continues) + 1;
    uint64_t next = is_dense ? (rank & continues) + 1 : row_number;
    rank = changes[i] ? next : rank;
    kept[count] = input->selection == NULL ? i : input->selection[i];
    count += rank <= self->limit;
  }
  self->row_number = row_number;
  self->rank = rank;
  *batch = (Batch){input->columns, input->column_count, count, kept};
  return true;
}

Operator *group_limit_create(Operator *input, WindowSpec spec, uint32_t limit) {
  GroupLimit *self =
      operator_create(input->execution, sizeof *self, input->schema, group_limit_step);
  self->input = input;
  self->ranking = spec.functions[0].ranking;
  self->limit = limit;
  boundaries_init(&self->partitions, input->context, spec.partition_keys);
  boundaries_init(&self->peers, input->context, spec.order_keys.expressions);
  return &self->base;
}
