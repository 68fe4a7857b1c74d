/* Cuts an operator's rows into partitions and encodes them as blocks. */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_WRITER_H
#define SERAC_EXEC_SHUFFLE_BLOCK_WRITER_H

#include "exec/shuffle/partitioner.h"

typedef struct BlockWriter BlockWriter;

/* A writer of the input's rows. Except under round-robin, each partition's rows keep their order.
 * The input's metrics count what it spills. */
BlockWriter *block_writer_create(Operator *input, Partitioning partitioning, bool compress);

/* Sets the next block, of any partition; it is empty at the end. */
void block_writer_next(BlockWriter *writer, SeracBlock *block);

/* Writes all blocks to a new file in partition order, and each partition's size to `sizes`. */
void block_writer_write_file(BlockWriter *writer, const char *path, int64_t *sizes);

/* The partitioner's checksum. */
uint64_t block_writer_checksum(const BlockWriter *writer);

#endif
