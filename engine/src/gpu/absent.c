/* Stands in for this folder in a build without NVIDIA's compiler. */
#include "gpu/gpu.h"

Operator *gpu_aggregate_create(const GpuPipeline *pipeline, GpuOptions options) {
  (void)options;
  pipeline->scan->execution->gpu_note = "this build of Serac has no GPU back end";
  return NULL;
}

const char *gpu_decompression_note(void) {
  return NULL;
}
