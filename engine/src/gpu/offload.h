/* Runs a pipeline on a device for as long as that works, and then on the CPU. One ordinary
 * aggregate takes the totals of the first and the rows of the second. */
#ifndef SERAC_GPU_OFFLOAD_H
#define SERAC_GPU_OFFLOAD_H

#include "gpu/device_slot.h"
#include "gpu/gpu.h"
#include "gpu/program.h"

/* How a task comes by a slot. */
typedef struct {
  /* Sets one for a task whose first row group has so many rows, or returns the reason not to. */
  const char *(*enter)(void *state, uint64_t row_count, DeviceSlot **slot);
  /* Gives up whatever `enter` took. It may be called at any time, and more than once. */
  void (*leave)(void *state);
  void *state;
} Door;

/* An operator that returns what the pipeline's aggregate would. */
Operator *offload_create(const GpuPipeline *pipeline, const Compiled *compiled, Door door);

#endif
