/* Writes Parquet's hybrid of repeated and bit-packed runs: dictionary codes and levels. */
#ifndef SERAC_PARQUET_WRITE_HYBRID_WRITER_H
#define SERAC_PARQUET_WRITE_HYBRID_WRITER_H

#include "base/buffer.h"

/* Appends values of `width` bits, 1 to 32. The array's padding is overwritten. */
void hybrid_write(Buffer *out, uint32_t *values, uint32_t count, uint32_t width);

/* Appends one value, `count` times. */
void hybrid_write_run(Buffer *out, uint32_t value, uint32_t count, uint32_t width);

#endif
