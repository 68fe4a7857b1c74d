/* The native methods of io.serac.core.Engine: serac.h, with errors as exceptions. */
#include <stdlib.h>
#include <string.h>

#include "gpu/gpu.h"
#include "jni/java_host.h"

#define ENGINE(name) JNICALL Java_io_serac_core_Engine_##name
#define ENGINE_PARAMETERS JNIEnv *env, __attribute__((unused)) jclass type

/* What Java holds for a task or a shared object. */
typedef struct {
  JavaHost host;
  SeracTask *task;
  SeracShared *shared;
} Handle;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *machine, __attribute__((unused)) void *reserved) {
  JNIEnv *env = NULL;
  bool loaded = (*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) == JNI_OK && //
                java_host_load(env);
  return loaded ? JNI_VERSION_1_8 : JNI_ERR;
}

static jobjectArray java_operands(JNIEnv *env, const SeracError *error) {
  jclass bytes = (*env)->FindClass(env, "[B");
  jobjectArray operands =
      bytes == NULL ? NULL : (*env)->NewObjectArray(env, (jsize)error->operand_count, bytes, NULL);
  for (uint32_t i = 0; operands != NULL && i < error->operand_count; i++) {
    if (error->operands[i].data != NULL) {
      jbyteArray operand = java_bytes(env, error->operands[i]);
      if (operand == NULL) {
        return NULL;
      }
      (*env)->SetObjectArrayElement(env, operands, (jsize)i, operand);
    }
  }
  return operands;
}

void java_throw(JNIEnv *env, const SeracError *error) {
  SeracBytes text = {(const uint8_t *)error->message, strlen(error->message)};
  jbyteArray message = (*env)->ExceptionCheck(env) ? NULL : java_bytes(env, text);
  jobjectArray operands = message == NULL ? NULL : java_operands(env, error);
  jclass type = operands == NULL ? NULL : (*env)->FindClass(env, "io/serac/core/EngineException");
  jmethodID create = type == NULL ? NULL : (*env)->GetMethodID(env, type, "<init>", "(I[BI[[B)V");
  jobject exception = create == NULL
                          ? NULL
                          : (*env)->NewObject(env, type, create, (jint)error->kind, message,
                                              (jint)error->host_expression, operands);
  if (exception != NULL) {
    (*env)->Throw(env, exception);
  }
}

/* Allocates zeroed memory, or throws and returns NULL. */
static void *allocate(JNIEnv *env, size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (memory == NULL) {
    java_throw(env, &JAVA_NO_MEMORY);
  }
  return memory;
}

SeracBytes java_copy_bytes(JNIEnv *env, jbyteArray array) {
  jsize size = (*env)->GetArrayLength(env, array);
  jbyte *copy = allocate(env, (size_t)size, 1);
  if (copy != NULL) {
    (*env)->GetByteArrayRegion(env, array, 0, size, copy);
  }
  return (SeracBytes){(const uint8_t *)copy, (size_t)size};
}

static Handle *handle_create(JNIEnv *env, jobject host) {
  Handle *handle = allocate(env, 1, sizeof *handle);
  if (handle != NULL) {
    java_host_init(&handle->host, env, host);
  }
  return handle;
}

static Handle *handle_enter(JNIEnv *env, jlong address) {
  Handle *handle = java_pointer(address);
  handle->host.env = env;
  return handle;
}

static void handle_free(Handle *handle) {
  serac_task_close(handle->task);
  serac_shared_free(handle->shared);
  java_host_release(&handle->host);
  free(handle);
}

/* Returns the handle, or with an error throws, frees it and returns zero. */
static jlong handle_finish(Handle *handle, const SeracError *error) {
  if (error == NULL) {
    return (jlong)(intptr_t)handle;
  }
  java_throw(handle->host.env, error);
  handle_free(handle);
  return 0;
}

JNIEXPORT jlong ENGINE(parsePlan)(ENGINE_PARAMETERS, jbyteArray message) {
  SeracBytes bytes = java_copy_bytes(env, message);
  SeracError error = JAVA_NO_MEMORY;
  SeracPlan *plan = bytes.data == NULL ? NULL : serac_plan_parse(bytes, &error);
  free((void *)bytes.data);
  if (plan == NULL) {
    java_throw(env, &error);
  }
  return (jlong)(intptr_t)plan;
}

JNIEXPORT void ENGINE(checkPlan)(ENGINE_PARAMETERS, jlong plan) {
  SeracError error;
  if (!serac_plan_check(java_pointer(plan), &error)) {
    java_throw(env, &error);
  }
}

JNIEXPORT void ENGINE(freePlan)(__attribute__((unused)) ENGINE_PARAMETERS, jlong plan) {
  serac_plan_free(java_pointer(plan));
}

JNIEXPORT void ENGINE(keepSpareMemory)(__attribute__((unused)) ENGINE_PARAMETERS, jlong bytes) {
  serac_keep_spare_memory(bytes);
}

JNIEXPORT void ENGINE(limitCache)(__attribute__((unused)) ENGINE_PARAMETERS, jlong bytes) {
  serac_limit_cache(bytes);
}

JNIEXPORT jlong ENGINE(buildShared)(ENGINE_PARAMETERS, jbyteArray message, jobject host) {
  Handle *handle = handle_create(env, host);
  if (handle == NULL) {
    return 0;
  }
  SeracBytes bytes = java_copy_bytes(env, message);
  SeracError error = JAVA_NO_MEMORY;
  if (bytes.data != NULL) {
    handle->shared = serac_shared_open(bytes, &handle->host.callbacks, &error);
  }
  free((void *)bytes.data);
  bool built = handle->shared != NULL && serac_shared_build(handle->shared, &error);
  return handle_finish(handle, built ? NULL : &error);
}

JNIEXPORT jlong ENGINE(openTask)(ENGINE_PARAMETERS, jlong plan, jobject host, jlongArray shared) {
  Handle *handle = handle_create(env, host);
  if (handle == NULL) {
    return 0;
  }
  jsize count = (*env)->GetArrayLength(env, shared);
  const SeracShared **objects = allocate(env, (size_t)count, sizeof(const SeracShared *));
  SeracError error = JAVA_NO_MEMORY;
  if (objects != NULL) {
    for (jsize i = 0; i < count; i++) {
      jlong address = 0;
      (*env)->GetLongArrayRegion(env, shared, i, 1, &address);
      objects[i] = address == 0 ? NULL : ((const Handle *)java_pointer(address))->shared;
    }
    handle->task = serac_task_open(java_pointer(plan), &handle->host.callbacks, objects,
                                   (uint32_t)count, &error);
  }
  free(objects);
  return handle_finish(handle, handle->task != NULL ? NULL : &error);
}

JNIEXPORT jlong ENGINE(nextBatch)(ENGINE_PARAMETERS, jlong task) {
  const struct ArrowArray *batch = NULL;
  SeracError error;
  if (!serac_task_next_batch(handle_enter(env, task)->task, &batch, &error)) {
    java_throw(env, &error);
  }
  return (jlong)(intptr_t)batch;
}

JNIEXPORT jbyteArray ENGINE(nextRows)(ENGINE_PARAMETERS, jlong task) {
  SeracBytes rows = {0};
  SeracError error;
  if (!serac_task_next_rows(handle_enter(env, task)->task, &rows, &error)) {
    java_throw(env, &error);
  }
  return (*env)->ExceptionCheck(env) || rows.size == 0 ? NULL : java_bytes(env, rows);
}

JNIEXPORT jbyteArray ENGINE(copy)(ENGINE_PARAMETERS, jlong address, jint size) {
  return java_bytes(env, (SeracBytes){java_pointer(address), (size_t)size});
}

JNIEXPORT jbyteArray ENGINE(nextBlock)(ENGINE_PARAMETERS, jlong task, jintArray partition) {
  SeracBlock block = {0};
  SeracError error;
  if (!serac_task_next_block(handle_enter(env, task)->task, &block, &error)) {
    java_throw(env, &error);
  }
  if ((*env)->ExceptionCheck(env) || block.bytes.size == 0) {
    return NULL;
  }
  (*env)->SetIntArrayRegion(env, partition, 0, 1, &(jint){(jint)block.partition});
  return java_bytes(env, block.bytes);
}

JNIEXPORT void ENGINE(writeBlocks)(ENGINE_PARAMETERS, jlong task, jbyteArray path,
                                   jlongArray sizes) {
  jsize count = (*env)->GetArrayLength(env, sizes);
  char *name = (char *)java_copy_bytes(env, path).data;
  int64_t *written = name == NULL ? NULL : allocate(env, (size_t)count, sizeof *written);
  SeracError error = JAVA_NO_MEMORY;
  if (written == NULL ||
      !serac_task_write_blocks(handle_enter(env, task)->task, name, written, &error)) {
    java_throw(env, &error);
  } else if (!(*env)->ExceptionCheck(env)) {
    (*env)->SetLongArrayRegion(env, sizes, 0, count, written);
  }
  free(written);
  free(name);
}

JNIEXPORT jlong ENGINE(checksum)(ENGINE_PARAMETERS, jlong task) {
  return (jlong)serac_task_checksum(handle_enter(env, task)->task);
}

JNIEXPORT void ENGINE(giveBack)(ENGINE_PARAMETERS, jlong task, jlong bytes) {
  SeracError error;
  if (!serac_task_give_back(handle_enter(env, task)->task, bytes, &error)) {
    java_throw(env, &error);
  }
}

JNIEXPORT jlongArray ENGINE(metrics)(ENGINE_PARAMETERS, jlong task) {
  uint32_t slots = 0;
  const SeracMetrics *metrics = serac_task_metrics(handle_enter(env, task)->task, &slots);
  jsize count = (jsize)(slots * sizeof *metrics / sizeof(jlong));
  jlongArray values = (*env)->NewLongArray(env, count);
  if (values != NULL) {
    (*env)->SetLongArrayRegion(env, values, 0, count, (const jlong *)metrics);
  }
  return values;
}

JNIEXPORT jstring ENGINE(metricName)(ENGINE_PARAMETERS, jint place) {
  const char *name = serac_metric_name((uint32_t)place);
  return name == NULL ? NULL : (*env)->NewStringUTF(env, name);
}

JNIEXPORT jlong ENGINE(peakBytes)(ENGINE_PARAMETERS, jlong task) {
  return serac_task_peak_bytes(handle_enter(env, task)->task);
}

JNIEXPORT jlong ENGINE(spilledMemory)(ENGINE_PARAMETERS, jlong task) {
  return serac_task_spilled_memory(handle_enter(env, task)->task);
}

JNIEXPORT jstring ENGINE(gpuNote)(ENGINE_PARAMETERS, jlong task) {
  const char *note = serac_task_gpu_note(handle_enter(env, task)->task);
  return note == NULL ? NULL : (*env)->NewStringUTF(env, note);
}

JNIEXPORT jstring ENGINE(gpuDecompression)(ENGINE_PARAMETERS) {
  const char *note = gpu_decompression_note();
  return note == NULL ? NULL : (*env)->NewStringUTF(env, note);
}

JNIEXPORT void ENGINE(cancel)(__attribute__((unused)) ENGINE_PARAMETERS, jlong task) {
  serac_task_cancel(((const Handle *)java_pointer(task))->task);
}

JNIEXPORT void ENGINE(close)(ENGINE_PARAMETERS, jlong handle) {
  handle_free(handle_enter(env, handle));
}
