#include "plan/run.h"

#include <stdio.h>
#include <stdlib.h>

void *run_refuse(SeracError *error, SeracErrorKind kind, const char *message) {
  *error = (SeracError){.kind = kind};
  (void)snprintf(error->message, sizeof error->message, "%s", message);
  return NULL;
}

void *run_create(size_t size, const SeracHost *host, SeracError *error) {
  Run *run = calloc(1, size);
  Context *context = run == NULL ? NULL : context_create(host);
  if (context == NULL) {
    free(run);
    return run_refuse(error, SERAC_ERROR_MEMORY, "out of memory: could not start a task");
  }
  run->execution.context = context;
  run->builder = (Builder){.execution = &run->execution, .context = context};
  return run;
}

void run_free(Run *run) {
  if (run != NULL) {
    context_destroy(run->execution.context);
    free(run);
  }
}

Operator *run_build(Run *run, const Serac__Plan *plan) {
  static const Serac__TableOptions defaults = SERAC__TABLE_OPTIONS__INIT;
  const Serac__TableOptions *tables = plan->tables == NULL ? &defaults : plan->tables;
  Builder *builder = &run->builder;
  builder_require(builder, plan->batch_rows >= 1 && plan->batch_rows <= 65536,
                  "batches of 1 to 65,536 rows");
  run->execution.batch_rows = plan->batch_rows;
  run->execution.spill_threshold = plan->spill_threshold;
  run->execution.tables = (TableOptions){tables->dense_keys, tables->packed_keys, tables->prefetch,
                                         tables->partitioning};
  builder->metrics = CONTEXT_NEW(builder->context, SeracMetrics, plan->metric_slots);
  builder->metric_count = plan->metric_slots;
  builder->subexpressions = CONTEXT_NEW(builder->context, Subexpression, plan->n_subexpressions);
  builder->subexpression_count = (uint32_t)plan->n_subexpressions;
  for (size_t i = 0; i < plan->n_subexpressions; i++) {
    builder->subexpressions[i].message = plan->subexpressions[i];
  }
  builder->gpu = plan->gpu;
  return build_operator(builder, plan->root);
}

bool run_guarded(Run *run, void (*body)(void *), void *argument, SeracError *error) {
  if (!run->failed && !context_try(run->execution.context, body, argument)) {
    run->failed = true;
  }
  if (run->failed) {
    *error = *context_error(run->execution.context);
  }
  return !run->failed;
}
