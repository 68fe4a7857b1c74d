/* Blocks that wait to be returned in partition order: in memory at first, then in a spill file.
 * Call add any number of times, then next until it returns false.
 *
 * Blocks come in sweeps over the partitions, and the sweeps are read back side by side. So memory
 * grows with their number, and not with that of the blocks, which are tiny if partitions are many.
 */
#ifndef SERAC_EXEC_SHUFFLE_WAITING_BLOCKS_H
#define SERAC_EXEC_SHUFFLE_WAITING_BLOCKS_H

#include "base/buffer.h"
#include "exec/spill/spill_file.h"

/* The fields are private. Each block lies after its partition's number. */
typedef struct {
  SpillFile file;
  Buffer recent; /* what follows the file */
  bool spills;
  Buffer sweeps;
  uint32_t latest_partition;  /* that was added */
  uint32_t highest_partition; /* likewise */
  uint32_t partition;         /* that is being returned */
  uint32_t next_partition;    /* the lowest after it in the sweeps before `sweep` */
  size_t sweep;
  Buffer large; /* a block that does not fit its sweep's window */
} WaitingBlocks;

/* Starts with none. The owner's metrics count what spills. */
void waiting_blocks_init(WaitingBlocks *self, const Operator *owner);

/* Adds a copy of a block. */
void waiting_blocks_add(WaitingBlocks *self, SeracBlock block);

/* Whether none has been added. */
static inline bool waiting_blocks_are_empty(const WaitingBlocks *self) {
  return self->sweeps.size == 0;
}

/* The memory that waiting_blocks_spill would free. */
static inline size_t waiting_blocks_bytes(const WaitingBlocks *self) {
  return self->recent.capacity;
}

/* Moves the blocks to the file. Later ones follow them soon after they are added. */
void waiting_blocks_spill(WaitingBlocks *self);

/* Sets the next block, until the next call. Those of one partition keep their order. At the end,
 * frees the memory and the file, and returns false. */
bool waiting_blocks_next(WaitingBlocks *self, SeracBlock *block);

#endif
