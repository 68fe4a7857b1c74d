/* Decompression of pages. */
#ifndef SERAC_PARQUET_CODEC_H
#define SERAC_PARQUET_CODEC_H

#include "source/source.h"

/* The libraries' states, made when first needed and shared by all of a reader's columns. */
typedef struct Codecs Codecs;

/* Makes the set, which dies with the context. */
Codecs *codecs_create(Context *context);

/* Appends exactly `size` decompressed bytes to `output`, or raises about `source`. */
void codecs_decompress(Codecs *codecs, const Source *source, uint32_t codec, SeracBytes input,
                       size_t size, Buffer *output);

#endif
