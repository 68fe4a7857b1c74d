/* Numbers that the Parquet format fixes, and the limits on a file. */
#ifndef SERAC_PARQUET_FORMAT_H
#define SERAC_PARQUET_FORMAT_H

#include "base/common.h"

/* The most bytes in a page once it is decompressed, and again once its values are plain. */
enum {
  MAX_PAGE_BYTES = 1 << 30
};

/* The most values and nulls of one nested leaf in a page, and again in a batch. */
enum {
  MAX_NESTED_ENTRIES = 1 << 27
};

/* The most bytes in a footer, and the most levels in a schema, so that a level fits a byte. */
enum {
  MAX_FOOTER_BYTES = 256 << 20,
  MAX_SCHEMA_DEPTH = 250,
};

/* The sizes of a UUID as stored, and as text. */
enum {
  UUID_BYTES = 16,
  UUID_TEXT_BYTES = 36,
};

/* Kinds of page. */
enum {
  PAGE_DATA = 0,
  PAGE_DICTIONARY = 2,
  PAGE_DATA_V2 = 3,
};

/* Encodings of values and levels. */
enum {
  ENCODING_PLAIN = 0,
  ENCODING_PLAIN_DICTIONARY = 2,
  ENCODING_RLE = 3,
  ENCODING_BIT_PACKED = 4,
  ENCODING_DELTA_BINARY_PACKED = 5,
  ENCODING_DELTA_LENGTH_BYTE_ARRAY = 6,
  ENCODING_DELTA_BYTE_ARRAY = 7,
  ENCODING_RLE_DICTIONARY = 8,
  ENCODING_BYTE_STREAM_SPLIT = 9,
};

/* Compression codecs. */
enum {
  CODEC_NONE = 0,
  CODEC_SNAPPY = 1,
  CODEC_GZIP = 2,
  CODEC_LZO = 3,
  CODEC_BROTLI = 4,
  CODEC_LZ4_HADOOP = 5,
  CODEC_ZSTD = 6,
  CODEC_LZ4_RAW = 7,
};

/* Whether a data page of this encoding holds indices into the chunk's dictionary. */
static inline bool encoding_uses_dictionary(uint32_t encoding) {
  return encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY;
}

#endif
