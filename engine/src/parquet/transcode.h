/* Rewrites a page of the delta and byte-stream-split encodings as plain values. One more pass over
 * these rarer pages buys them the plain decoder's skipping and picking. */
#ifndef SERAC_PARQUET_TRANSCODE_H
#define SERAC_PARQUET_TRANSCODE_H

#include "parquet/schema.h"
#include "source/source.h"

/* Replaces the contents of `plain` with the values, of which there may be up to `most`. The input
 * has readable padding. Raises if the encoding is unknown, or does not suit the field. */
void transcode_to_plain(const Source *source, const ParquetField *field, uint32_t encoding,
                        SeracBytes input, uint32_t most, Buffer *plain);

#endif
