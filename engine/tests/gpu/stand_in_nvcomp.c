/* A libnvcomp.so.NVCOMP_VERSION for the stand-in driver, whose memory is the host's. */
#include <libdeflate.h>
#include <snappy-c.h>
#include <zstd.h>

#include "gpu/kernels/dialect.h"
#include "gpu/nvcomp.h"

int cuStreamSynchronize(Handle stream);

/* Pages decompressed so far. */
uint64_t stand_in_nvcomp_pages;

typedef bool Inflate(const char *input, size_t input_size, char *output, size_t *size);

static bool inflate_Snappy(const char *input, size_t input_size, char *output, size_t *size) {
  return snappy_uncompress(input, input_size, output, size) == SNAPPY_OK;
}

static bool inflate_Gzip(const char *input, size_t input_size, char *output, size_t *size) {
  struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
  bool works = libdeflate_gzip_decompress(state, input, input_size, output, *size, size) == 0;
  libdeflate_free_decompressor(state);
  return works;
}

static bool inflate_Zstd(const char *input, size_t input_size, char *output, size_t *size) {
  *size = ZSTD_decompress(output, *size, input, input_size);
  return !ZSTD_isError(*size);
}

static int inflate_all(Inflate *inflate, Inflation pages, void *scratch, size_t scratch_size,
                       Handle stream) {
  int result = cuStreamSynchronize(stream);
  memset(scratch, 0, scratch_size);
  for (size_t i = 0; i < pages.count; i++) {
    size_t *size = AT(size_t, pages.actual_sizes) + i;
    *size = AT(size_t, pages.output_sizes)[i];
    AT(int32_t, pages.outcomes)
    [i] = !inflate(AT(const char *, pages.inputs)[i], AT(size_t, pages.input_sizes)[i],
                   AT(char *, pages.outputs)[i], size);
  }
  atomic_add(&stand_in_nvcomp_pages, pages.count);
  return result;
}

static int measure(size_t count, size_t largest, InflaterOptions options, size_t *scratch_size,
                   size_t total) {
  *scratch_size = largest + count;
  return options.words[0] != 0 || total < largest;
}

#if NVCOMP_VERSION == 5
const char stand_in_nvcomp_name[] = "nvCOMP 5 decompresses";
#define MEASURE(Name)                                                                              \
  InflaterMeasure5 nvcompBatched##Name##DecompressGetTempSizeAsync;                                \
  int nvcompBatched##Name##DecompressGetTempSizeAsync(                                             \
      size_t count, size_t largest, InflaterOptions options, size_t *scratch_size, size_t total) { \
    return measure(count, largest, options, scratch_size, total);                                  \
  }
#else
const char stand_in_nvcomp_name[] = "nvCOMP 6 decompresses";
#define MEASURE(Name)                                                                              \
  InflaterMeasure6 nvcompBatched##Name##DecompressGetTempSize;                                     \
  int nvcompBatched##Name##DecompressGetTempSize(size_t count, size_t largest,                     \
                                                 InflaterOptions options, size_t *scratch_size,    \
                                                 size_t total, Handle stream) {                    \
    return stream == NULL || measure(count, largest, options, scratch_size, total);                \
  }
#endif

#define CODEC(Name)                                                                                \
  MEASURE(Name)                                                                                    \
  InflaterStart nvcompBatched##Name##DecompressAsync;                                              \
  int nvcompBatched##Name##DecompressAsync(                                                        \
      Address inputs, Address input_sizes, Address output_sizes, Address actual_sizes,             \
      size_t count, Address scratch, size_t scratch_size, Address outputs,                         \
      InflaterOptions options, Address outcomes, Handle stream) {                                  \
    Inflation pages = {0,        inputs, input_sizes, outputs, output_sizes, actual_sizes,         \
                       outcomes, count};                                                           \
    return options.words[0] != 0 ||                                                                \
           inflate_all(inflate_##Name, pages, AT(void, scratch), scratch_size, stream);            \
  }

CODEC(Snappy)
CODEC(Gzip)
CODEC(Zstd)
