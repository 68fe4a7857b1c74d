/* Holds rows until each partition has enough for a large block. The calls go round:
 *
 *   append*, seal, then next until it returns false.
 *
 * All partitions share one store. Each batch is grouped by partition as it is copied in, while it
 * is in the cache, so that reading a partition back touches runs of rows. A store for each
 * partition would cost a call for each column, partition and batch, and memory for each too. */
#ifndef SERAC_EXEC_SHUFFLE_PARTITION_BUFFER_H
#define SERAC_EXEC_SHUFFLE_PARTITION_BUFFER_H

#include "vector/store.h"

/* The fields are private. */
typedef struct {
  uint32_t partition_count;
  RowStore rows;
  Buffer runs;        /* stretches of rows of one partition, in the store's order */
  Buffer sorted_runs; /* the same by partition, once sealed */
  size_t next_run;    /* the first of those that has rows left to return */
  Buffer counters;    /* scratch: one for each partition */
} PartitionBuffer;

/* Starts an empty buffer. */
void partition_buffer_init(PartitionBuffer *buffer, Context *context, Schema schema,
                           uint32_t partition_count);

/* Copies a batch's live rows, given the partition of each; with `places` NULL, to partition 0. */
void partition_buffer_append(PartitionBuffer *buffer, Arena *scratch, const Batch *batch,
                             const uint32_t *places);

/* Whether it is time to seal. */
bool partition_buffer_is_full(const PartitionBuffer *buffer);

/* The memory that releasing would free. */
size_t partition_buffer_bytes(const PartitionBuffer *buffer);

/* Ends appending. */
void partition_buffer_seal(PartitionBuffer *buffer);

/* Sets the rows for one block, and their partition. Partitions come in order, and each one's rows
 * as they arrived. After the last, returns false and is empty again. */
bool partition_buffer_next(PartitionBuffer *buffer, Arena *scratch, Batch *rows,
                           uint32_t *partition);

/* Frees the memory of an empty buffer. */
void partition_buffer_release(PartitionBuffer *buffer);

#endif
