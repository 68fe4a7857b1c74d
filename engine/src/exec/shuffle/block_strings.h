/* Strings in blocks: their sizes as integers, then their bytes as one payload. A dictionary is its
 * number of entries, the entries as strings, then an index for each value as integers. */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_STRINGS_H
#define SERAC_EXEC_SHUFFLE_BLOCK_STRINGS_H

#include "exec/shuffle/block_bytes.h"
#include "vector/vector.h"

/* Appends at least one string. */
void block_write_strings(BlockOutput *output, const StringView *strings, uint32_t count);

/* Reads at least one string. They may point into the block. */
StringView *block_read_strings(BlockInput *input, uint32_t count);

/* Appends up to 65,535 strings as a dictionary, or returns false if too few of them repeat. */
bool block_write_dictionary(BlockOutput *output, const StringView *strings, uint32_t count);

/* Makes `vector` a dictionary of at least one row. */
void block_read_dictionary(BlockInput *input, uint32_t count, Vector *vector);

#endif
