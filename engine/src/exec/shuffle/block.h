/* Blocks: rows in columnar form, for shuffles, broadcasts and cached tables. The reader must know
 * the schema. BlockColumn.scala reads this format too.
 *
 *   uint32   the whole size
 *   uint32   the number of rows
 *   columns  each a byte of flags, a bit per row if some are null, then the values that are not
 *   uint32   the low half of the XXH3 of everything before it
 *
 * Booleans, integers and decimals are laid out as block_integers.h says, and 128-bit decimals as
 * their low halves and then their high halves. Floats are a payload. For strings, see
 * block_strings.h. A column whose values are all the same holds only one. */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_H
#define SERAC_EXEC_SHUFFLE_BLOCK_H

#include "exec/shuffle/block_bytes.h"
#include "vector/vector.h"

enum {
  BLOCK_MAX_ROWS = 8192,
  BLOCK_HEADER_BYTES = 8,
  BLOCK_CHECKSUM_BYTES = 4
};

/* The start of a block. */
typedef struct {
  uint32_t size;
  uint32_t row_count;
} BlockHeader;

/* Encodes a batch of 1 to BLOCK_MAX_ROWS live rows. The result lasts until the output's next use.
 */
SeracBytes block_encode(BlockOutput *output, const Batch *batch);

/* The header of the first block in `bytes`, whose size and row count are checked to be possible. */
BlockHeader block_header(Arena *arena, SeracBytes bytes);

/* Verifies and decodes the first block in `bytes`, which must lie in the engine's memory. The
 * result lasts while the arena and the bytes do. */
Batch block_decode(Arena *arena, Schema schema, SeracBytes bytes);

#endif
