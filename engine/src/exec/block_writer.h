/* Cuts an operator's rows into partitions and encodes them as blocks. */
#ifndef SERAC_EXEC_BLOCK_WRITER_H
#define SERAC_EXEC_BLOCK_WRITER_H

#include "exec/operator.h"

typedef struct BlockWriter BlockWriter;

/* Sets the next block, of any partition; it is empty at the end. */
void block_writer_next(BlockWriter *writer, SeracBlock *block);

/* Writes all blocks to a new file in partition order, and each partition's size to `sizes`. */
void block_writer_write_file(BlockWriter *writer, const char *path, int64_t *sizes);

#endif
