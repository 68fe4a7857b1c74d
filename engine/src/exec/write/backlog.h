/* Rows that wait for their partition's turn:
 *
 *   add*, then for one partition after another, next until it returns false. Spill at any time.
 *
 * New rows of all partitions share one store, in which each partition's form a list. While they are
 * still near the cache they are packed into blocks, which are several times smaller, and those go
 * to one file only if memory is short. So a partition costs a few words, however many there are. */
#ifndef SERAC_EXEC_WRITE_BACKLOG_H
#define SERAC_EXEC_WRITE_BACKLOG_H

#include "exec/spill/spill_file.h"
#include "vector/store.h"

/* The fields are private. */
typedef struct {
  Schema schema;
  RowStore rows;
  Buffer links;  /* for each stored row, the next one of its partition */
  Arena blocks;  /* the bytes of those that are in memory */
  Buffer queues; /* one for each partition */
  size_t stored_bytes;
  size_t block_bytes;
  SpillFile file;
} Backlog;

/* Starts an empty backlog. The schema is not copied. */
void backlog_init(Backlog *backlog, const Operator *owner, Schema schema);

/* Copies a batch's live rows, at least one. The selection may be in any order. */
void backlog_add(Backlog *backlog, uint32_t partition, const Batch *rows);

/* Whether rows were ever added for a partition. */
bool backlog_has(const Backlog *backlog, uint32_t partition);

/* The memory that a spill would free. */
static inline size_t backlog_bytes(const Backlog *backlog) {
  return backlog->stored_bytes + backlog->block_bytes;
}

/* Moves the rows that have not been returned to disk. */
void backlog_spill(Backlog *backlog);

/* Sets a partition's next rows, in the order added. They last while the arena does, and until the
 * next spill. */
bool backlog_next(Backlog *backlog, uint32_t partition, Arena *arena, Batch *rows);

/* Frees the memory and removes the file, once all rows have been returned. */
void backlog_release(Backlog *backlog);

#endif
