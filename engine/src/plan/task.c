/* The public calls on plans and tasks. */
#include <stdlib.h>

#include "base/clock.h"
#include "exec/memory.h"
#include "plan/run.h"
#include "vector/arrow.h"
#include "vector/host_rows.h"

struct SeracTask {
  Run run;
  const Serac__Plan *plan;
  const SeracShared *const *shared; /* during open only */
  Operator *root;
  BlockWriter *writer; /* NULL if the plan has no partitioning */
  Arena exported;      /* the latest Arrow batch or rows */
};

/* One public call's arguments. */
typedef struct {
  SeracTask *task;
  const struct ArrowArray **batch;
  SeracBytes *rows;
  SeracBlock *block;
  const char *path;
  int64_t *sizes;
  int64_t bytes;
} Request;

SeracPlan *serac_plan_parse(SeracBytes message, SeracError *error) {
  SeracPlan *plan = malloc(sizeof *plan);
  if (plan == NULL) {
    return run_refuse(error, SERAC_ERROR_MEMORY, "out of memory: could not parse a plan");
  }
  plan->message = serac__plan__unpack(NULL, message.size, message.data);
  if (plan->message == NULL) {
    free(plan);
    return run_refuse(error, SERAC_ERROR_PLAN, "malformed plan: not a Plan message");
  }
  return plan;
}

void serac_plan_free(SeracPlan *plan) {
  if (plan != NULL) {
    serac__plan__free_unpacked(plan->message, NULL);
    free(plan);
  }
}

static void build_task(void *argument) {
  SeracTask *task = argument;
  Builder *builder = &task->run.builder;
  context_allow_overcommit(builder->context, task->plan->overcommit_bytes);
  SharedContent *contents = CONTEXT_NEW(builder->context, SharedContent, builder->shared_count);
  for (uint32_t i = 0; i < builder->shared_count; i++) {
    contents[i] = task->shared[i] == NULL ? (SharedContent){0} : task->shared[i]->content;
  }
  builder->shared = contents;
  task->root = run_build(&task->run, task->plan);
  if (task->plan->partitioning != NULL) {
    task->writer = build_block_writer(builder, task->plan->partitioning, task->root);
  }
}

SeracTask *serac_task_open(const SeracPlan *plan, const SeracHost *host,
                           const SeracShared *const *shared, uint32_t shared_count,
                           SeracError *error) {
  SeracTask *task = run_create(sizeof *task, host, error);
  if (task == NULL) {
    return NULL;
  }
  task->plan = plan->message;
  task->shared = shared;
  task->run.builder.shared_count = shared_count;
  task->exported.context = task->run.execution.context;
  if (!run_guarded(&task->run, build_task, task, error)) {
    serac_task_close(task);
    return NULL;
  }
  return task;
}

static int64_t grant_all(void *state, int64_t bytes) {
  (void)state;
  return bytes;
}

static void ignore_release(void *state, int64_t bytes) {
  (void)state, (void)bytes;
}

bool serac_plan_check(const SeracPlan *plan, SeracError *error) {
  static const SeracHost host = {.reserve = grant_all, .release = ignore_release};
  SeracTask *task = serac_task_open(plan, &host, NULL, 0, error);
  bool accepted = task != NULL;
  serac_task_close(task);
  return accepted;
}

static void export_batch(void *argument) {
  Request *request = argument;
  SeracTask *task = request->task;
  builder_require(&task->run.builder, task->writer == NULL, "no partitioning");
  const Batch *batch = operator_next_columnar(task->root);
  arena_reset(&task->exported);
  *request->batch = batch == NULL ? NULL : arrow_export(&task->exported, batch);
}

bool serac_task_next_batch(SeracTask *task, const struct ArrowArray **batch, SeracError *error) {
  return run_guarded(&task->run, export_batch, &(Request){.task = task, .batch = batch}, error);
}

static void export_rows(void *argument) {
  Request *request = argument;
  SeracTask *task = request->task;
  builder_require(&task->run.builder, task->writer == NULL, "no partitioning");
  const Batch *batch = operator_next(task->root);
  Arena *arena = &task->exported;
  arena_reset(arena);
  *request->rows = (SeracBytes){0};
  if (batch != NULL) {
    Vector *columns = ARENA_NEW(arena, Vector, batch->column_count);
    for (uint32_t i = 0; i < batch->column_count; i++) {
      columns[i] = batch_column(arena, batch, i);
    }
    *request->rows = host_rows_write(arena, columns, batch->column_count, batch->row_count);
  }
}

bool serac_task_next_rows(SeracTask *task, SeracBytes *rows, SeracError *error) {
  return run_guarded(&task->run, export_rows, &(Request){.task = task, .rows = rows}, error);
}

/* Runs the writer, and books to its slot whatever time its operators did not claim. */
static void write_blocks(void *argument) {
  Request *request = argument;
  SeracTask *task = request->task;
  const Builder *builder = &task->run.builder;
  builder_require(builder, task->writer != NULL && builder->metric_count > 0,
                  "a partitioning and its metric slot");
  int64_t untimed_before = clock_nanoseconds() - task->run.execution.timed_nanoseconds;
  if (request->block != NULL) {
    block_writer_next(task->writer, request->block);
  } else {
    block_writer_write_file(task->writer, request->path, request->sizes);
  }
  builder->metrics[0].nanoseconds +=
      clock_nanoseconds() - task->run.execution.timed_nanoseconds - untimed_before;
}

bool serac_task_next_block(SeracTask *task, SeracBlock *block, SeracError *error) {
  return run_guarded(&task->run, write_blocks, &(Request){.task = task, .block = block}, error);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the request
bool serac_task_write_blocks(SeracTask *task, const char *path, int64_t *sizes, SeracError *error) {
  Request request = {.task = task, .path = path, .sizes = sizes};
  return run_guarded(&task->run, write_blocks, &request, error);
}

uint64_t serac_task_checksum(const SeracTask *task) {
  return task->writer == NULL ? 0 : block_writer_checksum(task->writer);
}

static void give_back(void *argument) {
  const Request *request = argument;
  memory_give_back(&request->task->run.execution, request->bytes);
}

bool serac_task_give_back(SeracTask *task, int64_t bytes, SeracError *error) {
  Request request = {.task = task, .bytes = bytes};
  if (task->run.failed || run_guarded(&task->run, give_back, &request, error)) {
    return true;
  }
  serac_task_cancel(task); /* a call that is waiting for the host must not go on */
  return false;
}

const SeracMetrics *serac_task_metrics(const SeracTask *task, uint32_t *count) {
  *count = task->run.builder.metric_count;
  return task->run.builder.metrics;
}

int64_t serac_task_peak_bytes(const SeracTask *task) {
  return context_peak_bytes(task->run.execution.context);
}

int64_t serac_task_spilled_memory(const SeracTask *task) {
  return (int64_t)task->run.execution.spilled_memory_bytes;
}

const char *serac_task_gpu_note(const SeracTask *task) {
  return task->run.execution.gpu_note;
}

void serac_task_cancel(SeracTask *task) {
  context_cancel(task->run.execution.context);
}

void serac_task_close(SeracTask *task) {
  run_free((Run *)task);
}
