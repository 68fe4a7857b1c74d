/* Decides whether a task may use a device, and which. */
#include "gpu/gpu.h"

#include "base/buffer.h"
#include "gpu/compile.h"
#include "gpu/offload.h"
#include "gpu/self_check.h"

typedef struct {
  Context *context;
  GpuOptions options;
  DeviceSlot *slot; /* once it is taken */
  char reason[REASON_BYTES];
} Admission;

/* Returns false if the host has assigned none. */
static bool read_ordinal(const Admission *admission, uint32_t *ordinal) {
  Buffer chunk = {.context = admission->context};
  bool is_assigned = buffer_read_chunk(&chunk, admission->options.input) && chunk.size == 4;
  *ordinal = is_assigned ? load32(chunk.data) : 0;
  buffer_release(&chunk);
  return is_assigned;
}

static const char *enter(void *state, uint64_t row_count, DeviceSlot **slot) {
  Admission *admission = state;
  uint32_t ordinal = 0;
  if (row_count < admission->options.min_rows) {
    return "the first row group is too small to repay a transfer";
  }
  if (!read_ordinal(admission, &ordinal)) {
    return "no GPU is assigned to the task";
  }
  Device *device = device_open(ordinal, admission->reason);
  admission->slot =
      device == NULL ? NULL : slot_take(device, admission->options.tasks, admission->reason);
  if (admission->slot == NULL || !self_check_passes(admission->slot, admission->reason)) {
    return admission->reason;
  }
  *slot = admission->slot;
  return NULL;
}

static void leave(void *state) {
  Admission *admission = state;
  slot_leave(admission->slot);
  admission->slot = NULL;
}

Operator *gpu_aggregate_create(const GpuPipeline *pipeline, GpuOptions options) {
  Execution *execution = pipeline->scan->execution;
  const Compiled *compiled = compile_pipeline(pipeline);
  if (compiled->refusal[0] != '\0') {
    execution->gpu_note = compiled->refusal;
    return NULL;
  }
  Admission *admission = CONTEXT_NEW(execution->context, Admission, 1);
  *admission = (Admission){.context = execution->context, .options = options};
  return offload_create(pipeline, compiled, (Door){enter, leave, admission});
}
