/* Rows that the host has as Arrow batches, such as Python's results.
 *
 * The first columns may be *kept* ones, which gather.h took from the same rows before they went to
 * Python. They come in blocks, each just ahead of the first row that it has columns for. */
#ifndef SERAC_EXEC_ARROW_SOURCE_H
#define SERAC_EXEC_ARROW_SOURCE_H

#include "exec/operator.h"

/* The 64-bit number that starts a chunk, and says what follows. */
typedef enum {
  CHUNK_ARROW, /* a batch, as in arrow_import.h */
  CHUNK_ROWS,  /* as in host_rows.h, for a batch whose layout is not its types' usual one */
  CHUNK_KEPT   /* one block, which may be padded */
} ChunkKind;

/* Reads an input's chunks. Of the schema's columns, the first `kept_count` are kept ones. */
Operator *arrow_source_create(Execution *execution, Schema schema, uint32_t kept_count,
                              uint32_t input);

#endif
