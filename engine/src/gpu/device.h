/* A GPU with the kernels loaded. It stays open as long as the process. */
#ifndef SERAC_GPU_DEVICE_H
#define SERAC_GPU_DEVICE_H

#include <pthread.h>

#include "gpu/driver.h"
#include "gpu/kernels/list.h"
#include "gpu/reason.h"

typedef enum {
#define NUMBER(name, Parameter) KERNEL_##name,
  FOR_EACH_KERNEL(NUMBER, NUMBER)
#undef NUMBER
  KERNEL_COUNT
} DeviceKernel;

typedef struct {
  const Driver *driver;
  Handle context;
  Handle kernels[KERNEL_COUNT];
  int multiprocessors;

  uint32_t taken_slots; /* and the list, under their lock */
  struct DeviceSlot *free_slots;
  pthread_mutex_t slots_lock;

  pthread_mutex_t check_lock; /* for the next two */
  bool passed_check;
  char failure[REASON_BYTES]; /* which rules the device out for good */

  pthread_mutex_t tables_lock;
  struct SharedTable *tables;
} Device;

/* The device with one of CUDA's numbers, or NULL with a reason. */
Device *device_open(uint32_t ordinal, char *reason);

#endif
