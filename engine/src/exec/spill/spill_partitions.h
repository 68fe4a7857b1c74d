/* Rows on disk, parted by the hash of their keys, so that each part can be worked on alone. A
 * partition's rows keep their order. Call add any number of times, then flush, then read `runs`. */
#ifndef SERAC_EXEC_SPILL_SPILL_PARTITIONS_H
#define SERAC_EXEC_SPILL_SPILL_PARTITIONS_H

#include "exec/shuffle/partition_buffer.h"
#include "exec/spill/spill_run.h"

enum {
  SPILL_PARTITION_BITS = 5,
  SPILL_PARTITIONS = 1 << SPILL_PARTITION_BITS
};

/* One file and a few megabytes of rows on their way to it. */
typedef struct {
  SpillRun runs[SPILL_PARTITIONS];
  SpillFile file;
  uint32_t level;
  PartitionBuffer buffer;
  Arena scratch;
} SpillPartitions;

/* Equal keys go to the same partition at one level, and each level parts the keys anew. */
SpillPartitions *spill_partitions_create(const Operator *owner, Schema schema, uint32_t level);

/* Adds a batch's live rows. The keys have a value for each live row, and no selection. */
void spill_partitions_add(SpillPartitions *partitions, const Batch *batch, const Vector *keys,
                          uint32_t key_count);

/* Writes the rows that wait, and frees their memory. */
void spill_partitions_flush(SpillPartitions *partitions);

/* Removes the file and frees everything. Accepts NULL. */
void spill_partitions_free(SpillPartitions *partitions);

#endif
