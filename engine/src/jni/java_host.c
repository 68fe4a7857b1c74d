#include "jni/java_host.h"

#include <string.h>

/* A ByteBuffer holds less than 2 GiB, so longer reads go in pieces. */
static const size_t LONGEST_READ = 1 << 30;

static struct {
  jmethodID reserve;
  jmethodID release;
  jmethodID borrow;
  jmethodID repay;
  jmethodID grow_cache;
  jmethodID next_chunk;
  jmethodID file_size;
  jmethodID file_read;
  jmethodID evaluate;
  jmethodID maths;
  jmethodID print_real;
  jmethodID file_request_size;
  jmethodID file_fetch;
  jmethodID file_drop;
  jmethodID file_close;
  jmethodID spill_write;
  jmethodID spill_read;
  jmethodID spill_remove;
  jmethodID output_open;
  jmethodID output_write;
  jmethodID output_close;
} methods;

static jmethodID find_method(JNIEnv *env, jclass type, const char *name, const char *signature) {
  return (*env)->ExceptionCheck(env) ? NULL : (*env)->GetMethodID(env, type, name, signature);
}

bool java_host_load(JNIEnv *env) {
  jclass type = (*env)->FindClass(env, "io/serac/core/Host");
  methods.reserve = find_method(env, type, "reserve", "(J)J");
  methods.release = find_method(env, type, "release", "(J)V");
  methods.borrow = find_method(env, type, "borrow", "(J)Z");
  methods.repay = find_method(env, type, "repay", "(J)V");
  methods.grow_cache = find_method(env, type, "growCache", "(J)V");
  methods.next_chunk = find_method(env, type, "nextChunk", "(I)[B");
  methods.file_size = find_method(env, type, "fileSize", "([B)J");
  methods.file_read = find_method(env, type, "fileRead", "([BJLjava/nio/ByteBuffer;)Z");
  methods.evaluate = find_method(env, type, "evaluate", "(I[B)[B");
  methods.maths = find_method(env, type, "maths", "(ILjava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)V");
  methods.print_real = find_method(env, type, "printReal", "(DZ)Ljava/lang/String;");
  methods.file_request_size = find_method(env, type, "fileRequestSize", "([B)J");
  methods.file_fetch = find_method(env, type, "fileFetch", "([BJI)Z");
  methods.file_drop = find_method(env, type, "fileDrop", "([BJI)V");
  methods.file_close = find_method(env, type, "fileClose", "([B)V");
  methods.spill_write = find_method(env, type, "spillWrite", "(ILjava/nio/ByteBuffer;)V");
  methods.spill_read = find_method(env, type, "spillRead", "(IJLjava/nio/ByteBuffer;)V");
  methods.spill_remove = find_method(env, type, "spillRemove", "(I)V");
  methods.output_open = find_method(env, type, "outputOpen", "(ILjava/nio/ByteBuffer;)V");
  methods.output_write = find_method(env, type, "outputWrite", "(ILjava/nio/ByteBuffer;)V");
  methods.output_close = find_method(env, type, "outputClose", "(ILjava/nio/ByteBuffer;)V");
  return !(*env)->ExceptionCheck(env);
}

jbyteArray java_bytes(JNIEnv *env, SeracBytes bytes) {
  jbyteArray array = (*env)->NewByteArray(env, (jsize)bytes.size);
  if (array != NULL) {
    (*env)->SetByteArrayRegion(env, array, 0, (jsize)bytes.size, (const jbyte *)bytes.data);
  }
  return array;
}

static bool is_clear(const JavaHost *host) {
  return !(*host->env)->ExceptionCheck(host->env);
}

static int64_t reserve(void *state, int64_t bytes) {
  JavaHost *host = state;
  if (!is_clear(host)) {
    return -1;
  }
  jlong granted = (*host->env)->CallLongMethod(host->env, host->object, methods.reserve, bytes);
  return is_clear(host) ? granted : -1;
}

/* This must happen even while an exception is pending. */
static void give_back(const JavaHost *host, jmethodID method, int64_t bytes) {
  JNIEnv *env = host->env;
  jthrowable pending = (*env)->ExceptionOccurred(env);
  (*env)->ExceptionClear(env);
  (*env)->CallVoidMethod(env, host->object, method, bytes);
  if (is_clear(host) && pending != NULL) {
    (*env)->Throw(env, pending);
  }
}

static void release(void *state, int64_t bytes) {
  give_back(state, methods.release, bytes);
}

static bool borrow(void *state, int64_t bytes) {
  JavaHost *host = state;
  if (bytes < 0) {
    give_back(host, methods.repay, -bytes);
    return true;
  }
  return is_clear(host) &&
         (*host->env)->CallBooleanMethod(host->env, host->object, methods.borrow, bytes) &&
         is_clear(host);
}

static bool grow_cache(void *state, int64_t bytes) {
  JavaHost *host = state;
  if (is_clear(host)) {
    (*host->env)->CallVoidMethod(host->env, host->object, methods.grow_cache, bytes);
  }
  return is_clear(host);
}

static bool announce_chunk(const JavaHost *host, int64_t *size) {
  if (!is_clear(host)) {
    return false;
  }
  *size = host->chunk == NULL ? -1 : (*host->env)->GetArrayLength(host->env, host->chunk);
  return true;
}

static bool next_chunk(void *state, uint32_t input, int64_t *size) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  if (!is_clear(host)) {
    return false;
  }
  host->chunk = (*env)->CallObjectMethod(env, host->object, methods.next_chunk, (jint)input);
  return announce_chunk(host, size);
}

static bool evaluate(void *state, uint32_t host_expression, SeracBytes rows, int64_t *size) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  jbyteArray copy = is_clear(host) ? java_bytes(env, rows) : NULL;
  if (copy != NULL) {
    host->chunk =
        (*env)->CallObjectMethod(env, host->object, methods.evaluate, (jint)host_expression, copy);
    (*env)->DeleteLocalRef(env, copy);
  }
  return announce_chunk(host, size);
}

static bool copy_chunk(void *state, uint8_t *destination) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  if (is_clear(host)) {
    jsize size = (*env)->GetArrayLength(env, host->chunk);
    (*env)->GetByteArrayRegion(env, host->chunk, 0, size, (jbyte *)destination);
  }
  (*env)->DeleteLocalRef(env, host->chunk);
  return is_clear(host);
}

/* As bytes, because JNI's own strings are not quite UTF-8. */
static jbyteArray java_location(const JavaHost *host, const char *location) {
  SeracBytes bytes = {(const uint8_t *)location, strlen(location)};
  return is_clear(host) ? java_bytes(host->env, bytes) : NULL;
}

static bool ask_size(JavaHost *host, jmethodID method, const char *location, uint64_t *size) {
  JNIEnv *env = host->env;
  jbyteArray name = java_location(host, location);
  if (name != NULL) {
    *size = (uint64_t)(*env)->CallLongMethod(env, host->object, method, name);
    (*env)->DeleteLocalRef(env, name);
  }
  return is_clear(host);
}

static bool file_size(void *state, const char *location, uint64_t *size) {
  return ask_size(state, methods.file_size, location, size) && *size <= INT64_MAX;
}

static bool file_request_size(void *state, const char *location, uint64_t *size) {
  return ask_size(state, methods.file_request_size, location, size);
}

static bool file_read(void *state, const char *location, uint64_t offset, size_t size,
                      uint8_t *destination) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  jbyteArray name = java_location(host, location);
  bool filled = true;
  for (size_t done = 0; done < size && is_clear(host) && filled; done += LONGEST_READ) {
    size_t piece = size - done < LONGEST_READ ? size - done : LONGEST_READ;
    jobject buffer = (*env)->NewDirectByteBuffer(env, destination + done, (jlong)piece);
    if (buffer != NULL) {
      filled = (*env)->CallBooleanMethod(env, host->object, methods.file_read, name, offset + done,
                                         buffer);
      (*env)->DeleteLocalRef(env, buffer);
    }
  }
  (*env)->DeleteLocalRef(env, name);
  return is_clear(host) && filled;
}

static bool file_fetch(void *state, const char *location, uint64_t offset, size_t size,
                       bool *held) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  jbyteArray name = java_location(host, location);
  if (name != NULL) {
    *held =
        (*env)->CallBooleanMethod(env, host->object, methods.file_fetch, name, offset, (jint)size);
    (*env)->DeleteLocalRef(env, name);
  }
  return is_clear(host);
}

static bool file_drop(void *state, const char *location, uint64_t offset, size_t size) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  jbyteArray name = java_location(host, location);
  if (name != NULL) {
    (*env)->CallVoidMethod(env, host->object, methods.file_drop, name, offset, (jint)size);
    (*env)->DeleteLocalRef(env, name);
  }
  return is_clear(host);
}

static bool file_close(void *state, const char *location) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  jbyteArray name = java_location(host, location);
  if (name != NULL) {
    (*env)->CallVoidMethod(env, host->object, methods.file_close, name);
    (*env)->DeleteLocalRef(env, name);
  }
  return is_clear(host);
}

/* Shows bytes to a method that takes a file's number. It is called once even if there are none. */
static bool lend_bytes(const JavaHost *host, jmethodID method, uint32_t file, SeracBytes bytes) {
  static uint8_t nothing;
  JNIEnv *env = host->env;
  for (size_t done = 0; (done == 0 || done < bytes.size) && is_clear(host); done += LONGEST_READ) {
    size_t piece = bytes.size - done < LONGEST_READ ? bytes.size - done : LONGEST_READ;
    void *start = piece == 0 ? &nothing : (void *)(bytes.data + done);
    jobject buffer = (*env)->NewDirectByteBuffer(env, start, (jlong)piece);
    if (buffer != NULL) {
      (*env)->CallVoidMethod(env, host->object, method, (jint)file, buffer);
      (*env)->DeleteLocalRef(env, buffer);
    }
  }
  return is_clear(host);
}

static bool maths(void *state, uint32_t function, double *xs, const double *ys, uint32_t count) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  jlong size = (jlong)sizeof(double) * count;
  jobject left = is_clear(host) ? (*env)->NewDirectByteBuffer(env, xs, size) : NULL;
  jobject right = left == NULL ? NULL : (*env)->NewDirectByteBuffer(env, (void *)ys, size);
  if (right != NULL) {
    (*env)->CallVoidMethod(env, host->object, methods.maths, (jint)function, left, right);
  }
  (*env)->DeleteLocalRef(env, left);
  (*env)->DeleteLocalRef(env, right);
  return is_clear(host);
}

static bool print_real(void *state, double value, bool is_float, char *text) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  if (!is_clear(host)) {
    return false;
  }
  jstring printed =
      (*env)->CallObjectMethod(env, host->object, methods.print_real, value, is_float);
  if (!is_clear(host)) {
    return false;
  }
  (*env)->GetStringUTFRegion(env, printed, 0, (*env)->GetStringLength(env, printed), text);
  (*env)->DeleteLocalRef(env, printed);
  return true;
}

static bool spill_write(void *state, uint32_t file, SeracBytes bytes) {
  return lend_bytes(state, methods.spill_write, file, bytes);
}

static bool spill_read(void *state, uint32_t file, uint64_t offset, size_t size,
                       uint8_t *destination) {
  JavaHost *host = state;
  JNIEnv *env = host->env;
  for (size_t done = 0; done < size && is_clear(host); done += LONGEST_READ) {
    size_t piece = size - done < LONGEST_READ ? size - done : LONGEST_READ;
    jobject buffer = (*env)->NewDirectByteBuffer(env, destination + done, (jlong)piece);
    if (buffer != NULL) {
      (*env)->CallVoidMethod(env, host->object, methods.spill_read, (jint)file, offset + done,
                             buffer);
      (*env)->DeleteLocalRef(env, buffer);
    }
  }
  return is_clear(host);
}

static bool spill_remove(void *state, uint32_t file) {
  JavaHost *host = state;
  if (is_clear(host)) {
    (*host->env)->CallVoidMethod(host->env, host->object, methods.spill_remove, (jint)file);
  }
  return is_clear(host);
}

static bool output_open(void *state, uint32_t file, SeracBytes message) {
  return lend_bytes(state, methods.output_open, file, message);
}

static bool output_write(void *state, uint32_t file, SeracBytes bytes) {
  return lend_bytes(state, methods.output_write, file, bytes);
}

static bool output_close(void *state, uint32_t file, SeracBytes message) {
  return lend_bytes(state, methods.output_close, file, message);
}

void java_host_init(JavaHost *host, JNIEnv *env, jobject object) {
  *host = (JavaHost){{host,         reserve,      release,           borrow,       next_chunk,
                      copy_chunk,   file_size,    file_read,         evaluate,     maths,
                      print_real,   spill_write,  spill_read,        spill_remove, output_open,
                      output_write, output_close, file_request_size, file_fetch,   file_drop,
                      file_close,   grow_cache},
                     env,
                     (*env)->NewGlobalRef(env, object),
                     NULL};
}

void java_host_release(JavaHost *host) {
  (*host->env)->DeleteGlobalRef(host->env, host->object);
}
