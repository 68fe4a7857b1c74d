/* The native method of io.serac.core.HeapBallast. */
#include <jni.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/common.h"

/* The array holds only zeros, which is what its pages will read as. It cannot move meanwhile. */
JNIEXPORT void JNICALL Java_io_serac_core_HeapBallast_discardPages(JNIEnv *env,
                                                                   __attribute__((unused))
                                                                   jclass type,
                                                                   jbyteArray zeros) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t size = (size_t)(*env)->GetArrayLength(env, zeros);
  uint8_t *bytes = (*env)->GetPrimitiveArrayCritical(env, zeros, NULL);
  if (bytes != NULL) {
    size_t lead = MIN(round_up((uintptr_t)bytes, page) - (uintptr_t)bytes, size);
    madvise(bytes + lead, (size - lead) / page * page, MADV_DONTNEED);
    (*env)->ReleasePrimitiveArrayCritical(env, zeros, bytes, JNI_ABORT);
  }
}
