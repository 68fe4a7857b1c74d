/* A run: rows on disk, as shuffle blocks, that are read back in the order written. Many runs may
 * share a file, and be written and read in turns. */
#ifndef SERAC_EXEC_SPILL_SPILL_RUN_H
#define SERAC_EXEC_SPILL_SPILL_RUN_H

#include "base/buffer.h"
#include "exec/spill/spill_file.h"

/* The flat size of a block, unless one row is larger. A reader holds about twice as much. */
enum {
  SPILL_BLOCK_BYTES = 256 << 10
};

/* Read the counts; leave the rest. */
typedef struct {
  SpillFile *file;
  Schema schema;
  Buffer extents;
  uint64_t row_count;
  uint64_t flat_bytes;        /* about what the rows take in a store */
  size_t largest_block_bytes; /* likewise */
} SpillRun;

/* An empty run. The file and the schema must outlive it. */
SpillRun spill_run_start(SpillFile *file, Schema schema);

/* Writes a batch's live rows at once, so small batches make small blocks. There may be any number
 * of rows, and the selection may be in any order. */
void spill_run_append(SpillRun *run, const Batch *batch);

/* Forgets the rows and frees the memory. The run can be used again. */
void spill_run_release(SpillRun *run);

/* Reads and decodes one of a file's blocks. The rows last while the arena does. */
Batch spill_block_read(const SpillFile *file, SpillExtent extent, Schema schema, Arena *arena);

/* Reads a run from its start. Any number may read one run. The fields are private. */
typedef struct {
  const SpillRun *run;
  size_t next_extent;
  Arena arena;
} SpillReader;

/* A reader at the first row. The run must not move while it is read. */
SpillReader spill_reader_start(const SpillRun *run);

/* Sets the next rows: at least one, at most the task's batch size, with no selection. They last
 * until the next call. At the end, frees the reader's memory and returns false. It is no operator,
 * so nothing spills inside it. */
bool spill_reader_next(SpillReader *reader, Batch *batch);

/* Frees the rows that a reader last returned. It can go on afterwards, or be abandoned. */
void spill_reader_release(SpillReader *reader);

#endif
