/* A libcuda.so.1 that runs the kernels' source on the CPU.
 *
 * A stream does its work only when something waits for it, so a missing wait, or a pinned buffer
 * that is refilled too soon, gives wrong answers here too. Misuse aborts. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/driver.h"
#include "gpu/kernels/decode.h"
#include "gpu/kernels/list.h"
#include "gpu/kernels/rows.h"
#include "gpu/kernels/snappy.h"
#include "stand_in.h"

enum {
  INVALID_DEVICE = 101,
  UNKNOWN_ERROR = 999,
  FATBIN_MAGIC = (int)0xBA55ED50
};

typedef struct Stream Stream;

/* An event: a stream that has done so many things. */
typedef struct {
  Stream *stream;
  uint64_t count;
} Point;

typedef struct Work {
  struct Work *next;
  void (*run)(const struct Work *work);
  void *target;
  const void *source;
  size_t size;
  Point awaited;
  uint32_t blocks;
  uint32_t threads;
  _Alignas(8) char parameter[sizeof(Table)];
} Work;

struct Stream {
  Stream *next;
  Work *first;
  Work *last;
  uint64_t queued;
  uint64_t done;
};

typedef struct Allocation {
  struct Allocation *next;
  Address start;
  size_t size;
} Allocation;

typedef struct {
  const char *name;
  void (*run)(const Work *work);
  size_t parameter_size;
} Entry;

StandIn stand_in;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Stream *streams;
static Allocation *allocations;
static int contexts[STAND_IN_DEVICES]; /* their flags */
static _Thread_local Handle current;

static void require(bool condition, const char *expected) {
  if (!condition) {
    (void)fprintf(stderr, "the CUDA stand-in expected %s\n", expected);
    abort();
  }
}

static void *zeroed(size_t size) {
  void *memory = calloc(1, size);
  require(memory != NULL, "memory");
  return memory;
}

/* Takes the lock, unless this is the call to fail. */
static bool enter(void) {
  require(current != NULL, "a current context");
  pthread_mutex_lock(&lock);
  bool fails = stand_in.calls_until_failure > 0 && --stand_in.calls_until_failure == 0;
  if (fails) {
    pthread_mutex_unlock(&lock);
  }
  return !fails;
}

static int leave(int result) {
  pthread_mutex_unlock(&lock);
  return result;
}

static void reach(Point point) {
  Stream *stream = point.stream;
  while (stream != NULL && stream->done < point.count) {
    Work *work = stream->first;
    work->run(work);
    stream->first = work->next;
    stream->done++;
    free(work);
  }
}

static int enqueue(Handle handle, Work work) {
  Stream *stream = (Stream *)handle;
  Work *copy = zeroed(sizeof *copy);
  *copy = work;
  *(stream->first == NULL ? &stream->first : &stream->last->next) = copy;
  stream->last = copy;
  stream->queued++;
  return leave(0);
}

static void *on_device(Address address, size_t size) {
  const Allocation *found = allocations;
  while (found != NULL && (address < found->start || address + size > found->start + found->size)) {
    found = found->next;
  }
  require(found != NULL, "a range inside one allocation");
  return AT(void, address);
}

static void run_copy(const Work *work) {
  memcpy(work->target, work->source, work->size);
}

static void run_zeroing(const Work *work) {
  memset(work->target, 0, work->size);
}

static void run_wait(const Work *work) {
  reach(work->awaited);
}

/* Last first, since a device keeps no order. */
#define WARP_WISE(name, Parameter)                                                                 \
  static void run_##name(const Work *work) {                                                       \
    require(work->threads == LANES, "one warp to a block");                                        \
    for (uint32_t i = work->blocks; i > 0; i--) {                                                  \
      name(*(const Parameter *)work->parameter, i - 1);                                            \
    }                                                                                              \
  }
#define THREAD_WISE(name, Parameter)                                                               \
  static void run_##name(const Work *work) {                                                       \
    for (uint32_t i = work->blocks * work->threads; i > 0; i--) {                                  \
      name(*(const Parameter *)work->parameter, i - 1, work->blocks * work->threads);              \
    }                                                                                              \
  }
FOR_EACH_KERNEL(WARP_WISE, THREAD_WISE)

static void run_miscounting(const Work *work) {
  const Job *job = AT(const Job, *(const Address *)work->parameter);
  run_finish_groups(work);
  group_record(job, 0)[1 + job->program.key_count]++;
}

#define ENTRY(name, Parameter) {"serac_" #name, run_##name, sizeof(Parameter)},
static const Entry ENTRIES[] = {FOR_EACH_KERNEL(ENTRY, ENTRY)};

#define DECLARE(name, ...) int name(__VA_ARGS__);
FOR_EACH_DRIVER_CALL(DECLARE)

int cuInit(unsigned flags) {
  require(flags == 0, "no flags");
  return 0;
}

int cuGetErrorName(int error, const char **name) {
  *name = error == INVALID_DEVICE ? "CUDA_ERROR_INVALID_DEVICE" : "CUDA_ERROR_UNKNOWN";
  return 0;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return ordinal < STAND_IN_DEVICES ? 0 : INVALID_DEVICE;
}

int cuDeviceGetCount(int *count) {
  *count = STAND_IN_DEVICES;
  return 0;
}

int cuDeviceGetUuid_v2(uint8_t *uuid, int device) {
  memset(uuid, 0xAB, CUDA_UUID_BYTES);
  uuid[CUDA_UUID_BYTES - 1] = (uint8_t)device;
  return 0;
}

int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) {
  contexts[device] = (int)flags;
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  require(attribute == CUDA_MULTIPROCESSOR_COUNT && device < STAND_IN_DEVICES, "a known attribute");
  *value = 1;
  return 0;
}

int cuDevicePrimaryCtxRetain(Handle *context, int device) {
  require(contexts[device] == CUDA_CONTEXT_BLOCKING, "a context whose waits do not spin");
  *context = (Handle)&contexts[device];
  return 0;
}

int cuCtxSetCurrent(Handle context) {
  current = context;
  __atomic_store_n(&stand_in.latest_device, (int)((int *)context - contexts), __ATOMIC_RELAXED);
  return 0;
}

int cuModuleLoadData(Handle *module, const void *image) {
  require(*(const int *)image == FATBIN_MAGIC, "what NVIDIA's compiler makes");
  *module = current;
  return enter() ? leave(0) : UNKNOWN_ERROR;
}

int cuModuleGetFunction(Handle *function, Handle module, const char *name) {
  *function = NULL;
  for (size_t i = 0; i < sizeof ENTRIES / sizeof *ENTRIES; i++) {
    *function = strcmp(ENTRIES[i].name, name) == 0 ? (Handle)&ENTRIES[i] : *function;
  }
  require(module != NULL && *function != NULL, "a kernel's name");
  return 0;
}

int cuMemAlloc_v2(Address *address, size_t size) {
  if (!enter()) {
    return CUDA_OUT_OF_MEMORY;
  }
  if (stand_in.most_bytes > 0 && stand_in.held_bytes + size > stand_in.most_bytes) {
    return leave(CUDA_OUT_OF_MEMORY);
  }
  *address = (Address)memset(zeroed(size), 0xA5, size);
  Allocation *allocation = zeroed(sizeof *allocation);
  *allocation = (Allocation){allocations, *address, size};
  allocations = allocation;
  stand_in.held_bytes += size;
  return leave(0);
}

int cuMemFree_v2(Address address) {
  pthread_mutex_lock(&lock);
  for (Stream *stream = streams; stream != NULL; stream = stream->next) {
    reach((Point){stream, stream->queued});
  }
  Allocation **link = &allocations;
  while (*link != NULL && (*link)->start != address) {
    link = &(*link)->next;
  }
  Allocation *found = *link;
  require(found != NULL, "an allocation to free");
  *link = found->next;
  stand_in.held_bytes -= found->size;
  free(AT(void, address));
  free(found);
  return leave(0);
}

int cuMemHostAlloc(void **memory, size_t size, unsigned flags) {
  require(flags == 0, "no flags");
  if (!enter()) {
    return CUDA_OUT_OF_MEMORY;
  }
  *memory = zeroed(size);
  return leave(0);
}

int cuMemcpyHtoDAsync_v2(Address target, const void *source, size_t size, Handle stream) {
  return !enter() ? UNKNOWN_ERROR
                  : enqueue(stream, (Work){.run = run_copy,
                                           .target = on_device(target, size),
                                           .source = source,
                                           .size = size});
}

int cuMemcpyDtoHAsync_v2(void *target, Address source, size_t size, Handle stream) {
  return !enter() ? UNKNOWN_ERROR
                  : enqueue(stream, (Work){.run = run_copy,
                                           .target = target,
                                           .source = on_device(source, size),
                                           .size = size});
}

int cuMemsetD8Async(Address target, unsigned char value, size_t size, Handle stream) {
  require(value == 0, "zeros");
  return !enter()
             ? UNKNOWN_ERROR
             : enqueue(stream,
                       (Work){.run = run_zeroing, .target = on_device(target, size), .size = size});
}

int cuStreamCreate(Handle *stream, unsigned flags) {
  require(flags == CUDA_STREAM_NON_BLOCKING, "a stream that does not block");
  if (!enter()) {
    return UNKNOWN_ERROR;
  }
  Stream *created = zeroed(sizeof *created);
  created->next = streams;
  streams = created;
  *stream = (Handle)created;
  return leave(0);
}

/* A wait that fails has still ended the stream's work. */
int cuStreamSynchronize(Handle stream) {
  pthread_mutex_lock(&lock);
  reach((Point){(Stream *)stream, ((Stream *)stream)->queued});
  pthread_mutex_unlock(&lock);
  return enter() ? leave(0) : UNKNOWN_ERROR;
}

int cuStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
  require(flags == 0, "no flags");
  return enter() ? enqueue(stream, (Work){.run = run_wait, .awaited = *(Point *)event})
                 : UNKNOWN_ERROR;
}

int cuEventCreate(Handle *event, unsigned flags) {
  require(flags == (CUDA_EVENT_UNTIMED | CUDA_EVENT_BLOCKING), "an untimed event that blocks");
  if (!enter()) {
    return UNKNOWN_ERROR;
  }
  *event = zeroed(sizeof(Point));
  return leave(0);
}

int cuEventRecord(Handle event, Handle stream) {
  if (!enter()) {
    return UNKNOWN_ERROR;
  }
  *(Point *)event = (Point){(Stream *)stream, ((Stream *)stream)->queued};
  return leave(0);
}

int cuEventSynchronize(Handle event) {
  if (!enter()) {
    return UNKNOWN_ERROR;
  }
  reach(*(Point *)event);
  return leave(0);
}

int cuLaunchKernel(Handle function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                   Handle stream, void **parameters, void **extra) {
  require(blocks > 0 && blocks_y * blocks_z * threads_y * threads_z == 1 && shared_bytes == 0 &&
              extra == NULL,
          "a launch in one dimension");
  if (!enter()) {
    return UNKNOWN_ERROR;
  }
  const Entry *entry = (const Entry *)function;
  bool miscounts = stand_in.miscounts && entry->run == run_finish_groups;
  Work work = {
      .run = miscounts ? run_miscounting : entry->run, .blocks = blocks, .threads = threads};
  memcpy(work.parameter, parameters[0], entry->parameter_size);
  stand_in.snappy_pages += entry->run == run_inflate_snappy ? blocks : 0;
  return enqueue(stream, work);
}
