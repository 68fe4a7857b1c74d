/* Lists the copies that an operator makes of each row, in batches of bounded size. */
#ifndef SERAC_EXEC_COPIES_H
#define SERAC_EXEC_COPIES_H

#include "vector/vector.h"

/* The copies still to be made of one batch's live rows. All zeros has none. */
typedef struct {
  const Batch *batch;
  const uint64_t *counts; /* by live row */
  uint32_t row_count;
  uint32_t row;  /* the live row that is being copied */
  uint64_t made; /* of that row */
} PendingCopies;

/* Some copies, in the order of their rows. */
typedef struct {
  uint32_t *rows;     /* positions in the batch's columns */
  uint32_t *ordinals; /* the low bits of how many copies of its row came before each */
  uint32_t count;
} Copies;

/* Starts on a batch. The counts are not copied. */
static inline PendingCopies copies_start(const Batch *batch, const uint64_t *counts) {
  return (PendingCopies){.batch = batch, .counts = counts, .row_count = batch->row_count};
}

/* Whether every row has had its copies. */
static inline bool copies_are_done(const PendingCopies *pending) {
  return pending->row == pending->row_count;
}

/* Up to `limit` more copies; perhaps none. */
Copies copies_next(PendingCopies *pending, Arena *arena, uint32_t limit);

#endif
