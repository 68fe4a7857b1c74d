/* Integers in blocks, as bit-packed offsets from a base. The terms that are packed are the values
 * themselves or, where that is smaller, the differences between neighbours. Arithmetic wraps.
 *
 *   byte     bits per offset, 0 to 64, plus 128 for differences
 *   number   the base, in zigzag form
 *   number   the first value, in zigzag form, for differences only
 *   bits     up to the low 32 bits of each offset
 *   bits     the rest of each offset, if there is any */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_INTEGERS_H
#define SERAC_EXEC_SHUFFLE_BLOCK_INTEGERS_H

#include "exec/shuffle/block_bytes.h"

/* Appends at least one signed integer of `width` bytes: 1, 4 or 8. */
void block_write_integers(BlockOutput *output, const void *values, size_t width, uint32_t count);

/* Reads at least one integer of `width` bytes. */
void *block_read_integers(BlockInput *input, size_t width, uint32_t count);

#endif
