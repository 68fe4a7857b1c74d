/* Compression of pages. */
#ifndef SERAC_PARQUET_WRITE_COMPRESSOR_H
#define SERAC_PARQUET_WRITE_COMPRESSOR_H

#include "base/context.h"

/* One codec at one level, with its library's state. */
typedef struct Compressor Compressor;

/* What was learnt from one series of similar pages. It starts zeroed. */
typedef struct {
  uint8_t effort;       /* an index into the compressor's own list */
  uint8_t pages_unseen; /* until the efforts are compared again */
} CompressorHabit;

/* Makes one, which dies with the context. The codec and level are as in ParquetOptions. */
Compressor *compressor_create(Context *context, uint32_t codec, int32_t level);

/* Compresses up to MAX_PAGE_BYTES. The result lasts as long as the input, and until the next call.
 */
SeracBytes compressor_run(Compressor *compressor, CompressorHabit *habit, SeracBytes input);

#endif
