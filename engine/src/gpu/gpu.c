/* Decides whether a task may use a device, and which. */
#include "gpu/gpu.h"

#include "base/buffer.h"
#include "gpu/compile.h"
#include "gpu/device_address.h"
#include "gpu/nvcomp.h"
#include "gpu/offload.h"
#include "gpu/self_check.h"

typedef struct {
  Context *context;
  GpuOptions options;
  DeviceSlot *slot; /* once it is taken */
  char reason[REASON_BYTES];
} Admission;

static const char *decompression_note;

/* Returns false, with a reason, unless the host has assigned a device that exists. */
static bool read_ordinal(Admission *admission, uint32_t *ordinal) {
  Buffer chunk = {.context = admission->context};
  bool is_found = false;
  if (buffer_read_chunk(&chunk, admission->options.input)) {
    *(char *)buffer_extend(&chunk, 1) = '\0';
    is_found = device_address_resolve((const char *)chunk.data, ordinal, admission->reason);
  } else {
    reason_give(admission->reason, "no GPU is assigned to the task");
  }
  buffer_release(&chunk);
  return is_found;
}

static const char *enter(void *state, uint64_t row_count, DeviceSlot **slot) {
  Admission *admission = state;
  uint32_t ordinal = 0;
  if (row_count < admission->options.min_rows) {
    return "the first row group is too small to repay a transfer";
  }
  if (!read_ordinal(admission, &ordinal)) {
    return admission->reason;
  }
  Device *device = device_open(ordinal, admission->reason);
  admission->slot =
      device == NULL ? NULL : slot_take(device, admission->options.tasks, admission->reason);
  if (admission->slot == NULL || !self_check_passes(admission->slot, admission->reason)) {
    return admission->reason;
  }
  __atomic_store_n(&decompression_note, nvcomp_note(), __ATOMIC_RELEASE);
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

const char *gpu_decompression_note(void) {
  return __atomic_load_n(&decompression_note, __ATOMIC_ACQUIRE);
}
