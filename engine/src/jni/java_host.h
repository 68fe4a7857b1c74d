/* A SeracHost whose callbacks are the methods of an io.serac.core.Host. An exception that one of
 * them throws stays pending while the engine unwinds, and so reaches the caller unchanged. */
#ifndef SERAC_JNI_JAVA_HOST_H
#define SERAC_JNI_JAVA_HOST_H

#include <jni.h>

#include "serac.h"

typedef struct {
  SeracHost callbacks;
  JNIEnv *env;      /* of the calling thread: set before each call into the engine */
  jobject object;   /* a global reference */
  jbyteArray chunk; /* a local reference, between next_chunk and copy_chunk */
} JavaHost;

/* Looks up the interface's methods, once. Returns false with an exception pending. */
bool java_host_load(JNIEnv *env);

/* Wraps an object. The struct must not move afterwards. */
void java_host_init(JavaHost *host, JNIEnv *env, jobject object);

/* Lets go of the object. */
void java_host_release(JavaHost *host);

/* A copy of some bytes, or NULL with an exception pending. */
jbyteArray java_bytes(JNIEnv *env, SeracBytes bytes);

/* A copy for the caller to free, with a zero after it. The data is NULL if that threw. */
SeracBytes java_copy_bytes(JNIEnv *env, jbyteArray array);

static inline void *java_pointer(jlong address) {
  return (void *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static const SeracError JAVA_NO_MEMORY = {.kind = SERAC_ERROR_MEMORY, .message = "out of memory"};

/* Throws an EngineException, unless the host's own exception is already on its way. */
void java_throw(JNIEnv *env, const SeracError *error);

#endif
