/* All that the rest of the engine knows of GPUs: it offers a pipeline, and may get an operator.
 *
 * A device takes a whole row group, from compressed pages to the totals of its groups, or none of
 * it. Whatever goes wrong there, the CPU's operators read that row group and the task's later ones,
 * so errors and their order are the CPU's. `gpu_note` in the execution then says why. */
#ifndef SERAC_GPU_GPU_H
#define SERAC_GPU_GPU_H

#include "exec/aggregate/aggregate.h"
#include "exec/join/join_spec.h"

typedef enum {
  GPU_FILTER,
  GPU_PROJECT,
  GPU_JOIN
} GpuStepKind;

/* What one operator between the scan and the aggregate does. */
typedef struct {
  GpuStepKind kind;
  ExprList expressions;  /* conditions, or columns */
  JoinSpec join;         /* with a shared table, its build keys, and no operators */
  SeracMetrics *metrics; /* which count the rows that it returns; may be NULL */
} GpuStep;

/* A partial aggregate over a scan. Nothing in it is copied. */
typedef struct {
  Operator *scan;
  const GpuStep *steps; /* the first takes all of the scan's columns, unfiltered */
  uint32_t step_count;
  Operator *input; /* the CPU's operators for the same steps, over `scan` */
  AggregateSpec aggregate;
} GpuPipeline;

/* The fields of the Gpu message in plan.proto. */
typedef struct {
  uint32_t input;
  uint64_t min_rows;
  uint32_t tasks;
} GpuOptions;

/* An operator that returns what the aggregate would, or NULL if no device could run the steps. */
Operator *gpu_aggregate_create(const GpuPipeline *pipeline, GpuOptions options);

/* Says what decompresses pages for a device. NULL until some task of this process has had one. */
const char *gpu_decompression_note(void);

#endif
