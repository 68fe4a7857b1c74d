/* The native methods of io.serac.core.NativeStream: serac_stream.h, with errors as exceptions. One
 * that a callback throws stays pending while the engine unwinds. */
#include <stdlib.h>

#include "jni/java_host.h"
#include "serac_stream.h"

#define STREAM(name) JNICALL Java_io_serac_core_NativeStream_##name
#define STREAM_PARAMETERS JNIEnv *env, __attribute__((unused)) jclass type

typedef struct {
  SeracStreamHost callbacks;
  SeracStream *stream;
  JNIEnv *env;  /* of the call at hand, as is the next */
  jobject host; /* a NativeStream.Host */
  jmethodID emit;
  jmethodID defer;
  jmethodID load;
  jmethodID store;
  uint8_t *loaded; /* the latest reply to `load` */
} Handle;

static bool pass_bytes(Handle *handle, jmethodID method, SeracBytes bytes, jint count) {
  JNIEnv *env = handle->env;
  jbyteArray array = java_bytes(env, bytes);
  if (array != NULL) {
    (*env)->CallVoidMethod(env, handle->host, method, array, count);
    (*env)->DeleteLocalRef(env, array);
  }
  return !(*env)->ExceptionCheck(env);
}

static bool emit(void *state, SeracBytes rows, uint32_t count) {
  return pass_bytes(state, ((Handle *)state)->emit, rows, (jint)count);
}

static bool defer(void *state, SeracBytes row) {
  return pass_bytes(state, ((Handle *)state)->defer, row, 0);
}

static bool store(void *state, SeracBytes changes) {
  return pass_bytes(state, ((Handle *)state)->store, changes, 0);
}

static bool load(void *state, uint32_t which, SeracBytes key, SeracBytes subkey, size_t most_bytes,
                 SeracBytes *entries) {
  Handle *handle = state;
  JNIEnv *env = handle->env;
  jbyteArray java_key = java_bytes(env, key);
  jbyteArray java_subkey = java_key == NULL || subkey.data == NULL ? NULL : java_bytes(env, subkey);
  jint most = (jint)(most_bytes < INT32_MAX / 2 ? most_bytes : INT32_MAX / 2);
  jbyteArray reply = (*env)->ExceptionCheck(env)
                         ? NULL
                         : (*env)->CallObjectMethod(env, handle->host, handle->load, (jint)which,
                                                    java_key, java_subkey, most);
  *entries = reply == NULL ? (SeracBytes){0} : java_copy_bytes(env, reply);
  free(handle->loaded);
  handle->loaded = (uint8_t *)entries->data;
  (*env)->DeleteLocalRef(env, reply);
  (*env)->DeleteLocalRef(env, java_subkey);
  (*env)->DeleteLocalRef(env, java_key);
  return !(*env)->ExceptionCheck(env);
}

static bool find_methods(JNIEnv *env, Handle *handle) {
  jclass type = (*env)->FindClass(env, "io/serac/core/NativeStream$Host");
  handle->emit = type == NULL ? NULL : (*env)->GetMethodID(env, type, "emit", "([BI)V");
  handle->defer = handle->emit == NULL ? NULL : (*env)->GetMethodID(env, type, "defer", "([B)V");
  handle->store = handle->defer == NULL ? NULL : (*env)->GetMethodID(env, type, "store", "([B)V");
  handle->load =
      handle->store == NULL ? NULL : (*env)->GetMethodID(env, type, "load", "(I[B[BI)[B");
  return handle->load != NULL;
}

JNIEXPORT jlong STREAM(open)(STREAM_PARAMETERS, jbyteArray message) {
  Handle *handle = calloc(1, sizeof *handle);
  SeracError error = JAVA_NO_MEMORY;
  if (handle != NULL && find_methods(env, handle)) {
    handle->callbacks = (SeracStreamHost){handle, emit, defer, load, store};
    SeracBytes bytes = java_copy_bytes(env, message);
    handle->stream =
        bytes.data == NULL ? NULL : serac_stream_open(bytes, &handle->callbacks, &error);
    free((void *)bytes.data);
  }
  if (handle == NULL || handle->stream == NULL) {
    free(handle);
    java_throw(env, &error);
    return 0;
  }
  return (jlong)(intptr_t)handle;
}

static SeracStream *enter(JNIEnv *env, jlong address, jobject host) {
  Handle *handle = java_pointer(address);
  handle->env = env;
  handle->host = host;
  return handle->stream;
}

static bool give_rows(JNIEnv *env, SeracStream *stream, jbyteArray rows, jint offset, jint size,
                      SeracError *error) {
  uint8_t *input = serac_stream_input(stream, (size_t)size, error);
  if (input != NULL) {
    (*env)->GetByteArrayRegion(env, rows, offset, size, (jbyte *)input);
  }
  return input != NULL && !(*env)->ExceptionCheck(env);
}

JNIEXPORT jint STREAM(process)(STREAM_PARAMETERS, jlong address, jobject host, jint input,
                               jbyteArray rows, jint offset, jint size) {
  SeracStream *stream = enter(env, address, host);
  SeracError error;
  uint32_t done = 0;
  if (!give_rows(env, stream, rows, offset, size, &error) ||
      !serac_stream_process(stream, (uint32_t)input, &done, &error)) {
    java_throw(env, &error);
  }
  return (jint)done;
}

JNIEXPORT void STREAM(fire)(STREAM_PARAMETERS, jlong address, jobject host, jlong window_end,
                            jbyteArray keys, jint size) {
  SeracStream *stream = enter(env, address, host);
  SeracError error;
  if (!give_rows(env, stream, keys, 0, size, &error) ||
      !serac_stream_fire(stream, window_end, &error)) {
    java_throw(env, &error);
  }
}

JNIEXPORT void STREAM(advance)(STREAM_PARAMETERS, jlong address, jobject host, jlong watermark) {
  SeracError error;
  if (!serac_stream_advance(enter(env, address, host), watermark, &error)) {
    java_throw(env, &error);
  }
}

JNIEXPORT void STREAM(save)(STREAM_PARAMETERS, jlong address, jobject host, jboolean forget) {
  SeracError error;
  if (!serac_stream_save(enter(env, address, host), forget, &error)) {
    java_throw(env, &error);
  }
}

JNIEXPORT jlong STREAM(lateRows)(STREAM_PARAMETERS, jlong address) {
  return serac_stream_late_rows(enter(env, address, NULL));
}

JNIEXPORT jlong STREAM(heldBytes)(STREAM_PARAMETERS, jlong address) {
  return serac_stream_held_bytes(enter(env, address, NULL));
}

JNIEXPORT void STREAM(close)(__attribute__((unused)) STREAM_PARAMETERS, jlong address) {
  Handle *handle = java_pointer(address);
  serac_stream_close(handle->stream);
  free(handle->loaded);
  free(handle);
}

/* Pins arrays, in order, until one cannot be. Returns how many. */
static int pin(JNIEnv *env, const jarray *arrays, void **contents, int count) {
  for (int i = 0; i < count; i++) {
    contents[i] = (*env)->GetPrimitiveArrayCritical(env, arrays[i], NULL);
    if (contents[i] == NULL) {
      return i;
    }
  }
  return count;
}

static void unpin(JNIEnv *env, const jarray *arrays, void **contents, int count) {
  while (count-- > 0) {
    (*env)->ReleasePrimitiveArrayCritical(env, arrays[count], contents[count], 0);
  }
}

JNIEXPORT jbyteArray STREAM(route)(STREAM_PARAMETERS, jbyteArray shape, jintArray keys,
                                   jint key_groups, jbyteArray rows, jint offset, jint size,
                                   jintArray totals) {
  SeracRouting routing = {.shape.size = (size_t)(*env)->GetArrayLength(env, shape),
                          .key_count = (uint32_t)(*env)->GetArrayLength(env, keys),
                          .key_groups = (uint32_t)key_groups,
                          .channels = (uint32_t)(*env)->GetArrayLength(env, totals) / 2};
  jbyteArray routed = (*env)->NewByteArray(env, size);
  const jarray arrays[] = {shape, keys, rows, routed, totals};
  void *contents[5];
  int pinned = routed == NULL ? 0 : pin(env, arrays, contents, 5);
  SeracError error = JAVA_NO_MEMORY;
  bool succeeded = pinned == 5;
  if (succeeded) {
    routing.shape.data = contents[0];
    routing.keys = contents[1];
    SeracBytes bytes = {(const uint8_t *)contents[2] + offset, (size_t)size};
    succeeded = serac_stream_route(&routing, bytes, contents[3], contents[4], &error);
  }
  unpin(env, arrays, contents, pinned);
  if (!succeeded) {
    java_throw(env, &error);
  }
  return routed;
}

JNIEXPORT jboolean STREAM(canHold)(STREAM_PARAMETERS, jbyteArray shape, jlong batch) {
  SeracBytes slots = java_copy_bytes(env, shape);
  bool can_hold = slots.data != NULL && serac_stream_can_hold(slots, java_pointer(batch));
  free((void *)slots.data);
  return can_hold;
}

JNIEXPORT jbyteArray STREAM(encode)(STREAM_PARAMETERS, jbyteArray shape, jlong address, jint first,
                                    jint most_bytes, jintArray row_count) {
  const struct ArrowArray *batch = java_pointer(address);
  SeracBytes slots = java_copy_bytes(env, shape);
  if (slots.data == NULL) {
    return NULL;
  }
  size_t size = 0;
  uint32_t count = serac_stream_measure(slots, batch, (uint32_t)first, (size_t)most_bytes, &size);
  (*env)->SetIntArrayRegion(env, row_count, 0, 1, &(jint){(jint)count});
  jbyteArray rows = size > INT32_MAX ? NULL : (*env)->NewByteArray(env, (jsize)size);
  void *destination = NULL;
  if (rows != NULL && pin(env, &rows, &destination, 1) == 1) {
    serac_stream_encode(slots, batch, (uint32_t)first, count, destination);
    unpin(env, &rows, &destination, 1);
  } else {
    java_throw(env, &JAVA_NO_MEMORY);
  }
  free((void *)slots.data);
  return rows;
}
