#include "lines/decoder.h"

#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
  INPUT_BYTES = 256 << 10,
  MOST_BLOCK_BYTES = 64 << 20, /* Hadoop's blocks have 256 KiB by default */
  GZIP_HEADER = 16,            /* added to zlib's window bits */
};

struct Decoder {
  Source *source;
  SourceWindow window;
  Compression compression;
  uint64_t position; /* of the file's first byte that is not yet used */
  bool is_within;    /* a stream has begun and not ended */
  uint32_t owed;     /* bytes that the rest of the current block decodes to */
  z_stream zlib;     /* its `state` is NULL unless it is in use */
  ZSTD_DCtx *zstd;
  int64_t charged; /* for what zstd has allocated */
};

static void free_states(void *argument) {
  Decoder *decoder = argument;
  inflateEnd(&decoder->zlib);
  ZSTD_freeDCtx(decoder->zstd);
  decoder->zstd = NULL;
}

Decoder *decoder_create(Source *source) {
  Decoder *decoder = CONTEXT_NEW(source->context, Decoder, 1);
  decoder->source = source;
  decoder->window.bytes.context = source->context;
  context_defer(source->context, free_states, decoder);
  return decoder;
}

static void require_memory(const Decoder *decoder, bool granted) {
  if (!granted) {
    context_raise(decoder->source->context, SERAC_ERROR_MEMORY, "out of memory for a decompressor");
  }
}

static void charge_zstd(Decoder *decoder) {
  int64_t size = (int64_t)ZSTD_sizeof_DCtx(decoder->zstd);
  context_charge(decoder->source->context, size - decoder->charged);
  decoder->charged = size;
}

void decoder_start(Decoder *decoder, Compression compression) {
  if (compression == COMPRESSION_OTHER) {
    source_raise(decoder->source, "its compression is not supported");
  }
  free_states(decoder);
  decoder->window.bytes.size = 0;
  decoder->compression = compression;
  decoder->position = 0;
  decoder->is_within = false;
  decoder->owed = 0;
  if (compression == COMPRESSION_GZIP || compression == COMPRESSION_ZLIB) {
    int bits = MAX_WBITS + (compression == COMPRESSION_GZIP ? GZIP_HEADER : 0);
    decoder->zlib = (z_stream){0};
    require_memory(decoder, inflateInit2(&decoder->zlib, bits) == Z_OK);
  } else if (compression == COMPRESSION_ZSTD) {
    decoder->zstd = ZSTD_createDCtx();
    require_memory(decoder, decoder->zstd != NULL);
  }
}

static const uint8_t *view(Decoder *decoder, uint64_t size) {
  Source *source = decoder->source;
  return source_view(source, &decoder->window, (ByteRange){decoder->position, size}, source->size);
}

/* What is left in the window, or else the next piece of the file. Empty at its end. */
static SeracBytes next_input(Decoder *decoder) {
  uint64_t size = MIN(decoder->source->size - decoder->position, INPUT_BYTES);
  uint64_t held_end = decoder->window.offset + decoder->window.bytes.size;
  if (decoder->window.bytes.size > 0 && held_end > decoder->position) {
    size = MIN(size, held_end - decoder->position);
  }
  return (SeracBytes){size == 0 ? NULL : view(decoder, size), size};
}

static void step_zlib(Decoder *decoder, Buffer *output, size_t size) {
  SeracBytes input = next_input(decoder);
  z_stream *stream = &decoder->zlib;
  stream->next_in = input.data;
  stream->avail_in = (uInt)input.size;
  stream->next_out = output->data + output->size;
  stream->avail_out = (uInt)(size - output->size);
  int status = inflate(stream, Z_NO_FLUSH);
  require_memory(decoder, status != Z_MEM_ERROR);
  source_require(decoder->source, status != Z_BUF_ERROR, "its compressed data ends early");
  source_require(decoder->source, status == Z_OK || status == Z_STREAM_END,
                 stream->msg == NULL ? "its compressed data is invalid" : stream->msg);
  decoder->position += input.size - stream->avail_in;
  output->size = size - stream->avail_out;
  decoder->is_within = status == Z_OK;
  if (!decoder->is_within) {
    inflateReset(stream);
  }
}

static void step_zstd(Decoder *decoder, Buffer *output, size_t size) {
  SeracBytes input = next_input(decoder);
  ZSTD_inBuffer from = {input.data, input.size, 0};
  ZSTD_outBuffer to = {output->data, size, output->size};
  size_t status = ZSTD_decompressStream(decoder->zstd, &to, &from);
  charge_zstd(decoder);
  source_require(decoder->source, !ZSTD_isError(status), ZSTD_getErrorName(status));
  source_require(decoder->source, status == 0 || from.pos > 0 || to.pos > output->size,
                 "its compressed data ends early");
  decoder->position += from.pos;
  output->size = to.pos;
  decoder->is_within = status != 0;
}

static uint32_t read_block_size(Decoder *decoder) {
  uint32_t size = __builtin_bswap32(load32(view(decoder, sizeof size)));
  decoder->position += sizeof size;
  source_require(decoder->source, size <= MOST_BLOCK_BYTES, "a compressed block is too large");
  return size;
}

/* A block is its size when decoded, then chunks that each start with their own size. An empty one
 * ends the file. */
static void step_blocks(Decoder *decoder, Buffer *output) {
  Source *source = decoder->source;
  decoder->owed = decoder->owed == 0 ? read_block_size(decoder) : decoder->owed;
  if (decoder->owed == 0) {
    decoder->position = source->size;
    return;
  }
  uint32_t size = read_block_size(decoder);
  source_require(source, size > 0, "a compressed block is empty");
  const char *chunk = (const char *)view(decoder, size);
  char *end = (char *)buffer_reserve(output, output->size + decoder->owed) + output->size;
  size_t made = decoder->owed;
  if (decoder->compression == COMPRESSION_LZ4_BLOCKS) {
    int result = LZ4_decompress_safe(chunk, end, (int)size, (int)made);
    made = (size_t)MAX(result, 0);
  } else if (snappy_uncompress(chunk, size, end, &made) != SNAPPY_OK) {
    made = 0;
  }
  source_require(source, made > 0, "its compressed data is invalid");
  decoder->position += size;
  decoder->owed -= (uint32_t)made;
  decoder->is_within = decoder->owed > 0;
  output->size += made;
}

bool decoder_fill(Decoder *decoder, Buffer *output, size_t size) {
  buffer_reserve(output, size);
  while (output->size < size) {
    if (decoder->position == decoder->source->size && !decoder->is_within) {
      return false;
    }
    if (decoder->compression == COMPRESSION_ZSTD) {
      step_zstd(decoder, output, size);
    } else if (decoder->zlib.state != NULL) {
      step_zlib(decoder, output, size);
    } else {
      step_blocks(decoder, output);
    }
  }
  return true;
}

void decoder_release(Decoder *decoder) {
  free_states(decoder);
  charge_zstd(decoder);
  buffer_release(&decoder->window.bytes);
}
