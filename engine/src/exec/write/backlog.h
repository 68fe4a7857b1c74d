/* Rows that wait for their partition's turn, in memory until they are spilled:
 *
 *   add*, then for one partition after another, next until it returns false. Spill at any time.
 *
 * All partitions share one store, in which each one's rows form a list, and one file. So a
 * partition costs a few words, however many there are. */
#ifndef SERAC_EXEC_WRITE_BACKLOG_H
#define SERAC_EXEC_WRITE_BACKLOG_H

#include "exec/spill/spill_run.h"
#include "vector/store.h"

/* The fields are private. It must not move once it is used. */
typedef struct {
  Schema schema;
  RowStore rows;
  Buffer links;  /* for each stored row, the next one of its partition */
  Buffer queues; /* one for each partition */
  size_t held_bytes;
  SpillFile file;
  SpillReader reader; /* of the partition that is being returned */
} Backlog;

/* Starts an empty backlog. The schema is not copied. */
void backlog_init(Backlog *backlog, const Operator *owner, Schema schema);

/* Copies a batch's live rows, at least one. The selection may be in any order. */
void backlog_add(Backlog *backlog, uint32_t partition, const Batch *rows);

/* Whether rows were ever added for a partition. */
bool backlog_has(const Backlog *backlog, uint32_t partition);

/* The memory that a spill would free. */
static inline size_t backlog_bytes(const Backlog *backlog) {
  return backlog->held_bytes;
}

/* Moves the rows that have not been returned to disk. */
void backlog_spill(Backlog *backlog);

/* Sets a partition's next rows, in the order added, until the next call or spill. */
bool backlog_next(Backlog *backlog, uint32_t partition, Arena *scratch, Batch *rows);

/* Frees the memory and removes the file, once all rows have been returned. */
void backlog_release(Backlog *backlog);

#endif
