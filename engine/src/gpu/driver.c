#include "gpu/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "base/common.h"
#include "gpu/reason.h"
#include "parquet/format.h"

static const char *const CODEC_NAMES[] = {
    [CODEC_SNAPPY] = "Snappy", [CODEC_GZIP] = "Gzip", [CODEC_ZSTD] = "Zstd"};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static Driver driver;
static char failure[REASON_BYTES];
static Inflater inflaters[COUNT_OF(CODEC_NAMES)];

static void *find_call(void *library, const char *name) {
  void *call = dlsym(library, name);
  if (call == NULL) {
    reason_give(failure, "the CUDA driver lacks %s", name);
  }
  return call;
}

static void *find_inflater_call(void *library, const char *codec, const char *suffix) {
  char name[80];
  (void)snprintf(name, sizeof name, "nvcompBatched%sDecompress%s", codec, suffix);
  return dlsym(library, name);
}

static void load_inflaters(void) {
  void *library = dlopen("libnvcomp.so.5", RTLD_NOW);
  for (size_t i = 0; library != NULL && i < COUNT_OF(CODEC_NAMES); i++) {
    if (CODEC_NAMES[i] != NULL) {
      inflaters[i] = (Inflater){find_inflater_call(library, CODEC_NAMES[i], "GetTempSizeAsync"),
                                find_inflater_call(library, CODEC_NAMES[i], "Async")};
    }
  }
}

static void load(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == NULL) {
    reason_give(failure, "there is no CUDA driver (%s)", dlerror());
    return;
  }
#define FIND(name, ...) driver.name = find_call(library, #name);
  FOR_EACH_DRIVER_CALL(FIND)
  if (DRIVER_CALL(&driver, failure, cuInit, 0)) {
    load_inflaters();
  }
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

const Inflater *driver_inflater(uint32_t codec) {
  bool is_loaded = codec < COUNT_OF(inflaters) && inflaters[codec].measure != NULL &&
                   inflaters[codec].start != NULL;
  return is_loaded ? &inflaters[codec] : NULL;
}
