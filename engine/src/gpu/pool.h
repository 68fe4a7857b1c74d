/* Bump allocation on a device. The driver's own is slow, and waits for every task's kernels. */
#ifndef SERAC_GPU_POOL_H
#define SERAC_GPU_POOL_H

#include "gpu/driver.h"

enum {
  POOL_ALIGNMENT = 16,
  POOL_CHUNKS = 64
};

/* Start one as zeros. */
typedef struct {
  struct {
    Address start;
    size_t size;
    size_t used;
  } chunks[POOL_CHUNKS];
  uint32_t chunk_count;
  size_t capacity;
} Pool;

/* Uninitialized memory, or zero with a reason. Any two chunks lie POOL_ALIGNMENT or more apart. */
Address pool_allocate(Pool *pool, const Driver *driver, size_t size, char *reason);

/* Forgets all allocations, and keeps the memory. */
void pool_reset(Pool *pool);

/* Frees the memory. The pool can be used again. */
void pool_release(Pool *pool, const Driver *driver);

#endif
