/* NVIDIA's driver, loaded when first wanted, so that nothing needs it to build or to start. */
#ifndef SERAC_GPU_DRIVER_H
#define SERAC_GPU_DRIVER_H

#include <stddef.h>

#include "gpu/kernels/layout.h"

/* One of the driver's contexts, modules, functions, streams or events. */
typedef struct Opaque *Handle;

enum {
  CUDA_OUT_OF_MEMORY = 2,
  CUDA_MULTIPROCESSOR_COUNT = 16,
  CUDA_STREAM_NON_BLOCKING = 1,
  /* Without these two, a thread that waits for the device spins on its core. */
  CUDA_CONTEXT_BLOCKING = 4,
  CUDA_EVENT_BLOCKING = 1,
  CUDA_EVENT_UNTIMED = 2,
  CUDA_UUID_BYTES = 16
};

/* The driver's calls, by their symbols. Each returns zero or an error's number. */
#define FOR_EACH_DRIVER_CALL(CALL)                                                                 \
  CALL(cuInit, unsigned flags)                                                                     \
  CALL(cuGetErrorName, int error, const char **name)                                               \
  CALL(cuDeviceGet, int *device, int ordinal)                                                      \
  CALL(cuDeviceGetCount, int *count)                                                               \
  CALL(cuDeviceGetUuid_v2, uint8_t *uuid, int device)                                              \
  CALL(cuDevicePrimaryCtxSetFlags_v2, int device, unsigned flags)                                  \
  CALL(cuDeviceGetAttribute, int *value, int attribute, int device)                                \
  CALL(cuDevicePrimaryCtxRetain, Handle *context, int device)                                      \
  CALL(cuCtxSetCurrent, Handle context)                                                            \
  CALL(cuModuleLoadData, Handle *module, const void *image)                                        \
  CALL(cuModuleGetFunction, Handle *function, Handle module, const char *name)                     \
  CALL(cuMemAlloc_v2, Address *address, size_t size)                                               \
  CALL(cuMemFree_v2, Address address)                                                              \
  CALL(cuMemHostAlloc, void **memory, size_t size, unsigned flags)                                 \
  CALL(cuMemcpyHtoDAsync_v2, Address target, const void *source, size_t size, Handle stream)       \
  CALL(cuMemcpyDtoHAsync_v2, void *target, Address source, size_t size, Handle stream)             \
  CALL(cuMemsetD8Async, Address target, unsigned char value, size_t size, Handle stream)           \
  CALL(cuStreamCreate, Handle *stream, unsigned flags)                                             \
  CALL(cuStreamSynchronize, Handle stream)                                                         \
  CALL(cuStreamWaitEvent, Handle stream, Handle event, unsigned flags)                             \
  CALL(cuEventCreate, Handle *event, unsigned flags)                                               \
  CALL(cuEventRecord, Handle event, Handle stream)                                                 \
  CALL(cuEventSynchronize, Handle event)                                                           \
  CALL(cuLaunchKernel, Handle function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,     \
       unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,            \
       Handle stream, void **parameters, void **extra)

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
  FOR_EACH_DRIVER_CALL(DECLARE)
#undef DECLARE
} Driver;

/* The driver, or NULL with a reason. */
const Driver *driver_load(char *reason);

/* Whether a call's result is success. If not, gives a reason that names the call and the error. */
bool driver_succeeded(int result, const char *call, char *reason);

/* Makes a call, unless there already is a reason. Returns whether there still is none. */
#define DRIVER_CALL(driver, reason, call, ...)                                                     \
  ((reason)[0] == '\0' && driver_succeeded((driver)->call(__VA_ARGS__), #call, reason))

#endif
