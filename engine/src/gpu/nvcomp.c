#include "gpu/nvcomp.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "base/common.h"
#include "gpu/reason.h"
#include "parquet/format.h"

#define WITHOUT_NVCOMP "Serac's own kernel decompresses snappy, and the CPU the other codecs"

static const char *const CODEC_NAMES[] = {
    [CODEC_SNAPPY] = "Snappy", [CODEC_GZIP] = "Gzip", [CODEC_ZSTD] = "Zstd"};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static Inflater inflaters[COUNT_OF(CODEC_NAMES)];
static char note[REASON_BYTES];

static void *find_call(void *library, int version, const char *codec, const char *suffix) {
  char name[80];
  (void)snprintf(name, sizeof name, "nvcompBatched%sDecompress%s", codec, suffix);
  void *call = dlsym(library, name);
  if (call == NULL) {
    reason_give(note, "nvCOMP %d lacks %s, so " WITHOUT_NVCOMP, version, name);
  }
  return call;
}

static void find_calls(void *library, int version) {
  Inflater found[COUNT_OF(CODEC_NAMES)] = {0};
  for (size_t i = 0; i < COUNT_OF(CODEC_NAMES); i++) {
    if (CODEC_NAMES[i] == NULL) {
      continue;
    }
    if (version == 5) {
      found[i].measure5 = find_call(library, version, CODEC_NAMES[i], "GetTempSizeAsync");
    } else {
      found[i].measure6 = find_call(library, version, CODEC_NAMES[i], "GetTempSize");
    }
    found[i].start = find_call(library, version, CODEC_NAMES[i], "Async");
  }
  if (note[0] == '\0') {
    memcpy(inflaters, found, sizeof found);
    reason_give(note, "nvCOMP %d decompresses the snappy, gzip and zstd pages that have a checksum",
                version);
  }
}

static void load(void) {
  for (int version = 6; version >= 5; version--) {
    char name[32];
    (void)snprintf(name, sizeof name, "libnvcomp.so.%d", version);
    void *library = dlopen(name, RTLD_NOW);
    if (library != NULL) {
      find_calls(library, version);
      return;
    }
  }
  reason_give(note, "neither libnvcomp.so.6 nor libnvcomp.so.5 loads, so " WITHOUT_NVCOMP);
}

const Inflater *nvcomp_inflater(uint32_t codec) {
  pthread_once(&once, load);
  return codec < COUNT_OF(inflaters) && inflaters[codec].start != NULL ? &inflaters[codec] : NULL;
}

bool nvcomp_measure(const Inflater *inflater, size_t count, size_t largest, size_t total,
                    Handle stream, size_t *scratch_size) {
  static const InflaterOptions defaults;
  if (inflater->measure5 != NULL) {
    return inflater->measure5(count, largest, defaults, scratch_size, total) == 0;
  }
  return inflater->measure6(count, largest, defaults, scratch_size, total, stream) == 0;
}

const char *nvcomp_note(void) {
  pthread_once(&once, load);
  return note;
}
