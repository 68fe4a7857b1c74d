#include "parquet/write/compressor.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#define ZSTD_STATIC_LINKING_ONLY /* for the switch that codes literals */
#include <zstd.h>

#include "base/buffer.h"
#include "parquet/write/writer.h"

enum {
  GZIP_USUAL_LEVEL = 6,
  GZIP_HIGHEST_LEVEL = 9,
  GZIP_STATE_BYTES = 1 << 20, /* at most, at those levels: the library does not tell */
};

/* Where nobody has chosen zstd's level, a column's pages get the least effort that leaves them
 * about as small as its usual level does. Searching for repeats gains nothing on ids, digests and
 * measurements, which are most of the bytes of many tables. */
static const int ZSTD_EFFORTS[] = {ZSTD_CLEVEL_DEFAULT, 2, 1, -3};

enum {
  LEAST_COMPARED_BYTES = 16 << 10,
  PAGES_PER_COMPARISON = 100,
  SIZE_TOLERANCE = 33, /* one part in this many */
};

struct Compressor {
  uint32_t codec;
  int32_t level;
  bool chooses_effort;
  Buffer output;
  ZSTD_CCtx *zstd;
  size_t zstd_bytes; /* charged so far */
  struct libdeflate_compressor *gzip;
};

static void free_states(void *argument) {
  Compressor *compressor = argument;
  ZSTD_freeCCtx(compressor->zstd);
  libdeflate_free_compressor(compressor->gzip);
}

/* With room for the worst case, a library can fail only for want of memory. */
static void require(const Compressor *compressor, bool succeeded) {
  if (!succeeded) {
    context_raise(compressor->output.context, SERAC_ERROR_MEMORY, "out of memory for a compressor");
  }
}

Compressor *compressor_create(Context *context, uint32_t codec, int32_t level) {
  Compressor *compressor = CONTEXT_NEW(context, Compressor, 1);
  *compressor = (Compressor){.codec = codec, .output.context = context};
  context_defer(context, free_states, compressor);
  if (codec == CODEC_ZSTD) {
    compressor->level = level == PARQUET_DEFAULT_LEVEL ? ZSTD_CLEVEL_DEFAULT : level;
    compressor->chooses_effort = level == PARQUET_DEFAULT_LEVEL;
    compressor->zstd = ZSTD_createCCtx();
    require(compressor, compressor->zstd != NULL);
  } else if (codec == CODEC_GZIP) {
    context_charge(context, GZIP_STATE_BYTES);
    compressor->gzip =
        libdeflate_alloc_compressor(level < 0 ? GZIP_USUAL_LEVEL : MIN(level, GZIP_HIGHEST_LEVEL));
    require(compressor, compressor->gzip != NULL);
  } else if (codec != CODEC_NONE && codec != CODEC_SNAPPY && codec != CODEC_LZ4_RAW) {
    context_raise(context, SERAC_ERROR_PLAN, "Serac cannot write with codec number %u", codec);
  }
  return compressor;
}

static size_t compress_zstd_at(Compressor *compressor, int level, SeracBytes input) {
  size_t room = ZSTD_compressBound(input.size);
  ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_literalCompressionMode,
                         compressor->chooses_effort ? ZSTD_ps_enable : ZSTD_ps_auto);
  size_t size = ZSTD_compress2(compressor->zstd, buffer_reserve(&compressor->output, room), room,
                               input.data, input.size);
  require(compressor, !ZSTD_isError(size));
  size_t state_bytes = ZSTD_sizeof_CCtx(compressor->zstd);
  context_charge(compressor->output.context,
                 (int64_t)state_bytes - (int64_t)compressor->zstd_bytes);
  compressor->zstd_bytes = state_bytes;
  return size;
}

static size_t compress_zstd(Compressor *compressor, CompressorHabit *habit, SeracBytes input) {
  if (!compressor->chooses_effort) {
    return compress_zstd_at(compressor, compressor->level, input);
  }
  if (habit->pages_unseen > 0 || input.size < LEAST_COMPARED_BYTES) {
    habit->pages_unseen -= habit->pages_unseen > 0;
    return compress_zstd_at(compressor, ZSTD_EFFORTS[habit->effort], input);
  }
  size_t sizes[COUNT_OF(ZSTD_EFFORTS)];
  for (size_t i = COUNT_OF(sizes); i-- > 0;) {
    sizes[i] = compress_zstd_at(compressor, ZSTD_EFFORTS[i], input);
  }
  *habit = (CompressorHabit){COUNT_OF(sizes) - 1, PAGES_PER_COMPARISON};
  while (sizes[habit->effort] > sizes[0] + sizes[0] / SIZE_TOLERANCE) {
    habit->effort--;
  }
  return sizes[0];
}

static size_t compress_gzip(Compressor *compressor, SeracBytes input) {
  size_t room = libdeflate_gzip_compress_bound(compressor->gzip, input.size);
  return libdeflate_gzip_compress(compressor->gzip, input.data, input.size,
                                  buffer_reserve(&compressor->output, room), room);
}

static size_t compress_snappy(Compressor *compressor, SeracBytes input) {
  size_t size = snappy_max_compressed_length(input.size);
  char *output = buffer_reserve(&compressor->output, size);
  snappy_status status = snappy_compress((const char *)input.data, input.size, output, &size);
  return status == SNAPPY_OK ? size : 0;
}

static size_t compress_lz4(Compressor *compressor, SeracBytes input) {
  int room = LZ4_compressBound((int)input.size);
  char *output = buffer_reserve(&compressor->output, (size_t)room);
  return (size_t)LZ4_compress_default((const char *)input.data, output, (int)input.size, room);
}

SeracBytes compressor_run(Compressor *compressor, CompressorHabit *habit, SeracBytes input) {
  size_t size = 0;
  switch (compressor->codec) {
  case CODEC_ZSTD:
    size = compress_zstd(compressor, habit, input);
    break;
  case CODEC_GZIP:
    size = compress_gzip(compressor, input);
    break;
  case CODEC_SNAPPY:
    size = compress_snappy(compressor, input);
    break;
  case CODEC_LZ4_RAW:
    size = compress_lz4(compressor, input);
    break;
  default:
    return input;
  }
  require(compressor, size > 0);
  return (SeracBytes){compressor->output.data, size};
}
