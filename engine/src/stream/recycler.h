/* Memory for many small things that come and go: an arena, with a list of free blocks by size. */
#ifndef SERAC_STREAM_RECYCLER_H
#define SERAC_STREAM_RECYCLER_H

#include "base/arena.h"

enum {
  RECYCLER_CLASSES = 16 + 4 * 32
};

/* Start one zeroed, with its arena's context set. */
typedef struct {
  Arena arena;
  void *free[RECYCLER_CLASSES];
} Recycler;

/* The bytes that a request really gets. */
size_t recycler_footprint(size_t size);

/* Returns uninitialized memory, 16-byte aligned. MEMORY_PADDING bytes after it may be read. */
void *recycler_allocate(Recycler *recycler, size_t size);

/* Takes back a block, given the size that was asked for. */
void recycler_free(Recycler *recycler, void *block, size_t size);

/* Frees all blocks. The recycler can be used again. */
void recycler_release(Recycler *recycler);

#endif
