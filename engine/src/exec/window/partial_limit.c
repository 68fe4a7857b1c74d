/* Sorting all of a map task's rows to drop a few costs more than shuffling those few. So the rows
 * are sorted and limited a part at a time, in memory that is used again, and once a part has kept
 * most of its rows, the rest pass as they are. */
#include "exec/sort/sort.h"
#include "exec/window/window.h"
#include "vector/batch_bytes.h"

enum {
  PART_BYTES = 48 << 20,
  MOST_KEPT_PERCENT = 80
};

/* The input, as far as one part goes. */
typedef struct {
  Operator base;
  Operator *input;
  size_t bytes;
} Part;

typedef struct {
  Operator base;
  Operator *input;
  WindowSpec spec;
  SortKeys order;
  uint32_t limit;
  Operator *part;
  Operator *limited; /* the part's rows; NULL once rows pass */
} PartialLimit;

static bool part_step(Operator *base, Batch *batch) {
  Part *self = (Part *)base;
  const Batch *rows = self->bytes < PART_BYTES ? operator_next(self->input) : NULL;
  if (rows != NULL) {
    self->bytes += batch_bytes(rows, 0, rows->row_count);
    *batch = *rows;
  }
  return rows != NULL;
}

static void start_part(PartialLimit *self) {
  Part *part = operator_create(self->base.execution, sizeof *part, self->base.schema, part_step);
  part->input = self->input;
  self->part = &part->base;
  Operator *sorted = sort_create(self->part, self->order, SORT_NO_LIMIT);
  self->limited = group_limit_create(sorted, self->spec, self->limit);
}

static bool partial_limit_step(Operator *base, Batch *batch) {
  PartialLimit *self = (PartialLimit *)base;
  const Batch *rows =
      self->limited == NULL ? operator_next_columnar(self->input) : operator_next(self->limited);
  if (rows != NULL) {
    *batch = *rows;
    return true;
  }
  if (self->limited == NULL || self->input->finished) {
    return false;
  }
  if (self->limited->metrics->rows * 100 > self->part->metrics->rows * MOST_KEPT_PERCENT) {
    self->limited = NULL;
  } else {
    start_part(self);
  }
  *batch = (Batch){0};
  return true;
}

Operator *partial_limit_create(Operator *input, SortKeys order, WindowSpec spec, uint32_t limit) {
  PartialLimit *self =
      operator_create(input->execution, sizeof *self, input->schema, partial_limit_step);
  self->input = input;
  self->spec = spec;
  self->order = order;
  self->limit = limit;
  start_part(self);
  return &self->base;
}
