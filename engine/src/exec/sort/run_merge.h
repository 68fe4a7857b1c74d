/* A stable merge of sorted runs on disk, by rounds of the radix sort.
 *
 * A round reads blocks into a pool, always from the run whose latest row sorts first. No unread row
 * can come before that one, so the pool is sorted and returned up to it. The rest, at most a block
 * of each run, stays for the next round. A tournament tree would copy less, but compares a row at a
 * time, and sorted writes have several keys whose first ones nearly always tie. */
#ifndef SERAC_EXEC_SORT_RUN_MERGE_H
#define SERAC_EXEC_SORT_RUN_MERGE_H

#include "exec/sort/sort_buffer.h"
#include "exec/spill/spill_run.h"

/* A merge takes up to about this many times a block's memory for each run. */
enum {
  MERGE_BLOCKS_PER_RUN = 8
};

typedef struct MergeInput MergeInput;

/* Does one merge after another. The fields are private. */
typedef struct {
  SortBuffer pool; /* its last column, and last key, is the number of each row's run */
  MergeInput *inputs;
  uint32_t input_count;
  uint64_t wanted_rows;
} RunMerge;

/* Prepares for runs of a schema, whose keys are columns. */
void run_merge_init(RunMerge *self, const Execution *execution, Schema schema, SortKeys keys);

/* Starts on the first `limit` rows of some runs. Ties go to the earlier run. A run that is alone is
 * only read, so it need not have the keys. */
void run_merge_start(RunMerge *self, const SpillRun *runs, uint32_t count, uint64_t limit);

/* Sets the first columns of the next rows. They last while the arena does, and until the next call.
 * At the end, frees the memory and returns false. */
bool run_merge_next(RunMerge *self, Arena *arena, uint32_t column_count, Batch *batch);

/* The memory that it holds beyond one block. */
static inline size_t run_merge_bytes(const RunMerge *self) {
  return sort_buffer_bytes(&self->pool);
}

#endif
