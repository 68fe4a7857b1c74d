#include "parquet_encoder.h"

#include <brotli/encode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

enum {
  DELTA_BLOCK = 128,
  DELTA_PARTS = 4,
  DELTA_PART = DELTA_BLOCK / DELTA_PARTS,
};

void put_bytes(Buffer *out, const void *bytes, size_t size) {
  if (size > 0) {
    memcpy(buffer_extend(out, size), bytes, size);
  }
}

static void put_byte(Buffer *out, uint64_t byte) {
  put_bytes(out, &byte, 1);
}

void put_varint(Buffer *out, uint64_t value) {
  for (; value >= 128; value >>= 7) {
    put_byte(out, value | 128);
  }
  put_byte(out, value);
}

void put_signed(Buffer *out, int64_t value) {
  put_varint(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

void put_field(Buffer *out, int id, ThriftType type) {
  put_byte(out, type);
  put_signed(out, id);
}

void put_integer_field(Buffer *out, int id, ThriftType type, int64_t value) {
  put_field(out, id, type);
  put_signed(out, value);
}

void put_binary(Buffer *out, SeracBytes value) {
  put_varint(out, value.size);
  put_bytes(out, value.data, value.size);
}

void put_list_field(Buffer *out, int id, ThriftType type, uint32_t count) {
  put_field(out, id, THRIFT_LIST);
  put_byte(out, MIN(count, 15) << 4 | type);
  if (count >= 15) {
    put_varint(out, count);
  }
}

void put_stop(Buffer *out) {
  put_byte(out, THRIFT_STOP);
}

/* Packs `count` values, and zeros up to `slots`. */
static void put_packed(Buffer *out, const uint64_t *values, uint32_t count, uint32_t slots,
                       uint32_t width) {
  size_t size = ((size_t)slots * width + 7) / 8;
  uint8_t *bytes = memset(buffer_extend(out, size), 0, size);
  for (size_t bit = 0; bit < (size_t)count * width; bit++) {
    bytes[bit / 8] |= (uint8_t)((values[bit / width] >> bit % width & 1) << bit % 8);
  }
}

static uint32_t repeats(const uint64_t *values, uint32_t count) {
  uint32_t length = 1;
  while (length < count && values[length] == values[0]) {
    length++;
  }
  return length;
}

void put_hybrid(Buffer *out, const uint64_t *values, uint32_t count, uint32_t width) {
  for (uint32_t length = 0; count > 0; values += length, count -= length) {
    length = repeats(values, count);
    if (length >= 5) {
      put_varint(out, (uint64_t)length * 2);
      put_bytes(out, values, (width + 7) / 8);
      continue;
    }
    uint32_t slots = 8;
    while (slots < count && repeats(values + slots, count - slots) < 5) {
      slots += 8;
    }
    length = MIN(slots, count);
    put_varint(out, slots / 8 * 2 + 1);
    put_packed(out, values, length, slots, width);
  }
}

void put_levels(Buffer *out, uint32_t encoding, bool second_version, const uint64_t *levels,
                uint32_t count, uint32_t width) {
  if (encoding == ENCODING_BIT_PACKED && !second_version) {
    size_t bits = (size_t)count * width;
    uint8_t *bytes = memset(buffer_extend(out, (bits + 7) / 8), 0, (bits + 7) / 8);
    for (size_t i = 0; i < bits; i++) {
      bytes[i / 8] |= (uint8_t)((levels[i / width] >> (width - 1 - i % width) & 1) << (7 - i % 8));
    }
    return;
  }
  Buffer runs = {.context = out->context};
  put_hybrid(&runs, levels, count, width);
  put_bytes(out, &runs.size, second_version ? 0 : 4);
  put_bytes(out, runs.data, runs.size);
}

/* The differences wrap at the width of the values, 32 or 64 bits. */
static void put_delta_block(Buffer *out, const uint64_t *values, uint32_t count, uint32_t bits) {
  uint64_t deltas[DELTA_BLOCK] = {0};
  int64_t least = INT64_MAX;
  for (uint32_t i = 0; i < count; i++) {
    deltas[i] = values[i + 1] - values[i];
    deltas[i] = bits == 32 ? (uint64_t)(int64_t)(int32_t)deltas[i] : deltas[i];
    least = MIN(least, (int64_t)deltas[i]);
  }
  uint8_t widths[DELTA_PARTS] = {0};
  for (uint32_t i = 0; i < count; i++) {
    deltas[i] -= (uint64_t)least;
    widths[i / DELTA_PART] = (uint8_t)MAX(widths[i / DELTA_PART], bit_width(deltas[i]));
  }
  put_signed(out, least);
  put_bytes(out, widths, sizeof widths);
  for (uint32_t start = 0; start < count; start += DELTA_PART) {
    put_packed(out, deltas + start, DELTA_PART, DELTA_PART, widths[start / DELTA_PART]);
  }
}

static void put_deltas(Buffer *out, const uint64_t *values, uint32_t count, uint32_t bits) {
  put_varint(out, DELTA_BLOCK);
  put_varint(out, DELTA_PARTS);
  put_varint(out, count);
  put_signed(out, count == 0 ? 0 : bits == 32 ? (int32_t)values[0] : (int64_t)values[0]);
  for (uint32_t done = 1; done < count; done += DELTA_BLOCK) {
    put_delta_block(out, values + done - 1, MIN(count - done, DELTA_BLOCK), bits);
  }
}

static void put_delta_strings(Buffer *out, const SeracBytes *values, uint32_t count,
                              bool prefixed) {
  uint64_t *prefixes = CONTEXT_NEW(out->context, uint64_t, count);
  uint64_t *suffixes = CONTEXT_NEW(out->context, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    while (prefixed && i > 0 && prefixes[i] < MIN(values[i].size, values[i - 1].size) &&
           values[i].data[prefixes[i]] == values[i - 1].data[prefixes[i]]) {
      prefixes[i]++;
    }
    suffixes[i] = values[i].size - prefixes[i];
  }
  if (prefixed) {
    put_deltas(out, prefixes, count, 32);
  }
  put_deltas(out, suffixes, count, 32);
  for (uint32_t i = 0; i < count; i++) {
    put_bytes(out, values[i].data + prefixes[i], suffixes[i]);
  }
}

static void put_numbers(Buffer *out, PhysicalType physical, uint32_t encoding,
                        const SeracBytes *values, uint32_t count) {
  uint64_t *numbers = CONTEXT_NEW(out->context, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    memcpy(&numbers[i], values[i].data, values[i].size);
  }
  if (encoding == ENCODING_DELTA_BINARY_PACKED) {
    put_deltas(out, numbers, count, physical == PHYSICAL_INT32 ? 32 : 64);
  } else if (encoding == ENCODING_RLE) {
    put_levels(out, ENCODING_RLE, false, numbers, count, 1);
  } else {
    put_packed(out, numbers, count, count, 1);
  }
}

void put_values(Buffer *out, PhysicalType physical, uint32_t encoding, const SeracBytes *values,
                uint32_t count) {
  if (physical == PHYSICAL_BOOLEAN || encoding == ENCODING_DELTA_BINARY_PACKED) {
    put_numbers(out, physical, encoding, values, count);
  } else if (encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY ||
             encoding == ENCODING_DELTA_BYTE_ARRAY) {
    put_delta_strings(out, values, count, encoding == ENCODING_DELTA_BYTE_ARRAY);
  } else if (encoding == ENCODING_BYTE_STREAM_SPLIT) {
    for (size_t i = 0; count > 0 && i < count * values[0].size; i++) {
      put_byte(out, values[i % count].data[i / count]);
    }
  } else {
    for (uint32_t i = 0; i < count; i++) {
      put_bytes(out, &values[i].size, physical == PHYSICAL_BYTES ? 4 : 0);
      put_bytes(out, values[i].data, values[i].size);
    }
  }
}

/* As two members, which a reader must join. */
static size_t compress_gzip(SeracBytes bytes, char *target, size_t room) {
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
  size_t half = bytes.size / 2;
  size_t size = libdeflate_gzip_compress(compressor, bytes.data, half, target, room);
  size += libdeflate_gzip_compress(compressor, bytes.data + half, bytes.size - half, target + size,
                                   room - size);
  libdeflate_free_compressor(compressor);
  return size;
}

void put_compressed(Buffer *out, uint32_t codec, SeracBytes bytes) {
  size_t size = bytes.size * 2 + 200;
  char *target = context_allocate(out->context, size);
  const char *text = (const char *)bytes.data;
  if (codec == CODEC_SNAPPY) {
    snappy_compress(text, bytes.size, target, &size);
  } else if (codec == CODEC_GZIP) {
    size = compress_gzip(bytes, target, size);
  } else if (codec == CODEC_BROTLI) {
    BrotliEncoderCompress(1, BROTLI_MIN_WINDOW_BITS, BROTLI_MODE_GENERIC, bytes.size, bytes.data,
                          &size, (uint8_t *)target);
  } else if (codec == CODEC_ZSTD) {
    size = ZSTD_compress(target, size, text, bytes.size, 1);
  } else if (codec == CODEC_LZ4_RAW || codec == CODEC_LZ4_HADOOP) {
    size = (size_t)LZ4_compress_default(text, target, (int)bytes.size, (int)size);
    uint32_t frame[] = {__builtin_bswap32((uint32_t)bytes.size), __builtin_bswap32((uint32_t)size)};
    put_bytes(out, frame, codec == CODEC_LZ4_HADOOP ? sizeof frame : 0);
  } else {
    size = bytes.size;
    memcpy(target, text, size);
  }
  put_bytes(out, target, size);
  context_free(out->context, target);
}
