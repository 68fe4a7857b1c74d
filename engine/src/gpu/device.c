#include "gpu/device.h"

enum {
  MAX_DEVICES = 64
};

/* What NVIDIA's compiler made of kernels.cu. */
extern const unsigned long long serac_gpu_image[];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Device devices[MAX_DEVICES];

/* Another process may hold all of the memory for now, so a failure is not remembered. */
static bool load_kernels(Device *device, const Driver *driver, int ordinal, char *reason) {
#define NAME(name, Parameter) "serac_" #name,
  static const char *const names[] = {FOR_EACH_KERNEL(NAME, NAME)};
  int number = 0;
  Handle module = NULL;
  bool works =
      DRIVER_CALL(driver, reason, cuDeviceGet, &number, ordinal) &&
      DRIVER_CALL(driver, reason, cuDeviceGetAttribute, &device->multiprocessors,
                  CUDA_MULTIPROCESSOR_COUNT, number) &&
      DRIVER_CALL(driver, reason, cuDevicePrimaryCtxSetFlags_v2, number, CUDA_CONTEXT_BLOCKING) &&
      (device->context != NULL ||
       DRIVER_CALL(driver, reason, cuDevicePrimaryCtxRetain, &device->context, number)) &&
      DRIVER_CALL(driver, reason, cuCtxSetCurrent, device->context) &&
      DRIVER_CALL(driver, reason, cuModuleLoadData, &module, serac_gpu_image);
  for (size_t i = 0; works && i < KERNEL_COUNT; i++) {
    works = DRIVER_CALL(driver, reason, cuModuleGetFunction, &device->kernels[i], module, names[i]);
  }
  return works;
}

Device *device_open(uint32_t ordinal, char *reason) {
  const Driver *driver = driver_load(reason);
  if (driver == NULL || ordinal >= MAX_DEVICES) {
    reason_give(reason, "GPU %u is past the limit of %d", ordinal, MAX_DEVICES);
    return NULL;
  }
  Device *device = &devices[ordinal];
  pthread_mutex_lock(&lock);
  if (device->driver == NULL && load_kernels(device, driver, (int)ordinal, reason)) {
    device->driver = driver;
    pthread_mutex_init(&device->slots_lock, NULL);
    pthread_mutex_init(&device->check_lock, NULL);
    pthread_mutex_init(&device->tables_lock, NULL);
  }
  bool is_open = device->driver != NULL;
  pthread_mutex_unlock(&lock);
  return is_open ? device : NULL;
}
