#include "exec/join/probe_order.h"

#include "exec/sort/sort.h"

/* The join's batches from the first one that has numbers on, and up to its failure. */
typedef struct {
  Operator base;
  Operator *join;
  const Batch *first;        /* NULL once it is returned */
  const SeracError *failure; /* the join's, which the sort must not see */
} Rest;

typedef struct {
  Operator base;
  Operator *join;
  const int64_t *failed_number;
  Rest *rest;
  Operator *sort; /* NULL until the join spills */
} ProbeOrder;

static bool rest_step(Operator *base, Batch *batch) {
  Rest *self = (Rest *)base;
  const Batch *next = self->first;
  self->first = NULL;
  if (next == NULL) {
    next = operator_relay(base, self->join);
    self->failure = base->failure;
    base->failure = NULL;
  }
  if (next != NULL) {
    *batch = *next;
  }
  return next != NULL;
}

static void start_sorting(ProbeOrder *self, const Batch *first) {
  static const SortOrder ascending = {0};
  Context *context = self->base.context;
  Schema schema = self->join->schema;
  self->rest = operator_create(self->base.execution, sizeof(Rest), schema, rest_step);
  self->rest->join = self->join;
  self->rest->first = first;
  Expr **key = CONTEXT_NEW(context, Expr *, 1);
  *key = expr_column(context, schema.types[schema.count - 1], schema.count - 1);
  self->sort = sort_create(&self->rest->base, (SortKeys){{key, 1}, &ascending}, SORT_NO_LIMIT);
}

/* The host sees one operator. */
static void take_metrics(ProbeOrder *self, const Operator *inner) {
  self->base.metrics->nanoseconds += inner->metrics->nanoseconds;
  self->base.metrics->spilled_bytes += inner->metrics->spilled_bytes;
  *inner->metrics = (SeracMetrics){0};
}

static int64_t last_number(const Batch *batch) {
  uint32_t last = batch->row_count - 1;
  return *(const int64_t *)vector_value(&batch->columns[batch->column_count - 1],
                                        batch->selection == NULL ? last : batch->selection[last]);
}

static bool next_sorted(ProbeOrder *self, Batch *batch) {
  const Batch *sorted = operator_next(self->sort);
  take_metrics(self, self->join);
  take_metrics(self, self->sort);
  *batch = sorted == NULL ? (Batch){0} : *sorted;
  while (batch->row_count > 0 && last_number(batch) > *self->failed_number) {
    batch->row_count--;
  }
  if (batch->row_count == 0) {
    self->base.failure = self->rest->failure;
    return false;
  }
  batch->column_count = self->base.schema.count;
  return true;
}

static bool probe_order_step(Operator *base, Batch *batch) {
  ProbeOrder *self = (ProbeOrder *)base;
  if (self->sort != NULL) {
    return next_sorted(self, batch);
  }
  const Batch *joined = operator_relay(base, self->join);
  take_metrics(self, self->join);
  if (joined == NULL) {
    return false;
  }
  if (!vector_is_null(&joined->columns[base->schema.count], 0)) {
    start_sorting(self, joined);
    return next_sorted(self, batch);
  }
  *batch = *joined;
  batch->column_count = base->schema.count;
  return true;
}

Operator *probe_order_create(Operator *join, const int64_t *failed_number) {
  Schema schema = {join->schema.types, join->schema.count - 1};
  ProbeOrder *self = operator_create(join->execution, sizeof *self, schema, probe_order_step);
  self->join = join;
  self->failed_number = failed_number;
  return &self->base;
}
