#include "gpu/driver.h"

#include <dlfcn.h>
#include <pthread.h>

#include "gpu/reason.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static Driver driver;
static char failure[REASON_BYTES];

static void *find_call(void *library, const char *name) {
  void *call = dlsym(library, name);
  if (call == NULL) {
    reason_give(failure, "the CUDA driver lacks %s", name);
  }
  return call;
}

static void load(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == NULL) {
    reason_give(failure, "there is no CUDA driver (%s)", dlerror());
    return;
  }
#define FIND(name, ...) driver.name = find_call(library, #name);
  FOR_EACH_DRIVER_CALL(FIND)
  (void)DRIVER_CALL(&driver, failure, cuInit, 0);
}

const Driver *driver_load(char *reason) {
  pthread_once(&once, load);
  if (failure[0] != '\0') {
    reason_give(reason, "%s", failure);
    return NULL;
  }
  return &driver;
}

bool driver_succeeded(int result, const char *call, char *reason) {
  const char *name = NULL;
  if (result == CUDA_OUT_OF_MEMORY) {
    reason_give(reason, "the GPU is out of memory");
  } else if (result != 0) {
    driver.cuGetErrorName(result, &name);
    reason_give(reason, "%s failed with %s", call, name == NULL ? "an unknown error" : name);
  }
  return result == 0;
}
