#include "gpu/offload.h"

#include "base/clock.h"
#include "exec/cut.h"
#include "exec/row_wise.h"
#include "gpu/job.h"
#include "gpu/tables.h"
#include "gpu/totals.h"

typedef struct {
  Operator base;
  Operator *scan;
  Operator *rest; /* the CPU's rows, from wherever the scan stands */
  const Compiled *compiled;
  Door door;
  bool is_on_cpu;
  DeviceSlot *slot;
  TableHold tables;
  ChunkSender *sender;
  ScanRowGroup group;
  Job job;
  Totals totals;
  char reason[REASON_BYTES];
} Offload;

static void leave_device(void *argument) {
  Offload *self = argument;
  if (self->slot != NULL) {
    slot_reset(self->slot);
    tables_let_go(&self->tables, self->slot->device);
    self->slot = NULL;
  }
  self->door.leave(self->door.state);
}

static void run_row_group(void *argument) {
  Offload *self = argument;
  slot_reset(self->slot);
  if (self->compiled->join_count > 0 && self->tables.held[0] == NULL) {
    tables_hold(&self->tables, self->slot, self->base.context, self->compiled, &self->job);
  }
  job_start(&self->job, self->slot, self->sender, &self->base.scratch, self->compiled, self->group);
  totals_fetch(&self->totals, self->slot, &self->job);
}

static void count_rows(const Offload *self, int64_t nanoseconds) {
  const Status *status = &self->totals.status;
  SeracMetrics *metrics = self->scan->metrics;
  metrics->gpu_rows += self->job.row_count;
  metrics->nanoseconds += nanoseconds;
  for (uint32_t i = 0; i < self->compiled->tally_count; i++) {
    self->compiled->tallies[i]->rows += (int64_t)status->tallies[i];
  }
}

/* Returns the reason if the device did not take the row group. The CPU may well pass over a page
 * that is damaged, and needs less memory, so neither is an error yet. */
static const char *offer_row_group(Offload *self) {
  Context *context = self->base.context;
  int64_t start = clock_nanoseconds();
  if (self->slot == NULL) {
    uint64_t rows = (uint64_t)self->group.file->row_group.row_count;
    const char *reason = self->door.enter(self->door.state, rows, &self->slot);
    if (reason != NULL) {
      return reason;
    }
  }
  if (!context_try(context, run_row_group, self)) {
    SeracErrorKind kind = context_error(context)->kind;
    if (kind != SERAC_ERROR_FILE && kind != SERAC_ERROR_MEMORY) {
      context_raise_again(context);
    }
    return kind == SERAC_ERROR_FILE ? "a page could not be read" : "the task is short of memory";
  }
  if (!slot_works(self->slot)) {
    return self->slot->failure;
  }
  count_rows(self, clock_nanoseconds() - start);
  return NULL;
}

/* The change is for good, since sums must go on in the order of the rows. */
static void move_to_cpu(Offload *self, const char *reason) {
  if (reason != NULL) {
    reason_give(self->reason, "%s", reason);
    self->base.execution->gpu_note = self->reason;
  }
  leave_device(self);
  chunk_sender_release(self->sender);
  arena_release(&self->totals.arena);
  self->is_on_cpu = true;
}

static bool offload_step(Operator *base, Batch *batch) {
  Offload *self = (Offload *)base;
  if (self->is_on_cpu) {
    const Batch *rows = operator_next(self->rest);
    *batch = rows == NULL ? (Batch){0} : *rows;
    return rows != NULL;
  }
  if (!totals_next(&self->totals, &base->scratch, base->execution->batch_rows, batch)) {
    *batch = (Batch){0};
    bool has_more = scan_next_row_group(self->scan, &self->group);
    const char *reason = has_more ? offer_row_group(self) : NULL;
    if (!has_more || reason != NULL) {
      move_to_cpu(self, reason);
    }
  }
  return true;
}

static Expr *unary_call(Context *context, const char *name, Type type, Expr *argument) {
  return expr_call(context, name, type, (ExprList){&argument, 1}, EVAL_LEGACY, 0);
}

/* An aggregate function's total for a single row. */
static Expr *total_of_row(Context *context, const AggregateCall *aggregate) {
  static const int64_t ONE = 1;
  Expr *argument = aggregate->argument;
  if (argument == NULL) {
    return expr_literal(context, aggregate->type, (SeracBytes){(const uint8_t *)&ONE, sizeof ONE});
  }
  if (aggregate->function == AGGREGATE_COUNT) {
    argument = unary_call(context, "is_not_null", (Type){.kind = TYPE_BOOLEAN}, argument);
  }
  bool has_type = argument->type.kind == aggregate->type.kind &&
                  argument->type.precision == aggregate->type.precision;
  return has_type ? argument : unary_call(context, "cast", aggregate->type, argument);
}

/* Returns the aggregate of totals, and fills in what it takes from each of the CPU's rows. */
static AggregateSpec aggregate_of_totals(Context *context, AggregateSpec spec, Expr **totals) {
  Expr **keys = CONTEXT_NEW(context, Expr *, spec.keys.count);
  for (uint32_t i = 0; i < spec.keys.count; i++) {
    totals[i] = spec.keys.items[i];
    keys[i] = expr_column(context, totals[i]->type, i);
  }
  AggregateCall *aggregates = CONTEXT_NEW(context, AggregateCall, spec.aggregate_count);
  for (uint32_t i = 0; i < spec.aggregate_count; i++) {
    uint32_t column = spec.keys.count + i;
    totals[column] = total_of_row(context, &spec.aggregates[i]);
    aggregates[i] = spec.aggregates[i];
    aggregates[i].argument = expr_column(context, aggregates[i].type, column);
    if (aggregates[i].function == AGGREGATE_COUNT) {
      aggregates[i].function = AGGREGATE_SUM;
    }
  }
  spec.keys.items = keys;
  spec.aggregates = aggregates;
  return spec;
}

Operator *offload_create(const GpuPipeline *pipeline, const Compiled *compiled, Door door) {
  Context *context = pipeline->scan->context;
  uint32_t width = pipeline->aggregate.keys.count + pipeline->aggregate.aggregate_count;
  Expr **totals = CONTEXT_NEW(context, Expr *, width);
  AggregateSpec spec = aggregate_of_totals(context, pipeline->aggregate, totals);
  Operator *rest = project_create(pipeline->input, (ExprList){totals, width});
  Offload *self = operator_create(rest->execution, sizeof *self, rest->schema, offload_step);
  self->scan = pipeline->scan;
  self->rest = rest;
  self->compiled = compiled;
  self->door = door;
  self->sender = chunk_sender_create(context);
  self->job.program = compiled->program;
  self->totals =
      (Totals){.arena.context = context, .spec = &pipeline->aggregate, .schema = self->base.schema};
  context_defer(context, leave_device, self);
  return aggregate_create(cut_create(&self->base), spec);
}
