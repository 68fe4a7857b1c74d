/* Decompresses a whole file as a stream, as Hadoop's codecs write them. Several compressed streams
 * may lie end to end. Damage, or an end in the middle of a stream, raises SERAC_ERROR_FILE. */
#ifndef SERAC_LINES_DECODER_H
#define SERAC_LINES_DECODER_H

#include "source/source.h"

/* Numbered as LineFiles.Compression in lines.proto. */
typedef enum {
  COMPRESSION_NONE,
  COMPRESSION_GZIP,
  COMPRESSION_ZLIB,
  COMPRESSION_ZSTD,
  COMPRESSION_SNAPPY_BLOCKS,
  COMPRESSION_LZ4_BLOCKS,
  COMPRESSION_OTHER,
} Compression;

typedef struct Decoder Decoder;

/* Makes a decoder of whatever file the source has open. */
Decoder *decoder_create(Source *source);

/* Moves to the start of the source's file, which is compressed. */
void decoder_start(Decoder *decoder, Compression compression);

/* Appends to `output` until it has at least `size` bytes. Returns false if the file ends first. */
bool decoder_fill(Decoder *decoder, Buffer *output, size_t size);

/* Frees the buffers and the libraries' states. The decoder can be started again. */
void decoder_release(Decoder *decoder);

#endif
