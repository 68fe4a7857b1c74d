#include "parquet/codec.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#include "parquet/format.h"

struct Codecs {
  Context *context;
  ZSTD_DCtx *zstd;
  struct libdeflate_decompressor *gzip;
};

/* Returns whether the input gave exactly `size` bytes. */
typedef bool Decompressor(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size);

static void free_states(void *argument) {
  Codecs *codecs = argument;
  ZSTD_freeDCtx(codecs->zstd);
  libdeflate_free_decompressor(codecs->gzip);
}

Codecs *codecs_create(Context *context) {
  Codecs *codecs = CONTEXT_NEW(context, Codecs, 1);
  codecs->context = context;
  context_defer(context, free_states, codecs);
  return codecs;
}

static void *require_state(const Codecs *codecs, void *state) {
  if (state == NULL) {
    context_raise(codecs->context, SERAC_ERROR_MEMORY, "out of memory for a decompressor");
  }
  return state;
}

static bool copy(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size) {
  (void)codecs;
  memcpy(output, input.data, MIN(size, input.size));
  return size == input.size;
}

static bool decompress_snappy(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size) {
  (void)codecs;
  size_t made = size;
  return snappy_uncompress((const char *)input.data, input.size, (char *)output, &made) ==
             SNAPPY_OK &&
         made == size;
}

/* A page may hold several gzip members, end to end. */
static bool decompress_gzip(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size) {
  if (codecs->gzip == NULL) {
    codecs->gzip = require_state(codecs, libdeflate_alloc_decompressor());
  }
  for (size_t used = 0, made = 0; size > 0; output += made, size -= made) {
    if (libdeflate_gzip_decompress_ex(codecs->gzip, input.data, input.size, output, size, &used,
                                      &made) != LIBDEFLATE_SUCCESS) {
      return false;
    }
    input = (SeracBytes){input.data + used, input.size - used};
  }
  return true;
}

static bool decompress_zstd(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size) {
  if (codecs->zstd == NULL) {
    codecs->zstd = require_state(codecs, ZSTD_createDCtx());
    context_charge(codecs->context, (int64_t)ZSTD_sizeof_DCtx(codecs->zstd));
  }
  return ZSTD_decompressDCtx(codecs->zstd, output, size, input.data, input.size) == size;
}

static bool decompress_brotli(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size) {
  (void)codecs;
  size_t made = size;
  return BrotliDecoderDecompress(input.size, input.data, &made, output) ==
             BROTLI_DECODER_RESULT_SUCCESS &&
         made == size;
}

static bool decompress_lz4_raw(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size) {
  (void)codecs;
  return LZ4_decompress_safe((const char *)input.data, (char *)output, (int)input.size,
                             (int)size) == (int)size;
}

/* Takes a big-endian size from the front of the input. SIZE_MAX if there is none. */
static size_t take_frame_size(SeracBytes *input) {
  if (input->size < 4) {
    return SIZE_MAX;
  }
  *input = (SeracBytes){input->data + 4, input->size - 4};
  return __builtin_bswap32(load32(input->data - 4));
}

/* Hadoop writes frames: a decompressed size, then blocks that each follow their own size. */
static bool decompress_lz4_frames(SeracBytes input, uint8_t *output, size_t size) {
  while (size > 0) {
    size_t frame_size = take_frame_size(&input);
    if (frame_size > size) {
      return false;
    }
    size -= frame_size;
    while (frame_size > 0) {
      size_t block_size = take_frame_size(&input);
      int made = block_size > input.size
                     ? -1
                     : LZ4_decompress_safe((const char *)input.data, (char *)output,
                                           (int)block_size, (int)frame_size);
      if (made < 0) {
        return false;
      }
      input = (SeracBytes){input.data + block_size, input.size - block_size};
      output += made;
      frame_size -= (size_t)made;
    }
  }
  return true;
}

/* Some writers put a bare block under Hadoop's codec number. */
static bool decompress_lz4_hadoop(Codecs *codecs, SeracBytes input, uint8_t *output, size_t size) {
  return decompress_lz4_frames(input, output, size) ||
         decompress_lz4_raw(codecs, input, output, size);
}

static const struct {
  const char *name;
  Decompressor *decompress;
  size_t best_ratio; /* which the format cannot pass, so a larger claim allocates nothing */
} CODECS[] = {
    [CODEC_NONE] = {"uncompressed", copy, 1},
    [CODEC_SNAPPY] = {"snappy", decompress_snappy, 32},
    [CODEC_GZIP] = {"gzip", decompress_gzip, 1040},
    [CODEC_LZO] = {"lzo", NULL, 0},
    [CODEC_BROTLI] = {"brotli", decompress_brotli, 1 << 22},
    [CODEC_LZ4_HADOOP] = {"lz4", decompress_lz4_hadoop, 256},
    [CODEC_ZSTD] = {"zstd", decompress_zstd, 1 << 15},
    [CODEC_LZ4_RAW] = {"lz4", decompress_lz4_raw, 256},
};

void codecs_decompress(Codecs *codecs, const Source *source, uint32_t codec, SeracBytes input,
                       size_t size, Buffer *output) {
  if (codec >= COUNT_OF(CODECS)) {
    source_raise(source, "its compression codec, number %u, is unknown", codec);
  }
  if (CODECS[codec].decompress == NULL) {
    source_raise(source, "Serac does not support its compression codec, %s", CODECS[codec].name);
  }
  if (size > input.size * CODECS[codec].best_ratio) {
    source_raise(source, "it is damaged: a %s page claims an impossible size", CODECS[codec].name);
  }
  uint8_t *destination = buffer_extend(output, size);
  if (size > 0 && !CODECS[codec].decompress(codecs, input, destination, size)) {
    source_raise(source, "it is damaged: a %s page does not decompress", CODECS[codec].name);
  }
}
